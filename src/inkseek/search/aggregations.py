"""Named aggregations: what an engine is asked for each, and its answer in Elasticsearch's shape."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from msgspec.structs import replace

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.dates import EARLIEST, LATEST, from_millis
from inkseek.schema.definition import Definition
from inkseek.search.engine import (
    Aggregated,
    Aggregation,
    Buckets,
    Cardinality,
    Counts,
    Subset,
    Summary,
    Totals,
    Within,
)
from inkseek.search.fields import Field, find_field
from inkseek.search.histogram import Histogram, too_many_buckets
from inkseek.search.query import EVERYTHING, Query

Shaped = dict[str, Any]
Metric = Literal["min", "max", "avg", "sum"]

NUMERIC = ("long", "double", "date", "boolean")
NO_COUNTS, NO_TOTALS, NO_SUBSET = Counts([], 0), Totals(0, None, None, 0), Subset(0, {})


class Aggregations:
    """Each method adds one. A field that no document has gives an empty answer."""

    def __init__(self, definition: Definition) -> None:
        self.planned: dict[str, Aggregation] = {}
        self._definition = definition
        self._shapers: dict[str, tuple[Callable[[Any], Shaped], Aggregated]] = {}
        self._size = 0  # with the nested ones, each as often as it is run

    def terms(
        self, name: str, field_name: str, size: int, *, by_value: bool = False, descending: bool = True
    ) -> None:
        if not 0 < size <= limits.RESULT_WINDOW:
            raise BadInput(
                f"The size of the terms of {field_name!r} must be from 1 to {limits.RESULT_WINDOW}."
            )
        field = self._find(field_name)

        def shape(counts: Counts) -> Shaped:
            buckets = [{**_key(value, field), "doc_count": count} for value, count in counts.buckets]
            return {
                "doc_count_error_upper_bound": 0,
                "sum_other_doc_count": counts.others,
                "buckets": buckets,
            }

        self._add(
            name, Buckets(field.column, size, by_value, descending) if field else None, shape, NO_COUNTS
        )

    def stats(self, name: str, field_name: str) -> None:
        field = self.numbers("stats", field_name)
        self._add(
            name, Summary(field.column) if field else None, lambda totals: _stats(totals, field), NO_TOTALS
        )

    def metric(self, name: str, field_name: str, metric: Metric) -> None:
        field = self.numbers(metric, field_name)

        def shape(totals: Totals) -> Shaped:
            stats = _stats(totals, field)
            return {
                f"value{form}": stats[metric + form] for form in ("", "_as_string") if metric + form in stats
            }

        self._add(name, Summary(field.column) if field else None, shape, NO_TOTALS)

    def cardinality(self, name: str, field_name: str, exact_up_to: int) -> None:
        field = self._find(field_name)
        self._add(
            name, Cardinality(field.column, exact_up_to) if field else None, lambda count: {"value": count}, 0
        )

    def histogram(
        self, name: str, field: Field | None, scale: Histogram, least_count: int, bounds: Sequence[float]
    ) -> None:
        """With a `least_count` of 0 the empty buckets are listed too, out to the `bounds`."""

        def shape(counts: Counts) -> Shaped:
            # The middle of a bucket is in it, however its start was rounded.
            inside = {float(start) + scale.interval / 2: count for start, count in counts.buckets}
            by_number = {scale.number_of(value): count for value, count in inside.items()}
            numbers: Sequence[int] = sorted(n for n, count in by_number.items() if count >= least_count)
            if len(by_number) > limits.RESULT_WINDOW:
                raise too_many_buckets()
            if not least_count and (values := [*inside, *bounds]):
                numbers = scale.spanning(min(values), max(values))
            dates = field if field and field.type == "date" else None
            buckets = [{**_key(scale.start_of(n), dates), "doc_count": by_number.get(n, 0)} for n in numbers]
            return {"buckets": buckets}

        self._add(name, replace(scale, column=field.column) if field else None, shape, NO_COUNTS)

    def filter(self, name: str, query: Query, inner: "Aggregations") -> None:
        self._add(name, Within(query, inner.planned), inner._shaped_subset, NO_SUBSET, 1 + inner._size)

    def ranges(
        self, name: str, ranges: Sequence[tuple[Shaped, Query]], inner: "Aggregations", *, keyed: bool
    ) -> None:
        """Each range is its bucket's labels, and its documents."""
        parts = {str(at): Within(query, inner.planned) for at, (_, query) in enumerate(ranges)}

        def shape(whole: Subset) -> Shaped:
            buckets = [
                labels | inner._shaped_subset(whole.aggregations.get(str(at), NO_SUBSET))
                for at, (labels, _) in enumerate(ranges)
            ]
            return {"buckets": {bucket.pop("key"): bucket for bucket in buckets} if keyed else buckets}

        self._add(name, Within(EVERYTHING, parts), shape, NO_SUBSET, len(parts) * (1 + inner._size))

    def numbers(self, kind: str, field_name: str) -> Field | None:
        field = self._find(field_name)
        if field and field.type not in NUMERIC:
            raise BadInput(f"`{kind}` needs numbers, and the field {field_name!r} holds text.")
        return field

    def shaped(self, found: Mapping[str, Aggregated]) -> dict[str, Shaped]:
        return {name: shape(found.get(name, empty)) for name, (shape, empty) in self._shapers.items()}

    def _find(self, name: str) -> Field | None:
        field = find_field(self._definition, name)
        if field and field.type == "geo_point":
            raise field.refusal_of_points("counted")
        return field

    def _shaped_subset(self, subset: Any) -> Shaped:
        return {"doc_count": subset.count, **self.shaped(subset.aggregations)}

    def _add(
        self,
        name: str,
        wanted: Aggregation | None,
        shape: Callable[[Any], Shaped],
        empty: Aggregated,
        size: int = 1,
    ) -> None:
        if len(self._shapers) >= limits.AGGREGATION_COUNT:
            raise BadInput(f"A search can have at most {limits.AGGREGATION_COUNT} aggregations.")
        self._size += size
        if self._size > limits.CLAUSE_COUNT:
            raise BadInput(f"Ranges and nested aggregations can number at most {limits.CLAUSE_COUNT} in all.")
        self._shapers[name] = shape, empty
        if wanted:
            self.planned[name] = wanted


def _stats(totals: Totals, field: Field | None) -> Shaped:
    stats = {
        "count": totals.count,
        "min": totals.min,
        "max": totals.max,
        "avg": totals.sum / totals.count if totals.count else None,
        "sum": float(totals.sum),
    }
    if field and field.type == "date" and totals.count:
        return stats | {f"{key}_as_string": from_millis(stats[key] or 0) for key in ("min", "max", "avg")}
    return stats


def _key(value: Any, field: Field | None) -> Shaped:
    type = field.type if field else None
    if type == "date":
        return {"key": int(value), "key_as_string": from_millis(min(max(value, EARLIEST), LATEST))}
    if type == "boolean":
        return {"key": int(value), "key_as_string": "true" if value else "false"}
    return {"key": int(value) if type == "long" else float(value) if type == "double" else value}
