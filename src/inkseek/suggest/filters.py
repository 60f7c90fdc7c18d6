"""Narrows suggestions to the documents that have certain values, as the same filter narrows a search."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice
from typing import Any, NamedTuple

from inkseek.errors import BadInput
from inkseek.schema.coercion import COERCE, coerce_all, to_double
from inkseek.schema.dates import bound_millis
from inkseek.schema.definition import Definition, FieldType
from inkseek.schema.paths import base_path, values
from inkseek.suggest.entries import ANY, END, decode, from_the_start, ranked
from inkseek.suggest.filter_values import KEYLESS, LISTED, is_keyed, listing, tag
from inkseek.suggest.records import Record, decode_record, record_name, whole_key
from inkseek.suggest.state import read_state
from inkseek.suggest.stores.base import EVERYTHING, StoreReader, beginning_with
from inkseek.suggest.top_lists import TopLists

FEW = 500  # so many documents are quicker to read than to look for among the best entries
PATIENCE = 500  # entries that are tried before all of a value's documents are read


class Condition(NamedTuple):
    field: str
    kind: FieldType
    low: Any
    high: Any  # differs for a date, which stands for a span of time


def condition(definition: Definition, field: str, value: str) -> Condition | None:
    """None if no document can meet it."""
    path = field if field in definition.fields else base_path(field)
    if not (kind := definition.fields.get(path)):
        return None
    if kind == "geo_point":
        raise BadInput(f"Cannot filter by {field}: it holds points. Use `near` and `radius`.")
    try:
        if kind == "date":
            return Condition(
                path, kind, bound_millis(value, round_up=False), bound_millis(value, round_up=True)
            )
        if kind == "long" and not to_double(value).is_integer():
            return None
        return Condition(path, kind, COERCE[kind](value), COERCE[kind](value))
    except ValueError as error:
        raise BadInput(f"Cannot filter by {field}: {error}") from None


class Filters:
    """`read` narrows by one condition, and may let others through. `accepts` has the last word."""

    def __init__(self, store: StoreReader, definition: Definition, conditions: Sequence[Condition]) -> None:
        self._store, self._conditions = store, conditions
        known = read_state(store).facets
        tags, listings = [], set()
        for field, kind, low, high in conditions:
            if is_keyed(definition, field):
                listings.add(whole_key(low) or KEYLESS)
            elif (name := tag(field, kind, low)) == tag(field, kind, high):
                tags.append(name)
        listings.update(listing(name) for name in tags if name not in known)
        # A facet that was seen later is likely to be rarer.
        codes = [known.index(name) + 1 for name in tags if name in known]
        self._top_lists = TopLists(store, bytes([max(codes)]) if codes else ANY)
        listed = [(each, self._ids(each, FEW + 1)) for each in listings]
        self._listing, self._some_ids = min(listed, key=lambda each: len(each[1]), default=(b"", []))
        self._rows: list[tuple[str, bytes]] | None = None

    def accepts(self, row: Record) -> bool:
        # This spares decoding the source.
        if self._listing.startswith(LISTED) and self._listing not in row.listings:
            return False
        source = row.source
        return all(
            any(low <= value <= high for value in coerce_all(kind, values(source, field)))
            for field, kind, low, high in self._conditions
        )

    def read(self, prefixes: Sequence[bytes]) -> list[Iterable[bytes]]:
        if not self._listing:
            return self._top_lists.read(prefixes)
        if len(self._some_ids) <= FEW:
            return list(map(self._from_documents, prefixes))
        return list(map(self._from_either, prefixes, self._top_lists.read(prefixes)))

    def _from_either(self, prefix: bytes, entries: Iterable[bytes]) -> Iterator[bytes]:
        remaining = iter(entries)
        yield from islice(remaining, PATIENCE)
        if following := next(remaining, None):
            yield from dropwhile(following.__gt__, self._from_documents(prefix))

    def _from_documents(self, prefix: bytes) -> list[bytes]:
        if self._rows is None:
            ids = self._some_ids if len(self._some_ids) <= FEW else self._ids(self._listing, EVERYTHING)
            rows = self._store.get(list(map(record_name, ids)))
            self._rows = [(id, row) for id, row in zip(ids, rows, strict=True) if row]
        sought = prefix.removesuffix(END)
        members = []
        for id, packed in self._rows:
            if sought in packed and (row := decode_record(packed)).has_key(sought):
                members += [member for member in row.key_members(id) if member.startswith(prefix)]
        return ranked(members, prefix)

    def _ids(self, listing: bytes, limit: int) -> list[str]:
        """A key serves as the listing of a text that is suggested."""
        if listing.startswith(LISTED):
            [members] = self._store.scan([beginning_with(listing, limit)])
            return [member[len(listing) :].decode() for member in members]
        [members] = self._store.scan([(*from_the_start(listing), limit)])
        return [decode(member[len(listing) :]).id for member in members]
