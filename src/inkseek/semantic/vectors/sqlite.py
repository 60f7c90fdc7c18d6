"""Vectors in SQLite, with a copy in memory that USearch compares with the query one by one.

That is exact, needs no graph to be built or mended, and takes a few milliseconds for 100,000.
"""

import threading
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Dialect, LargeBinary, TypeDecorator, func, select
from usearch.index import search

from inkseek.semantic.model.encoder import Vector
from inkseek.semantic.passages import PassageStart
from inkseek.semantic.vectors.table import PassageKey, Scored, VectorTable
from inkseek.store import Store

SPARE_ROWS = 1000  # at the least. Untouched rows take no memory.


class Halves(TypeDecorator[Vector]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Vector | None, dialect: Dialect) -> bytes | None:
        return None if value is None else value.tobytes()

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Vector | None:
        return None if value is None else np.frombuffer(value, np.float16)


class SqliteVectors(VectorTable):
    """This process is the only one that writes, so it keeps the copy up to date itself."""

    def __init__(self, store: Store, name: str, dimensions: int) -> None:
        super().__init__(store, name, Halves())
        self._lock = threading.Lock()
        self._matrix = np.empty((0, dimensions), np.float16)
        self._passages: list[
            tuple[str, PassageStart] | None
        ] = []  # for each row of the matrix; None once removed
        self._rows: dict[int, int] = {}  # by the table's numbers
        self._last_number = 0
        self._is_behind = True

    def nearest(self, vector: Vector, count: int, among: Sequence[str] | None) -> list[Scored]:
        numbers = None if among is None else self._where("id", among, self._columns.number)
        with self._lock:
            self._catch_up()
            rows: Sequence[int] = range(len(self._passages))
            matrix = self._matrix[: len(rows)]
            if numbers is not None:
                rows = [self._rows[number] for (number,) in numbers if number in self._rows]
                matrix = matrix[rows]
            passages = self._passages
        if not rows:
            return []
        found = search(matrix, vector, min(count, len(rows)), "ip", exact=True, threads=1)
        return [
            (passage[0], 1 - distance, passage[1])
            for key, distance in zip(found.keys.tolist(), found.distances.tolist(), strict=True)
            if (passage := passages[rows[key]])
        ]

    def add(self, vectors: dict[PassageKey, Vector]) -> None:
        super().add(vectors)
        self._is_behind = True

    def remove(self, numbers: Sequence[int]) -> None:
        with self._lock:
            super().remove(numbers)
            for number in numbers:
                if (row := self._rows.pop(number, None)) is not None:
                    self._passages[row], self._matrix[row] = None, 0

    def _catch_up(self) -> None:
        if not self._is_behind:
            return
        self._is_behind, columns = False, self._columns
        try:
            with self._store.snapshot() as connection:
                new = columns.number > self._last_number
                count = connection.scalar(select(func.count()).where(new)) or 0
                if len(self._passages) + count > len(self._matrix):
                    # Start again with more room, which also closes the gaps that removed rows left.
                    size = 2 * (len(self._rows) + count) + SPARE_ROWS
                    self._matrix = np.empty((size, self._matrix.shape[1]), np.float16)
                    self._passages, self._rows, self._last_number, new = [], {}, 0, columns.number > 0
                query = select(*columns["number", "id", "vector"], *self._place).where(new)
                places: dict[PassageStart, PassageStart] = {}  # most are alike, and can share one object
                for number, id, vector, *place in connection.execute(query.order_by(columns.number)):
                    self._rows[number] = row = len(self._passages)
                    self._matrix[row], self._last_number = vector, number
                    self._passages.append((id, places.setdefault(PassageStart(*place), PassageStart(*place))))
        except BaseException:
            self._is_behind = True
            raise
