"""Streams the documents of a file: JSON, JSON Lines, CSV, TSV, a workbook or a word list."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from inkseek.collections.files.cells import Spelling
from inkseek.collections.files.delimited import DelimitedText, looks_like_table
from inkseek.collections.files.json_values import read_json
from inkseek.collections.files.options import FileOptions, Format, Notify
from inkseek.collections.files.tabular import read_table
from inkseek.collections.files.text_file import Progress, TextFile
from inkseek.collections.files.word_list import is_weighted_list, read_words
from inkseek.collections.files.workbook import Sheet, is_workbook
from inkseek.collections.ids import id_in, id_name
from inkseek.collections.loading import Record
from inkseek.errors import BadInput
from inkseek.schema.definition import FieldType, Source

__all__ = ["FileOptions", "Spelling", "read_file"]

BY_SUFFIX: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".tsv": "csv",
}
JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*["}]|\[\s*")')


def read_file(
    path: Path,
    options: FileOptions,
    known: Mapping[str, FieldType],
    progress: Progress | None = None,
    notify: Notify = lambda _text: None,
) -> Iterator[Record]:
    """Each document with its line's number. `known` has the types that the collection has settled already."""
    id_field, line = options.id_field, 0
    for line, source in _documents(path, options, known, progress, notify):
        if id_field is None:
            id_field = id_name(source)
        id = id_in(source, id_field)
        if options.id_field and source.get(options.id_field) is None:
            raise BadInput(f"Line {line} has no {id_field!r} to be its id")
        yield line, id, source
    if not line:
        raise BadInput(f"{path} holds no documents")
    if id_field is None:
        notify(
            "Ids were made up, so --append would add the same documents again. --id FIELD names their own."
        )


def _documents(
    path: Path,
    options: FileOptions,
    known: Mapping[str, FieldType],
    progress: Progress | None,
    notify: Notify,
) -> Iterator[tuple[int, Source]]:
    if is_workbook(path):
        yield from read_table(Sheet(path, options.part, notify), options, known, progress, notify)
        return
    with TextFile(path, options.encoding) as file:
        kind = options.format or _recognise(file)
        if kind == "json":
            yield from read_json(file, options.part, progress, notify)
        elif options.part is not None:
            raise BadInput("--part is for a workbook's sheet, or for a list in a JSON file.")
        elif kind == "csv":
            yield from read_table(DelimitedText(file), options, known, progress, notify)
        else:
            yield from read_words(file, progress)


def _recognise(file: TextFile) -> Format:
    if file.suffix in BY_SUFFIX:
        return BY_SUFFIX[file.suffix]
    if JSON_START.match(file.head):
        return "json"
    return "csv" if looks_like_table(file) and not is_weighted_list(file) else "words"
