"""Starting, pinning and weighing the processes under test."""

import os
import re
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil
import requests

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, CLIENT_CORE = CORES[0], CORES[-1]
MB = 1024 * 1024


@dataclass
class Server:
    url: str
    pid: int
    start_seconds: float  # until its first answer

    def memory_mb(self) -> float:
        return memory_mb(self.pid)


@dataclass
class Cost:
    seconds: float
    peak_mb: float  # of the command and its children, sampled
    stdout: str


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def family(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def memory_mb(pid: int) -> float:
    """The anonymous pages of a process and its children: what the system cannot take back.

    Mapped files are left out. A page that processes share, as PHP's do, is counted once.
    """
    kilobytes = 0
    for process in family(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            usage = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
            kilobytes += sum(map(int, re.findall(r"Pss_(?:Anon|Shmem): +(\d+)", usage)))
    return kilobytes / 1024


class Peak:
    """The most memory that a process and its children held together while the block lasted."""

    def __init__(self, pid: int, every: float = 0.02) -> None:
        self.mb = 0.0
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(pid, every))

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def _watch(self, pid: int, every: float) -> None:
        while not self._ended.wait(every):
            self.mb = max(self.mb, memory_mb(pid))


@contextmanager
def only_on(core: int) -> Iterator[None]:
    """For the commands that are started in the block."""
    os.sched_setaffinity(0, [core])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def pin(pid: int, cores: Iterable[int]) -> None:
    for process in family(pid):
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            for thread in process.threads():
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(thread.id, cores)


def wait_until_idle(core: int) -> None:
    """A slow server is still at its last requests when a round ends, and would slow the other side's."""
    for _ in range(300):
        if psutil.cpu_percent(0.1, percpu=True)[core] <= 20:
            return


def on_core(core: int, command: Iterable[object]) -> list[str]:
    return ["taskset", "-c", str(core), *map(str, command)]


@contextmanager
def running(command: list[str], **options) -> Iterator[subprocess.Popen]:
    """Run a command in the background; afterwards end it, and whatever it started."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def serving(command: list[object], port: int, probe: str = "/", **options) -> Iterator[Server]:
    """Run an HTTP server on the servers' core, from when `probe` answers."""
    url = f"http://127.0.0.1:{port}"
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as log,
        running(on_core(SERVER_CORE, command), stdout=log, stderr=log, **options) as process,
    ):
        while not _answers(url + probe):
            if process.poll() is not None or time.perf_counter() - started > 120:
                log.seek(0)
                raise RuntimeError(f"{command} did not start:\n{log.read()[-3000:]}")
            time.sleep(0.02)
        yield Server(url, process.pid, time.perf_counter() - started)


def cost_of(command: list[object], **options) -> Cost:
    """Run a command to its end, on every core."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        with (
            running([*map(str, command)], stdout=output, stderr=log, **options) as process,
            Peak(process.pid, every=0.25) as peak,  # more often would slow it
        ):
            process.wait()
            seconds = time.perf_counter() - started
        output.seek(0)
        log.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{log.read()[-3000:]}")
        return Cost(seconds, peak.mb, output.read())


def _answers(url: str) -> bool:
    try:
        return requests.get(url, timeout=30, allow_redirects=False).status_code < 500
    except requests.RequestException:
        return False
