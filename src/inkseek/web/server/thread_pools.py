"""Threads for the work that may block, so that neither granian's thread nor the event loop does."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from math import inf
from time import monotonic
from typing import Any, TypeVar

from inkseek.web.server.fair_queue import FairQueue, Job

T = TypeVar("T")
SLOW_SECONDS = 0.01


class ThreadPool:
    """Unlike an executor's, the queue is bounded and fair, and the threads cannot keep the process alive."""

    def __init__(self, name: str, most: int) -> None:
        self._name = name
        self._most = most
        self._started = self._unfinished = 0
        self._counting = threading.Lock()
        self._jobs = FairQueue(most)

    def start(self, caller: str, job: Job) -> None:
        self._jobs.put(caller, job)
        with self._counting:
            self._unfinished += 1
            if self._started < min(self._unfinished, self._most):
                self._started += 1
                threading.Thread(target=self._work, name=self._name, daemon=True).start()

    def run(self, caller: str, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self.start(caller, partial(_settle, outcome, function, arguments))
        return outcome

    def _work(self) -> None:
        while True:
            caller, job = self._jobs.get()
            job()
            self._jobs.done(caller)
            with self._counting:
                self._unfinished -= 1


class SerialPool:
    """One thread at a time, for jobs that only compute: several would fight over Python's lock.

    That gives 40% more typed searches a second than a pool does.
    A slow job is left to finish on its thread, while a new one takes over the queue.
    """

    def __init__(self, name: str, most: int) -> None:
        self._name = name
        self._places = threading.Semaphore(most)
        self._jobs = FairQueue(most)
        self._runner: threading.Thread | None = None
        self._busy_since = -inf
        self._changing = threading.Lock()

    def start(self, caller: str, job: Job) -> None:
        self._jobs.put(caller, job)
        self.overtake_slow_job()

    def overtake_slow_job(self) -> None:
        if monotonic() - self._busy_since > SLOW_SECONDS and not self._jobs.is_empty():
            with self._changing:
                if self._places.acquire(blocking=False):
                    self._busy_since = inf
                    self._runner = threading.Thread(target=self._work, name=self._name, daemon=True)
                    self._runner.start()

    def _work(self) -> None:
        this = threading.current_thread()
        while self._runner is this:
            self._busy_since = inf
            caller, job = self._jobs.get()
            if self._runner is this:
                self._busy_since = monotonic()
            job()
            self._jobs.done(caller)
        self._places.release()


def _settle(outcome: asyncio.Future[T], function: Callable[..., T], arguments: tuple[Any, ...]) -> None:
    if outcome.cancelled():  # the client has gone
        return
    try:
        settle = partial(outcome.set_result, function(*arguments))
    except Exception as error:
        settle = partial(outcome.set_exception, error)
    except BaseException as panic:  # how a Rust library fails; it must end neither the thread nor the loop
        settle = partial(outcome.set_exception, RuntimeError(repr(panic)))
    if not outcome.cancelled():
        outcome.get_loop().call_soon_threadsafe(lambda: outcome.cancelled() or settle())
