"""Builds an index afresh, or applies changes to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter
from tempfile import TemporaryFile
from typing import IO

import msgspec

from inkseek.schema.definition import Change, Definition, Document
from inkseek.suggest import vocabulary
from inkseek.suggest.entries import encode
from inkseek.suggest.growing import grow
from inkseek.suggest.mending import mend
from inkseek.suggest.rows import Analyser, decode_row, row_name
from inkseek.suggest.state import STATE, State, read_state, signature
from inkseek.suggest.stores.base import Draft, Store, missing
from inkseek.suggest.stores.pending import Pending
from inkseek.suggest.tags import LISTED, Tagger

BATCH = 10_000  # documents


def rebuild(draft: Draft, definition: Definition, documents: Iterable[Document], position: int) -> None:
    state = State(signature(definition), position)
    analyser = Analyser(definition, Tagger(definition, state.facets))
    remaining = iter(documents if definition.settings.suggest else ())
    with TemporaryFile() as file:
        piles = _Piles(file)
        while batch := list(islice(remaining, BATCH)):
            rows, members = {}, []
            for id, source in batch:
                if row := analyser.row(source):
                    rows[row_name(id)] = encode(row)
                    members += row.members(id)
            draft.put(rows)
            piles.add(members)
            state.documents += len(rows)
        for buckets in vocabulary.fill(analyser.words):
            draft.put(buckets)
        analyser.words.clear()
        for first, members in piles.sorted():
            draft.add(members)
            if first != LISTED:
                draft.put(grow(first, members))
    draft.put({STATE: encode(state)})


def apply(store: Store, definition: Definition, changes: Sequence[Change], position: int) -> None:
    state = read_state(store)
    if state.signature != signature(definition):
        raise missing()
    analyser = Analyser(definition, Tagger(definition, state.facets))
    latest = dict(changes)
    added: set[bytes] = set()
    removed: set[bytes] = set()
    rows: dict[bytes, bytes | None] = {}
    for (id, source), old in zip(latest.items(), store.get(list(map(row_name, latest))), strict=True):
        if old:
            removed.update(decode_row(old).members(id))
        if row := source and analyser.row(source):
            added.update(row.members(id))
        rows[row_name(id)] = encode(row) if row else None
        state.documents += bool(row) - bool(old)

    state.position = position
    pending = Pending(store, added, removed)
    mend(pending)
    pending.records.update(rows | vocabulary.extend(store, analyser.words) | {STATE: encode(state)})
    pending.commit()


class _Piles:
    """Members wait in a file, so that only those with one first byte are in memory at a time."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: dict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, members: list[bytes]) -> None:
        for first, pile in groupby(sorted(members), itemgetter(0)):
            self._places[first].append((self._file.tell(), self._file.write(encode(list(pile)))))

    def sorted(self) -> Iterator[tuple[bytes, list[bytes]]]:
        for first, places in sorted(self._places.items()):
            members = []
            for offset, size in places:
                self._file.seek(offset)
                members += msgspec.msgpack.decode(self._file.read(size))
            yield bytes([first]), [member for member, _ in groupby(sorted(members))]  # cut keys can repeat
