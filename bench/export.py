"""Writes Nsight Systems exports with made-up events, in the schema of a real one."""
import sqlite3
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

TEMPLATE = Path(__file__).resolve().parent.parent / "tests/captures/per-thread.sqlite.zst"
KERNELS, CALLS, COPIES, SYNCS, RECORDS = (
    "CUPTI_ACTIVITY_KIND_" + kind for kind in ("KERNEL", "RUNTIME", "MEMCPY", "SYNCHRONIZATION", "CUDA_EVENT"))
RANGES, OS_CALLS = "NVTX_EVENTS", "OSRT_API"
EVENT_TABLES = (KERNELS, CALLS, COPIES, SYNCS, RECORDS, RANGES, OS_CALLS)
DESCRIPTIONS = ("ThreadNames", "TARGET_INFO_GPU", "TARGET_INFO_CUDA_DEVICE", "TARGET_INFO_CUDA_CONTEXT_INFO",
                "TARGET_INFO_CUDA_STREAM")
UNUSED_TABLES = ("SCHED_EVENTS", "PROFILER_OVERHEAD", "CUPTI_ACTIVITY_KIND_OVERHEAD", "OSRT_CALLCHAINS",
                 "TARGET_INFO_NVTX_CUDA_STREAM")
NO_ID = 2**32 - 1
FIRST_NAME = 10_000


class Export:
    """Collects one stretch of events. `save` repeats it, which is far faster than making up every row."""

    def __init__(self, path: Path, gpus: int = 1) -> None:
        path.write_bytes(subprocess.check_output(["zstd", "--decompress", "--stdout", TEMPLATE]))
        self.database = sqlite3.connect(path)
        self.database.row_factory = sqlite3.Row
        self.database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")
        self.samples = {table: dict(self.database.execute(f"SELECT * FROM {table}").fetchone())
                        for table in EVENT_TABLES + DESCRIPTIONS}
        for table in UNUSED_TABLES:
            self.database.execute(f"DROP TABLE IF EXISTS {table}")
        for table in self.samples:
            self.database.execute(f"DELETE FROM {table}")
        self.process: int = self.samples[KERNELS]["globalPid"]
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.names: dict[str, int] = {}
        self.correlation = 0
        for gpu in range(gpus):
            self.add("TARGET_INFO_GPU", id=gpu, cuDevice=gpu)
            self.add("TARGET_INFO_CUDA_DEVICE", gpuId=gpu, cudaId=gpu)
            self.add("TARGET_INFO_CUDA_CONTEXT_INFO", deviceId=gpu, contextId=gpu + 1, nullStreamId=gpu + 1)

    def add(self, table: str, **columns: Any) -> None:
        self.rows[table].append(tuple((self.samples[table] | columns).values()))

    def name(self, text: str) -> int:
        return self.names.setdefault(text, FIRST_NAME + len(self.names))

    def save(self, copies: int = 1, period_ns: int = 0, shuffled: bool = False) -> None:
        self.database.executemany("INSERT INTO StringIds VALUES (?, ?)", ((id, text) for text, id in self.names.items()))
        steps = {"start": period_ns, "end": period_ns, "correlationId": self.correlation, "eventSyncId": self.correlation}
        for table, sample in self.samples.items():
            self.database.execute(f"CREATE TEMP TABLE stretch AS SELECT * FROM {table} WHERE 0")
            rows = sorted(self.rows[table], key=lambda row: int(row[0]))
            self.database.executemany(f"INSERT INTO stretch VALUES ({', '.join('?' * len(sample))})", rows)
            columns = ", ".join(f"iif({column} = {NO_ID}, {column}, {column} + copy * {steps[column]})"
                                if column in steps else column for column in sample)
            self.database.execute(f"""
                WITH RECURSIVE copies(copy) AS (SELECT 0 UNION ALL SELECT copy + 1 FROM copies LIMIT ?)
                INSERT INTO {table} SELECT {columns} FROM copies CROSS JOIN stretch {"ORDER BY random()" * shuffled}
                """, [copies if table in EVENT_TABLES else 1])
            self.database.execute("DROP TABLE stretch")
        self.database.execute("UPDATE ANALYSIS_DETAILS SET duration = ?", [copies * period_ns])
        self.database.commit()
        self.database.close()


class Stream:
    def __init__(self, export: Export, gpu: int, number: int) -> None:
        self.ids = {"deviceId": gpu, "contextId": gpu + 1, "streamId": 100 + number}
        self.free_ns = 0
        export.add("TARGET_INFO_CUDA_STREAM", streamId=100 + number, contextId=gpu + 1, flag=2)

    def occupy(self, ready_ns: int, duration_ns: int) -> dict[str, int]:
        start = max(ready_ns, self.free_ns + 900)
        self.free_ns = start + duration_ns
        return self.ids | {"start": start, "end": self.free_ns}


class Thread:
    """A host thread with a clock, which its calls advance."""

    def __init__(self, export: Export, number: int) -> None:
        self.export = export
        self.id = export.process + 2000 + number
        self.now = 1000 + number * 1237
        export.add("ThreadNames", globalTid=self.id, nameId=export.name(f"worker {number}"))

    def call(self, name: str, duration_ns: int) -> int:
        self.export.correlation += 1
        self.export.add(CALLS, start=self.now, end=self.now + duration_ns, globalTid=self.id,
                        correlationId=self.export.correlation, nameId=self.export.name(name))
        self.now += duration_ns + 300
        return self.export.correlation

    def os_call(self, name: str, duration_ns: int) -> None:
        self.export.add(OS_CALLS, start=self.now, end=self.now + duration_ns, globalTid=self.id, nameId=self.export.name(name))
        self.now += duration_ns + 300

    def range(self, text: str, start_ns: int, end_ns: int, nested: bool = True) -> None:
        self.export.add(RANGES, start=start_ns, end=end_ns, globalTid=self.id, text=text, eventType=59 if nested else 60)

    def kernel(self, stream: Stream, correlation: int, name: str, duration_ns: int) -> None:
        self.export.add(KERNELS, **stream.occupy(self.now + 2000, duration_ns), correlationId=correlation,
                        shortName=self.export.name(name), mangledName=None,
                        demangledName=self.export.name(f"void model::{name}<float, 128>(float const*, float*, int)"))

    def launch(self, stream: Stream, name: str, duration_ns: int) -> None:
        self.kernel(stream, self.call("cudaLaunchKernel_v7000", 3500), name, duration_ns)

    def download(self, stream: Stream, pinned: bool) -> None:
        copy = stream.occupy(self.now + 5000, 12_000)
        correlation = self.call("cudaMemcpyAsync_v3020", 3000 if pinned else stream.free_ns + 4000 - self.now)
        self.export.add(COPIES, **copy, correlationId=correlation, bytes=262_144, dstKind=int(pinned))

    def hand_over(self, source: Stream, target: Stream) -> None:
        record = self.call("cudaEventRecord_v3020", 1200)
        event = {"eventId": source.ids["streamId"], "eventSyncId": record}
        self.export.add(RECORDS, **source.ids, **event, correlationId=record, timestamp=0)
        self._wait("cudaStreamWaitEvent_v3020", target, 900, event)
        target.free_ns = max(target.free_ns, source.free_ns)

    def synchronize(self, stream: Stream) -> None:
        duration = max(stream.free_ns - self.now, 0) + 2500
        self._wait("cudaStreamSynchronize_v3020", stream, duration, {"eventId": NO_ID, "eventSyncId": NO_ID})

    def _wait(self, name: str, stream: Stream, duration_ns: int, event: dict[str, int]) -> None:
        span = {"start": self.now + 100, "end": self.now + duration_ns - 100}
        self.export.add(SYNCS, **stream.ids, **event, **span, correlationId=self.call(name, duration_ns), syncType=2)
