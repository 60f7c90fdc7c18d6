"""The file's format: a zip of `manifest.json`, `tables/NAME/NUMBER` (rows in MessagePack), and `theme/`."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
from sqlalchemy import JSON, Column, MetaData, Table, Text, TypeDecorator, create_engine
from sqlalchemy.types import TypeEngine

from inkseek.errors import BadInput
from inkseek.store.migrations import LATEST, upgrade
from inkseek.store.tables import all_tables
from inkseek.store.tables.log import index_faults, log_head, node_claim

MANIFEST = "manifest.json"
THEME = "theme"  # in the data folder and in the archive
# These describe one database and who runs on it, not the site.
OF_THE_STORE = {"alembic_version", log_head.name, node_claim.name, index_faults.name}


class Manifest(msgspec.Struct):
    revision: str
    made_at: datetime
    rows: dict[str, int]  # by table

    def summary(self) -> str:
        nouns = {"articles": "articles", "media": "media files", "documents": "documents"}
        return ", ".join(f"{self.rows.get(table, 0):,} {noun}" for table, noun in nouns.items())


def tables_at(revision: str) -> list[Table]:
    """Inkseek's tables, parents first. A database may hold others', so it is not asked for its own list."""
    if revision == LATEST:
        metadata = all_tables()
    else:
        metadata = MetaData()
        with create_engine("sqlite://").begin() as connection:
            upgrade(connection, revision)
            metadata.reflect(connection)
    return [table for table in metadata.sorted_tables if table.name not in OF_THE_STORE]


def stored_type(column: Column[Any]) -> TypeEngine[Any]:
    """Values travel as the database holds them, so that nothing is parsed, and nothing can change."""
    type = column.type.impl_instance if isinstance(column.type, TypeDecorator) else column.type
    return Text() if isinstance(type, JSON) else type


def columns_of(table: Table) -> list[Column[Any]]:
    """By name, because a migration adds a column last, wherever the table's definition has it."""
    return sorted(table.columns, key=lambda column: column.name)


def folder_of(table: Table) -> str:
    return f"tables/{table.name}/"


@contextmanager
def opened(file: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    if not file.is_file():
        raise BadInput(f"There is no file {file}")
    try:
        with ZipFile(file) as archive:
            if MANIFEST not in archive.namelist():
                raise BadZipFile("it has no manifest")
            yield archive, msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, msgspec.DecodeError) as error:
        raise BadInput(f"{file} is damaged, or is no Inkseek backup ({error}).") from None
    except OSError as error:
        raise BadInput(f"Cannot use {error.filename or file}: {error.strerror}") from None
