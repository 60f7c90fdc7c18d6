"""Writes documents into one generation of an index."""

from collections.abc import Iterable

import tantivy
from msgspec.json import encode

from inkseek.schema.definition import Change, Definition
from inkseek.search.columns import ID, POPULARITY, columns
from inkseek.search.engines.tantivy.slots import DOCUMENT, SORTABLE, assign, greatest
from inkseek.search.query import Column
from inkseek.search.rows import Rows

HEAP_BYTES = 96_000_000  # an upper bound: a small write takes far less


def write(
    index: tantivy.Index, definition: Definition, changes: Iterable[Change], *, fresh: bool
) -> set[Column]:
    """Commit the changes, and return the columns that got values. A fresh index has nothing to replace."""
    rows, slots = Rows(definition), assign(definition)
    sortable = {column for column, kind in columns(definition).items() if kind in SORTABLE}
    filled: set[Column] = set()
    writer = index.writer(HEAP_BYTES, num_threads=1)
    try:
        for id, source in changes:
            if not fresh:
                writer.delete_documents_by_term(slots[ID], id)
            if source is None:
                continue
            row = rows.row(id, source)
            filled.update(row)
            if POPULARITY in row:
                row[POPULARITY][0] = 2 ** row[POPULARITY][0] - 2  # tantivy multiplies by log2(2 + value)
            fields: dict[str, object] = {DOCUMENT: encode((id, source))}
            for column, values in row.items():
                if len(values) > 1 and column in sortable:
                    values = sorted(values)
                    fields[greatest(slots[column])] = values[-1]
                fields[slots[column]] = values
            writer.add_json(encode(fields).decode())
        writer.commit()
    finally:
        writer.wait_merging_threads()  # also frees the lock, for whichever process indexes next
    return filled
