"""Runs `lull` as a user would, in a folder and with a cache and data folder of the test's own."""
import gzip
import json
import os
import pathlib
import subprocess
import tempfile
import unittest

LULL = os.path.abspath(os.environ["LULL"])
CAPTURES = pathlib.Path(os.environ["LULL_TEST_CAPTURES"]).resolve()
SHARED = pathlib.Path(os.environ.get("LULL_TEST_SHARED", "/nonexistent")).resolve()


def capture(name):
    return next(path for path in CAPTURES.glob(name + ".*") if not path.name.endswith(".truth.json"))


def unpack(path):
    if path.suffix == ".zst":
        return subprocess.run(["zstd", "-dcq", path], capture_output=True, check=True).stdout
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def read_as_text(path):
    """All that a recipient could read in an output."""
    if path.suffix == ".pdf":
        text = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, check=True).stdout
        return (text + path.read_bytes()).decode(errors="replace")
    return (path.read_bytes() + unpack(path)).decode(errors="replace")


def event(category, name, start_us, length_us, **args):
    on_gpu = category == "kernel"
    return {"ph": "X", "cat": category, "name": name, "pid": 0 if on_gpu else 100, "tid": 7 if on_gpu else 100,
            "ts": start_us, "dur": length_us, "args": {"device": 0, "stream": 7, **args} if on_gpu else args}


def starved_trace(kernels, annotation="prepare", pause_us=50_000):
    """A PyTorch trace in which the GPU waits before each 1 ms kernel while the host is in `annotation`."""
    events = []
    for i, name in enumerate(kernels):
        start = 1000 + i * (pause_us + 1100)
        events += [event("user_annotation", annotation, start, pause_us),
                   event("cuda_runtime", "cudaLaunchKernel", start + pause_us, 10, correlation=i + 1),
                   event("kernel", name, start + pause_us + 15, 1000, correlation=i + 1)]
    return {"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "NVIDIA A100"}], "traceEvents": events}


class LullTest(unittest.TestCase):
    maxDiff = 4000

    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.root = pathlib.Path(temporary.name)
        self.folder = self.root / "work"
        self.folder.mkdir()
        unset = {"DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "GDK_BACKEND", "COLUMNS", "NO_COLOR", "LANGUAGE"}
        self.env = {key: value for key, value in os.environ.items() if key not in unset}
        self.env.update(XDG_CACHE_HOME=str(self.root / "cache"), XDG_DATA_HOME=str(self.root / "data"),
                        LC_ALL="C.UTF-8", TERM="xterm",
                        LSAN_OPTIONS=os.getenv("LSAN_OPTIONS", "") + ":print_suppressions=0")

    def lull(self, *arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        result = subprocess.run([LULL, *arguments], cwd=self.folder, env=self.env, encoding="utf-8", check=False,
                                **options)
        self.assertEqual(result.returncode, status, f"{arguments}: {result.stderr}")
        return result

    def ask(self, *arguments, **options):
        return json.loads(self.lull(*arguments, "--json", **options).stdout)

    def write_trace(self, name, trace):
        (self.folder / name).write_text(json.dumps(trace))
        return name

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())
