"""Answers plans from one commit of an index."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import inf
from operator import itemgetter
from typing import Any

import tantivy
from msgspec.json import Decoder

from inkseek.schema.definition import Definition, Document
from inkseek.search.columns import POPULARITY, SHUFFLE, Kind, has_list, kind_of
from inkseek.search.distinct import search_distinct
from inkseek.search.engine import (
    RESCORED,
    Aggregated,
    Aggregation,
    Found,
    Match,
    OnColumn,
    Plan,
    Subset,
    Within,
)
from inkseek.search.engines.tantivy.aggregations import aggregate, count, repeated
from inkseek.search.engines.tantivy.compiler import MUST, NOTHING, SHOULD, Compiler
from inkseek.search.engines.tantivy.failures import Guard
from inkseek.search.engines.tantivy.places import Places
from inkseek.search.engines.tantivy.slots import DOCUMENT, assign, place
from inkseek.search.engines.tantivy.sorting import Entry, Ordering
from inkseek.search.engines.tantivy.state import State
from inkseek.search.query import EVERYTHING, Bool, Column, Phrase, Query, Term, Terms, Value, leaves, narrowed
from inkseek.text.memo import Memo

REMEMBERED_TOTALS = 16
RARE = 3000  # documents, whose positions are read in about the time that a second search takes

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
        self._compile = Compiler(
            index.schema, self._searcher, self._slots, self._totals.__getitem__, self._places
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
        if not isinstance(query, Term):
            return 0 if (native := self._compile(query)) is NOTHING else count(self._searcher, native)
        slot = self._slots.get(query.column)
        return self._searcher.doc_freq(slot, query.value) if slot else 0

    def _search(self, plan: Plan) -> Found:
        native = self._compile(plan.query)
        hits: list[Entry]
        if native is NOTHING:
            total, hits = 0, []
        elif not plan.size:
            total, hits = count(self._searcher, native), []
        elif plan.order or plan.seed is not None or plan.factor:
            ordering = Ordering(
                self._searcher, self._compile, self._slots, self.state.filled, self._places, plan, native
            )
            total, hits = ordering.page()
        else:
            total, hits = self._by_score(native, plan)
        matches, fetch = [], self._searcher.doc
        for score, address in hits:
            id, source = _decode(fetch(address)[DOCUMENT][0])
            matches.append(Match(id, score, source))
        for key in plan.order:
            if key.origin and (places := self._places.get(key.column or "")):
                for match, far in zip(matches, places.distances(key, [at for _, at in hits]), strict=True):
                    match.distance = None if far == inf else far
        return Found(total, matches, self._aggregate(plan.query, native, plan.aggregations))

    def _by_score(self, native: tantivy.Query, plan: Plan) -> tuple[int, list[Entry]]:
        weight = self._slots.get(POPULARITY) if plan.weighted else None
        search: Any = partial(self._searcher.search, weight_by_field=weight)
        bonus = self._compile(plan.rescore) if plan.rescore else NOTHING
        if bonus is not NOTHING and plan.rescore and self._is_rare_phrase(plan.rescore):
            native, bonus = tantivy.Query.boolean_query([(MUST, native), (SHOULD, bonus)]), NOTHING
        if bonus is NOTHING or plan.offset >= RESCORED:
            result = search(native, plan.size, offset=plan.offset)
            return result.count, result.hits
        result = search(native, max(plan.offset + plan.size, RESCORED))
        hits: list[Entry] = result.hits
        if len(best := [address for _, address in hits[:RESCORED]]) > 1:
            # The binding cannot search among addresses, but the hashes of their ids single them out.
            hashes: Any = self._searcher.fast_field_values(self._slots[SHUFFLE], best)
            among = tantivy.Query.const_score_query(self._compile(Terms(SHUFFLE, hashes)), 0)
            both = tantivy.Query.boolean_query([(MUST, among), (MUST, bonus)])
            added = {place(address): score for score, address in search(both, 2 * RESCORED).hits}
            rescored = [(score + added.get(place(address), 0), address) for score, address in hits[:RESCORED]]
            hits[:RESCORED] = sorted(rescored, key=itemgetter(0), reverse=True)
        return result.count, hits[plan.offset : plan.offset + plan.size]

    def _is_rare_phrase(self, query: Query) -> bool:
        """Then scoring it for every match is quicker than a second search."""
        return all(
            isinstance(leaf, Phrase)
            and any(self._estimate(Term(leaf.column, token)) < RARE for token in leaf.tokens)
            for leaf in leaves(query)
        )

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
