"""What a user can say about a file, where the file itself does not tell."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from inkseek.collections.files.cells import Spelling
from inkseek.errors import BadInput

Format = Literal["json", "csv", "words"]
Notify = Callable[[str], object]  # is told what was left out or assumed


class FileOptions(Struct, frozen=True):
    format: Format | None = None
    encoding: str = "utf-8"
    spelling: Spelling = Spelling()
    id_field: str | None = None  # None takes one of the usual names, and "" makes ids up
    part: str | None = None  # a workbook's sheet, or the path of a list in a JSON object


def choose_part(names: list[str], wanted: str | None, plural: str) -> str:
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    raise BadInput(f"The file has these {plural}: {', '.join(names) or 'none'}. Choose one with --part NAME.")
