"""Keeps open what is in use, and lets go of the rest."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

# An open index holds files, memory and perhaps a thread, and opening it again takes a few milliseconds.
ALWAYS_KEPT = 8  # up to this many stay open however long they are idle
MOST_KEPT = 64
IDLE_SECONDS = 10


class IdleCache(Generic[T]):
    """Values by key, in two generations, so that a hit is one look-up and needs no clock.

    Now and then the older generation is forgotten, and the recent one becomes the older. Nothing is closed:
    a value that some request still uses lives until that request ends.
    """

    def __init__(self, make: Callable[[str], T]) -> None:
        self._make = make
        self._recent: dict[str, T] = {}
        self._older: dict[str, T] = {}
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def get(self, key: str) -> T:
        if (value := self._recent.get(key)) is not None:
            return value
        with self._lock:
            if key not in self._recent:
                value = self._older.pop(key) if key in self._older else self._make(key)
                if len(self._recent) >= MOST_KEPT // 2:
                    self._recent, self._older = {}, self._recent
                self._recent[key] = value
                self._schedule()
            return self._recent[key]

    def values(self) -> list[T]:
        return [*self._recent.values(), *self._older.values()]

    def clear(self) -> None:
        with self._lock:
            self._recent, self._older = {}, {}
            if self._timer:
                self._timer.cancel()
                self._timer = None

    def _schedule(self) -> None:
        if not self._timer and len(self._recent) + len(self._older) > ALWAYS_KEPT:
            self._timer = threading.Timer(IDLE_SECONDS, self._age)
            self._timer.daemon = True
            self._timer.start()

    def _age(self) -> None:
        with self._lock:
            self._recent, self._older, self._timer = {}, self._recent, None
            self._schedule()
