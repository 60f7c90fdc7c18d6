"""Fills the list of suggestions from streams of entries."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import islice, repeat, takewhile
from operator import itemgetter

from inkseek.schema.paths import project
from inkseek.suggest.entries import ANY, PINYIN, SPELT, Entry, Suggestion, decode, is_before_pinyin
from inkseek.suggest.filters import Filters
from inkseek.suggest.highlights import highlight
from inkseek.suggest.lookups import Lookup
from inkseek.suggest.records import Record, decode_record, record_name, text_or_digest
from inkseek.suggest.stores.base import StoreReader
from inkseek.suggest.top_lists import TOP_SIZE, TopLists

Match = tuple[Entry, Lookup]

LARGEST_FETCH = 200  # records in one round trip


class Collector:
    __slots__ = ("_fields", "_filters", "_rows", "_seen", "room", "size", "store", "suggestions")

    def __init__(self, store: StoreReader, size: int, filters: Filters | None, fields: Sequence[str]) -> None:
        self.store, self.size, self._filters, self._fields = store, size, filters, fields
        self.suggestions: list[Suggestion] = []
        self.room = size
        self._seen: set[str | int] = set()
        self._rows: dict[str, Record | None] = {}

    def take(self, lookups: Sequence[Lookup], patience: int | None = None) -> None:
        """Adds the best of what the lookups find together, out of their first `patience` entries."""
        streams = self.read(lookups)
        if len(lookups) > 1:
            tagged = [zip(stream, repeat(lookup)) for stream, lookup in zip(streams, lookups, strict=True)]
            merged = islice(merge(*tagged, key=itemgetter(0)), patience)
            self.add(self._passing((decode(encoded), lookup) for encoded, lookup in merged))
        elif stream := streams[0]:
            self.add(self.matches(islice(stream, patience) if patience else stream, lookups[0]))

    def read(self, lookups: Sequence[Lookup]) -> list[Iterable[bytes]]:
        first = lookups[0]
        prefixes = [first.prefix] if len(lookups) == 1 else [lookup.prefix for lookup in lookups]
        if self._filters:
            streams = self._filters.read(prefixes)
        else:
            shallow = self.size <= TOP_SIZE and not (self._fields or first.test)
            facet = SPELT if first.only == "spelt" else ANY
            streams = TopLists(self.store, facet, shallow=shallow).read(prefixes)
        if first.only != "written":
            return streams
        # Pinyin ranks last, so there is no need to read through it.
        return [
            takewhile(is_before_pinyin, stream) if lookup.only == "written" else stream
            for lookup, stream in zip(lookups, streams, strict=True)
        ]

    def matches(self, stream: Iterable[bytes], lookup: Lookup) -> Iterator[Match]:
        found = zip(map(decode, stream), repeat(lookup))
        return self._passing(found) if self._filters or self._fields or lookup.only or lookup.test else found

    def add(self, matches: Iterable[Match], *, corrected: bool = False) -> None:
        seen, fields, suggestions, room = self._seen, self._fields, self.suggestions, self.room
        for entry, lookup in matches:
            text = entry.text
            if (identity := entry.id if fields else text) in seen:
                continue
            if type(text) is str or (text := self.text(entry)):
                seen.add(identity)
                suggestion = Suggestion(entry.id, text, highlight(text, entry, lookup.typed), entry.weight)
                if fields and (row := self._rows[entry.id]):
                    suggestion.fields = project(row.source, fields)
                if corrected:
                    suggestion.did_you_mean = lookup.typed
                suggestions.append(suggestion)
                if not (room := room - 1):
                    break
        self.room = room

    def text(self, entry: Entry) -> str:
        """Empty if the entry has only a digest, and its document has just changed."""
        if isinstance(entry.text, str):
            return entry.text
        texts = row.texts if (row := self._row(entry.id)) else ()
        return next((each.text for each in texts if text_or_digest(each.text) == entry.text), "")

    def identity(self, entry: Entry) -> str | int:
        """Equal texts collapse into one suggestion, unless other fields are asked for."""
        return entry.id if self._fields else entry.text

    def _passing(self, found: Iterator[Match]) -> Iterator[Match]:
        """Those that pass every test, and would add something to the list. Cheap tests come first."""
        seen, filters, fields = self._seen, self._filters, self._fields
        found = filter(_is_of_its_kind, found)
        for entry, lookup in self._with_rows(found) if filters or fields else found:
            if (entry.id if fields else entry.text) in seen:
                continue
            if filters or fields:
                row = self._rows[entry.id]
                if not row or (filters and not filters.accepts(row)):
                    continue
            if (text := self.text(entry)) and (not lookup.test or lookup.test(text, entry, lookup.typed)):
                yield entry, lookup

    def _with_rows(self, found: Iterator[Match]) -> Iterator[Match]:
        """Fetches rows a listful at a time, then more and more if they are not enough."""
        done = 0
        while batch := list(islice(found, max(self.room, min(done // 2, LARGEST_FETCH)))):
            self._fetch({entry.id for entry, _ in batch})
            yield from batch
            done += len(batch)

    def _row(self, id: str) -> Record | None:
        """None if the document has just gone."""
        if id not in self._rows:
            self._fetch({id})
        return self._rows[id]

    def _fetch(self, ids: set[str]) -> None:
        if ids := ids.difference(self._rows):
            for id, row in zip(ids, self.store.get(list(map(record_name, ids))), strict=True):
                self._rows[id] = decode_record(row) if row else None


def _is_of_its_kind(match: Match) -> bool:
    entry, lookup = match
    return not lookup.only or (lookup.only == "spelt") == (entry.usual_group >= PINYIN)
