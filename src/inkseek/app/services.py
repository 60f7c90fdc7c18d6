"""Parts that are made on first use, so that a process pays only for those it needs."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")


class Services:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.on_close = ExitStack()

    def close(self) -> None:
        """Close what was made, the latest first."""
        self.on_close.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


class service(Generic[T]):
    """A cached property that is made once however many threads ask, and closed with its owner."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make

    def __get__(self, owner: Services, _type: object = None) -> T:
        name = self._make.__name__
        with owner.lock:
            if name not in vars(owner):
                vars(owner)[name] = made = self._make(owner)
                if close := getattr(made, "close", None):
                    owner.on_close.callback(close)
            known: T = vars(owner)[name]
            return known
