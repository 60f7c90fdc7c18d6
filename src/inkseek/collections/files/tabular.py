"""Tables as people lay them out. A first pass finds each column's type, and a second reads the rows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Protocol

from inkseek.collections.files import extra_rows
from inkseek.collections.files.cells import Column
from inkseek.collections.files.options import FileOptions, Notify
from inkseek.collections.files.text_file import Progress
from inkseek.collections.ids import id_name
from inkseek.errors import BadInput
from inkseek.schema.definition import FieldType, Source
from inkseek.schema.inference import TITLE_NAMES

NOTHING = ("", "\\N")  # the second is how databases dump a null
MOST_NOTES = 100  # lines under a table
RULE = re.compile(r"[-=:+]*--[-=:+]*")  # as Markdown and databases draw under the header

Row = tuple[int, list[str]]  # with its line's number


class Table(Protocol):
    width: int  # the usual number of filled cells in a row
    likely_decimal: str  # the decimal mark, where the cells leave it open; empty if there is no telling
    overflow_advice: str  # for a row with more cells than the header

    def rows(self, progress: Progress | None = None) -> Iterator[Row]:
        """Those that are not empty, from the start each time."""


def read_table(
    table: Table,
    options: FileOptions,
    known: Mapping[str, FieldType],
    progress: Progress | None,
    notify: Notify,
) -> Iterator[tuple[int, Source]]:
    columns = _columns(table, options, known)
    left_out = _survey(table, columns)
    for line, reason in left_out.items():
        notify(f"Line {line} is left out, being a row of {reason}.")
    if extra_rows.looks_like_data(columns):
        notify(f"Line {_split(table)[0][0]} was taken for the header. If it is data, add one above it.")
    shown = {key for column in columns if len(column.parsers) == 1 for key in column.parsers}
    if not shown & {".", ","}:
        shown.add(table.likely_decimal)
    for column in columns:
        column.settle(shown)
    for line, cells in _split(table, progress)[1]:
        if line in left_out:
            continue
        filled = ((column, cell) for column, cell in zip(columns, cells, strict=False) if cell not in NOTHING)
        values = ((column.name, column.value(cell)) for column, cell in filled)
        if source := {name: value for name, value in values if value is not None}:
            yield line, source


def _columns(table: Table, options: FileOptions, known: Mapping[str, FieldType]) -> list[Column]:
    names = _names(*_split(table)[0])
    id_field = options.id_field or id_name(names)
    texts = {name for name, kind in known.items() if kind in ("text", "keyword")}
    return [
        Column(
            name,
            options.spelling,
            as_text=name in texts or (name not in known and name.lower() in TITLE_NAMES),
            is_id=name == id_field,
        )
        for name in names
    ]


def _survey(table: Table, columns: list[Column]) -> dict[int, str]:
    """Shows the columns every document's cells. Gives the lines of the other rows, and what each holds."""

    def see(line: int, cells: list[str]) -> None:
        for column, cell in zip(columns, cells, strict=False):
            if column.parsers and cell not in NOTHING:
                column.see(line, cell)

    @cache
    def sums(index: int) -> extra_rows.Sums:
        cells = ((line, row[index] if index < len(row) else "") for line, row in _split(table)[1])
        return extra_rows.Sums(((line, columns[index].number(cell) or 0) for line, cell in cells), totals)

    totals: dict[int, list[str]] = {}
    units: dict[int, list[str]] = {}
    notes: dict[int, list[str]] = {}  # the latest rows, while each has only its first cell
    for count, (line, cells) in enumerate(_split(table)[1]):
        if any(cells[len(columns) :]):
            raise BadInput(
                f"Line {line} has {len(cells)} cells, and the header has {len(columns)}. "
                + table.overflow_advice
            )
        is_lone = count > 0 and not any(cells[1:])
        if notes and (not is_lone or len(notes) >= MOST_NOTES):
            for row in notes.items():
                see(*row)
            notes.clear()
        if extra_rows.may_be_total(cells):
            totals[line] = cells
        elif is_lone:
            notes[line] = cells
        elif not count and extra_rows.may_be_units(cells):
            units[line] = cells
        else:
            see(line, cells)
    left_out = {
        line: "units or labels" for line, cells in units.items() if extra_rows.is_units(cells, columns)
    }
    left_out |= {
        line: "totals" for line, cells in totals.items() if extra_rows.is_total(line, cells, columns, sums)
    }
    left_out |= {line: "notes" for line, cells in notes.items() if extra_rows.is_note(cells, columns)}
    for line, cells in (units | totals | notes).items():
        if line not in left_out:
            see(line, cells)
    return left_out


def _split(table: Table, progress: Progress | None = None) -> tuple[Row, Iterator[Row]]:
    """The header, and the rows below it."""
    rows = table.rows(progress)
    for line, names in rows:
        if _is_header(names, table.width):
            if len(names) == 1:
                return (line, names), rows
            return (line, names), (row for row in rows if row[1] != names and not _is_rule(row[1]))
    return (1, []), rows


def _is_rule(cells: list[str]) -> bool:
    return cells[0][:1] in "-=:+" and all(map(RULE.fullmatch, filter(None, cells)))


def _is_header(names: list[str], width: int) -> bool:
    """Above the header may stand a title, a note, or names for groups of columns: few cells each."""
    filled = sum(map(bool, names))
    if width == 1 or (not names[0] and filled == width - 1):  # data frames name no index
        return True
    has_gaps = not all(names[:filled])
    return filled > (width / 2 if has_gaps else 1 if width < 5 else 2)


def _names(line: int, cells: list[str]) -> list[str]:
    names = [cell or f"column_{number}" for number, cell in enumerate(cells, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise BadInput(f"Line {line}: {count} columns are called {name!r}. Is the header missing?")
    return names
