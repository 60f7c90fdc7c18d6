"""Rearranges a query so that tantivy skips through its common words. Matches and scores stay the same.

tantivy skips through a term that is required, or that is the only optional one. But in a choice between
several it reads every document of each, however few documents the rest of the query lets through.
"""

from msgspec.structs import replace

from inkseek.search.engines.tantivy.statistics import Statistics
from inkseek.search.query import Best, Bool, Boost, Constant, Phrase, Query, Term

COMMON = 5000  # documents. Reading fewer takes less time than arranging to skip them.
SKIPPED = 8  # a word is worth skipping through if it has this many times the documents of the rarest part
MOST_REPEATS = 4  # of the rarest part, which runs once more for each word that it leads through
MOST_LEVELS = 12  # each is one more call for every match


def with_skipping(query: Query, statistics: Statistics) -> Query:
    if statistics.documents < SKIPPED * COMMON or not isinstance(query, Bool) or query.minimum:
        return query
    return _Skipping(_flattened(query), statistics).arranged() if query.must or query.filter else query


def _flattened(query: Bool) -> Bool:
    """With the clauses of a first required part as its own, as where a search was narrowed."""
    inner = query.must[0] if query.must else None
    if not (isinstance(inner, Bool) and inner.must and not inner.minimum):
        return query
    return _flattened(
        Bool(
            [*inner.must, *query.must[1:]],
            [*inner.should, *query.should],
            [*inner.filter, *query.filter],
            [*inner.must_not, *query.must_not],
        )
    )


class _Skipping:
    def __init__(self, query: Bool, statistics: Statistics) -> None:
        self._query, self._likely_matches = query, statistics.likely_matches
        required = [*query.must, *query.filter]
        self._matches = list(map(self._likely_matches, required))
        self._rarest = required[self._matches.index(min(self._matches))]
        self._common_from = max(COMMON, SKIPPED * min(self._matches))
        self._repeats = 0

    def arranged(self) -> Bool:
        """Each common part that is optional gets a level of its own."""
        must = [
            self._led(part, is_choice=False) if matches > self._common_from else part
            for part, matches in zip(self._query.must, self._matches, strict=False)
        ]
        rare, common = list[Query](), list[Query]()
        for part in self._query.should:
            is_common = len(common) < MOST_LEVELS and self._likely_matches(part) > self._common_from
            (common if is_common else rare).append(part)
        query = replace(self._query, must=must, should=rare)
        for part in common:
            query = Bool(must=[query], should=[part])
        return query

    def _led(self, query: Query, *, is_choice: bool) -> Query:
        """A common word in a choice is joined to the rarest required part, and so is required itself."""
        match query:
            case Boost(inner) | Constant(inner):
                return replace(query, query=self._led(inner, is_choice=is_choice))
            case Best(parts):
                return replace(query, queries=[self._led(part, is_choice=True) for part in parts])
            case Bool(must=[], filter=[]):
                return replace(query, should=[self._led(part, is_choice=True) for part in query.should])
        may_be_led = is_choice and isinstance(query, Term | Phrase | Bool) and self._repeats < MOST_REPEATS
        if may_be_led and self._likely_matches(query) > self._common_from:
            self._repeats += 1
            return Bool(must=[query], filter=[self._rarest])
        return query
