"""The cache that nodes share on Redis. Without Redis, or while it is down, it simply holds nothing."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from inkseek.errors import Unavailable
from inkseek.settings import Settings
from inkseek.store.redis import Command, Redis


class SharedCache:
    """Each call is one round trip."""

    def __init__(self, settings: Settings) -> None:
        self._redis = Redis(settings) if settings.redis_url else None
        self._prefix = f"{settings.namespace}:cache:"

    def get(self, *keys: str) -> list[bytes | None]:
        replies = self._send([("MGET", *(self._prefix + key for key in keys))])
        return replies[0] if replies else [None] * len(keys)

    def put(self, key: str, value: bytes, seconds: int) -> None:
        self._send([("SET", self._prefix + key, value, "EX", seconds)])

    def delete(self, key: str) -> None:
        self._send([("DEL", self._prefix + key)])

    def count(self, key: str, seconds: int) -> tuple[int, float] | None:
        """Add one to a counter that lasts `seconds` from its first use. Gives it, and the seconds left."""
        key = self._prefix + key
        # In one transaction, or the counter could expire half-way and come back with no end.
        commands: list[Command] = [("SET", key, 0, "NX", "EX", seconds), ("INCR", key), ("PTTL", key)]
        replies = self._send(commands, atomic=True)
        return (replies[1], replies[2] / 1000) if replies else None

    def close(self) -> None:
        if self._redis:
            self._redis.close()

    def _send(self, commands: Sequence[Command], atomic: bool = False) -> list[Any] | None:
        if self._redis:
            with suppress(Unavailable):
                return self._redis.transaction(commands) if atomic else self._redis.pipeline(commands)
        return None
