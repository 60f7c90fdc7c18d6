"""What the frequencies of terms in one commit say about a query, before it is run."""

from collections.abc import Container, Iterator, Mapping
from math import log
from typing import Any

import tantivy

from inkseek.search.columns import Kind, kind_of
from inkseek.search.engine import BM25_K1
from inkseek.search.engines.tantivy.slots import PRESENT
from inkseek.search.query import (
    Best,
    Bool,
    Boost,
    Column,
    Constant,
    Everything,
    Nothing,
    Phrase,
    PhrasePrefix,
    Prefix,
    Query,
    Term,
    Terms,
    Value,
)

LISTED_FROM = 3  # letters of a prefix: fewer begin too many words to list
COMMONEST_COMPLETIONS = 8


class Statistics:
    def __init__(self, searcher: tantivy.Searcher, slots: Mapping[Column, str]) -> None:
        self._searcher = searcher
        self._slots = slots
        self._word_slots = {column: slot for column, slot in slots.items() if kind_of(column) == Kind.WORDS}
        self.documents = searcher.num_docs
        self._written = searcher.doc_freq(PRESENT, 0)  # deleted documents stay in every frequency for a time

    def frequency(self, column: Column, value: Value) -> int:
        return self._searcher.doc_freq(slot, value) if (slot := self._slots.get(column)) else 0

    def completions(self, prefix: Prefix) -> int | None:
        """The documents of the commonest words that begin so. None if those are too many to list."""
        if len(prefix.text) < LISTED_FROM or not (slot := self._word_slots.get(prefix.column)):
            return None
        listed = self._searcher.terms_with_prefix(slot, prefix.text, limit=COMMONEST_COMPLETIONS)
        return sum([count for term, count in listed if prefix.itself or term != prefix.text])

    def likely_matches(self, query: Any) -> int:
        """A rough guess, which only ever chooses between two ways to the same answer."""
        kind = type(query)
        if kind is Term:
            return self.frequency(query.column, query.value)
        if kind is Boost or kind is Constant:
            return self.likely_matches(query.query)
        if kind is Bool and (query.must or query.filter):
            return min(map(self.likely_matches, (*query.must, *query.filter)))
        if kind is Best or (kind is Bool and query.should):
            parts = query.queries if kind is Best else query.should
            return min(sum(map(self.likely_matches, parts)), self.documents)
        if kind is Phrase or kind is PhrasePrefix:
            return min(self.frequency(query.column, token) for token in query.tokens)
        if kind is Terms and query.values:
            return len(query.values) * (self.frequency(query.column, query.values[0]) or 1)
        if kind is Prefix and (completions := self.completions(query)) is not None:
            return completions
        return 0 if kind in (Nothing, Terms) else self.documents

    def fewest_matches(self, query: Query) -> int:
        """It certainly has this many."""
        match query:
            case Everything():
                return self.documents
            case Term(column, value):
                return max(self.frequency(column, value) - (self._written - self.documents), 0)
            case Boost(inner) | Constant(inner):
                return self.fewest_matches(inner)
            case Best(parts) | Bool(must=[], filter=[], must_not=[], should=parts, minimum=0 | 1):
                return max(map(self.fewest_matches, parts), default=0)
            case Bool(must_not=[], minimum=0):
                passing = map(self.fewest_matches, (*query.must, *query.filter))
                return max(self.documents - sum(self.documents - count for count in passing), 0)
        return 0

    def scoring_parts(self, query: Query, boost: float = 1) -> Iterator[tuple[float, Query]]:
        """The parts that give the query its score, each with the most that it can add."""
        match query:
            case Bool() | Best():
                for part in query.queries if isinstance(query, Best) else (*query.must, *query.should):
                    yield from self.scoring_parts(part, boost)
            case Boost(inner, factor):
                yield from self.scoring_parts(inner, boost * factor)
            case _:
                yield boost * self.best_score(query), query

    def best_score(self, query: Query, unmatched: Container[int] = ()) -> float:
        """No document scores more, unless it matches one of the parts whose `id` is in `unmatched`."""
        if id(query) in unmatched:
            return 0
        match query:
            case Constant(_, score):
                return score
            case Boost(inner, factor):
                return factor * self.best_score(inner, unmatched)
            case Bool():
                return sum(self.best_score(part, unmatched) for part in (*query.must, *query.should))
            case Best(parts, tie_breaker):
                scores = [self.best_score(part, unmatched) for part in parts]
                return (1 - tie_breaker) * max(scores, default=0) + tie_breaker * sum(scores)
            case Term(column, value) if kind_of(column) == Kind.TOKENS:
                return self._best_bm25(frequency) if (frequency := self.frequency(column, value)) else 0
            case Phrase(column, tokens):
                return sum(self._best_bm25(self.frequency(column, token)) for token in tokens)
            case PhrasePrefix(column, tokens):  # its last word counts as the rarest possible
                return self.best_score(Phrase(column, tokens)) + self._best_bm25(0)
        return 1

    def _best_bm25(self, frequency: int) -> float:
        return (1 + BM25_K1) * log(1 + (self._written - frequency + 0.5) / (frequency + 0.5))
