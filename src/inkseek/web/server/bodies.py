"""Moves bodies in and out on the event loop, so that a slow client holds no thread and little memory."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, TypeVar

from granian.rsgi import Headers, RSGIProtocolClosed, RSGIReadError

from inkseek import limits
from inkseek.errors import InkseekError, StorageFull
from inkseek.web.api.requests import CutShort, check_body_size

CHUNK_BYTES = 64 * 1024
WRITE_BYTES = 16 * 1024  # granian queues several writes for each slow reader
DRAIN_SECONDS = 5

T = TypeVar("T")
Connection = Any  # granian exports no type for what it hands to an asyncio application
HeaderList = list[tuple[str, str]]


class TooSlow(InkseekError):
    status = 408
    type = "request_timeout"

    def __init__(self) -> None:
        super().__init__("The request's body came too slowly. Nothing was saved; send it again.")


def unwrapped(connection: Connection) -> Any:
    """granian's own connection, which any thread may use. Its wrapper for asyncio has no public way to it."""
    return connection._inner


async def unless_client_leaves(connection: Connection, job: asyncio.Future[T]) -> T:
    """Wait for a thread pool's job. It is cancelled if the client hangs up, and then never starts."""
    stop_watching = unwrapped(connection).watch(partial(job.get_loop().call_soon_threadsafe, job.cancel))
    try:
        return await job
    finally:
        if stop_watching:
            stop_watching()


def has_body(headers: Headers) -> bool:
    return headers.get("content-length", "0") != "0" or "transfer-encoding" in headers


async def receive(
    reader: Any, declared: int, file: IO[bytes], is_known: Callable[[], Awaitable[bool]]
) -> int:
    """Read a whole body into the file, and give its size. Callers with a key or a login may send more."""
    allowed, size, ended = limits.ANONYMOUS_BODY_BYTES, 0, False
    try:
        deadline = asyncio.get_running_loop().time() + limits.BODY_SECONDS
        while True:
            if max(size, declared) > allowed:
                check_body_size(max(size, declared), is_known=await is_known())
                allowed = limits.BODY_BYTES
            if ended:
                break
            async with asyncio.timeout_at(deadline + size / limits.SLOWEST_BYTES_PER_SECOND):
                chunk, ended = await reader.read()
            size += file.write(chunk)
        file.seek(0)
    except TimeoutError:
        raise TooSlow from None
    except RSGIReadError:
        raise CutShort from None
    except OSError as error:
        raise StorageFull(f"There is no room for the request's body ({error.strerror}).") from None
    return size


async def drain(reader: Any) -> None:
    """Closing on a client that is still sending would reset the connection before it read the refusal."""
    with suppress(TimeoutError, RSGIReadError):
        async with asyncio.timeout(DRAIN_SECONDS):
            async for _ in reader:
                pass


async def stream(
    connection: Connection, status: int, headers: HeaderList, parts: AsyncIterator[bytes]
) -> None:
    """Send a long body no faster than the client reads it, and give up on one that stops reading."""
    writer = connection.writer(status, headers)
    try:
        async for part in parts:
            for start in range(0, len(part), WRITE_BYTES):
                async with asyncio.timeout(limits.BODY_SECONDS):
                    await writer.write_bytes(part[start : start + WRITE_BYTES])
    except (TimeoutError, RSGIProtocolClosed):
        writer.abort()
    except BaseException:
        writer.abort()  # so that the client cannot take a part for the whole
        raise
