"""Named aggregations: what an engine is asked for each, and its answer in Elasticsearch's shape."""

from collections.abc import Mapping
from typing import Any

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.dates import from_millis
from inkseek.schema.definition import Definition
from inkseek.search.engine import Buckets, Counts, Summary, Totals
from inkseek.search.fields import Field, find_field


class Aggregations:
    """Named `terms` and `stats` requests, answered in Elasticsearch's shape."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._fields: dict[str, Field | None] = {}
        self._empty: dict[str, Counts | Totals] = {}
        self.planned: dict[str, Buckets | Summary] = {}

    def terms(self, name: str, field_name: str, size: int) -> None:
        if not 0 < size <= limits.RESULT_WINDOW:
            raise BadInput(
                f"The size of the terms of {field_name!r} must be from 1 to {limits.RESULT_WINDOW}."
            )
        if field := self._add(name, field_name, Counts([], 0)):
            self.planned[name] = Buckets(field.column, size)

    def stats(self, name: str, field_name: str) -> None:
        if field := self._add(name, field_name, Totals(0, None, None, 0)):
            if field.type in ("text", "keyword"):
                raise BadInput(f"`stats` needs numbers, and the field {field_name!r} holds text.")
            self.planned[name] = Summary(field.column)

    def _add(self, name: str, field_name: str, empty: Counts | Totals) -> Field | None:
        if len(self._fields) >= limits.AGGREGATION_COUNT:
            raise BadInput(f"A search can have at most {limits.AGGREGATION_COUNT} aggregations.")
        self._fields[name] = field = find_field(self._definition, field_name)
        if field and field.type == "geo_point":
            raise field.refusal_of_points("counted")
        self._empty[name] = empty
        return field

    def shaped(self, found: Mapping[str, Counts | Totals]) -> dict[str, dict[str, Any]]:
        results = self._empty | dict(found)
        return {name: _shape(result, self._fields[name]) for name, result in results.items()}


def _shape(result: Counts | Totals, field: Field | None) -> dict[str, Any]:
    type = field.type if field else "keyword"
    if isinstance(result, Totals):
        average = result.sum / result.count if result.count else None
        stats = {
            "count": result.count,
            "min": result.min,
            "max": result.max,
            "avg": average,
            "sum": float(result.sum),
        }
        if type == "date" and result.count:
            return stats | {f"{key}_as_string": from_millis(stats[key] or 0) for key in ("min", "max", "avg")}
        return stats
    buckets = [{**_key(value, type), "doc_count": count} for value, count in result.buckets]
    return {"doc_count_error_upper_bound": 0, "sum_other_doc_count": result.others, "buckets": buckets}


def _key(value: Any, type: str) -> dict[str, Any]:
    if type == "date":
        return {"key": int(value), "key_as_string": from_millis(value)}
    if type == "boolean":
        return {"key": int(value), "key_as_string": "true" if value else "false"}
    return {"key": int(value) if type == "long" else float(value) if type == "double" else value}
