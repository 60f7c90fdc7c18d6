"""Builds an index afresh, or applies changes to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from tempfile import TemporaryFile
from typing import IO

import msgspec

from inkseek.schema.definition import Change, Definition, Document
from inkseek.suggest import vocabulary
from inkseek.suggest.build_top_lists import build_top_lists, split
from inkseek.suggest.entries import encode
from inkseek.suggest.filter_values import LISTED, Tagger
from inkseek.suggest.records import Analyser, decode_record, record_name
from inkseek.suggest.state import STATE, State, read_state, signature
from inkseek.suggest.stores.base import Draft, SuggestStore, missing
from inkseek.suggest.stores.pending import Pending
from inkseek.suggest.update_top_lists import update_top_lists

RECORDS_AT_ONCE = 1000
MEMBERS_AT_ONCE = 100_000


def rebuild(draft: Draft, definition: Definition, documents: Iterable[Document], position: int) -> None:
    state = State(signature(definition), position)
    analyser = Analyser(definition, Tagger(definition, state.facets))
    records = _Records(draft)
    with TemporaryFile() as file:
        piles = _ExternalSort(file)
        for id, source in documents if definition.settings.suggest else ():
            if row := analyser.row(source):
                records.keep(record_name(id), encode(row))
                piles.add(row.members(id))
                state.documents += 1
        for buckets in vocabulary.fill(analyser.words):
            draft.put(buckets)
        analyser.words.clear()
        for first, parts in groupby(piles.drained_into(draft), lambda members: members[0][:1]):
            if first != LISTED:
                build_top_lists(first, parts, records.keep)
    records.keep(STATE, encode(state))
    records.flush()


def apply(store: SuggestStore, definition: Definition, changes: Sequence[Change], position: int) -> None:
    state = read_state(store)
    if state.signature != signature(definition):
        raise missing()
    analyser = Analyser(definition, Tagger(definition, state.facets))
    latest = dict(changes)
    added: set[bytes] = set()
    removed: set[bytes] = set()
    rows: dict[bytes, bytes | None] = {}
    for (id, source), old in zip(latest.items(), store.get(list(map(record_name, latest))), strict=True):
        if old:
            removed.update(decode_record(old).members(id))
        if row := source and analyser.row(source):
            added.update(row.members(id))
        rows[record_name(id)] = encode(row) if row else None
        state.documents += bool(row) - bool(old)

    state.position = position
    pending = Pending(store, added, removed)
    update_top_lists(pending)
    pending.records.update(rows | vocabulary.extend(store, analyser.words) | {STATE: encode(state)})
    pending.commit()


class _Records:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._waiting: dict[bytes, bytes] = {}

    def keep(self, name: bytes, value: bytes) -> None:
        self._waiting[name] = value
        if len(self._waiting) == RECORDS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        self._draft.put(self._waiting)
        self._waiting = {}


class _ExternalSort:
    """Members wait in a file, so that only those that share their first two bytes are in memory at a time."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._waiting: list[bytes] = []
        self._places: dict[bytes, list[tuple[int, int]]] = defaultdict(list)

    def add(self, members: set[bytes]) -> None:
        self._waiting += members
        if len(self._waiting) > MEMBERS_AT_ONCE:
            self._spill()

    def drained_into(self, draft: Draft) -> Iterator[list[bytes]]:
        """Each pile in order, once the draft has it."""
        self._spill()
        for _, places in sorted(self._places.items()):
            members = []
            for offset, size in places:
                self._file.seek(offset)
                members += msgspec.msgpack.decode(self._file.read(size))
            members.sort()
            draft.add(members)
            yield members

    def _spill(self) -> None:
        self._waiting.sort()
        for pile in split(1, self._waiting):
            self._places[pile[0][:2]].append((self._file.tell(), self._file.write(encode(pile))))
        self._waiting = []
