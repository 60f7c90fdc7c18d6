"""Writes documents into one generation of an index."""

from collections.abc import Container, Iterable, Iterator
from operator import length_hint
from pathlib import Path
from statistics import fmean

import tantivy
from msgspec.json import decode, encode

from inkseek.schema.definition import Change, Definition
from inkseek.search.columns import ID, POPULARITY, Kind, columns
from inkseek.search.engines.tantivy import grid
from inkseek.search.engines.tantivy.slots import DOCUMENT, PRESENT, SORTABLE, assign, cells, greatest
from inkseek.search.row_builder import RowBuilder

Encoded = tuple[str, str]  # an id, and its document as tantivy reads it; "" deletes

BURST_CHARS = 500_000
# An upper bound: a small write takes far less. Each time it fills, a segment ends, and every search looks up
# its terms in each segment. This much holds about 40,000 documents of 1 KB.
HEAP_BYTES = 128_000_000
# Of documents as tantivy reads them. These fill about three segments, and fewer are not worth merging.
MERGED_FROM_CHARS = 500_000_000
MERGED_AT_ONCE = 8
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
    filled: set[str] = set()
    id_slot = assign(definition)[ID]
    writer = index.writer(HEAP_BYTES, num_threads=1)
    try:
        written, cuts = 0, None
        for burst in _bursts(_encoded(definition, changes, filled)):
            cuts = _cuts(length_hint(changes) if fresh else 0, burst) if cuts is None else cuts
            for id, document in burst:
                if not fresh:
                    writer.delete_documents_by_term(id_slot, id)
                if document:
                    writer.add_json(document)
                if (written := written + 1) in cuts:
                    writer.commit()
        writer.commit()
    finally:
        writer.wait_merging_threads()  # also frees the lock, for whichever process indexes next
    return filled


def _cuts(count: int, first: list[Encoded]) -> Container[int]:
    """After which documents a build ends a segment, so that tantivy merges them all into one.

    One segment is searched a third faster than seven, and its facets are counted three times as fast. The
    binding cannot be told to merge, but does so by itself when it has MERGED_AT_ONCE segments of one size.
    """
    if not first or count * fmean(len(document) for _, document in first) < MERGED_FROM_CHARS:
        return ()
    return {count * part // MERGED_AT_ONCE for part in range(1, MERGED_AT_ONCE)}


def _encoded(definition: Definition, changes: Iterable[Change], filled: set[str]) -> Iterator[Encoded]:
    rows, slots = RowBuilder(definition), assign(definition)
    sortable = {column for column, kind in columns(definition).items() if kind in SORTABLE}
    points = {column for column, kind in columns(definition).items() if kind == Kind.POINT}
    for id, source in changes:
        if source is None:
            yield id, ""
            continue
        row = rows.row(id, source)
        if POPULARITY in row:
            row[POPULARITY][0] = 2 ** row[POPULARITY][0] - 2  # tantivy multiplies by log2(2 + value)
        fields: dict[str, object] = {DOCUMENT: encode((id, source)), PRESENT: 0}
        for column in points.intersection(row) if points else ():
            row[column] = packed = list(map(grid.pack, row[column]))
            fields[cells(slots[column])] = {
                grid.term(cell) for each in packed for cell in grid.cells_of(each)
            }
        for column, values in row.items():
            if len(values) == 1:
                fields[slots[column]] = values[0]
            elif column in sortable:
                fields[slots[column]] = values = sorted(values)
                fields[greatest(slots[column])] = values[-1]
            else:
                fields[slots[column]] = values
        filled.update(fields)
        yield id, encode(fields).decode()


def _bursts(changes: Iterable[Encoded]) -> Iterator[list[Encoded]]:
    """Fed one at a time, tantivy's thread sleeps after each, and waking it costs as much as a small one."""
    burst, size = [], 0
    for change in changes:
        burst.append(change)
        size += len(change[1])
        if size > BURST_CHARS:
            yield burst
            burst, size = [], 0
    yield burst
