"""The benchmark's inputs. Each function writes one capture of a given size."""
import json
import random
from collections.abc import Callable
from pathlib import Path

from export import Export, Stream, Thread

US, MS, SECOND = 10**3, 10**6, 10**9
LAYERS = [f"{operation}_{size}" for operation in ("conv", "gemm", "softmax", "norm", "pool") for size in (16, 32, 64, 128)]


def serve_frame(thread: Thread, front: Stream, back: Stream, chance: random.Random) -> None:
    start = thread.now
    thread.os_call("read", chance.randrange(6 * MS, 12 * MS) if chance.random() < 0.002 else 4 * US)
    for stream, stage, kernels in ((front, "preprocess", 4), (back, "infer", 26)):
        stage_start = thread.now
        for _ in range(kernels):
            thread.call("cuKernelGetName", 150)
            thread.launch(stream, chance.choice(LAYERS), chance.randrange(10 * US, 240 * US))
        if stream is front:
            thread.hand_over(front, back)
        thread.range(stage, stage_start, thread.now - 100)
    thread.download(back, pinned=chance.random() > 0.02)
    thread.synchronize(back)
    thread.range("frame", start - 50, thread.now - 50)
    thread.now += 20 * US


def server(path: Path, seconds: int, shuffled: bool = False) -> None:
    """An inference server: three GPUs, each fed by six threads through twelve streams. 470,000 events a second."""
    export = Export(path, gpus=3)
    chance = random.Random(1)
    for number in range(18):
        thread = Thread(export, number)
        front, back = (Stream(export, number // 6, 2 * number + i) for i in range(2))
        while thread.now < SECOND - 17 * MS:
            serve_frame(thread, front, back, chance)
    export.save(seconds, SECOND, shuffled)


def shuffled_rows(path: Path, seconds: int) -> None:
    server(path, seconds, shuffled=True)


def start_simple(path: Path) -> tuple[Export, Thread, Stream]:
    export = Export(path)
    return export, Thread(export, 0), Stream(export, 0, 0)


def nested_ranges(path: Path, count: int) -> None:
    export, thread, stream = start_simple(path)
    for depth in range(50):
        thread.range(f"level {depth}", depth * 10, 20 * US - depth * 10)
    thread.launch(stream, "leaf", 15 * US)
    export.save(count // 50, 21 * US)


def distinct_names(path: Path, count: int) -> None:
    export, thread, stream = start_simple(path)
    chance = random.Random(1)
    for number in range(count):
        thread.launch(stream, f"fused_{number}", chance.randrange(US, 3 * US))
    export.save(1, thread.now)


def distinct_ranges(path: Path, count: int) -> None:
    export, thread, stream = start_simple(path)
    chance = random.Random(1)
    for _ in range(count):
        start = thread.now
        thread.launch(stream, "answer", chance.randrange(US, 3 * US))
        thread.range(f"request {chance.getrandbits(64):016x}", start - 100, thread.now - chance.randrange(100, 300))
    export.save(1, thread.now)


def many_threads(path: Path, count: int) -> None:
    export = Export(path)
    streams = [Stream(export, 0, number) for number in range(8)]
    for number in range(count):
        thread = Thread(export, number)
        thread.now = number * 10 * US
        thread.launch(streams[number % 8], "request", 70 * US)
        thread.synchronize(streams[number % 8])
    export.save(100, count * 10 * US + MS)


def overlapping_ranges(path: Path, count: int) -> None:
    export, thread, stream = start_simple(path)
    for number in range(count):
        thread.range(f"request {number}", thread.now, thread.now + count * 4 * US, nested=False)
        thread.launch(stream, "request", 3 * US)
    export.save(1000, count * 8 * US)


def one_graph(path: Path, count: int) -> None:
    export, thread, stream = start_simple(path)
    correlation = thread.call("cudaGraphLaunch_v10000", 40 * US)
    for number in range(count):
        thread.kernel(stream, correlation, LAYERS[number % len(LAYERS)], 2 * US)
    thread.synchronize(stream)
    export.save(1, thread.now)


def small_stalls(path: Path, count: int) -> None:
    export, thread, stream = start_simple(path)
    thread.launch(stream, "step", 1200 * US)
    thread.download(stream, pinned=False)
    thread.os_call("read", 1100 * US)
    export.save(count // 2, thread.now)


def training_step(start_us: int, serial: int, rank: int) -> str:
    """Returns 200 operators with a kernel each, and an all-reduce that every rank leaves at the same time."""
    host = f'"pid": {4000 + rank}, "tid": {4000 + rank}'
    events = [f'{{"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#{serial // 1000}", {host}, "ts": {start_us}.000, "dur": 19990.000}}']
    for i in range(201):
        ts, link, layer = start_us + 5 + i * 90 + rank, serial + i, LAYERS[i % len(LAYERS)]
        kernel, duration = (f"void at::native::{layer}_kernel<4, c10::BFloat16, std::array<char*, 3ul> >(int, std::array<char*, 3ul>)", 84) \
            if i < 200 else ("ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)", 1800 - rank)
        events += [f'{{"ph": "X", "cat": "cpu_op", "name": "aten::{layer}", {host}, "ts": {ts + depth}.125, "dur": {60 - 2 * depth}.250, '
                   f'"args": {{"External id": {link}, "Sequence number": {link}, "Input Dims": [[64, 256, 1024], [1024]], '
                   f'"Input type": ["c10::BFloat16", "float"], "Ev Idx": {link}}}}}' for depth in range(5)]
        events += [f'{{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", {host}, "ts": {ts + 10}.500, "dur": 7.125, '
                   f'"args": {{"External id": {link}, "cbid": 211, "correlation": {link}}}}}',
                   f'{{"ph": "s", "id": {link}, {host}, "ts": {ts + 10}.500, "cat": "ac2g", "name": "ac2g"}}',
                   f'{{"ph": "X", "cat": "kernel", "name": "{kernel}", "pid": 0, "tid": 7, "ts": {ts + 20}.750, "dur": {duration}.125, '
                   f'"args": {{"External id": {link}, "device": 0, "context": 1, "stream": 7, "correlation": {link}, '
                   f'"registers per thread": 34, "shared memory": 0, "grid": [96, 1, 1], "block": [128, 1, 1]}}}}',
                   f'{{"ph": "f", "id": {link}, "pid": 0, "tid": 7, "ts": {ts + 20}.750, "cat": "ac2g", "name": "ac2g", "bp": "e"}}']
    return ",\n".join(events)


def pytorch_trace(path: Path, size: int, rank: int = 0, ranks: int = 1) -> None:
    head = {"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3", "numSms": 132}],
            "distributedInfo": {"backend": "nccl", "rank": rank, "world_size": ranks}}
    steps = max(1, size // len(training_step(10**11, 10**6, 0)))
    with path.open("w") as file:
        file.write(json.dumps(head)[:-1] + ', "traceEvents": [\n')
        for step in range(steps):
            file.write(",\n" * (step > 0) + training_step(10**11 + step * 20_000, 10**6 + step * 1000, rank))
        file.write("\n]}\n")


def job(path: Path, ranks: int) -> None:
    path.mkdir()
    for rank in range(ranks):
        pytorch_trace(path / f"rank{rank}.pt.trace.json", 250 * 10**6, rank, ranks)


def small_ranks(path: Path, ranks: int) -> None:
    """Three steps for each rank, with two kernels and an all-reduce in each."""
    path.mkdir()
    for rank in range(ranks):
        steps = [training_step(10**11 + step * 20_000, 10**6 + step * 1000, rank % 50).split(",\n") for step in range(3)]
        head = {"schemaVersion": 1, "distributedInfo": {"backend": "nccl", "rank": rank, "world_size": ranks}}
        events = ",".join(event for step in steps for event in step[:19] + step[-9:])
        (path / f"rank{rank}.json").write_text(json.dumps(head)[:-1] + f', "traceEvents": [{events}]}}')


def small_runs(path: Path, runs: int) -> None:
    path.mkdir()
    for run in range(runs):
        tiny(path / f"run{run}.json", 10**11 + run * 10**6)


def tiny(path: Path, start_us: int = 0) -> None:
    events = training_step(start_us, 0, 0).split(",\n")[:46]
    path.write_text('{"schemaVersion": 1, "traceEvents": [' + ",\n".join(events) + "]}")


Writer = Callable[[Path, int], None]

# What is counted, how to write it, and how many there are at full size.
SHAPES: list[tuple[str, Writer, int]] = [
    ("nested ranges", nested_ranges, 10_000_000),
    ("distinct names", distinct_names, 2_000_000),
    ("distinct names of ranges", distinct_ranges, 2_000_000),
    ("threads", many_threads, 5_000),
    ("overlapping ranges", overlapping_ranges, 1_000),
    ("seconds of rows out of order", shuffled_rows, 20),
    ("kernels in one graph", one_graph, 100_000),
    ("small stalls", small_stalls, 1_000_000),
]


def digests(path: Path, ranks: int) -> None:
    """What `lull ranks --digest` writes for 20 steps of 25 collectives, on clocks that differ. Rank 7 is late."""
    path.mkdir()
    period_ns = 4_000_000
    for rank in range(ranks):
        collectives = []
        for i in range(500):
            start_ns = i * period_ns + (2_000_000 if rank == 7 else 1_000_000 + (rank * 7919 + i * 104_729) % 50_000)
            length_ns = i * period_ns + 3_000_000 + i * i % 97 * 5000 + rank * 31 % 2000 - start_ns
            collectives.append([0, start_ns, length_ns, length_ns, length_ns, length_ns, 25 << 20, ranks, 1, 1])
        digest = {"rank": rank, "world_size": ranks, "place": "GPU 0", "start_ns": 0, "end_ns": 500 * period_ns,
                  "run_ns": 500 * period_ns, "compute_ns": 500 * 1_000_000, "copy_ns": 0, "names": ["ncclDevKernel_AllReduce"],
                  "steps": [[i * 25 * period_ns, (i + 1) * 25 * period_ns] for i in range(20)], "collectives": collectives}
        head = {"lull_digest": 1, "zero_ns": str(1_700_000_000 * 10**9 + rank // 8 % 5 * 300_000), "privacy": "shared"}
        (path / f"rank{rank}.json").write_text(json.dumps({**head, "ranks": [digest]}))
