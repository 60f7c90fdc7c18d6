"""CSV, TSV and their like, as rows of text."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from inkseek import limits
from inkseek.collections.files.tabular import Row
from inkseek.collections.files.text_file import Progress, TextFile
from inkseek.errors import BadInput

DELIMITERS = "\t;,|"  # the earlier wins a tie, since commas also stand in text and numbers
EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


def looks_like_table(file: TextFile) -> bool:
    """For a file whose name does not tell. Commas in a .txt file are likelier part of its phrases."""
    lines = file.head_lines()
    for delimiter in "\t" if file.suffix == ".txt" else DELIMITERS:
        width, share = _usual_width(lines, delimiter)
        if width > 1 and share > 0.6:
            return True
    return False


class DelimitedText:
    def __init__(self, file: TextFile) -> None:
        csv.field_size_limit(limits.DOCUMENT_BYTES)
        self._file = file
        lines = file.head_lines()
        self._hint = EXCEL_HINT.fullmatch(lines[0]) if lines else None
        usual = "\t" if file.suffix == ".tsv" else ","
        self._delimiter = self._hint[1] if self._hint else _find_delimiter(lines) or usual
        self.likely_decimal = "" if self._delimiter == ";" else "."  # semicolons go with decimal commas
        self.overflow_advice = f'Put a text that holds {self._delimiter!r} in "quotes".'
        # Spreadsheets also save columns that are empty.
        fullest = max((sum(map(bool, row)) for row in _cells(lines, self._delimiter)), default=1)
        self.width = min(_usual_width(lines, self._delimiter)[0], max(fullest, 1))
        self._has_quoting = True
        if self._delimiter == "\t":
            try:
                deque(self._reader(), maxlen=0)
            except csv.Error:
                self._has_quoting = False  # plain TSV has no quoting, so its quotation marks are text

    def rows(self, progress: Progress | None = None) -> Iterator[Row]:
        reader, line, skip = self._reader(progress), 1, bool(self._hint)
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    if not skip:
                        yield line, cells
                    skip = False
                line = reader.line_num + 1
        except csv.Error as error:
            raise BadInput(
                f"Line {line} has a quotation mark out of place, or too long a cell ({error})"
            ) from None

    def _reader(self, progress: Progress | None = None) -> Any:
        return csv.reader(
            self._file.lines(progress),
            delimiter=self._delimiter,
            quoting=csv.QUOTE_MINIMAL if self._has_quoting else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )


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
