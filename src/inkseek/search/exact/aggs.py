"""Reads a search body's `aggs`."""

import re
from collections.abc import Callable
from math import inf
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, field

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.coercion import to_double
from inkseek.schema.dates import SECONDS, bound_millis, from_millis
from inkseek.schema.definition import Definition
from inkseek.schema.paths import Scalar
from inkseek.search.aggregations import Aggregations, Metric, Shaped
from inkseek.search.exact.options import Strict, listed, only_entry, read
from inkseek.search.fields import Field
from inkseek.search.filters import between
from inkseek.search.histogram import Histogram
from inkseek.search.query import Query

Count = Annotated[int, Meta(ge=0)]
Order = dict[Literal["_count", "_key"], Literal["asc", "desc"]]

DEEPEST = 4
MOST_EXACT = 40_000  # Elasticsearch's greatest `precision_threshold`
NESTING = ("filter", "range", "date_range")
KINDS = ("terms", "histogram", "date_histogram", *NESTING, "stats", *get_args(Metric), "cardinality")

UNITS = {
    "minute": "1m",
    "hour": "1h",
    "day": "1d",
    "week": "1w",
    "month": "1M",
    "quarter": "1q",
    "year": "1y",
}
MONTHS = {"1M": 1, "1q": 3, "1y": 12}
FIRST_MONDAY = 4 * SECONDS["d"] * 1000  # 1970 began on a Thursday
_DURATION = re.compile(r"([1-9][0-9]{0,5})([wdhms])")


class _OnField(Strict, kw_only=True):
    field: str


class _Terms(_OnField, kw_only=True):
    size: int = 10
    order: Order | list[Order] | None = None
    min_doc_count: Literal[1] = 1
    shard_size: int = 0  # counts are exact without it


class _Cardinality(_OnField, kw_only=True):
    precision_threshold: Count = 3000


class _Bounds(Strict, kw_only=True):
    min: Scalar | None = None
    max: Scalar | None = None


class _Intervals(_OnField, kw_only=True):
    min_doc_count: Count = 0
    extended_bounds: _Bounds = field(default_factory=_Bounds)
    keyed: bool = False


class _Histogram(_Intervals, kw_only=True):
    interval: Annotated[float, Meta(ge=1e-9, le=1e18)]
    offset: Annotated[float, Meta(ge=-1e18, le=1e18)] = 0.0


class _DateHistogram(_Intervals, kw_only=True):
    calendar_interval: str = ""
    fixed_interval: str = ""
    interval: str = ""  # OpenSearch's clients still send this older name for either
    time_zone: Literal["UTC", "Z", "+00:00"] = "UTC"


class _Range(Strict, kw_only=True):
    key: str | None = None
    low: Scalar | None = field(name="from", default=None)
    high: Scalar | None = field(name="to", default=None)


class _Ranges(_OnField, kw_only=True):
    ranges: Annotated[list[_Range], Meta(min_length=1, max_length=limits.CLAUSE_COUNT)]
    keyed: bool = False


def parse_aggregations(
    definition: Definition, given: dict[str, Any], parse_clause: Callable[[Any], Query], depth: int = 0
) -> Aggregations:
    aggregations = Aggregations(definition)
    if given and depth > DEEPEST:
        raise BadInput(f"Aggregations can be nested at most {DEEPEST} deep.")
    for name, entry in given.items():
        where = f"aggs.{name[:80]}"
        own = dict(read(where, entry, dict[str, Any]))
        nested = read(where, own.pop("aggs", None) or own.pop("aggregations", {}), dict[str, Any])
        for kind in own.keys() - set(KINDS):
            raise BadInput(f"In `{where}`: `{kind[:80]}` is not supported. These are: {', '.join(KINDS)}.")
        kind, options = only_entry(where, own, "kind of aggregation")
        if kind in NESTING:
            inner = parse_aggregations(definition, nested, parse_clause, depth + 1)
            if kind == "filter":
                aggregations.filter(name, parse_clause(options), inner)
            else:
                _add_ranges(aggregations, definition, name, read(kind, options, _Ranges), inner)
        elif nested:
            raise BadInput(
                f"In `{where}`: `aggs` is not supported in `{kind}`, only in {', '.join(NESTING)}."
            )
        else:
            _add_plain(aggregations, name, kind, options)
    return aggregations


def _add_plain(aggregations: Aggregations, name: str, kind: Any, given: Any) -> None:
    if kind == "terms":
        terms = read(kind, given, _Terms)
        keys = [key for order in listed(terms.order) for key in order.items()]
        (by, direction), *rest = keys or [("_count", "desc")]
        if by == "_count" and rest not in ([], [("_key", "asc")]):
            raise BadInput("In `terms`: the `order` of equal counts can only be by `_key`, ascending.")
        aggregations.terms(
            name, terms.field, terms.size, by_value=by == "_key", descending=direction == "desc"
        )
    elif kind == "cardinality":
        distinct = read(kind, given, _Cardinality)
        aggregations.cardinality(name, distinct.field, min(distinct.precision_threshold, MOST_EXACT))
    elif kind == "histogram":
        steps = read(kind, given, _Histogram)
        _add_histogram(aggregations, name, kind, steps, Histogram("", steps.interval, steps.offset))
    elif kind == "date_histogram":
        periods = read(kind, given, _DateHistogram)
        _add_histogram(aggregations, name, kind, periods, _calendar(periods))
    elif kind == "stats":
        aggregations.stats(name, read(kind, given, _OnField).field)
    else:
        aggregations.metric(name, read(kind, given, _OnField).field, kind)


def _add_histogram(
    aggregations: Aggregations, name: str, kind: str, options: _Intervals, scale: Histogram
) -> None:
    field = aggregations.numbers(kind, options.field)
    if options.keyed:
        raise BadInput(f"In `{kind}`: `keyed` is not supported.")
    if field and kind == "date_histogram" and field.type != "date":
        raise BadInput(f"`date_histogram` needs dates, and the field {field.name!r} is {field.type}.")
    ends = [end for end in (options.extended_bounds.min, options.extended_bounds.max) if end is not None]
    bounds = [_number(field, end) for end in ends] if field else []
    aggregations.histogram(name, field, scale, options.min_doc_count, bounds)


def _calendar(options: _DateHistogram) -> Histogram:
    given = options.calendar_interval or options.fixed_interval or options.interval
    interval = UNITS.get(given, given)
    if interval in MONTHS:
        return Histogram("", MONTHS[interval], in_months=True)
    if not (parts := _DURATION.fullmatch(interval)):
        raise BadInput(
            f"In `date_histogram`: the interval must be one of {', '.join(UNITS)}, "
            f"or a length such as 12h, not {given!r:.80}."
        )
    return Histogram("", int(parts[1]) * SECONDS[parts[2]] * 1000, FIRST_MONDAY if parts[2] == "w" else 0)


def _add_ranges(
    aggregations: Aggregations, definition: Definition, name: str, options: _Ranges, inner: Aggregations
) -> None:
    field = aggregations.numbers("range", options.field)
    is_date, ranges = bool(field and field.type == "date"), []
    for each in options.ranges:
        ends = {"from": each.low, "to": each.high}
        numbers = {side: _number(field, end) for side, end in ends.items() if end is not None}
        texts = {side: from_millis(at) if is_date else _as_java_writes(at) for side, at in numbers.items()}
        labels: Shaped = {"key": each.key or f"{texts.get('from', '*')}-{texts.get('to', '*')}", **numbers}
        if is_date:
            labels |= {f"{side}_as_string": text for side, text in texts.items()}
        ranges.append((labels, between(definition, options.field, gte=each.low, lt=each.high)))
    ranges.sort(key=lambda each: (each[0].get("from", -inf), each[0].get("to", inf)))
    aggregations.ranges(name, ranges, inner, keyed=options.keyed)


def _number(field: Field | None, given: Scalar) -> float:
    """With no field to say which, it may be a number or a date."""
    is_date = field.type == "date" if field else isinstance(given, str)
    try:
        return float(bound_millis(given)) if is_date else to_double(given)
    except (ValueError, OverflowError):
        raise BadInput(
            f"In an aggregation: {given!r:.80} is not a {'date' if is_date else 'number'}."
        ) from None


def _as_java_writes(number: float) -> str:
    """Programs look a range up by the key that Elasticsearch gives it, such as `5.0-1.0E7`."""
    if not number or 1e-3 <= abs(number) < 1e7:
        return str(number)
    digits, _, exponent = f"{number:.14E}".partition("E")
    return f"{float(digits)}E{int(exponent)}"
