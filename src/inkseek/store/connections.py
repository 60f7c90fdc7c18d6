"""Connecting to SQLite or PostgreSQL, and saying in plain words why it failed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from inkseek.errors import BadInput, StorageFull, Unavailable
from inkseek.messages import Message
from inkseek.settings import Settings

# A peer that vanished is noticed within seconds, which frees its advisory locks.
# They are set after connecting, because PgBouncer refuses a connection that brings options.
KEEPALIVE = "SET tcp_keepalives_idle=5; SET tcp_keepalives_interval=2; SET tcp_keepalives_count=3"
SQLITE_FILE = "inkseek.db"
OLDEST_SQLITE = (3, 35)  # the first with RETURNING
SQLITE_DISK_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
WAIT_FOR_WRITER_SECONDS = 60
POSTGRESQL_DISK_FULL = "53100"


def open_engine(settings: Settings) -> Engine:
    url = _url(settings)
    options: dict[str, Any] = {
        "json_serializer": lambda value: msgspec.json.encode(value).decode(),
        "json_deserializer": msgspec.json.decode,
        "hide_parameters": True,
        "isolation_level": "AUTOCOMMIT",  # the store says BEGIN itself, and a plain read needs none
        "pool_use_lifo": True,
        "max_overflow": 30,
    }
    if url.get_backend_name() == "sqlite":
        _check_sqlite_version()
        # Each length of an IN list is another statement, and the usual 128 come to 3 MB a connection.
        arguments = {"timeout": WAIT_FOR_WRITER_SECONDS, "cached_statements": 32}
        engine = create_engine(url, connect_args=arguments, **options)
        event.listen(engine, "connect", _tune_sqlite)
        return engine
    defaults = {"connect_timeout": "2", "tcp_user_timeout": "10000"}
    url = url.set(drivername="postgresql+psycopg", query=defaults | dict(url.query))
    engine = create_engine(url, **options)
    event.listen(engine, "connect", _tune_postgresql)
    return engine


def sqlite_file(settings: Settings) -> Path | None:
    """None if the store is PostgreSQL."""
    url = _url(settings)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


def disk_full() -> StorageFull:
    return StorageFull(Message("The disk is full, so nothing was saved. Free some space and try again."))


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data / SQLITE_FILE))
    try:
        return make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        raise BadInput("database_url must look like postgresql://user:password@host:5432/name") from None


def _check_sqlite_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise BadInput(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Inkseek needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or newer. Use a newer Python or system."
        )


def _tune_postgresql(connection: Any, _record: object) -> None:
    connection.execute(KEEPALIVE)
    connection.commit()


def _tune_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript("""
        PRAGMA synchronous=FULL;  -- an acknowledged write must survive a power cut
        PRAGMA fullfsync=ON;  -- on macOS, a plain fsync leaves it in the drive's cache
        PRAGMA foreign_keys=ON;
        PRAGMA journal_size_limit=67108864;
        PRAGMA cache_size=-256;  -- KB for each connection; the system caches the file for all of them
        PRAGMA cache_spill=4000;  -- but a large write may hold this many pages until it commits
    """)


@contextmanager
def explained(engine: Engine) -> Iterator[None]:
    """Turn the database's failures into ours."""
    try:
        yield
    except (exc.DataError, UnicodeEncodeError, OverflowError) as error:
        raise BadInput(f"The database cannot hold this value: {_first_line(error)}") from error
    except (exc.IntegrityError, exc.ProgrammingError):
        raise
    except (exc.DBAPIError, exc.TimeoutError) as error:
        cause = getattr(error, "orig", None)
        if (
            getattr(cause, "sqlite_errorcode", None) in SQLITE_DISK_FULL
            or getattr(cause, "sqlstate", None) == POSTGRESQL_DISK_FULL
        ):
            raise disk_full() from error
        if engine.name == "sqlite":
            raise Unavailable(f"The SQLite database is unavailable: {_first_line(error)}") from error
        advice = "Start it, or correct database_url."
        raise Unavailable(f"PostgreSQL is unavailable: {_first_line(error)}. {advice}") from error


def _first_line(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]
