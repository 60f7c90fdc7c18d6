"""Keeps child processes running."""

import logging
import threading
from collections.abc import Callable
from typing import Self

from inkseek.processes import Job

SECONDS_BETWEEN_LOOKS = 1

logger = logging.getLogger(__name__)


class Supervisor:
    """Replaces the children that die. Leaving its block ends them, by force if they take too long."""

    def __init__(self, start_child: Callable[[], Job], count: int, seconds_to_stop: float) -> None:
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
            while not self._stopping.wait(SECONDS_BETWEEN_LOOKS) and not child.outcome.done():
                pass
            if not self._stopping.is_set() and (error := child.outcome.exception()):
                logger.error("A worker or the indexer failed, and is started again: %s", error)
            child.stop(self._seconds_to_stop)
