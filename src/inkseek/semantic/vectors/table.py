"""The rows of a space: one for each passage."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import BigInteger, Column, Integer, MetaData, Row, Table, Text, select
from sqlalchemy.types import TypeEngine

from inkseek.semantic.model.encoder import Vector
from inkseek.semantic.passages import PassageStart
from inkseek.store import Store
from inkseek.store.database import batched

Scored = tuple[str, float, PassageStart]  # a passage's document, its cosine with the query, and its place


class PassageKey(Struct, frozen=True):
    """What tells one row from another."""

    id: str
    digest: str  # of the passage's text
    place: PassageStart


class VectorTable(ABC):
    def __init__(self, store: Store, name: str, vector_type: TypeEngine[Any]) -> None:
        self._store = store
        self._table = Table(
            name,
            MetaData(),
            Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
            Column("id", Text, nullable=False, index=True),
            Column("digest", Text, nullable=False, index=True),
            Column("field", Text, nullable=False),
            Column("offset", Integer, nullable=False),
            Column("anchor", Text, nullable=False),
            Column("vector", vector_type, nullable=False),
            sqlite_autoincrement=True,  # a removed row's number is not used again
        )
        self._columns = self._table.c
        self._place = self._columns["field", "offset", "anchor"]

    @abstractmethod
    def nearest(self, vector: Vector, count: int, among: Sequence[str] | None) -> list[Scored]:
        """The nearest passages first: of all documents, or of those with the ids in `among`."""

    def create(self) -> None:
        with self._store.write("vectors") as tx:
            self._table.create(tx.connection, checkfirst=True)

    def optimise(self) -> None:  # noqa: B027
        """Called once the table has been filled."""

    def ids(self) -> set[str]:
        with self._store.read() as connection:
            return set(connection.scalars(select(self._columns.id).distinct()))

    def entries(self, ids: Iterable[str]) -> dict[PassageKey, int]:
        """With their row numbers."""
        rows = self._where("id", ids, *self._columns["number", "id", "digest"], *self._place)
        return {PassageKey(id, digest, PassageStart(*place)): number for number, id, digest, *place in rows}

    def by_digest(self, digests: Iterable[str]) -> dict[str, Vector]:
        return dict(self._where("digest", digests, *self._columns["digest", "vector"]))

    def of_document(self, id: str) -> list[Vector]:
        return [vector for (vector,) in self._where("id", [id], self._columns.vector)]

    def add(self, vectors: dict[PassageKey, Vector]) -> None:
        rows = [
            {
                "id": entry.id,
                "digest": entry.digest,
                "field": entry.place.field,
                "offset": entry.place.offset,
                "anchor": entry.place.anchor,
                "vector": vector,
            }
            for entry, vector in vectors.items()
        ]
        with self._store.write() as tx:
            tx.execute(self._table.insert(), rows)

    def remove(self, numbers: Sequence[int]) -> None:
        for batch in batched(numbers):
            with self._store.write() as tx:
                tx.execute(self._table.delete().where(self._columns.number.in_(batch)))

    def _where(self, key: str, values: Iterable[object], *columns: Any) -> list[Row[*tuple[Any, ...]]]:
        with self._store.read() as connection:
            return [
                row
                for batch in batched(values)
                for row in connection.execute(select(*columns).where(self._columns[key].in_(batch)))
            ]
