"""Replaces a store's content with a backup's, in one transaction that running servers then follow."""

import secrets
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
import sqlalchemy as sql
from sqlalchemy import JSON, Table, delete, func, select, update
from zstandard import decompress

from inkseek.errors import Conflict
from inkseek.schema.definition import ARTICLES
from inkseek.settings import Settings
from inkseek.store.backup.archive import THEME, Manifest, folder_of, opened
from inkseek.store.backup.dump import write_backup
from inkseek.store.backup.tables import columns_of, holds_data, stored_type, tables_at
from inkseek.store.database import HEAD, Store, Transaction
from inkseek.store.migrations import LATEST, migrate, refuse_newer
from inkseek.store.scratch import scratch_folder
from inkseek.store.tables.collections import generations
from inkseek.store.tables.log import changes, log_head


def restore_backup(store: Store, file: Path, *, overwrite: bool = False) -> Manifest:
    """A backup that turns out to be damaged changes nothing."""
    with opened(file) as (archive, manifest), scratch_folder(store.settings.data) as scratch:
        refuse_newer(manifest.revision)
        archive.extractall(scratch, [part for part in archive.namelist() if part.startswith(f"{THEME}/")])
        if manifest.revision != LATEST:
            return restore_backup(store, _upgraded(archive, manifest, scratch), overwrite=overwrite)
        tables = tables_at(LATEST)
        with store.write() as transaction:
            if not store.is_sqlite:  # as on SQLite, writers wait and readers go on
                names = ", ".join(f'"{table.name}"' for table in tables if table is not changes)
                names += f", {log_head.name}"  # last, as every writer locks it
                transaction.execute(sql.text(f"LOCK TABLE {names} IN EXCLUSIVE MODE"))
            if not overwrite and holds_data(transaction.connection, tables):
                raise Conflict("There is data here already. To replace it all, add --force.")
            _replace(transaction, archive, manifest, tables)
        _put_theme(scratch / THEME, store.settings.data / THEME)
    return manifest


def _put_theme(restored: Path, theme: Path) -> None:
    """A theme that differs is set aside, not deleted: it is someone's work, and may be in no backup."""
    if _contents(restored) != _contents(theme):
        if theme.exists():
            theme.rename(theme.with_name(f"{THEME}-replaced-{secrets.token_hex(3)}"))
        if restored.exists():
            restored.rename(theme)


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _replace(transaction: Transaction, archive: ZipFile, manifest: Manifest, tables: list[Table]) -> None:
    site = transaction.execute(select(generations).where(generations.c.uid == ARTICLES)).mappings().all()
    for table in reversed(tables):
        if table is not changes:
            transaction.execute(delete(table))
    for table in tables:
        _fill(transaction, archive, manifest, table)
    # A site that was never opened has no row for its articles yet, and a running server needs one.
    transaction.upsert(generations, [dict(row) for row in site], keep=generations.columns.keys())
    transaction.execute(update(generations).values(build=secrets.token_hex(6)))
    _log_everything(transaction)


def _fill(transaction: Transaction, archive: ZipFile, manifest: Manifest, table: Table) -> None:
    columns = columns_of(table)
    row_type: Any = tuple[*(stored_type(column).python_type | None for column in columns)]  # type: ignore[misc]
    decode = msgspec.msgpack.Decoder(list[row_type]).decode
    # With no type, JSON text goes in as it is.
    untyped = (sql.column(c.name, None if isinstance(c.type, JSON) else stored_type(c)) for c in columns)
    insert = sql.table(table.name, *untyped).insert()
    names = [column.name for column in columns]
    total = 0
    for part in archive.namelist():
        if part.startswith(folder_of(table)):
            packed = decompress(archive.read(part)) if manifest.zstd else archive.read(part)
            rows = [dict(zip(names, row, strict=True)) for row in decode(packed)]
            total += len(rows)
            if table.name == changes.name:  # joins what the old data logged
                transaction.upsert(changes, rows)
            else:
                transaction.execute(insert, rows)
    if total != manifest.rows.get(table.name):
        raise BadZipFile(f"rows of {table.name} are missing")


def _log_everything(transaction: Transaction) -> None:
    """Whatever either the old or the new data ever logged has changed now, so followers read it afresh."""
    head = transaction.execute(HEAD).scalar_one()
    numbered = select(changes.c.topic, changes.c.key, func.row_number().over().label("number")).subquery()
    transaction.execute(
        update(changes)
        .where(changes.c.topic == numbered.c.topic, changes.c.key == numbered.c.key)
        .values(position=head + numbered.c.number)
    )
    logged = transaction.execute(select(func.count()).select_from(changes)).scalar_one()
    transaction.execute(update(log_head).values(position=head + logged))
    transaction.log("restores")  # a logged write wakes this process's own follower at once


def fill_at_revision(store: Store, archive: ZipFile, manifest: Manifest) -> None:
    """Give an empty store a backup's rows, in the tables of the release that wrote it."""
    migrate(store, lambda _: None, manifest.revision)
    with store.write() as transaction:
        for table in tables_at(manifest.revision):
            _fill(transaction, archive, manifest, table)
        _log_everything(transaction)


def _upgraded(archive: ZipFile, manifest: Manifest, scratch: Path) -> Path:
    """An older backup, taken through the migrations in a store of its own."""
    with closing(Store(Settings(data=scratch))) as store:
        fill_at_revision(store, archive, manifest)
        migrate(store, lambda _: None)
        write_backup(store, scratch / "upgraded")
    return scratch / "upgraded"
