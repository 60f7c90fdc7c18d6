"""Turns the JSON of a query into the query tree."""

from collections.abc import Callable
from typing import Any

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.exact import geo_clauses, term_clauses, text_clauses
from inkseek.search.exact.options import ClauseOptions, Factor, Strict, listed, only_entry, read
from inkseek.search.exact.simple_query import simple_query_string
from inkseek.search.query import EVERYTHING, NOTHING, Bool, Constant, Query, boosted, is_pattern, leaves

DEEPEST = 12  # an engine's own limit is 20 or 30, and we add levels of our own


class _Bool(ClauseOptions, kw_only=True):
    must: Any = None
    should: Any = None
    filter: Any = None
    must_not: Any = None
    minimum_should_match: int | str | None = None


class _ConstantScore(Strict, kw_only=True):
    filter: Any
    boost: Factor = 1.0


_LEAVES: dict[str, Callable[[Definition, Any], Query]] = {
    "match_all": lambda _, given: boosted(EVERYTHING, read("match_all", given, ClauseOptions).boost),
    "match_none": lambda _, given: boosted(NOTHING, read("match_none", given, ClauseOptions).boost),
    "match": text_clauses.match,
    "match_phrase": text_clauses.match_phrase,
    "match_phrase_prefix": text_clauses.match_phrase_prefix,
    "match_bool_prefix": text_clauses.match_bool_prefix,
    "simple_query_string": simple_query_string,
    "multi_match": text_clauses.multi_match,
    "term": term_clauses.term,
    "terms": term_clauses.terms,
    "ids": term_clauses.ids,
    "exists": term_clauses.exists,
    "range": term_clauses.range_,
    "prefix": term_clauses.prefix,
    "wildcard": term_clauses.wildcard,
    "regexp": term_clauses.regexp,
    "fuzzy": term_clauses.fuzzy,
    "geo_distance": geo_clauses.geo_distance,
    "geo_bounding_box": geo_clauses.geo_bounding_box,
}


class Clauses:
    """Parses the clauses of one body, which share its limits."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._clauses = 0
        self._patterns = 0

    def clause(self, given: Any, depth: int = 0) -> Query:
        name, body = only_entry("query", given, "clause")
        if depth > DEEPEST:
            raise BadInput(f"Clauses can be nested at most {DEEPEST} deep.")
        if name == "bool":
            return self._bool(read(name, body, _Bool), depth + 1)
        if name == "constant_score":
            options = read(name, body, _ConstantScore)
            return Constant(self.clause(options.filter, depth + 1), options.boost)
        if name == "function_score":
            raise BadInput("`function_score` must be the outermost clause.")
        if name not in _LEAVES:
            known = ", ".join([*_LEAVES, "bool", "constant_score", "function_score"])
            raise BadInput(f"The clause `{name[:80]}` is not supported. These are: {known}.")
        return self._counted(_LEAVES[name](self._definition, body))

    def _bool(self, options: _Bool, depth: int) -> Query:
        must, should, filter, must_not = (
            [self.clause(part, depth) for part in listed(parts)]
            for parts in (options.must, options.should, options.filter, options.must_not)
        )
        if not (must or should or filter or must_not):
            return self._counted(boosted(EVERYTHING, options.boost))
        minimum = text_clauses.minimum_of(options.minimum_should_match or 0, len(should))
        if should and not (must or filter):
            minimum = max(minimum, 1)
        query = NOTHING if minimum > len(should) else Bool(must, should, filter, must_not, minimum)
        return boosted(query, options.boost)

    def _counted(self, query: Query) -> Query:
        for leaf in leaves(query):
            self._clauses += 1
            self._patterns += is_pattern(leaf)
        text_clauses.check_clause_count(self._clauses)
        if self._patterns > limits.PATTERN_COUNT:
            raise BadInput(
                f"A query can have at most {limits.PATTERN_COUNT} patterns: "
                "regexp, wildcard and fuzzy values, one-letter prefixes and ranges of text."
            )
        return query
