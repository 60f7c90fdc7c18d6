"""What a search engine must do: keep rows (see rows.py), and answer plans made of the query tree."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from inkseek.schema.definition import Definition, Source
from inkseek.schema.indexes import DerivedIndex, IndexEngine
from inkseek.schema.points import Point
from inkseek.search.field_factor import FieldFactor
from inkseek.search.histogram import Histogram
from inkseek.search.query import Column, Query, Term, Value

if TYPE_CHECKING:
    from inkseek.search.fields import Field

RESCORED = 50  # the same for every page, so that pages are slices of one list
BM25_K1 = 1.2
METRES = {"m": 1, "km": 1000, "mi": 1609.344, "yd": 0.9144, "ft": 0.3048, "nmi": 1852, "cm": 0.01}


class Origin(Struct, frozen=True):
    point: Point
    unit: str = "m"  # a key of METRES


class Order(Struct, frozen=True):
    """A list sorts by its least value ascending and its greatest descending. Missing values come last."""

    column: Column | None  # None is the score
    descending: bool = False
    origin: Origin | None = None  # on a point column: by distance from it, which is infinite with no point


class Buckets(Struct, frozen=True):
    """The first values of a column, each with its count. Equal counts are in ascending order of value."""

    column: Column
    size: int
    by_value: bool = False  # or else by count
    descending: bool = True


class Summary(Struct, frozen=True):
    """The count, least, greatest and sum of a number column's values."""

    column: Column


class Cardinality(Struct, frozen=True):
    """The number of a column's different values. Past `exact_up_to` it is an estimate."""

    column: Column
    exact_up_to: int


class Within(Struct, frozen=True):
    """The number of matches that pass a filter, and aggregations of those."""

    filter: Query
    aggregations: Mapping[str, "Aggregation"] = {}


OnColumn = Buckets | Summary | Cardinality | Histogram
Aggregation = OnColumn | Within


class Plan(Struct, frozen=True):
    query: Query
    offset: int = 0
    size: int = 10  # may be 0
    order: Sequence[Order] = ()  # none is by score
    after: Sequence[Value | None] | None = None  # a value for each order, None where it was missing
    seed: int | None = None  # replaces the scores by random ones, the same for the same seed
    weighted: bool = False  # multiplies the scores by the POPULARITY column, which every row then has
    aggregations: Mapping[str, Aggregation] = {}
    fields: Sequence[str] | None = None  # the source fields needed, as patterns; an engine may return more
    rescore: Query | None = None  # adds its score to the best RESCORED, if there is no order
    distinct: "Field | None" = None  # see distinct.py
    factor: FieldFactor | None = None  # makes each score of the query's own and a column's value
    exact_up_to: int | None = None  # past so many matches, the total may be any greater number


class Match(Struct, gc=False):
    id: str
    score: float | None  # None where the order has no score in it
    source: Source
    distance: float | None = None  # where the order has an origin, and the document a point
    variants: int | None = None  # with `distinct`: how many matches it stands for, itself included


class Counts(Struct):
    buckets: list[tuple[Value, int]]
    others: int  # the sum of the counts that were left out


class Totals(Struct):
    count: int
    min: float | None
    max: float | None
    sum: float


class Subset(Struct):
    count: int
    aggregations: dict[str, "Aggregated"]


Aggregated = Counts | Totals | Subset | int


class Found(Struct):
    total: int  # `after` does not reduce it
    matches: list[Match]
    aggregations: dict[str, Aggregated] = {}


class IndexSearcher(Protocol):
    def definition(self, current: Definition) -> Definition:
        """The one that its rows were last written with. Every search asks; it is usually `current`."""

    def search(self, plan: Plan) -> Found:
        """A column that the index does not have yet is an empty one."""

    def count(self, queries: Sequence[Query]) -> list[int]:
        """How many documents each query matches, in one round trip."""

    def estimate(self, queries: Sequence[Query]) -> list[int]:
        """As `count`, but quick for a bare Term or EVERYTHING, whose count may be a little out of date."""

    def lacks(self, term: Term) -> bool:
        """Whether it knows, with no round trip, that no document has the term."""


class SearchIndex(DerivedIndex, Protocol):
    def searcher(self) -> IndexSearcher:
        """For one request, which may search several times. It or its methods may raise IndexNotReady."""


Engine = IndexEngine[SearchIndex]
