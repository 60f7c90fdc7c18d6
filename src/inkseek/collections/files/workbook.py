"""A sheet of an Excel or OpenDocument workbook, as rows of text."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time
from itertools import islice
from pathlib import Path

from inkseek.collections.files.options import Notify, choose_part
from inkseek.collections.files.tabular import Row
from inkseek.collections.files.text_file import HEAD_LINES, WORKBOOK_STARTS, Progress
from inkseek.errors import BadInput


def is_workbook(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():  # a look at a pipe would use up its start
            with path.open("rb") as file:
                return file.read(4) in WORKBOOK_STARTS
    return False


class Sheet:
    """Its cells become the text that a CSV would have, so that both give the same documents."""

    likely_decimal = "."
    overflow_advice = "Give that column a name."

    def __init__(self, path: Path, name: str | None, notify: Notify) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        try:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                shown = {
                    each.name: book.get_sheet_by_name(each.name, load_merged_cells=False)
                    for each in book.sheets_metadata
                    if each.typ == SheetTypeEnum.WorkSheet
                    and (each.visible == SheetVisibleEnum.Visible or each.name == name)
                }
        except CalamineError as error:
            raise BadInput(
                f"{path} is no workbook that can be read ({error}). Save it as CSV, or unpack it."
            ) from None
        if not (filled := [title for title, sheet in shown.items() if sheet.height]):
            raise BadInput(f"{path} holds no documents")
        # Beside a table, a sheet of one row or one column holds notes.
        tables = [title for title in filled if min(shown[title].height, shown[title].width) > 1]
        if name is None and len(tables) == 1 < len(filled):
            name = tables[0]
            notify(f"The documents are those of the sheet {name!r}.")
        self._sheet = shown[choose_part(filled, name, "sheets")]
        self.width = max((sum(map(bool, cells)) for _, cells in islice(self.rows(), HEAD_LINES)), default=1)

    def rows(self, progress: Progress | None = None) -> Iterator[Row]:
        for number, row in enumerate(self._sheet.iter_rows(), 1):
            if progress and not number % 1000:
                progress(number, self._sheet.total_height)
            if any(cells := list(map(_text, row))):
                yield number, cells


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case float():  # a spreadsheet keeps 15 digits, and shows 0.1 + 0.2 as 0.3
            return str(int(value)) if value.is_integer() else f"{value:.15g}"
        case date() | time():
            return value.isoformat()
    return str(value).strip()
