"""Moves bodies in and out on the event loop, so that a slow client holds no thread and little memory."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import IO, Any

from granian.rsgi import Headers, RSGIProtocolClosed, RSGIReadError

from inkseek import limits
from inkseek.errors import BadInput, InkseekError, StorageFull, TooLarge

CHUNK_BYTES = 64 * 1024
WRITE_BYTES = 16 * 1024  # granian queues several writes for each slow reader
DRAIN_SECONDS = 5

Connection = Any  # granian exports no type for what it hands to an asyncio application
HeaderList = list[tuple[str, str]]


class TooSlow(InkseekError):
    status = 408
    type = "request_timeout"

    def __init__(self) -> None:
        super().__init__("The request's body came too slowly. Nothing was saved; send it again.")


class CutShort(BadInput):
    def __init__(self) -> None:
        super().__init__("The request's body was cut short or malformed. Nothing was saved.")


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
                allowed = await _allowance(max(size, declared), is_known)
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


async def _allowance(size: int, is_known: Callable[[], Awaitable[bool]]) -> int:
    if size > limits.BODY_BYTES:
        raise TooLarge(f"A request's body may have at most {limits.BODY_BYTES // limits.MB} MB.")
    if not await is_known():
        most = limits.ANONYMOUS_BODY_BYTES // limits.MB
        raise TooLarge(f"Without a valid key or login, a request's body may have at most {most} MB.")
    return limits.BODY_BYTES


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
