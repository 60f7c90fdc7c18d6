"""Sorting by several keys, `search_after` and random order, from tantivy's sort by one field."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from hashlib import blake2b
from operator import itemgetter
from typing import Any

import tantivy
from tantivy import DocAddress, Occur

from inkseek.search.columns import SHUFFLE
from inkseek.search.engine import Order
from inkseek.search.engines.tantivy.slots import greatest
from inkseek.search.query import Bool, Column, Exists, Query, Range, Term, Terms, Value, narrowed, none_of

Entry = tuple[Any, DocAddress]  # a sort value or a score, and its document
After = Sequence[Value | None] | None

BY_SCORE = Order(None, descending=True)
HASHES = 2**32
STRETCH = 300  # about how many documents are shuffled among themselves


class Ordering:
    def __init__(
        self,
        searcher: tantivy.Searcher,
        compile: Callable[[Query], tantivy.Query],
        slots: Mapping[Column, str],
        seed: int | None,
    ) -> None:
        self._searcher = searcher
        self._compile = compile
        self._slots = slots
        self._seed = seed

    def first(self, query: Query, order: Sequence[Order], after: After, limit: int) -> list[Entry]:
        """The first documents in order, each with its score if the order has one."""
        key, *rest = order or [BY_SCORE]
        if key == BY_SCORE and not rest and after is None:
            return self._scored(query, limit)
        if key.column is None:
            return self._sorted(query, order, after)[:limit]
        if after is not None:
            level, behind = _split_at(key.column, key.descending, after[0])
            found = self.first(narrowed(query, [level]), rest, after[1:], limit) if rest else []
            if behind and len(found) < limit:
                found += self.first(narrowed(query, [behind]), order, None, limit - len(found))
            return found
        leading = self._values(query, key, limit)
        if not rest:
            return [(None, address) for _, address in leading]
        if len(leading) < limit:
            return self._sorted(query, order, None)
        # The last value may be shared by a great many more documents, which the next keys must order.
        last = leading[-1][0]
        ahead = Terms(key.column, list({value for value, _ in leading} - {last}))
        found = self._sorted(narrowed(query, [ahead]), order, None) if ahead.values else []
        if last is None:
            level = Bool(must=[query], must_not=[Exists(key.column)])
        else:
            level = Bool(must=[query], filter=[Term(key.column, last)], must_not=[ahead])
        return found + self.first(level, rest, None, limit - len(found))

    def _sorted(self, query: Query, order: Sequence[Order], after: After) -> list[Entry]:
        """Every match in order. The work grows with their number, so callers narrow the query first."""
        count = self._search(self._compile(query), 1).count or 1
        columns, addresses = [], {}
        for key in order:
            entries = self._scored(query, count) if key.column is None else self._values(query, key, count)
            addresses = {_place(address): address for _, address in entries}
            columns.append({_place(address): value for value, address in entries})
        rows = [(*(column[place] for column in columns), addresses[place]) for place in sorted(addresses)]
        if after is not None:
            rows.append((*after, None))  # sorts behind its equals, and so marks where to begin
        for index, key in reversed(list(enumerate(order))):
            rows.sort(key=partial(_missing_last, index, key.descending), reverse=key.descending)
        if after is not None:
            rows = rows[[row[-1] is None for row in rows].index(True) + 1 :]
        score = next((index for index, key in enumerate(order) if key.column is None), None)
        return [(None if score is None else row[score], row[-1]) for row in rows]

    def _values(self, query: Query, key: Order, limit: int) -> list[Entry]:
        native, slot = self._compile(query), self._slots.get(key.column or "")
        if slot is None:
            return [(None, address) for _, address in self._search(native, limit).hits]
        if not key.descending:
            return list(self._search(native, limit, order_by_field=slot, order=tantivy.Order.Asc).hits)
        several = tantivy.Query.exists_query(greatest(slot))
        entries: list[Entry] = []
        for occur, field in ((Occur.Must, greatest(slot)), (Occur.MustNot, slot)):
            part = tantivy.Query.boolean_query([(Occur.Must, native), (occur, several)])
            entries += self._search(part, limit, order_by_field=field, count=False).hits
        return sorted(entries, key=partial(_missing_last, 0, True), reverse=True)[:limit]

    def _scored(self, query: Query, limit: int) -> list[Entry]:
        if self._seed is None:
            return list(self._search(self._compile(query), limit, count=False).hits)
        return self._shuffled(query, limit)

    def _shuffled(self, query: Query, limit: int) -> list[Entry]:
        """Go round the ring of id hashes from a seeded point, and shuffle each stretch as it comes."""
        total = self._search(self._compile(query), 1).count
        stretches = max(total // STRETCH, 1)
        salt = blake2b(str(self._seed).encode(), digest_size=16).digest()
        start, multiplier = int.from_bytes(salt[:8]), int.from_bytes(salt[8:]) | 1
        entries: list[Entry] = []
        for step in range(stretches):
            number = (start + step) % stretches
            hashes = Range(
                SHUFFLE, HASHES * number // stretches, HASHES * (number + 1) // stretches, True, False
            )
            native = self._compile(narrowed(query, [hashes]))
            for value, address in self._search(native, total or 1, order_by_field=self._slots[SHUFFLE]).hits:
                mixed = (value ^ start) * multiplier % 2**64
                chance = (mixed ^ mixed >> 29) * multiplier % 2**64 / 2**64
                entries.append((1 - (step + chance) / stretches, address))
            if len(entries) >= limit:
                break
        return sorted(entries, key=itemgetter(0), reverse=True)[:limit]

    def _search(self, native: tantivy.Query, limit: int, **options: Any) -> Any:
        return self._searcher.search(native, limit, **options)


def _split_at(column: Column, descending: bool, value: Value | None) -> tuple[Query, Query | None]:
    """The documents that sort level with this value, and those that sort behind it."""
    if value is None:
        return none_of([Exists(column)]), None
    ahead = (
        Range(column, low=value, include_low=False)
        if descending
        else Range(column, high=value, include_high=False)
    )
    level = Term(column, value)
    return Bool(filter=[level], must_not=[ahead]), none_of([ahead, level])


def _missing_last(index: int, descending: bool, row: tuple[Any, ...]) -> tuple[bool, Any]:
    return (row[index] is None) != descending, 0 if row[index] is None else row[index]


def _place(address: DocAddress) -> tuple[int, int]:
    return address.segment_ord, address.doc
