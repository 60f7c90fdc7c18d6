"""A store that is ready for use."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from inkseek.errors import StorageFull
from inkseek.settings import Settings
from inkseek.store.connections import SQLITE_FILE, sqlite_file
from inkseek.store.database import Store
from inkseek.store.disk import FULL_BYTES
from inkseek.store.migrations import migrate
from inkseek.store.scratch import scratch_folder


@contextmanager
def opened_store(settings: Settings) -> Iterator[Store]:
    """With its tables in this release's format. Older ones are backed up, then migrated."""
    with closing(Store(settings)) as store:
        migrate(store, partial(_back_up, store))
        yield store


def _back_up(store: Store, revision: str) -> None:
    """It is the way back to the old release, so it is packed as every release can read it."""
    from inkseek.store.backup import write_backup

    write_backup(store, store.settings.data / f"before-migration-{revision}.backup", zstd=False)


@contextmanager
def readable(settings: Settings, output: Path) -> Iterator[Settings]:
    """For a command that only reads the site and writes to `output`, even from a read-only or full disk.

    SQLite needs files beside the database to read it, and an older one must be migrated. Where that cannot
    be done, these are the settings of a copy, made beside the output.
    """
    file = sqlite_file(settings)
    if not file or not file.exists() or _is_writable(file):
        yield settings
        return
    with scratch_folder(next(folder for folder in output.absolute().parents if folder.exists())) as scratch:
        _copy_database(file, scratch / SQLITE_FILE)
        if (theme := settings.data / "theme").is_dir():
            (scratch / theme.name).symlink_to(theme)
        yield Settings(data=scratch)


def _is_writable(file: Path) -> bool:
    may_write = os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)
    return may_write and shutil.disk_usage(file.parent).free >= FULL_BYTES


def _copy_database(file: Path, copy: Path) -> None:
    try:
        source = sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)
        with closing(source), closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise StorageFull(f"There is no room for a copy of the database in {copy.parents[1]}.") from None
        # SQLite's own backup would have worked if another process had the database open. Since none has,
        # its files are not changing, and can be copied as they are.
        for suffix in ("", "-wal"):
            if (part := Path(f"{file}{suffix}")).exists():
                shutil.copyfile(part, f"{copy}{suffix}")
