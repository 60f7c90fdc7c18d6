"""What the indexer needs from the things that it connects."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from inkseek.schema.definition import Change, Definition, Document


class Corpus(Protocol):
    """Where a collection's documents are read from."""

    def count(self, definition: Definition, /) -> int: ...

    def scan(self, definition: Definition, /) -> Iterator[Document]: ...

    def fetch(self, definition: Definition, ids: Sequence[str], /) -> Sequence[Change]: ...


class Index(Protocol):
    def position(self, definition: Definition, /) -> int | None:
        """The log position stored with the data. None when it is missing or cannot take this definition."""

    def apply(self, definition: Definition, changes: Sequence[Change], position: int, /) -> None:
        """Idempotent, and visible to every process on return."""

    def rebuild(self, definition: Definition, documents: Iterable[Document], position: int, /) -> None:
        """Build beside the live index, then switch to the new one at once."""

    def drop(self) -> None: ...


class Engine(Protocol):
    def index(self, uid: str, /) -> Index: ...

    def uids(self) -> set[str]: ...
