"""Vectors in SQLite, with a copy in memory that NumKong compares with the query one by one.

That needs no graph to be built or mended, and takes a few milliseconds for 100,000. The copy has one byte
for each number, which makes it three times as quick to read. Its nearest are then measured exactly.
"""

import threading
from collections.abc import Sequence
from typing import Any

import numkong
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Dialect, LargeBinary, TypeDecorator, func, select

from inkseek.semantic.model.encoder import Vector
from inkseek.semantic.passages import PassageStart
from inkseek.semantic.vectors.table import PassageKey, Scored, VectorTable
from inkseek.store import Store

DETAILS = np.dtype([("number", np.int64), ("scale", np.float32), ("id_hash", np.int32)])
SPARE_ROWS = 1000  # at the least. Untouched rows take no memory.
SPARE_CANDIDATES = 30  # which rounding may have put behind further ones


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
        self._matrix = np.empty((0, dimensions), np.int8)
        # For each row of the matrix. An id is None once its row is removed.
        self._ids: list[str | None] = []
        self._details = np.empty(0, DETAILS)
        self._rows: dict[int, int] = {}  # by the table's numbers
        self._last_number = 0
        self._is_behind = True

    def nearest(self, vector: Vector, count: int, among: Sequence[str] | None) -> list[Scored]:
        numbers = self._roughly_nearest(vector, count + SPARE_CANDIDATES, among)
        if not (rows := self._where("number", numbers, *self._columns["id", "vector"], *self._place)):
            return []
        cosines = _products(vector, np.array([row[1] for row in rows]))
        best = np.argsort(-cosines, kind="stable")[:count]
        return [(rows[at][0], float(cosines[at]), PassageStart(*rows[at][2:])) for at in best.tolist()]

    def add(self, vectors: dict[PassageKey, Vector]) -> None:
        super().add(vectors)
        self._is_behind = True

    def remove(self, numbers: Sequence[int]) -> None:
        with self._lock:
            super().remove(numbers)
            for number in numbers:
                if (row := self._rows.pop(number, None)) is not None:
                    self._ids[row], self._details["scale"][row] = None, np.nan  # which sorts last

    def _roughly_nearest(self, vector: Vector, count: int, among: Sequence[str] | None) -> list[int]:
        """Their numbers in the table."""
        with self._lock:
            self._catch_up()
            rows = slice(len(self._ids)) if among is None else self._rows_of(among)
            matrix, details = self._matrix[rows], self._details[rows]
        if len(details) > count:
            closeness = _products(_rounded(vector)[0], matrix) * details["scale"]
            details = details[np.argpartition(-closeness, count)[:count]]
        return list(details["number"].tolist())

    def _rows_of(self, ids: Sequence[str]) -> list[int]:
        wanted, hashes = set(ids), self._details["id_hash"][: len(self._ids)]
        alike = np.isin(hashes, list(map(_short_hash, wanted)), kind="table") if wanted else ()
        return [row for row in np.flatnonzero(alike).tolist() if self._ids[row] in wanted]

    def _catch_up(self) -> None:
        if not self._is_behind:
            return
        self._is_behind, columns = False, self._columns
        try:
            with self._store.snapshot() as connection:
                new = columns.number > self._last_number
                count = connection.scalar(select(func.count()).where(new)) or 0
                if len(self._ids) + count > len(self._matrix):
                    # Start again with more room, which also closes the gaps that removed rows left.
                    size = 2 * (len(self._rows) + count) + SPARE_ROWS
                    self._matrix = np.empty((size, self._matrix.shape[1]), np.int8)
                    self._details = np.empty(size, DETAILS)
                    self._ids, self._rows, self._last_number, new = [], {}, 0, columns.number > 0
                query = select(*columns["number", "id", "vector"]).where(new).order_by(columns.number)
                for number, id, vector in connection.execute(query):
                    self._rows[number] = row = len(self._ids)
                    self._matrix[row], scale = _rounded(vector)
                    self._details[row], self._last_number = (number, scale, _short_hash(id)), number
                    self._ids.append(id)
        except BaseException:
            self._is_behind = True
            raise


def _products(vector: NDArray[Any], matrix: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(numkong.cdist(vector[None], matrix, "dot"), np.float64).ravel()


def _rounded(vector: Vector) -> tuple[NDArray[np.int8], float]:
    """Whole numbers, and what to multiply them by."""
    wide = vector.astype(np.float32)
    scale = float(np.abs(wide).max()) / 127
    return np.rint(wide / scale).astype(np.int8), scale


def _short_hash(id: str) -> int:
    """Few enough values for NumPy to look them up in a table."""
    return hash(id) % 2**20
