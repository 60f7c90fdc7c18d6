"""CSV and TSV as spreadsheets save them. A first pass finds each column's type, and a second reads it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from inkseek import limits
from inkseek.collections.files.cells import Column, Spelling
from inkseek.collections.files.text_file import Progress, TextFile
from inkseek.errors import BadInput
from inkseek.schema.definition import FieldType, Source
from inkseek.schema.inference import TITLE_NAMES

DELIMITERS = "\t;,|"  # the earlier wins a tie, since commas also stand in text and numbers
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
NOTHING = ("", "\\N")  # the second is how databases dump a null

Row = tuple[int, list[str]]


class BrokenQuotes(BadInput):
    pass


def looks_like_table(file: TextFile) -> bool:
    """For a file whose name does not tell. Commas in a .txt file are likelier part of its phrases."""
    lines = file.head_lines()
    for delimiter in "\t" if file.suffix == ".txt" else DELIMITERS:
        width, share = _usual_width(lines, delimiter)
        if width > 1 and share > 0.6:
            return True
    return False


def read_table(
    file: TextFile,
    spelling: Spelling,
    known: Mapping[str, FieldType],
    id_field: str | None,
    progress: Progress | None,
) -> Iterator[tuple[int, Source]]:
    csv.field_size_limit(limits.DOCUMENT_BYTES)
    table = Table(file)
    try:
        columns = table.survey(spelling, known, id_field)
    except BrokenQuotes:
        if table.delimiter != "\t":
            raise
        table.has_quoting = False  # plain TSV has no quoting, so its quotation marks are text
        columns = table.survey(spelling, known, id_field)
    for line, cells in table.split(progress)[1]:
        filled = ((column, cell) for column, cell in zip(columns, cells, strict=False) if cell not in NOTHING)
        values = ((column.name, column.value(cell)) for column, cell in filled)
        if source := {name: value for name, value in values if value is not None}:
            yield line, source


class Table:
    def __init__(self, file: TextFile) -> None:
        self._file = file
        lines = file.head_lines()
        self._hint = EXCEL_HINT.fullmatch(lines[0]) if lines else None
        usual = "\t" if file.suffix == ".tsv" else ","
        self.delimiter = self._hint[1] if self._hint else _find_delimiter(lines) or usual
        self.has_quoting = True
        # Spreadsheets also save columns that are empty.
        fullest = max((sum(map(bool, row)) for row in _cells(lines, self.delimiter)), default=1)
        self._width = min(_usual_width(lines, self.delimiter)[0], max(fullest, 1))

    def split(self, progress: Progress | None = None) -> tuple[Row, Iterator[Row]]:
        """The header, and the rows below it."""
        rows = self._rows(progress)
        if self._hint:
            next(rows, None)
        for line, names in rows:
            if self._is_header(names):
                return (line, names), (row for row in rows if row[1] != names or len(names) == 1)
        return (1, []), rows

    def survey(
        self, spelling: Spelling, known: Mapping[str, FieldType], id_field: str | None
    ) -> list[Column]:
        (first, names), rows = self.split()
        texts = {name for name, kind in known.items() if kind in ("text", "keyword")}
        columns = [
            Column(
                name,
                spelling,
                as_text=name in texts or (name not in known and name.lower() in TITLE_NAMES),
                is_id=name.lower() == (id_field or "id").lower(),
            )
            for name in _names(first, names)
        ]
        for line, cells in rows:
            if any(cells[len(columns) :]):
                raise BadInput(
                    f"Line {line} has {len(cells)} cells, and the header has {len(columns)}. "
                    f'Put a text that holds {self.delimiter!r} in "quotes".'
                )
            for column, cell in zip(columns, cells, strict=False):
                if column.readings and cell not in NOTHING:
                    column.see(line, cell)
        shown = {key for column in columns if len(column.readings) == 1 for key in column.readings}
        if not shown & {".", ","} and self.delimiter != ";":  # semicolons go with decimal commas
            shown.add(".")
        for column in columns:
            column.settle(shown)
        return columns

    def _is_header(self, names: list[str]) -> bool:
        """Above the header may stand a title, a note, or names for groups of columns: few cells each."""
        filled = sum(map(bool, names))
        if self._width == 1 or (not names[0] and filled == self._width - 1):  # data frames name no index
            return True
        has_gaps = not all(names[:filled])
        return filled > (self._width / 2 if has_gaps else 1 if self._width < 5 else 2)

    def _rows(self, progress: Progress | None) -> Iterator[Row]:
        reader = csv.reader(
            self._file.lines(progress),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = 1
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise BrokenQuotes(
                f"Line {line} has a quotation mark out of place, or too long a cell ({error})"
            ) from None


def _cells(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)


def _usual_width(lines: list[str], delimiter: str) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    widths = Counter(map(len, _cells(lines, delimiter)))
    if not widths:
        return 1, 0
    width = max(widths, key=lambda width: (widths[width], width))
    return width, widths[width] / widths.total()


def _find_delimiter(lines: list[str]) -> str | None:
    shares = {}
    for delimiter in DELIMITERS:
        width, share = _usual_width(lines, delimiter)
        if width > 1:
            shares[delimiter] = share
    return max(shares, key=shares.__getitem__, default=None)


def _names(line: int, cells: list[str]) -> list[str]:
    names = [cell or f"column_{number}" for number, cell in enumerate(cells, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise BadInput(f"Line {line}: {count} columns are called {name!r}. Is the header missing?")
    return names
