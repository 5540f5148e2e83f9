"""Runs a program, and reports what it cost."""
import contextlib
import os
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
WINDOW_TIMEOUT_S = 600


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str


def run(command: Command, data_limit: int | None = None, environment: dict[str, str] | None = None) -> Cost:
    def apply_limit() -> None:
        if data_limit:
            resource.setrlimit(resource.RLIMIT_DATA, (data_limit, data_limit))

    # A child's own peak would start from this process's, so time(1) measures it.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        result = subprocess.run(["time", "--format=%U %S %M", "--output", usage.name, *command], capture_output=True, text=True,
                                preexec_fn=apply_limit if data_limit else None, env=environment, check=False)
        seconds = time.perf_counter() - start
        if result.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
        user, system, peak_kib = usage.read().split()
        return Cost(seconds, float(user) + float(system), int(peak_kib) * 1024, result.stdout)


def read_figures(text: str) -> dict[str, float]:
    """Picks out the lines that read `NAME NUMBER`."""
    figures = {}
    for line in text.splitlines():
        name, _, number = line.partition(" ")
        with contextlib.suppress(ValueError):
            figures[name] = float(number)
    return figures


@contextlib.contextmanager
def virtual_display(size: str = "1920x1080") -> Iterator[dict[str, str]]:
    """Yields the environment for a window on a screen without a GPU."""
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield os.environ | {"DISPLAY": ":" + server.stdout.readline().strip(), "GDK_BACKEND": "x11", "GTK_A11Y": "none",
                                "DBUS_SESSION_BUS_ADDRESS": "disabled:", "GSETTINGS_BACKEND": "memory", "LULL_DEBUG": "timing"}
        finally:
            server.terminate()


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def open_window(command: Command, environment: dict[str, str], idle_s: float = 0) -> dict[str, float]:
    """Returns the window's own timings, and as `idle` the share of a core that it then takes while left alone."""
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as window:
        assert window.stderr
        watchdog = threading.Timer(WINDOW_TIMEOUT_S, window.kill)
        watchdog.start()
        text = ""
        try:
            while not {"first-frame", "loaded", "analysed"} <= read_figures(text).keys():
                if not (line := window.stderr.readline()):
                    raise SystemExit(f"The window closed before it had findings:\n{text}")
                text += line
            if idle_s:
                time.sleep(3)
                before = cpu_seconds(window.pid)
                time.sleep(idle_s)
                text += f"idle {(cpu_seconds(window.pid) - before) / idle_s}\n"
        finally:
            watchdog.cancel()
            window.terminate()
        return read_figures(text + window.stderr.read())
