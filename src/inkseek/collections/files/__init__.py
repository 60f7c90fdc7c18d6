"""Streams the documents of a file: JSON Lines, a JSON array, CSV, TSV or a word list, gzipped or not."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from inkseek.collections.files.cells import Spelling
from inkseek.collections.files.json_values import read_json
from inkseek.collections.files.tables import looks_like_table, read_table
from inkseek.collections.files.text_file import Progress, TextFile
from inkseek.collections.files.words import is_weighted_list, read_words
from inkseek.collections.loading import Record
from inkseek.errors import BadInput
from inkseek.schema.definition import FieldType

__all__ = ["FileOptions", "Spelling", "read_file"]

Format = Literal["json", "csv", "words"]

BY_SUFFIX: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".tsv": "csv",
}
JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*["}]|\[\s*")')


class FileOptions(Struct, frozen=True):
    format: Format | None = None
    encoding: str = "utf-8"
    spelling: Spelling = Spelling()
    id_field: str | None = None  # None takes `id`, in whichever case the file writes it, or else `_id`


def read_file(
    path: Path, options: FileOptions, known: Mapping[str, FieldType], progress: Progress | None = None
) -> Iterator[Record]:
    """Each document with its line's number. `known` has the types that the collection has settled already."""
    with TextFile(path, options.encoding) as file:
        kind, id_field = options.format or _recognise(file), options.id_field
        if kind == "csv":
            found = read_table(file, options.spelling, known, id_field, progress)
        else:
            found = (read_json if kind == "json" else read_words)(file, progress)
        line = 0
        for line, source in found:
            if id_field is None:
                named = (name for name in ("id", "ID", "Id") if name in source)
                id_field = next(named, "_id" if isinstance(source.get("_id"), str) else "id")
            id = source.get(id_field)
            if id is None and options.id_field:
                raise BadInput(f"Line {line} has no {id_field!r} to be its id")
            yield line, None if id == "" else id, source
        if not line:
            raise BadInput(f"{path} holds no documents")


def _recognise(file: TextFile) -> Format:
    if file.suffix in BY_SUFFIX:
        return BY_SUFFIX[file.suffix]
    if JSON_START.match(file.head):
        return "json"
    return "csv" if looks_like_table(file) and not is_weighted_list(file) else "words"
