"""Inserts for either database, and what they do with a row that is there already."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from importlib import import_module
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Dialect, Insert, Table

Values = Mapping[str, Any]
Converter = Callable[[Any], Any] | None  # from a column's value to the driver's


def insert_or_add(dialect: Dialect, table: Table, *counters: str) -> Insert:
    """A row whose primary key is taken adds its `counters` to those of the row that has it."""
    insert = import_module(f"sqlalchemy.dialects.{dialect.name}").insert(table)
    sums = {name: table.c[name] + insert.excluded[name] for name in counters}
    statement: Insert = insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=sums)
    return statement


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[Values], keep: tuple[str, ...] | None = None
) -> None:
    """With `keep`, a row overwrites the one with the same primary key, except for those columns.

    Rows go straight to the driver: SQLAlchemy's binding by name costs more than the write.
    """
    if rows:
        statement, converters = _prepared(connection.dialect, table, tuple(rows[0]), keep)
        columns = [_column(rows, name, convert) for name, convert in converters.items()]
        connection.exec_driver_sql(statement, list(zip(*columns, strict=True)))


def _column(rows: Sequence[Values], name: str, convert: Converter) -> Iterator[Any]:
    values = map(itemgetter(name), rows)
    return map(convert, values) if convert else values


@lru_cache(200)
def _prepared(
    dialect: Dialect, table: Table, names: tuple[str, ...], keep: tuple[str, ...] | None
) -> tuple[str, dict[str, Converter]]:
    quote = dialect.identifier_preparer.quote
    marks = ", ".join(["?" if dialect.paramstyle == "qmark" else "%s"] * len(names))
    statement = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))}) VALUES ({marks})"
    if keep is not None:
        key = table.primary_key.columns.keys()
        changed = [f"{quote(name)} = excluded.{quote(name)}" for name in names if name not in (*key, *keep)]
        action = f"UPDATE SET {', '.join(changed)}" if changed else "NOTHING"
        statement += f" ON CONFLICT ({', '.join(map(quote, key))}) DO {action}"
    return statement, {
        name: table.c[name].type.dialect_impl(dialect).bind_processor(dialect) for name in names
    }
