"""Answers plans from one commit of an index."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import inf, log2
from typing import Any

import tantivy
from msgspec.json import Decoder

from inkseek.schema.definition import Definition, Document
from inkseek.search.columns import ID, POPULARITY, Kind, has_list, kind_of
from inkseek.search.distinct import search_distinct
from inkseek.search.engine import (
    Aggregated,
    Aggregation,
    Buckets,
    Found,
    Match,
    OnColumn,
    Order,
    Plan,
    Subset,
    Summary,
    Within,
)
from inkseek.search.engines.tantivy.aggregations import aggregate, count, repeated
from inkseek.search.engines.tantivy.compiler import NOTHING, Compiler
from inkseek.search.engines.tantivy.failures import Guard
from inkseek.search.engines.tantivy.places import Places
from inkseek.search.engines.tantivy.slots import DOCUMENT, assign
from inkseek.search.engines.tantivy.sorting import Entry, Ordering
from inkseek.search.engines.tantivy.state import State
from inkseek.search.engines.tantivy.statistics import Statistics
from inkseek.search.engines.tantivy.top_hits import TopHits
from inkseek.search.query import EVERYTHING, Bool, Column, Query, Term, Value, narrowed
from inkseek.text.memo import Memo

REMEMBERED_TOTALS = 16

_decode = Decoder(Document).decode


class Snapshot:
    def __init__(self, index: tantivy.Index, state: State) -> None:
        self.index = index
        self.state = state
        self.guard = Guard()
        self._searcher = index.searcher()
        self._slots = {
            column: slot for column, slot in assign(state.definition).items() if slot in state.filled
        }
        self._totals = Memo(partial(_total, self._searcher, self._slots), REMEMBERED_TOTALS)
        self._all_repeats: tuple[Column, Mapping[Value, int]] | None = None
        self._places = {
            column: Places(index.schema, self._searcher, column, slot, state.filled)
            for column, slot in self._slots.items()
            if kind_of(column) == Kind.POINT
        }
        self._statistics = Statistics(self._searcher, self._slots)
        self._compile = Compiler(
            index, self._searcher, self._slots, self._statistics, self._totals.__getitem__, self._places
        ).compile

    def definition(self, current: Definition) -> Definition:
        return self.state.definition

    def search(self, plan: Plan) -> Found:
        if plan.distinct:
            return search_distinct(self, plan, plan.distinct)
        with self.guard:
            return self._search(plan)

    def repeats(self, query: Query, column: Column, matches: int) -> Mapping[Value, int]:
        """Those of the whole collection are the slowest to count, and hold for as long as the commit."""
        if query == EVERYTHING and (known := self._all_repeats) and known[0] == column:
            return known[1]
        with self.guard:
            native = self._compile(Bool(must=[query], must_not=[has_list(column)]))
            slot = self._slots.get(column)
            found = repeated(self._searcher, native, slot, matches) if slot else {}
        if query == EVERYTHING:
            self._all_repeats = column, found
        return found

    def count(self, queries: Sequence[Query]) -> list[int]:
        with self.guard:
            return [count(self._searcher, self._compile(query)) for query in queries]

    def estimate(self, queries: Sequence[Query]) -> list[int]:
        with self.guard:
            return list(map(self._estimate, queries))

    def lacks(self, term: Term) -> bool:
        with self.guard:
            return not self._estimate(term)

    def _estimate(self, query: Query) -> int:
        if query == EVERYTHING:
            return self._statistics.documents
        if not isinstance(query, Term):
            return 0 if (native := self._compile(query)) is NOTHING else count(self._searcher, native)
        return self._statistics.frequency(query.column, query.value)

    def _search(self, plan: Plan) -> Found:
        native = self._compile(plan.query)
        hits: list[Entry]
        if native is NOTHING:
            total, hits = 0, []
        elif not plan.size:
            total, hits = count(self._searcher, native), []
        elif plan.fields == () and plan == Plan(plan.query, 0, plan.size, [Order(ID)], fields=()):
            return self._ids(native, plan.size)
        elif plan.order or plan.seed is not None or plan.factor:
            ordering = Ordering(
                self._searcher, self._compile, self._slots, self.state.filled, self._places, plan, native
            )
            total, hits = ordering.page()
        else:
            total, hits = TopHits(
                self._searcher, self._compile, self._slots, self._statistics, self._popularity, plan, native
            ).page()
        matches, fetch = [], self._searcher.doc
        for score, address in hits:
            id, source = _decode(fetch(address)[DOCUMENT][0])
            matches.append(Match(id, score, source))
        for key in plan.order:
            if key.origin and (places := self._places.get(key.column or "")):
                for match, far in zip(matches, places.distances(key, [at for _, at in hits]), strict=True):
                    match.distance = None if far == inf else far
        return Found(total, matches, self._aggregate(plan.query, native, plan.aggregations))

    def _ids(self, native: tantivy.Query, size: int) -> Found:
        """Three times as quick as reading them from the documents."""
        wanted = {ID: Buckets(ID, size, by_value=True, descending=False)}
        ids: Any = aggregate(self._searcher, native, self._slots, wanted)[ID]
        return Found(len(ids.buckets) + ids.others, [Match(id, None, {}) for id, _ in ids.buckets])

    def _popularity(self) -> float:
        totals: Any = self._totals[Summary(POPULARITY)]
        return log2(2 + (totals.max or 0))

    def _aggregate(
        self, query: Query, native: tantivy.Query, wanted: Mapping[str, Aggregation]
    ) -> dict[str, Aggregated]:
        if not wanted:
            return {}
        plain = {name: what for name, what in wanted.items() if not isinstance(what, Within)}
        if query == EVERYTHING:
            # Every visit to a page of facets begins with these, and they hold for as long as the commit.
            results = {name: found for name, what in plain.items() if (found := self._totals[what])}
        else:
            results = aggregate(self._searcher, native, self._slots, plain)
        for name, what in wanted.items():
            if isinstance(what, Within):
                part = query if what.filter == EVERYTHING else narrowed(query, [what.filter])
                compiled = native if part is query else self._compile(part)
                inner = self._aggregate(part, compiled, what.aggregations)
                results[name] = Subset(count(self._searcher, compiled), inner)
        return results


def _total(searcher: tantivy.Searcher, slots: Mapping[Column, str], what: OnColumn) -> Aggregated | None:
    """Not a method, since a reference cycle would keep an old commit's files mapped for longer."""
    return aggregate(searcher, tantivy.Query.all_query(), slots, {"": what}).get("")
