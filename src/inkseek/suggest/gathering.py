"""Fills the list of suggestions from streams of entries."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import islice, repeat, takewhile
from operator import itemgetter

from inkseek.schema.paths import project
from inkseek.suggest.entries import ANY, PINYIN, SPELT, Entry, Suggestion, decode, is_before_pinyin
from inkseek.suggest.filters import Filters
from inkseek.suggest.lookups import Lookup
from inkseek.suggest.marks import highlight
from inkseek.suggest.rows import Row, decode_row, row_name, stand_in
from inkseek.suggest.stores.base import Reader
from inkseek.suggest.tops import KEPT, Tops

Match = tuple[Entry, str, Lookup]  # with the entry's text


class Gathering:
    __slots__ = ("_fields", "_filters", "_rows", "_seen", "room", "size", "store", "suggestions")

    def __init__(self, store: Reader, size: int, filters: Filters | None, fields: Sequence[str]) -> None:
        self.store, self.size, self._filters, self._fields = store, size, filters, fields
        self.suggestions: list[Suggestion] = []
        self.room = size
        self._seen: set[str | int] = set()
        self._rows: dict[str, Row | None] = {}

    def take(self, lookups: Sequence[Lookup], patience: int | None = None) -> None:
        """Adds the best of what the lookups find together, out of their first `patience` entries."""
        streams = self.read(lookups)
        found: Iterable[tuple[bytes, Lookup]]
        if len(lookups) == 1:
            found = zip(streams[0], repeat(lookups[0]))
        else:
            tagged = [zip(stream, repeat(lookup)) for stream, lookup in zip(streams, lookups, strict=True)]
            found = merge(*tagged, key=itemgetter(0))
        self.add(self.matches(islice(found, patience)))

    def read(self, lookups: Sequence[Lookup]) -> list[Iterable[bytes]]:
        prefixes = [lookup.prefix for lookup in lookups]
        first = lookups[0]
        if self._filters:
            streams = self._filters.read(prefixes)
        else:
            shallow = self.size <= KEPT and not (self._fields or first.test)
            streams = Tops(self.store, SPELT if first.only == "spelt" else ANY, shallow=shallow).read(
                prefixes
            )
        if first.only != "written":
            return streams
        # Pinyin ranks last, so there is no need to read through it.
        return [
            takewhile(is_before_pinyin, stream) if lookup.only == "written" else stream
            for lookup, stream in zip(lookups, streams, strict=True)
        ]

    def matches(self, found: Iterable[tuple[bytes, Lookup]]) -> Iterator[Match]:
        """The entries that pass every test, and would add something to the list."""
        seen, filters, fields = self._seen, self._filters, self._fields
        if filters or fields:
            found = self._with_rows(iter(found))
        for encoded, lookup in found:
            entry = decode(encoded)
            text = entry.text
            if (entry.id if fields else text) in seen:
                continue
            if lookup.only and (lookup.only == "spelt") != (entry.usual_group >= PINYIN):
                continue
            if filters or fields or not isinstance(text, str):
                row = self._row(entry.id)
                if not row or (filters and not filters.accepts(row)):
                    continue
                text = next((each.text for each in row.texts if stand_in(each.text) == entry.text), "")
            if text and (not lookup.test or lookup.test(text, entry, lookup.typed)):
                yield entry, text, lookup

    def add(self, matches: Iterable[Match]) -> None:
        seen, fields = self._seen, self._fields
        for entry, text, lookup in matches:
            if (identity := entry.id if fields else entry.text) not in seen:
                seen.add(identity)
                suggestion = Suggestion(entry.id, text, highlight(text, entry, lookup.typed), entry.weight)
                if fields and (row := self._rows[entry.id]):
                    suggestion.fields = project(row.source, fields)
                self.suggestions.append(suggestion)
                self.room -= 1
                if not self.room:
                    return

    def identity(self, entry: Entry) -> str | int:
        """Equal texts collapse into one suggestion, unless other fields are asked for."""
        return entry.id if self._fields else entry.text

    def _with_rows(self, found: Iterator[tuple[bytes, Lookup]]) -> Iterator[tuple[bytes, Lookup]]:
        """Fetches rows a listful at a time, then more and more if they are not enough."""
        done = 0
        while batch := list(islice(found, max(self.room, min(done // 2, 200)))):
            self._fetch({decode(encoded).id for encoded, _ in batch})
            yield from batch
            done += len(batch)

    def _row(self, id: str) -> Row | None:
        """None if the document has just gone."""
        if id not in self._rows:
            self._fetch({id})
        return self._rows[id]

    def _fetch(self, ids: set[str]) -> None:
        if ids := ids.difference(self._rows):
            for id, row in zip(ids, self.store.get(list(map(row_name, ids))), strict=True):
                self._rows[id] = decode_row(row) if row else None
