"""A queue of jobs in which callers take turns, so that one with many requests cannot hold up the others."""

import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue

from inkseek import limits
from inkseek.errors import RateLimited

Job = Callable[[], object]  # it must not raise


class FairQueue:
    """A caller may take three quarters of the threads. Its other jobs wait in a backlog of its own."""

    def __init__(self, threads: int) -> None:
        self._share = threads * 3 // 4
        self._jobs: SimpleQueue[tuple[str, Job]] = SimpleQueue()
        self._unfinished: dict[str, int] = {}
        self._backlogs: dict[str, deque[Job]] = {}
        self._waiting = 0  # in all the backlogs
        self._lock = threading.Lock()
        self.get, self.is_empty = self._jobs.get, self._jobs.empty

    def put(self, caller: str, job: Job) -> None:
        with self._lock:
            unfinished = self._unfinished.get(caller, 0)
            if unfinished < self._share:
                self._jobs.put((caller, job))
            elif self._waiting < limits.WAITING_REQUESTS:
                self._backlogs.setdefault(caller, deque()).append(job)
                self._waiting += 1
            else:
                raise RateLimited("Too many requests from this address are waiting. Try again in a moment.")
            self._unfinished[caller] = unfinished + 1

    def done(self, caller: str) -> None:
        with self._lock:
            if unfinished := self._unfinished.pop(caller) - 1:
                self._unfinished[caller] = unfinished
            if unfinished >= self._share:
                self._jobs.put((caller, self._backlogs[caller].popleft()))
                self._waiting -= 1
            else:
                self._backlogs.pop(caller, None)
