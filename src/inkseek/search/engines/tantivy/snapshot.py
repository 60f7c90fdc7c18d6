"""Answers plans from one commit of an index."""

from typing import Any

import tantivy
from msgspec.json import Decoder

from inkseek.schema.definition import Document
from inkseek.search.columns import POPULARITY
from inkseek.search.engine import Found, Match, Plan
from inkseek.search.engines.tantivy.aggregating import aggregate
from inkseek.search.engines.tantivy.compiler import Compiler
from inkseek.search.engines.tantivy.ordering import Ordering
from inkseek.search.engines.tantivy.slots import DOCUMENT, assign
from inkseek.search.engines.tantivy.state import State
from inkseek.search.query import Everything, Query, Term

_decode = Decoder(Document).decode


class Snapshot:
    def __init__(self, index: tantivy.Index, state: State) -> None:
        self.index = index
        self.state = state
        self._searcher = index.searcher()
        self._slots = {
            column: slot for column, slot in assign(state.definition).items() if column in state.filled
        }
        self._compile = Compiler(index.schema, self._slots).compile

    def count(self, query: Query) -> int:
        return self._count(self._compile(query))

    def estimate(self, query: Term | Everything) -> int:
        if isinstance(query, Everything):
            return self._searcher.num_docs
        slot = self._slots.get(query.column)
        return self._searcher.doc_freq(slot, query.value) if slot else 0

    def search(self, plan: Plan) -> Found:
        native, end = self._compile(plan.query), plan.offset + plan.size
        if not plan.size:
            total, hits = self._count(native), []
        elif plan.order or plan.seed is not None:
            total = self._count(native)
            ordering = Ordering(self._searcher, self._compile, self._slots, plan.seed)
            hits = ordering.first(plan.query, plan.order, plan.after, end)[plan.offset :] if total else []
        else:
            weight = self._slots.get(POPULARITY) if plan.weighted else None
            result: Any = self._searcher.search(native, plan.size, offset=plan.offset, weight_by_field=weight)
            total, hits = result.count, result.hits
        matches, fetch = [], self._searcher.doc
        for score, address in hits:
            id, source = _decode(fetch(address)[DOCUMENT][0])
            matches.append(Match(id, score, source))
        if not plan.aggregations:
            return Found(total, matches)
        return Found(total, matches, aggregate(self._searcher, native, self._slots, plan.aggregations))

    def _count(self, native: tantivy.Query) -> int:
        result: Any = self._searcher.search(native, 1)  # a limit of 0 is a panic
        count: int = result.count
        return count
