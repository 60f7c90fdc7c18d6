"""Reads, and writes that share a transaction with their change-log rows."""

import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import islice
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, CursorResult, Executable, Row, Table, bindparam, func, select, update
from sqlalchemy.exc import DBAPIError

from inkseek.errors import StorageFull
from inkseek.settings import Settings
from inkseek.store.connections import explained, open_engine
from inkseek.store.disk import Disk
from inkseek.store.inserts import Values, insert_rows
from inkseek.store.tables.log import changes, log_head

T = TypeVar("T")

END_OF_LOG = 2**63 - 1  # the largest position that a BIGINT holds

HEAD = select(log_head.c.position)
ADVANCE = (
    update(log_head).values(position=log_head.c.position + bindparam("count")).returning(log_head.c.position)
)
CHANGES_IN_TOPICS = select(changes.c.topic, changes.c.key).where(
    changes.c.topic.in_(bindparam("topics", expanding=True)), changes.c.position > bindparam("after")
)
CHANGED_TOPICS = CHANGES_IN_TOPICS.with_only_columns(changes.c.topic).distinct()


def batched(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists short enough for one statement's parameters."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def record(row: Row[*tuple[Any, ...]], type: type[T]) -> T:
    """A row as a Struct with fields of the same names."""
    return msgspec.convert(dict(zip(map(str, row._fields), row, strict=True)), type)


def lock_number(name: str) -> int:
    return zlib.crc32(f"inkseek {name}".encode())


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.topics: set[str] = set()  # of the changes logged here
        self.positions = range(0)  # of those changes, once committed
        self._changed: dict[tuple[str, str], None] = {}

    def execute(
        self, statement: Executable, values: Values | Sequence[Values] | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, values)

    def insert(self, table: Table, rows: Sequence[Values]) -> None:
        insert_rows(self.connection, table, rows)

    def upsert(self, table: Table, rows: Sequence[Values], *, keep: Sequence[str] = ()) -> None:
        """Insert rows, or overwrite those with the same primary key except for the `keep` columns."""
        insert_rows(self.connection, table, rows, tuple(keep))

    def log(self, topic: str, *keys: str) -> None:
        """Record that these things changed; with no keys, the topic as a whole."""
        self.topics.add(topic)
        self._changed.update(dict.fromkeys((topic, key) for key in keys or ("",)))

    def _append_to_log(self) -> None:
        if count := len(self._changed):
            head = self.execute(ADVANCE, {"count": count}).scalar_one()
            self.positions = range(head - count + 1, head + 1)
            numbered = zip(self.positions, self._changed, strict=True)
            self.upsert(
                changes, [{"topic": topic, "key": key, "position": n} for n, (topic, key) in numbered]
            )


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = open_engine(settings)
        self.is_sqlite = self.engine.name == "sqlite"
        self.disk = Disk(self.engine)
        self.after_commit: list[Callable[[Transaction], object]] = []
        # SQLite's waiting writers sleep and retry; a lock lets this process's threads queue instead.
        self._turn: AbstractContextManager[object] = threading.RLock() if self.is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with explained(self.engine), self.engine.connect() as connection:
            yield connection

    def snapshot(self) -> AbstractContextManager[Connection]:
        """A connection whose reads all see one moment."""
        return self._transaction("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[Transaction]:
        """All or nothing. Writers that name the same `lock` take turns, as all do on SQLite."""
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN"
        try:
            with self._turn, self._transaction(begin) as connection:
                if lock and not self.is_sqlite:
                    connection.execute(select(func.pg_advisory_xact_lock(lock_number(lock))))
                transaction = Transaction(connection)
                yield transaction
                transaction._append_to_log()
        except StorageFull:
            self.disk.trim_log()
            raise
        if transaction.positions:
            for listener in self.after_commit:
                listener(transaction)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self.read() as connection:
            connection.exec_driver_sql(begin)
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                # A lost connection or a full disk has rolled back already.
                if not connection.invalidated:
                    with suppress(DBAPIError):
                        connection.exec_driver_sql("ROLLBACK")
                raise

    def position(self, topic: str | None = None) -> int:
        """The position of the latest change, in the whole log or in one topic."""
        query = (
            HEAD if topic is None else select(func.max(changes.c.position)).where(changes.c.topic == topic)
        )
        with self.read() as connection:
            return connection.scalar(query) or 0

    def changes(
        self, topic: str, after: int, until: int = END_OF_LOG, limit: int | None = None
    ) -> dict[str, int]:
        """The keys that changed between two positions, oldest first, each with its position."""
        query = (
            select(changes.c.key, changes.c.position)
            .where(changes.c.topic == topic, changes.c.position > after, changes.c.position <= until)
            .order_by(changes.c.position)
            .limit(limit)
        )
        with self.read() as connection:
            return dict(connection.execute(query).all())

    def news(self, topics: list[str], after: int) -> tuple[int, dict[str, list[str]]]:
        """The head of the log, and by topic every key that changed from `after` up to it, or just past it."""
        keys: dict[str, list[str]] = {}
        with self.read() as connection:
            head = connection.execute(HEAD).scalar_one()
            if head != after and topics:
                for topic, key in connection.execute(CHANGES_IN_TOPICS, {"topics": topics, "after": after}):
                    keys.setdefault(topic, []).append(key)
        return head, keys

    def changed_topics(self, topics: Iterable[str], after: int) -> set[str]:
        with self.read() as connection:
            return {
                topic
                for batch in batched(topics)
                for topic in connection.scalars(CHANGED_TOPICS, {"topics": batch, "after": after})
            }

    def backlog(self, topic: str, after: int) -> int:
        query = select(func.count()).where(changes.c.topic == topic, changes.c.position > after)
        with self.read() as connection:
            return connection.scalar(query) or 0

    def close(self) -> None:
        self.engine.dispose()
