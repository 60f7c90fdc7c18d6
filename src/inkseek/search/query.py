"""The query tree: the few primitives that an engine compiles.

All text in it is analysed already. Only `Term` and the phrases on a `TOKENS` column are scored (BM25);
every other leaf scores 1.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from inkseek.schema.points import Point

LAST_CHARACTER = chr(0x10FFFF)

Column = str  # see columns.py
Value = str | int | float  # of the column's kind: dates are epoch milliseconds, booleans 0 or 1


class Query(Struct, frozen=True, gc=False):
    pass


class Everything(Query, frozen=True):
    pass


class Nothing(Query, frozen=True):
    pass


class Term(Query, frozen=True):
    column: Column
    value: Value


class Terms(Query, frozen=True):
    column: Column
    values: Sequence[Value]


class Phrase(Query, frozen=True):
    column: Column
    tokens: Sequence[str]  # at least two, at consecutive positions
    slop: int = 0


class PhrasePrefix(Query, frozen=True):
    """A phrase whose last token is any that begins with `text`, or one of `others`."""

    column: Column
    tokens: Sequence[str]  # before the last; at least one
    text: str
    others: Sequence[str] = ()
    slop: int = 0


class Prefix(Query, frozen=True):
    column: Column
    text: str
    itself: bool = True  # False spares reading a common word's documents, where another clause finds those


class Regexp(Query, frozen=True):
    """Matches whole terms. The pattern means the same to Lucene (with no flags) and to Rust."""

    column: Column
    pattern: str  # `.` includes line breaks
    piece: str = ""  # a hint: every match has this text in its middle, but for the case of ASCII letters


class Fuzzy(Query, frozen=True):
    """Every term within the distance, however many there are."""

    column: Column
    text: str
    distance: int  # 1 or 2
    transpositions: bool = True
    prefix: bool = False  # the terms that begin within the distance. An engine may add a few more.


class Range(Query, frozen=True):
    """On a keyword or number column. At least one bound is given."""

    column: Column
    low: Value | None = None
    high: Value | None = None
    include_low: bool = True
    include_high: bool = True

    def holds(self, value: Any) -> bool:
        low, high = self.low, self.high
        return (low is None or value > low or (self.include_low and value == low)) and (
            high is None or value < high or (self.include_high and value == high)
        )


class Exists(Query, frozen=True):
    """On a keyword, number or point column."""

    column: Column


class Circle(Query, frozen=True):
    """Has a point within this distance over the Earth's surface."""

    column: Column
    centre: Point
    metres: float


class Box(Query, frozen=True):
    """Has a point between these edges. Where `west` is the greater, the box crosses the date line."""

    column: Column
    south: float
    west: float
    north: float
    east: float


class Bool(Query, frozen=True):
    """Scores the sum of `must` and `should`. With nothing but `must_not`, it matches all the rest."""

    must: Sequence[Query] = ()
    should: Sequence[Query] = ()
    filter: Sequence[Query] = ()
    must_not: Sequence[Query] = ()
    minimum: int = 0  # how many of `should` must match; at least 1 where `should` stands alone


class Best(Query, frozen=True):
    """Matches any of the queries, and scores the best plus a share of the others."""

    queries: Sequence[Query]
    tie_breaker: float = 0.0


class Boost(Query, frozen=True):
    query: Query
    factor: float


class Constant(Query, frozen=True):
    query: Query
    score: float


EVERYTHING = Everything()
NOTHING = Nothing()


def all_of(queries: Sequence[Query]) -> Query:
    if len(queries) == 1:
        return queries[0]
    return Bool(must=queries) if queries else EVERYTHING


def any_of(queries: Sequence[Query]) -> Query:
    if len(queries) == 1:
        return queries[0]
    return Bool(should=queries, minimum=1) if queries else NOTHING


def none_of(queries: Sequence[Query]) -> Query:
    return Bool(must_not=queries) if queries else EVERYTHING


def narrowed(query: Query, filters: Sequence[Query]) -> Query:
    return Bool(must=(query,), filter=filters) if filters else query


def boosted(query: Query, factor: float) -> Query:
    return query if factor == 1 else Boost(query, factor)


def phrase(column: Column, tokens: Sequence[str], slop: int = 0) -> Query:
    if len(tokens) == 1:
        return Term(column, tokens[0])
    return Phrase(column, tokens, slop) if tokens else NOTHING


def is_pattern(leaf: Query) -> bool:
    """Whether the engine may have to look at every term of the column."""
    if isinstance(leaf, Range):
        return isinstance(leaf.low, str) or isinstance(leaf.high, str)
    return isinstance(leaf, Regexp | Fuzzy) or (isinstance(leaf, Prefix) and len(leaf.text) < 2)


def leaves(query: Query, *, excluded: bool = True) -> Iterator[Query]:
    match query:
        case Bool():
            parts = [*query.must, *query.should, *query.filter, *(query.must_not if excluded else ())]
        case Best():
            parts = list(query.queries)
        case Boost() | Constant():
            parts = [query.query]
        case _:
            yield query
            return
    for part in parts:
        yield from leaves(part, excluded=excluded)
