"""Writes documents into one generation of an index."""

from collections.abc import Iterable
from pathlib import Path

import tantivy
from msgspec.json import decode, encode

from inkseek.schema.definition import Change, Definition
from inkseek.search.columns import ID, POPULARITY, columns
from inkseek.search.engines.tantivy.slots import DOCUMENT, SORTABLE, assign, greatest
from inkseek.search.rows import Rows

HEAP_BYTES = 96_000_000  # an upper bound: a small write takes far less
BLOCK_BYTES = 2048  # of stored documents. Each hit unpacks a whole block, which by default is 16 KB.


def create(schema: tantivy.Schema, folder: Path) -> tantivy.Index:
    tantivy.Index(schema, str(folder))
    file = folder / "meta.json"  # the binding has no other way to the settings
    meta = decode(file.read_bytes())
    meta["index_settings"]["docstore_blocksize"] = BLOCK_BYTES
    file.write_bytes(encode(meta))
    return open_index(folder)


def open_index(folder: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")
    return index


def write(
    index: tantivy.Index, definition: Definition, changes: Iterable[Change], *, fresh: bool
) -> set[str]:
    """Commit the changes, and return the slots that got values. A fresh index has nothing to replace."""
    rows, slots = Rows(definition), assign(definition)
    sortable = {column for column, kind in columns(definition).items() if kind in SORTABLE}
    filled: set[str] = set()
    writer = index.writer(HEAP_BYTES, num_threads=1)
    try:
        for id, source in changes:
            if not fresh:
                writer.delete_documents_by_term(slots[ID], id)
            if source is None:
                continue
            row = rows.row(id, source)
            if POPULARITY in row:
                row[POPULARITY][0] = 2 ** row[POPULARITY][0] - 2  # tantivy multiplies by log2(2 + value)
            fields: dict[str, object] = {DOCUMENT: encode((id, source))}
            for column, values in row.items():
                if column in sortable and len(values) > 1:
                    values = sorted(values)
                    fields[greatest(slots[column])] = values[-1]
                fields[slots[column]] = values
            filled.update(fields)
            writer.add_json(encode(fields).decode())
        writer.commit()
    finally:
        writer.wait_merging_threads()  # also frees the lock, for whichever process indexes next
    return filled
