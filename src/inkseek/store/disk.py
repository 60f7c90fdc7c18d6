"""Room on the disk, for an SQLite store. PostgreSQL looks after its own."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from inkseek.limits import MB
from inkseek.store.connections import WAIT_FOR_WRITER_SECONDS, disk_full

LOW_BYTES = 200 * MB  # below this, `check` warns, and the room of deleted documents is given back
FULL_BYTES = 1 * MB  # below this, the disk counts as full
# Deleting rows is a write too. So a load stops while this much is left, and can always be undone.
RESERVE_BYTES = 2 * FULL_BYTES
PAGES_AT_ONCE = 64  # given back in one transaction, which must fit in the reserve
INCREMENTAL = 2  # as `PRAGMA auto_vacuum` reports it


class Disk:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._file = Path(engine.url.database or "") if engine.name == "sqlite" else None

    def require_room(self, size: int) -> None:
        """Refuse a write of about this size if it would eat the reserve. It goes to the log and the file."""
        if self._file and self._free() < RESERVE_BYTES + 2 * size:
            self.release_room()
            if self._free() < RESERVE_BYTES + 2 * size:
                raise disk_full()

    def trim_log(self) -> None:
        """On a low disk, empty the write-ahead log. It stays as large as its largest write, failed or not."""
        if self._file and self._free() < LOW_BYTES:
            with self._if_possible() as database:
                _empty_log(database)

    def release_room(self) -> None:
        """On a low disk, give back the file's unused pages. Elsewhere they simply wait for later writes."""
        if self._file and self._free() < LOW_BYTES:
            with self._if_possible() as database:
                _empty_log(database)
                for _ in range(0, _pragma(database, "freelist_count"), PAGES_AT_ONCE):
                    database.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")
                    _empty_log(database)

    def make_shrinkable(self) -> None:
        """A file from the first release cannot give pages back until it is rewritten, which needs room."""
        if self._file:
            with self._if_possible() as database:
                if (
                    _pragma(database, "auto_vacuum") != INCREMENTAL
                    and self._free() > 3 * self._file.stat().st_size
                ):
                    database.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
                    _empty_log(database)

    def _free(self) -> int:
        return shutil.disk_usage(self._file.parent if self._file else ".").free

    @contextmanager
    def _if_possible(self) -> Iterator[sqlite3.Connection]:
        """Tidying must not make writers queue behind a long read, such as a backup's."""
        with suppress(sqlite3.Error, DBAPIError), self._engine.connect() as connection:
            database = cast("sqlite3.Connection", connection.connection.driver_connection)
            database.execute("PRAGMA busy_timeout=500").close()
            try:
                yield database
            finally:
                database.execute(f"PRAGMA busy_timeout={WAIT_FOR_WRITER_SECONDS * 1000}").close()


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchall()[0][0])


def _empty_log(database: sqlite3.Connection) -> None:
    if _pragma(database, "wal_checkpoint(TRUNCATE)"):
        raise sqlite3.OperationalError("The log is in use")
