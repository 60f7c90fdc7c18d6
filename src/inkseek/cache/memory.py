"""A process's own cache, which stays within a number of bytes."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class MemoryCache(Generic[V]):
    """Forgets what was used longest ago. Reading takes no lock."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.size = 0
        self._items: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> V | None:
        try:
            self._items.move_to_end(key)
            return self._items[key][0]
        except KeyError:
            return None

    def put(self, key: Hashable, value: V, size: int) -> None:
        with self._lock:
            if replaced := self._items.pop(key, None):
                self.size -= replaced[1]
            if size > self.budget:
                return
            while self.size + size > self.budget:
                self.size -= self._items.popitem(last=False)[1][1]
            self._items[key] = (value, size)
            self.size += size
