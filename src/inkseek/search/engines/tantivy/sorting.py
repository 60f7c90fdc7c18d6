"""Sorting by several keys, `search_after` and random order, from tantivy's sort by one field."""

from bisect import bisect_left
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from hashlib import blake2b
from itertools import dropwhile, islice
from math import inf
from operator import itemgetter
from typing import Any

import tantivy
from msgspec.structs import astuple, replace
from tantivy import DocAddress, Occur

from inkseek.search.columns import SHUFFLE
from inkseek.search.engine import METRES, Order, Plan
from inkseek.search.engines.tantivy import compiler
from inkseek.search.engines.tantivy.aggregations import count
from inkseek.search.engines.tantivy.places import FEW_MATCHES, Places
from inkseek.search.engines.tantivy.slots import greatest, place
from inkseek.search.field_factor import FieldFactor
from inkseek.search.query import (
    Bool,
    Circle,
    Column,
    Exists,
    Query,
    Range,
    Term,
    Terms,
    Value,
    narrowed,
    none_of,
)

Entry = tuple[Any, DocAddress]  # a sort value or a score, and its document
After = Sequence[Value | None] | None

BY_SCORE = Order(None, descending=True)
HASHES = 2**32
FIRST_SCORED = 200  # beyond those wanted. With more, fewer of the rest need scoring
STRETCH = 100  # about how many documents are shuffled among themselves


class Ordering:
    def __init__(
        self,
        searcher: tantivy.Searcher,
        compile: Callable[[Query], tantivy.Query],
        slots: Mapping[Column, str],
        filled: Container[str],
        places: Mapping[Column, Places],
        plan: Plan,
        native: tantivy.Query,  # the plan's own query
    ) -> None:
        self._searcher = searcher
        self._compile_other = compile
        self._native = native
        self._slots = slots
        self._filled = filled
        self._places = places
        self._plan = plan
        self._total: int | None = None  # of the plan's own query, once a search has counted it

    def page(self) -> tuple[int, list[Entry]]:
        """The number of matches, and those that the plan asks for."""
        plan = self._plan
        if len(plan.order) == 1 and plan.order[0].column and plan.after is None:
            values = self._values(plan.query, plan.order[0], plan.size, plan.offset)
            entries: list[Entry] = [(None, address) for _, address in values]
        else:
            entries = self._first(plan.query, plan.order, plan.after, plan.offset + plan.size)[plan.offset :]
        return self._count(plan.query), entries

    def _first(self, query: Query, order: Sequence[Order], after: After, limit: int) -> list[Entry]:
        """The first documents in order, each with its score if the order has one."""
        key, *rest = order or [BY_SCORE]
        if key == BY_SCORE and not rest and after is None:
            return self._scored(query, limit)
        if key.column is None:
            return self._sorted(query, order, after)[:limit]
        if key.origin and (rest or after):
            return self._sorted(self._near_enough(query, key, after, limit), order, after)[:limit]
        if after is not None:
            level, behind = _split_at(key.column, key.descending, after[0])
            found = self._first(narrowed(query, [level]), rest, after[1:], limit) if rest else []
            if behind and len(found) < limit:
                found += self._first(narrowed(query, [behind]), order, None, limit - len(found))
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
        return found + self._first(level, rest, None, limit - len(found))

    def _near_enough(self, query: Query, key: Order, after: After, limit: int) -> Query:
        """Narrowed to a circle that holds the page, whatever the next keys make of equal distances."""
        places, start = self._places.get(key.column or ""), after[0] if after else -1
        if not (places and key.column and key.origin and isinstance(start, int | float)) or key.descending:
            return query
        nearest = places.in_order(self._compile(query), self._count(query), key, limit)
        beyond = dropwhile(lambda entry: entry[0] <= start, nearest)
        if (reach := next(islice(beyond, limit - 1, None), (inf,))[0]) == inf:
            return query
        return narrowed(query, [Circle(key.column, key.origin.point, reach * METRES[key.origin.unit] + 1)])

    def _sorted(self, query: Query, order: Sequence[Order], after: After) -> list[Entry]:
        """Every match in order. The work grows with their number, so callers narrow the query first."""
        every = self._count(query) or 1
        columns, addresses = [], {}
        for key in order:
            entries = self._scored(query, every) if key.column is None else self._values(query, key, every)
            addresses = {place(address): address for _, address in entries}
            columns.append({place(address): value for value, address in entries})
        rows = [(*(column[at] for column in columns), addresses[at]) for at in sorted(addresses)]
        if after is not None:
            after = [inf if key.origin and at is None else at for key, at in zip(order, after, strict=True)]
            rows.append((*after, None))  # sorts behind its equals, and so marks where to begin
        for index, key in reversed(list(enumerate(order))):
            rows.sort(key=partial(_missing_last, index, key.descending), reverse=key.descending)
        if after is not None:
            rows = rows[[row[-1] is None for row in rows].index(True) + 1 :]
        score = next((index for index, key in enumerate(order) if key.column is None), None)
        return [(None if score is None else row[score], row[-1]) for row in rows]

    def _values(self, query: Query, key: Order, limit: int, offset: int = 0) -> list[Entry]:
        slot = self._slots.get(key.column or "")
        if key.origin and (places := self._places.get(key.column or "")):
            end = min(offset + limit, total := self._count(query))
            if total > FEW_MATCHES and (wider := _without_radius(query, key)) is not query:
                query, total = wider, self._count(wider)
            return list(islice(places.in_order(self._compile(query), total, key, end), offset, end))
        if slot is None:
            return [
                (inf if key.origin else None, address)
                for _, address in self._search(query, limit, offset=offset)
            ]
        if not (key.descending and greatest(slot) in self._filled):
            direction = tantivy.Order.Desc if key.descending else tantivy.Order.Asc
            return self._search(query, limit, offset=offset, order_by_field=slot, order=direction)
        native, several = self._compile(query), tantivy.Query.exists_query(greatest(slot))
        entries: list[Entry] = []
        for occur, field in ((Occur.Must, greatest(slot)), (Occur.MustNot, slot)):
            part = tantivy.Query.boolean_query([(Occur.Must, native), (occur, several)])
            entries += self._searcher.search(part, offset + limit, order_by_field=field, count=False).hits
        return sorted(entries, key=partial(_missing_last, 0, True), reverse=True)[offset : offset + limit]

    def _scored(self, query: Query, limit: int) -> list[Entry]:
        if self._plan.factor:
            return self._with_factor(query, limit, self._plan.factor)
        return self._search(query, limit) if self._plan.seed is None else self._shuffled(query, limit)

    def _with_factor(self, query: Query, limit: int, factor: FieldFactor) -> list[Entry]:
        """Scores the query's own best, and then only the others whose value is great enough to pass them."""
        slot = self._slots.get(factor.column)

        def scored(entries: list[Entry]) -> tuple[list[Entry], list[Any]]:
            addresses = [address for _, address in entries]
            values = self._searcher.fast_field_values(slot, addresses) if slot else [None] * len(entries)
            scores = factor.scores(map(itemgetter(0), entries), values)
            return list(zip(scores, addresses, strict=True)), values

        first = self._search(query, limit + FIRST_SCORED)
        entries, values = scored(first)
        if len(first) == limit + FIRST_SCORED:
            needed, best_left = sorted(map(itemgetter(0), entries))[-limit], first[-1][0]
            known = sorted(set(values) - {None}) if factor.grows else []
            if too_low := known[: bisect_left(known, needed, key=partial(factor.score, best_left))]:
                query = Bool(must=[query], must_not=[Range(factor.column, high=too_low[-1])])
            seen = {place(address) for _, address in first}
            rest = self._search(query, self._count(query) or 1)
            entries += scored([entry for entry in rest if place(entry[1]) not in seen])[0]
        # Equal scores stay in the query's own order, which is the same for every page.
        return sorted(entries, key=itemgetter(0), reverse=True)[:limit]

    def _shuffled(self, query: Query, limit: int) -> list[Entry]:
        """Go round the ring of id hashes from a seeded point, and shuffle each stretch as it comes."""
        total = self._count(query)
        stretches = max(total // STRETCH, 1)
        salt = blake2b(str(self._plan.seed).encode(), digest_size=16).digest()
        start, multiplier = int.from_bytes(salt[:8]), int.from_bytes(salt[8:]) | 1
        entries: list[Entry] = []
        for step in range(stretches if total else 0):
            number = (start + step) % stretches
            hashes = Range(
                SHUFFLE, HASHES * number // stretches, HASHES * (number + 1) // stretches, True, False
            )
            for value, address in self._values(narrowed(query, [hashes]), Order(SHUFFLE), total):
                mixed = (value ^ start) * multiplier % 2**64
                chance = (mixed ^ mixed >> 29) * multiplier % 2**64 / 2**64
                entries.append((1 - (step + chance) / stretches, address))
            if len(entries) >= limit:
                break
        return sorted(entries, key=itemgetter(0), reverse=True)[:limit]

    def _compile(self, query: Query) -> tantivy.Query:
        return self._native if query is self._plan.query else self._compile_other(query)

    def _search(self, query: Query, limit: int, **options: Any) -> list[Entry]:
        result: Any = self._searcher.search(self._compile(query), limit, **options)
        if query is self._plan.query:
            self._total = result.count
        return list(result.hits)

    def _count(self, query: Query) -> int:
        if (native := self._compile(query)) is compiler.EVERYTHING:
            return self._searcher.num_docs
        if query is not self._plan.query:
            return count(self._searcher, native)
        if self._total is None:
            self._total = count(self._searcher, native)
        return self._total


def _without_radius(query: Query, key: Order) -> Query:
    """The matches within a circle are the first by distance from its centre, so it need not be checked."""
    if not (isinstance(query, Bool) and query.must and key.origin) or key.descending:
        return query
    radius = Circle, key.column, key.origin.point
    kept = [each for each in query.filter if (type(each), *astuple(each)[:2]) != radius]
    return query if len(kept) == len(query.filter) else replace(query, filter=kept)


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
