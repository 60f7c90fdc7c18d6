"""Draws formulas and diagrams in a child process, which ends when it has had no work for a few seconds.

So a web worker never holds their libraries. And a formula that overflows the stack, a macro that expands
without end or a diagram whose layout takes minutes ends only the child.
"""

import faulthandler
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TypeVar

from inkseek import limits
from inkseek.processes import Child, ChildDied

T = TypeVar("T")

IDLE_SECONDS = 5  # outlasts the pauses of an import, and those of an author who types beside the preview


class Typesetter:
    def __init__(self) -> None:
        self._child: Child | None = None
        self._lock = threading.Lock()

    def run(self, function: Callable[..., T], *arguments: object) -> T | None:
        """None if the child died of it."""
        with self._lock:
            # A child that was there before may have ended of idleness, so a new one gets a try too.
            for _ in range(2 if self._child else 1):
                self._child = self._child or Child()
                with suppress(ChildDied):
                    result: T = self._child.submit(_within_limits, function, *arguments).result()
                    return result
                self._child = None
        return None


TYPESETTER = Typesetter()


def _within_limits(function: Callable[..., T], *arguments: object) -> T:
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.DRAWING_BYTES, limits.DRAWING_BYTES))
    _end_after(limits.DRAWING_SECONDS)
    try:
        return function(*arguments)
    finally:
        _end_after(IDLE_SECONDS)


def _end_after(seconds: float) -> None:
    """This timer needs no help from the interpreter, so it also ends a library that never returns."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)
