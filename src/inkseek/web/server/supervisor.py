"""Keeps child processes running."""

import threading
from collections.abc import Callable
from contextlib import suppress
from subprocess import TimeoutExpired
from typing import Protocol, Self

SECONDS_BETWEEN_LOOKS = 1


class Child(Protocol):
    """As much of `subprocess.Popen` as is needed here."""

    def poll(self) -> int | None: ...
    def wait(self, timeout: float | None = None) -> object: ...
    def terminate(self) -> None: ...
    def kill(self) -> None: ...


class Supervisor:
    """Replaces the children that die. Leaving its block ends them, by force if they take too long."""

    def __init__(self, start_child: Callable[[], Child], count: int, seconds_to_stop: float) -> None:
        self._start_child = start_child
        self._seconds_to_stop = seconds_to_stop
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._keep_one, name="supervisor") for _ in range(count)]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join()

    def _keep_one(self) -> None:
        while not self._stopping.is_set():
            child = self._start_child()
            while not self._stopping.wait(SECONDS_BETWEEN_LOOKS) and child.poll() is None:
                pass
            child.terminate()
            with suppress(TimeoutExpired):
                child.wait(self._seconds_to_stop)
            child.kill()
            child.wait()
