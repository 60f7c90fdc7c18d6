"""Connections to Redis that fail fast, and stay out of the way while it is down."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from inkseek.breaker import Breaker
from inkseek.errors import BadInput, StorageFull, Unavailable
from inkseek.settings import Settings

Command = Sequence[str | bytes | int | float]

READ_SECONDS = 0.25


class Redis:
    """Sends commands as they are, and returns replies as they are: bytes, integers, lists and None.

    After a failure, calls are refused at once until Redis is back, so only one request waits for a time-out.
    """

    def __init__(self, settings: Settings, timeout: float = READ_SECONDS) -> None:
        import hiredis
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self.namespace = settings.namespace
        self._pack: Any = hiredis.pack_command
        self._errors = redis.exceptions
        try:
            url = urlsplit(settings.redis_url)
            self.address = url.netloc.rpartition("@")[2] or url.path  # without the password
            self._pool = redis.ConnectionPool.from_url(
                settings.redis_url,
                socket_timeout=timeout,
                socket_connect_timeout=timeout,
                retry=Retry(NoBackoff(), 0),
                protocol=2,
            )
        except ValueError:
            raise BadInput("redis_url should look like redis://:password@host:6379/0") from None
        self._idle: list[Any] = []  # the library's own pool costs more than a round trip
        self._breaker = Breaker(lambda: self._send([("PING",)]))

    def call(self, *command: str | bytes | int | float) -> Any:
        return self.pipeline([command])[0]

    def pipeline(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip. Commands may be sent twice, if an idle connection turns out to be closed."""
        self._breaker.check()
        return self._send(commands)

    def transaction(self, commands: Sequence[Command]) -> list[Any]:
        """Like `pipeline`, with nobody else's commands in between."""
        replies: list[Any] = self.pipeline([("MULTI",), *commands, ("EXEC",)])[-1]
        for reply in replies:
            if isinstance(reply, Exception):
                raise self._refusal(reply)
        return replies

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.disconnect()

    def _send(self, commands: Sequence[Command]) -> list[Any]:
        try:
            connection, reused = self._idle.pop(), True
        except IndexError:
            connection, reused = self._pool.connection_class(**self._pool.connection_kwargs), False
        try:
            packed = b"".join([self._pack(tuple(command)) for command in commands])
            connection.send_packed_command([packed], check_health=False)
            replies = [connection.read_response() for _ in commands]
        except self._errors.RedisError as error:
            connection.disconnect()
            if isinstance(error, self._errors.ResponseError):
                raise self._refusal(error) from None
            self.close()
            if reused and isinstance(error, self._errors.ConnectionError):
                return self._send(commands)
            cause = f"Redis at {self.address} is unavailable: {str(error).rstrip('.')}"
            raise self._breaker.trip(f"{cause}. Start it, or correct redis_url.") from None
        self._idle.append(connection)
        return replies

    def _refusal(self, error: Exception) -> Exception:
        if isinstance(error, self._errors.OutOfMemoryError):
            return StorageFull(f"Redis at {self.address} is out of memory. Raise its maxmemory.")
        return Unavailable(f"Redis at {self.address} refused a command: {str(error)[:200]}")
