"""Rate limits: shared between nodes on Redis, and otherwise counted in each process."""

import hashlib
import math
import threading
import time

from inkseek.cache.memory import MemoryCache
from inkseek.cache.shared import SharedCache
from inkseek.errors import RateLimited
from inkseek.messages import Message

REMEMBERED_CALLERS = 20_000


class Limiter:
    """A caller's window opens with its first attempt."""

    def __init__(self, shared: SharedCache) -> None:
        self._shared = shared
        self._windows: MemoryCache[tuple[int, float]] = MemoryCache(REMEMBERED_CALLERS)
        self._lock = threading.Lock()

    def check(self, name: str, who: str, limit: int, seconds: int = 60) -> None:
        """Count one attempt, and refuse it if it is past the limit."""
        key = _key(name, who)
        # Counting here as well keeps the limit in force when Redis fails in the middle of a window.
        counted_here = self._count(key, seconds)
        attempts, remaining = self._shared.count(key, seconds) or counted_here
        if attempts > limit:
            wait = math.ceil(remaining)
            raise RateLimited(Message("Too many attempts. Try again in {wait} s.", wait=wait), wait)

    def reset(self, name: str, who: str) -> None:
        key = _key(name, who)
        self._windows.put(key, (0, 0), size=1)
        self._shared.delete(key)

    def _count(self, key: str, seconds: int) -> tuple[int, float]:
        now = time.monotonic()
        with self._lock:
            attempts, end = self._windows.get(key) or (0, 0)
            if end <= now:
                attempts, end = 0, now + seconds
            self._windows.put(key, (attempts + 1, end), size=1)
        return attempts + 1, end - now


def _key(name: str, who: str) -> str:
    """Short whatever was typed, and with no reader's address in it."""
    return f"limit:{name}:{hashlib.blake2s(who.encode(errors='replace'), digest_size=12).hexdigest()}"
