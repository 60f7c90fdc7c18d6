"""Locks held for a process's life. The system frees them when it dies."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, func, select

from inkseek.errors import Unavailable
from inkseek.store.connections import explained
from inkseek.store.database import Store, lock_number


class ProcessLock:
    """One holder among all who share the store: a file lock on SQLite, an advisory lock on PostgreSQL."""

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._number = lock_number(name)
        self._file = FileLock(store.settings.data / f"{name}.lock", thread_local=False, blocking=False)
        self._connection: Connection | None = None

    def acquire(self) -> bool:
        if self._store.is_sqlite:
            with suppress(Timeout):
                self._file.acquire()
            return self._file.is_locked
        with explained(self._store.engine):
            connection = self._store.engine.connect()
            try:
                if connection.scalar(select(func.pg_try_advisory_lock(self._number))):
                    self._connection = connection
            finally:
                if self._connection is not connection:
                    connection.close()
        return self._connection is not None

    def is_held(self) -> bool:
        """An advisory lock goes with its connection, as when PostgreSQL restarts."""
        if self._connection is None:
            return self._file.is_locked
        with suppress(Unavailable), explained(self._store.engine):
            return not self._connection.invalidated and self._connection.scalar(select(1)) == 1
        return False

    def release(self) -> None:
        self._file.release()
        if connection := self._connection:
            self._connection = None
            connection.invalidate()
            connection.close()

    def discard(self) -> None:
        """Release a lock whose name will not be used again, and leave no file."""
        self.release()
        with suppress(OSError):
            Path(self._file.lock_file).unlink()
