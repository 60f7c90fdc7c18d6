"""All that an index asks of its storage: one ordered set of members, and records by name."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from inkseek.errors import IndexNotReady

Range = tuple[bytes, bytes, int]  # from a member on, up to but without another, and at most so many
Records = Mapping[bytes, bytes]

EVERYTHING = -1  # as a range's limit


class StoreReader(Protocol):
    """Each call is one round trip, and raises `missing()` if any part of the index is gone."""

    def get(self, names: Sequence[bytes]) -> list[bytes | None]: ...

    def scan(self, ranges: Sequence[Range]) -> list[list[bytes]]: ...

    def get_or_scan(self, requests: Sequence[tuple[bytes, Range]]) -> list[bytes | list[bytes]]:
        """Each named record, or the members in the range if there is no such record."""


class Draft(Protocol):
    """A new index that nobody reads yet. No member or name is added twice."""

    def add(self, members: Sequence[bytes]) -> None: ...

    def put(self, records: Records) -> None: ...


class SuggestStore(StoreReader, Protocol):
    def write(
        self, added: Sequence[bytes], removed: Sequence[bytes], records: Records, deleted: Sequence[bytes]
    ) -> None:
        """All or nothing."""

    def replace(self) -> AbstractContextManager[Draft]:
        """The draft takes the place of the live index when the block ends without an error."""

    def verify(self) -> None:
        """Raise if it is damaged."""

    def drop(self) -> None: ...


class SuggestStores(Protocol):
    def open(self, uid: str) -> SuggestStore: ...

    def uids(self) -> set[str]: ...

    def close(self) -> None: ...


def beginning_with(prefix: bytes, limit: int = EVERYTHING) -> Range:
    return prefix, prefix + b"\xff", limit  # no UTF-8 holds this byte


def missing() -> IndexNotReady:
    return IndexNotReady("The suggestion index is missing, and is being built. Try again shortly.")
