"""What the indexer reads: the change log, the collections' definitions, and their documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from inkseek.collections import Collections
from inkseek.schema.definition import Change, Definition, Document
from inkseek.store import Follower, Store


class Corpus(Protocol):
    """Where a collection's documents are read from."""

    def count(self, definition: Definition, /) -> int: ...

    def scan(self, definition: Definition, /) -> Iterator[Document]: ...

    def fetch(self, definition: Definition, ids: Sequence[str], /) -> Sequence[Change]: ...


@dataclass
class Scan:
    """A collection's documents, and about how many they are."""

    corpus: Corpus
    definition: Definition

    def __iter__(self) -> Iterator[Document]:
        return self.corpus.scan(self.definition)

    def __length_hint__(self) -> int:
        return self.corpus.count(self.definition)


@dataclass
class Sources:
    store: Store
    follower: Follower
    collections: Collections
    corpus_of: Callable[[Definition], Corpus]
    is_indexed: Callable[[Definition], bool] = lambda _: True

    def definitions(self) -> tuple[list[Definition], int]:
        """The definitions, and a log position that they are at least as new as."""
        self.follower.poll()
        head = self.follower.position
        return list(filter(self.is_indexed, self.collections.definitions())), head
