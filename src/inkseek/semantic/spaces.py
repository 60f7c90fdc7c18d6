"""A space is one collection's vectors under one model. This is the list of them, and how far each has got.

The tables are derived, like any index: backups leave them out, and no migration knows of them.
"""

import hashlib
from contextlib import ExitStack

import msgspec
from msgspec import Struct
from sqlalchemy import BigInteger, Column, MetaData, Table, Text, inspect, select

from inkseek.store import Store
from inkseek.store.database import record

ENGINE = "vector"  # its name among the kinds of index

SPACES = Table(
    "vector_spaces",
    MetaData(),
    Column("uid", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("recipe", Text, nullable=False),
    Column("position", BigInteger),
    Column("scanned", BigInteger, nullable=False),
)


class Space(Struct, frozen=True):
    uid: str
    model: str
    recipe: str = ""  # what its passages were cut by, once every document has been read by that
    position: int | None = None  # in the change log. It is not searched until it has one.
    scanned: int = 0  # documents, while they are being read

    @property
    def name(self) -> str:
        return "vectors_" + hashlib.sha256(f"{self.uid} {self.model}".encode()).hexdigest()[:16]


class Spaces:
    def __init__(self, store: Store) -> None:
        """On PostgreSQL they are in the store, for every node. On SQLite they have their own file."""
        self._on_close = ExitStack()
        if store.is_sqlite:
            folder = store.settings.data / "indexes" / "vectors"
            folder.mkdir(parents=True, exist_ok=True)
            store = Store(msgspec.structs.replace(store.settings, data=folder, database_url=""))
            self._on_close.callback(store.close)
        self.store = store
        self._is_made = False

    def make(self) -> None:
        if self.store.is_sqlite:
            with self.store.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with self.store.write("vectors") as tx:
            SPACES.create(tx.connection, checkfirst=True)

    def all(self, uid: str | None = None) -> list[Space]:
        query = select(SPACES) if uid is None else select(SPACES).where(SPACES.c.uid == uid)
        with self.store.read() as connection:
            self._is_made = self._is_made or inspect(connection).has_table(SPACES.name)
            return [record(row, Space) for row in connection.execute(query)] if self._is_made else []

    def find(self, uid: str, model: str) -> Space:
        return next((space for space in self.all(uid) if space.model == model), Space(uid, model))

    def live(self, uid: str) -> Space | None:
        """The one that searches use. Another model's may be growing beside it."""
        whole = [space for space in self.all(uid) if space.position is not None]
        return max(whole, key=lambda space: space.position or 0, default=None)

    def save(self, space: Space) -> None:
        with self.store.write() as tx:
            tx.upsert(SPACES, [msgspec.structs.asdict(space)])

    def remove(self, space: Space) -> None:
        with self.store.write() as tx:
            tx.execute(SPACES.delete().where(SPACES.c.uid == space.uid, SPACES.c.model == space.model))
            tx.connection.exec_driver_sql(f"DROP TABLE IF EXISTS {space.name}")

    def close(self) -> None:
        self._on_close.close()
