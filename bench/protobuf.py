"""Large protobuf traces: JAX's XPlane, and Perfetto's as PyTorch and rocprofv3 write it."""
from pathlib import Path

US = 1000
# Real timestamps are long varints: PyTorch counts from 1970, and ROCm from boot.
UTC_NS, BOOT_NS = 1_800_000_000 * 10**9, 86_400 * 10**9
NAMES = [f"{operation}_{size}_fusion" for operation in ("conv", "gemm", "softmax", "norm") for size in (16, 32, 64, 128)]


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
    return bytes(out)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def message(field: int, *parts: bytes | str) -> bytes:
    content = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(field << 3 | 2) + varint(len(content)) + content


def table(field: int, names: list[str]) -> bytes:
    """An XPlane's map of metadata, with ids from 1."""
    return b"".join(message(field, number(1, i), message(2, message(2, name))) for i, name in enumerate(names, 1))


def xplane(path: Path, count: int) -> None:
    """Each kernel has a launch, and two ranges around that."""
    def event(name: int, start: int, length: int, *stats: bytes) -> bytes:
        return message(4, number(1, name), number(2, start * 1000), number(3, length * 1000), *stats)

    described = b"".join(message(4, number(1, stat), number(7, 6)) for stat in range(2, 6))
    host, stream = [], []
    for i in range(count // 4):
        start, name, link = (i + 1) * 20 * US, i % len(NAMES) + 1, message(4, number(1, 1), number(3, i + 1))
        host += [event(17, start, 15 * US), event(18, start + US, 12 * US), event(name, start + 2 * US, 5 * US, link)]
        stream.append(event(name, start + 9 * US, 15 * US, link, described))
    names = table(4, [*NAMES, "PjitFunction(step)", "Execute"])
    stats = table(5, ["correlation_id", "kernel_details", "hlo_op", "hlo_module", "tf_op", "regs:16 grid:8,1,1 block:128,1,1"])
    path.write_bytes(
        message(1, message(2, "/device:GPU:0"), message(3, number(1, 7), message(2, "Stream #7"), *stream), names, stats)
        + message(1, message(2, "/host:CPU"), message(3, number(1, 1), message(2, "python"), *host), names, stats))


def packet(time: int, data: bytes) -> bytes:
    return message(1, number(8, time), b"\x50\x01", data)


def interned(field: int, names: list[str]) -> bytes:
    return b"".join(message(field, number(1, i), message(2, name)) for i, name in enumerate(names, 1))


def perfetto_head(*tables: bytes) -> bytes:
    """Track 1 is a process, 2 its thread and 3 a stream."""
    return (message(1, message(60, number(1, 1), message(3, number(1, 40))))
            + message(1, message(60, number(1, 2), message(4, number(1, 40), number(2, 40))))
            + message(1, message(60, number(1, 3), number(5, 1), message(2, "STREAM [1]")))
            + message(1, number(10, 1), number(13, 1), message(12, *tables)))


def begin(track: int, name: int, category: int) -> bytes:
    return number(9, 1) + number(11, track) + number(10, name) + number(3, category)


def end(track: int) -> bytes:
    return message(11, number(9, 2), number(11, track))


def pytorch_perfetto(path: Path, count: int) -> None:
    """All beginnings of a kind come before all its ends, and kernels are render stages."""
    def annotation(name: str, value: int) -> bytes:
        return message(4, message(10, name), number(4, value))

    starts = range(UTC_NS, UTC_NS + count // 4 * 20 * US, 20 * US)
    described = annotation("External id", 1) + annotation("Record function id", 0) + annotation("Ev Idx", 1)
    outer, inner = (message(11, begin(2, name, 1), described) for name in (17, 18))
    call, close = begin(2, 19, 2) + annotation("cbid", 211), end(2)
    sizes = number(1, 8) + number(2, 1) + number(3, 1)
    stage = (number(2, 15 * US) + number(13, 100) + number(14, 1) + message(21, message(1, sizes), message(2, sizes))
             + b"".join(message(6, message(1, name), message(2, "7")) for name in ("device id", "context id", "stream id")))
    with path.open("wb") as file:
        file.write(perfetto_head(interned(2, [*NAMES, "aten::linear", "aten::mm", "cudaLaunchKernel"]),
                                 interned(1, ["cpu_op", "cuda_runtime"]), interned(24, ["Kernel"])))
        file.writelines(packet(start, outer) + packet(start + US, inner) for start in starts)
        file.writelines(packet(start + 15 * US, close) + packet(start + 13 * US, close) for start in starts)
        file.writelines(packet(start + 2 * US, message(11, call, annotation("correlation", i))) for i, start in enumerate(starts, 1))
        file.writelines(packet(start + 7 * US, close) for start in starts)
        file.writelines(packet(start + 9 * US, message(53, stage, number(1, i), number(20, i % len(NAMES) + 1),
                                                       message(6, message(1, "correlation"), message(2, str(i)))))
                        for i, start in enumerate(starts, 1))


def rocm_perfetto(path: Path, count: int) -> None:
    """Each end follows its beginning, and every slice has eight annotations."""
    def annotation(name: int, value: int) -> bytes:
        return message(4, number(1, name), number(3, value))

    described = b"".join(annotation(name, 10**12) for name in range(3, 10))
    starts = range(BOOT_NS, BOOT_NS + count // 2 * 20 * US, 20 * US)
    agent = message(4, number(1, 2), message(6, "Agent-2"))
    with path.open("wb") as file:
        file.write(perfetto_head(interned(2, [*NAMES, "hipLaunchKernel"]), interned(1, ["hip_api", "kernel_dispatch"]), interned(
            3, ["corr_id", "agent", "begin_ns", "end_ns", "delta_ns", "tid", "kind", "operation", "ancestor_id"])))
        for track, head, delay in ((2, begin(2, 17, 1) + described, 0), (3, begin(3, 1, 2) + described + agent, 9 * US)):
            close = end(track)
            file.writelines(packet(start + delay, message(11, head, annotation(1, i))) + packet(start + delay + 7 * US, close)
                            for i, start in enumerate(starts, 1))
