"""Vectors in PostgreSQL, where every node can search them through pgvector's HNSW index."""

from collections.abc import Sequence

import numpy as np
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import ARRAY, Dialect, Text, TypeDecorator, any_, func, literal, select
from sqlalchemy.exc import ProgrammingError

from inkseek.errors import Unavailable
from inkseek.semantic.model.encoder import Vector
from inkseek.semantic.passages import PassageStart
from inkseek.semantic.vectors.table import Scored, VectorTable
from inkseek.store import Store

LEAST_BREADTH, MOST_BREADTH = 200, 1000  # candidates that a walk of the index keeps. pgvector allows no more.


class Halves(TypeDecorator[Vector]):
    impl = HALFVEC
    cache_ok = True

    def process_result_value(self, value: Sequence[float] | None, dialect: Dialect) -> Vector | None:
        return None if value is None else np.array(value, np.float16)


def require_pgvector(store: Store) -> None:
    try:
        with store.write("vectors") as tx:
            tx.connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
            tx.connection.exec_driver_sql("SELECT '[1]'::halfvec")
    except (Unavailable, ProgrammingError) as error:
        cause = str(getattr(error.__cause__ or error, "orig", error)).partition("\n")[0]
        raise Unavailable(
            f"PostgreSQL needs pgvector 0.8 or newer, and `CREATE EXTENSION vector`: {cause}"
        ) from None


class PostgresqlVectors(VectorTable):
    def __init__(self, store: Store, name: str, dimensions: int) -> None:
        super().__init__(store, name, Halves(dimensions))

    def optimise(self) -> None:
        """Building the index at once is several times quicker than growing it row by row."""
        name = self._table.name
        with self._store.read() as connection:
            connection.exec_driver_sql(
                f"CREATE INDEX IF NOT EXISTS {name}_hnsw ON {name} USING hnsw (vector halfvec_ip_ops)"
            )
            connection.exec_driver_sql(f"ANALYZE {name}")

    def nearest(self, vector: Vector, count: int, among: Sequence[str] | None) -> list[Scored]:
        distance = self._columns.vector.max_inner_product(vector)
        query = select(self._columns.id, (-distance).label("cosine"), *self._place).limit(count)
        if among is None:
            query = query.order_by(distance)
        else:  # sorted by the cosine, which the index cannot do, so that each of these is compared
            query = query.where(self._columns.id == any_(literal(among, ARRAY(Text))))
            query = query.order_by(query.selected_columns.cosine.desc())
        breadth = str(min(max(count, LEAST_BREADTH), MOST_BREADTH))
        with self._store.snapshot() as connection:
            connection.execute(
                select(
                    func.set_config("hnsw.ef_search", breadth, True),
                    func.set_config("hnsw.iterative_scan", "strict_order", True),
                )
            )
            return [(id, cosine, PassageStart(*place)) for id, cosine, *place in connection.execute(query)]
