"""Threads for the work that may block, so that the event loop never does."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from inkseek.errors import Unavailable

T = TypeVar("T")

MOST_WAITING = 1000


class Threads:
    """Unlike an executor's, the queue is bounded, and one that hangs cannot keep the process alive."""

    def __init__(self, name: str, most: int) -> None:
        self._name = name
        self._most = most
        self._started = 0
        self._unfinished = 0
        self._jobs: SimpleQueue[tuple[asyncio.Future[Any], Callable[..., Any], tuple[Any, ...]]] = (
            SimpleQueue()
        )

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        if self._unfinished >= MOST_WAITING:
            raise Unavailable("The server has too many requests waiting. Try again in a moment.")
        self._unfinished += 1
        if self._started < min(self._unfinished, self._most):
            self._started += 1
            threading.Thread(target=self._work, name=self._name, daemon=True).start()
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((outcome, function, arguments))
        try:
            return await outcome
        finally:
            self._unfinished -= 1

    def _work(self) -> None:
        while True:
            _do(*self._jobs.get())


def _do(outcome: asyncio.Future[T], function: Callable[..., T], arguments: tuple[Any, ...]) -> None:
    try:
        settle = partial(outcome.set_result, function(*arguments))
    except Exception as error:
        settle = partial(outcome.set_exception, error)
    except BaseException as panic:  # how a Rust library fails; it must end neither the thread nor the loop
        settle = partial(outcome.set_exception, RuntimeError(repr(panic)))
    if not outcome.cancelled():  # as it is when the server has stopped waiting
        outcome.get_loop().call_soon_threadsafe(settle)
