"""Which tables make up a site, and in what form their values travel."""

from typing import Any

from sqlalchemy import JSON, Column, Connection, MetaData, Table, Text, TypeDecorator, create_engine, select
from sqlalchemy.types import TypeEngine

from inkseek.schema.definition import ARTICLES
from inkseek.store.migrations import LATEST, upgrade
from inkseek.store.tables import all_tables
from inkseek.store.tables.accounts import site_secrets
from inkseek.store.tables.collections import generations
from inkseek.store.tables.log import changes, index_faults, log_head, node_claim
from inkseek.store.tables.searches import searches

# These describe one database and who runs on it, not the site.
OF_THE_STORE = {"alembic_version", log_head.name, node_claim.name, index_faults.name}
# Merely serving a new, empty site fills these.
INCIDENTAL = {changes.name, site_secrets.name, searches.name}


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


def holds_data(connection: Connection, tables: list[Table]) -> bool:
    for table in tables:
        rows = select(1).select_from(table).limit(1)
        if table.name == generations.name:
            rows = rows.where(table.c.uid != ARTICLES)
        if table.name not in INCIDENTAL and connection.scalar(rows):
            return True
    return False
