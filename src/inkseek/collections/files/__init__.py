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
from inkseek.schema.definition import FieldType, Source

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


def read_file(
    path: Path, options: FileOptions, known: Mapping[str, FieldType], progress: Progress | None = None
) -> Iterator[tuple[int, Source]]:
    """Each document with its line's number. `known` has the types that the collection has settled already."""
    with TextFile(path, options.encoding) as file:
        kind = options.format or _recognise(file)
        if kind == "csv":
            yield from read_table(file, options.spelling, known, progress)
        else:
            yield from (read_json if kind == "json" else read_words)(file, progress)


def _recognise(file: TextFile) -> Format:
    if file.suffix in BY_SUFFIX:
        return BY_SUFFIX[file.suffix]
    if JSON_START.match(file.head):
        return "json"
    return "csv" if looks_like_table(file) and not is_weighted_list(file) else "words"
