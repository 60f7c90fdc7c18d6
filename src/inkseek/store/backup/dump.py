"""Writes a backup from one snapshot of the store, while the site goes on being written."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import msgspec
from sqlalchemy import JSON, Connection, Table, Text, cast, select, type_coerce
from zstandard import ZstdCompressor

from inkseek.errors import BadInput, Conflict, StorageFull
from inkseek.limits import MB
from inkseek.store.backup.archive import MANIFEST, THEME, Manifest, folder_of, opened
from inkseek.store.backup.tables import columns_of, holds_data, stored_type, tables_at
from inkseek.store.database import Store
from inkseek.store.migrations import stored_revision
from inkseek.store.scratch import scratch_folder

PART_BYTES = 4 * MB
PART_ROWS = 2000


def write_backup(store: Store, file: Path, *, zstd: bool = True) -> Manifest:
    """The file appears whole or not at all, and only its owner can read it: it holds drafts and logins."""
    earlier = _earlier_backup(file)
    with (
        _replacing(file) as output,
        ZipFile(output, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
        store.snapshot() as connection,
    ):
        manifest = Manifest(str(stored_revision(connection)), datetime.now(UTC), {}, zstd)
        tables = tables_at(manifest.revision)
        if earlier and earlier.holds_content and not holds_data(connection, tables):
            # A command run from the wrong place finds a new, empty data folder.
            raise Conflict(f"The site in {store.settings.data} is empty, so {file} is kept. Check --data.")
        for table in tables:
            manifest.rows[table.name] = _write_table(connection, table, archive, zstd)
        for path in sorted((store.settings.data / THEME).rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(store.settings.data))
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    return manifest


def _write_table(connection: Connection, table: Table, archive: ZipFile, zstd: bool) -> int:
    columns = [
        cast(column, Text) if isinstance(column.type, JSON) else type_coerce(column, stored_type(column))
        for column in columns_of(table)
    ]
    total, size, compress = 0, 1, ZstdCompressor(level=1, threads=2).compress
    with connection.execute(select(*columns).execution_options(stream_results=True)) as result:
        for number in count():
            if not (rows := result.fetchmany(size)):
                break
            part = msgspec.msgpack.encode([tuple(row) for row in rows])
            packed, method = (compress(part), ZIP_STORED) if zstd else (part, ZIP_DEFLATED)
            archive.writestr(f"{folder_of(table)}{number}", packed, method)
            total += len(rows)
            # A row is anything from a number to a piece of a film, so parts find their own length.
            size = max(1, min(2 * size, PART_ROWS, len(rows) * PART_BYTES // len(part)))
    return total


def _earlier_backup(file: Path) -> Manifest | None:
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Name the file to write, such as {file / 'site.backup'}")
    if not file.exists() or (file.is_file() and file.stat().st_size == 0):
        return None
    try:
        with opened(file) as (_, manifest):
            return manifest
    except BadInput:
        raise Conflict(f"{file} exists and is no Inkseek backup, so it is left alone.") from None


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(file.parent) as scratch:
            partial = scratch / "backup"
            partial.touch(mode=0o600)
            with partial.open("wb") as output:
                yield output
                output.flush()
                os.fsync(output.fileno())
            partial.replace(file)
    except OSError as error:
        kind = StorageFull if error.errno in (errno.ENOSPC, errno.EDQUOT) else BadInput
        raise kind(f"Cannot write the backup {file}: {error.strerror}") from None
