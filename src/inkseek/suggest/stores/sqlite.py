"""An index as an SQLite file. A rebuild writes another file, and a pointer names the live one.

Values go in as bytearrays, which sqlite3 binds several times faster than bytes.
"""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from secrets import token_hex
from time import monotonic, sleep

from inkseek.errors import IndexDamaged, IndexNotReady, InkseekError, StorageFull, Unavailable
from inkseek.suggest.stores.base import Draft, Range, Records, missing

SCHEMA = """
    PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-32000;
    CREATE TABLE members (member BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE records (name BLOB NOT NULL, value BLOB NOT NULL);
    BEGIN;
"""
FINISH = "CREATE UNIQUE INDEX names ON records (name); PRAGMA journal_mode=WAL;"
# The file is not mapped into memory: the server's resident size would then grow as large as the file.
TUNING = """
    PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=16000000;
    PRAGMA cache_size=-2000;  -- KB, for each thread and collection; the system caches the file for them all
    PRAGMA cache_spill=10000;  -- but a large write may hold this many pages until it commits
"""

SCAN = "SELECT member FROM members WHERE member >= ? AND member < ? LIMIT ?"
GET_OR_SCAN = """
    SELECT value, 1 FROM records WHERE name = ?1 UNION ALL
    SELECT member, 0 FROM members WHERE member >= ?2 AND member < ?3
    LIMIT coalesce((SELECT 1 FROM records WHERE name = ?1), ?4)
"""
AT_ONCE = 200  # rows in one statement
# Checking the pointer file costs half as much as a read, so a check is trusted this long. Whoever changes the
# pointer or finds it changed waits as long, and then knows that nobody will read the old file again.
TRUST_SECONDS = 0.002


class SqliteStores:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def open(self, uid: str) -> "SqliteStore":
        return SqliteStore(self._folder / uid)

    def uids(self) -> set[str]:
        return {path.name for path in self._folder.glob("*")}

    def close(self) -> None:
        """A store's connections close with it."""


class _Closer:
    """Closes a connection once nothing holds this. A connection refers to itself, and so would linger."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def __del__(self) -> None:
        self._database.close()


class _Thread(threading.local):
    database: sqlite3.Connection
    closer: _Closer
    version: tuple[int, int] | None = None  # of the pointer
    trusted_until = 0.0


class SqliteStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pointer = folder / "current"
        self._thread = _Thread()

    def get(self, names: Sequence[bytes]) -> list[bytes | None]:
        if len(names) > AT_ONCE:
            return [
                each for at in range(0, len(names), AT_ONCE) for each in self.get(names[at : at + AT_ONCE])
            ]
        try:
            rows = self._database().execute(_getting(len(names)), [*map(bytearray, names)]).fetchall()
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error
        return [row[0] for row in rows]

    def scan(self, ranges: Sequence[Range]) -> list[list[bytes]]:
        try:
            database = self._database()
            return [
                [row[0] for row in database.execute(SCAN, (bytearray(start), bytearray(stop), limit))]
                for start, stop, limit in ranges
            ]
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    def get_or_scan(self, requests: Sequence[tuple[bytes, Range]]) -> list[bytes | list[bytes]]:
        found = []
        try:
            database = self._database()
            for name, (start, stop, limit) in requests:
                values = bytearray(name), bytearray(start), bytearray(stop), limit
                rows = database.execute(GET_OR_SCAN, values).fetchall()
                found.append(rows[0][0] if rows and rows[0][1] else [row[0] for row in rows])
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error
        return found

    def write(
        self, added: Sequence[bytes], removed: Sequence[bytes], records: Records, deleted: Sequence[bytes]
    ) -> None:
        try:
            with self._database() as database:
                database.execute("BEGIN IMMEDIATE")
                database.executemany("DELETE FROM members WHERE member = ?", zip(removed, strict=True))
                database.executemany("INSERT OR IGNORE INTO members VALUES (?)", zip(added, strict=True))
                database.executemany("DELETE FROM records WHERE name = ?", zip(deleted, strict=True))
                database.executemany("REPLACE INTO records VALUES (?, ?)", records.items())
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    @contextmanager
    def replace(self) -> Iterator[Draft]:
        file = self._folder / f"{token_hex(8)}.db"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(file, isolation_level=None)) as database:
                database.executescript(SCHEMA)
                yield _Draft(database)
                database.executescript(FINISH)
            with file.open("r+b") as written:
                os.fsync(written.fileno())
            pointer = file.with_suffix(".pointer")
            pointer.write_text(file.name)
            pointer.replace(self._pointer)
            sleep(TRUST_SECONDS)
        except (sqlite3.Error, OSError) as error:
            raise StorageFull(f"Cannot write the suggestion index in {self._folder}: {error}") from error
        finally:
            self._sweep()

    def verify(self) -> None:
        try:
            if self._database().execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]:
                return
        except (sqlite3.Error, OSError) as error:
            if not isinstance(failure := self._explain(error), IndexNotReady):
                raise failure from error
        self._pointer.unlink(missing_ok=True)
        raise IndexDamaged("The suggestion index is damaged. A server, or `inkseek reindex`, rebuilds it.")

    def drop(self) -> None:
        self._thread = _Thread()
        shutil.rmtree(self._folder, ignore_errors=True)
        sleep(TRUST_SECONDS)

    def _database(self) -> sqlite3.Connection:
        """This thread's connection to the live file."""
        thread, now = self._thread, monotonic()
        if now >= thread.trusted_until:
            pointer = self._pointer.stat()
            if (version := (pointer.st_ino, pointer.st_mtime_ns)) != thread.version:
                try:
                    thread.database = self._connect()
                except sqlite3.OperationalError:  # a rebuild may have replaced the file just now
                    thread.database = self._connect()
                thread.version, thread.closer = version, _Closer(thread.database)
                sleep(TRUST_SECONDS)
            thread.trusted_until = now + TRUST_SECONDS
        return thread.database

    def _connect(self) -> sqlite3.Connection:
        address = f"{(self._folder / self._live()).as_uri()}?mode=rw"
        database = sqlite3.connect(
            address, timeout=30, isolation_level=None, uri=True, check_same_thread=False
        )
        database.executescript(TUNING)
        return database

    def _live(self) -> str:
        with suppress(OSError, ValueError):
            return self._pointer.read_text() or "none"
        return "none"

    def _sweep(self) -> None:
        live = self._live()
        for file in self._folder.glob("*.*"):
            if not file.name.startswith(live):
                with suppress(OSError):  # Windows keeps a file that a reader has open
                    file.unlink()

    def _explain(self, error: Exception) -> InkseekError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            return StorageFull(f"The disk is full, so the suggestion index in {self._folder} is behind.")
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY):
            return Unavailable(f"The suggestion index is unavailable: {error}")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            self._pointer.unlink(missing_ok=True)  # the indexer might never read the damaged page
        return missing()


@cache
def _getting(count: int) -> str:
    """A row for each of so many names, in their order. It is quicker than IN, which sorts them first."""
    wanted = f"VALUES (?){',(?)' * (count - 1)}" if count else "SELECT NULL AS column1 LIMIT 0"
    return f"SELECT value FROM ({wanted}) LEFT JOIN records ON name = column1"


class _Draft:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, members: Sequence[bytes]) -> None:
        self._insert("members", "(?)", members)

    def put(self, records: Records) -> None:
        self._insert("records", "(?,?)", list(chain.from_iterable(records.items())))

    def _insert(self, table: str, row: str, values: Sequence[bytes]) -> None:
        """Twice as fast as a statement for each row."""
        width = row.count("?")
        for start in range(0, len(values), AT_ONCE * width):
            some = list(map(bytearray, values[start : start + AT_ONCE * width]))
            self._database.execute(
                f"INSERT INTO {table} VALUES {row}{f',{row}' * (len(some) // width - 1)}", some
            )
