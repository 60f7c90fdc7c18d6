"""Narrows suggestions to the documents that have certain values."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice

from inkseek.errors import BadInput
from inkseek.schema.coercion import COERCE, coerce_all
from inkseek.schema.definition import Definition, Source
from inkseek.schema.paths import Scalar, values
from inkseek.suggest.entries import ANY, ranked
from inkseek.suggest.rows import decode_row, row_name
from inkseek.suggest.state import read_state
from inkseek.suggest.stores.base import EVERYTHING, Reader, beginning_with
from inkseek.suggest.tags import tag, tag_prefix
from inkseek.suggest.tops import Tops

Filter = tuple[str, Scalar]

FEW = 150  # so many documents are quicker to read than to look for among the best entries
PATIENCE = 1000  # entries that are tried before all of a value's documents are read


class Filters:
    """`read` narrows by one filter, and may let others through. `accepts` has the last word."""

    def __init__(self, store: Reader, definition: Definition, filters: Sequence[Filter]) -> None:
        self._store, self._types = store, definition.fields
        self._wanted = [_typed(definition, *each) for each in filters]
        known = read_state(store).facets
        tags = [tag(*each) for each in self._wanted]
        # A facet that was seen later is likely to be rarer.
        codes = [known.index(name) + 1 for name in tags if name in known]
        self._tops = Tops(store, bytes([max(codes)]) if codes else ANY)
        listed = [tag_prefix(name) for name in tags if name not in known]
        lists = zip(listed, self._ids(listed, FEW + 1), strict=True)
        self._rarest = min(lists, key=lambda each: len(each[1]), default=None)
        self._rows: list[tuple[str, bytes]] | None = None

    def accepts(self, source: Source) -> bool:
        return all(
            value in coerce_all(self._types[field], values(source, field)) for field, value in self._wanted
        )

    def read(self, prefixes: Sequence[bytes]) -> list[Iterable[bytes]]:
        if self._rarest is None:
            return self._tops.read(prefixes)
        if len(self._rarest[1]) <= FEW:
            return list(map(self._from_documents, prefixes))
        return list(map(self._from_either, prefixes, self._tops.read(prefixes)))

    def _from_either(self, prefix: bytes, entries: Iterable[bytes]) -> Iterator[bytes]:
        assert self._rarest
        remaining = iter(entries)
        yield from islice(remaining, PATIENCE)
        if following := next(remaining, None):
            yield from dropwhile(following.__gt__, self._from_documents(prefix))

    def _from_documents(self, prefix: bytes) -> list[bytes]:
        assert self._rarest
        if self._rows is None:
            listing, ids = self._rarest
            if len(ids) > FEW:
                [ids] = self._ids([listing], EVERYTHING)
            rows = self._store.get(list(map(row_name, ids)))
            self._rows = [(id, row) for id, row in zip(ids, rows, strict=True) if row]
        sought = prefix.rstrip(b"\0")
        members = [
            member
            for id, row in self._rows
            if sought in row
            for member in decode_row(row).key_members(id, prefix)
        ]
        return ranked(members, prefix)

    def _ids(self, listings: Sequence[bytes], limit: int) -> list[list[str]]:
        found = self._store.scan([beginning_with(listing, limit) for listing in listings]) if listings else []
        return [[member[len(listings[0]) :].decode() for member in members] for members in found]


def _typed(definition: Definition, field: str, value: Scalar) -> Filter:
    path = field if field in definition.fields else field.removesuffix(".keyword")
    if not (kind := definition.fields.get(path)):
        raise BadInput(f"Cannot filter by {field}: {definition.name} has no such field.")
    try:
        return path, COERCE[kind](value)
    except ValueError as error:
        raise BadInput(f"Cannot filter by {field}: {error}") from None
