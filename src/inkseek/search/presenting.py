"""What both kinds of search share: the page, the order, the counts, and what a hit shows."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.dates import from_millis
from inkseek.schema.definition import Definition
from inkseek.schema.paths import covers, project
from inkseek.search.engine import Buckets, Counts, Match, Order, Summary, Totals
from inkseek.search.fields import Field, find_field
from inkseek.search.highlighting import Highlight, Highlighter
from inkseek.search.results import Hit


def check_page(offset: int, size: int) -> None:
    if offset < 0 or size < 0:
        raise BadInput("`from` and `size` cannot be negative.")
    if offset + size > limits.RESULT_WINDOW:
        raise BadInput(
            f"`from` + `size` can be at most {limits.RESULT_WINDOW}. Go deeper with `search_after`."
        )


class SortKey(Struct, frozen=True):
    field: Field | None  # None is the score
    descending: bool

    @property
    def order(self) -> Order:
        return Order(self.field.column if self.field else None, self.descending)

    def value_in(self, match: Match) -> Any:
        if self.field is None:
            return match.score
        return (max if self.descending else min)(self.field.values_in(match), default=None)


def sort_keys(definition: Definition, given: Sequence[tuple[str, str | None]]) -> list[SortKey]:
    """From names and directions. With no direction, the score descends and a field ascends."""
    if len(given) > limits.SORT_KEYS:
        raise BadInput(f"A sort can have at most {limits.SORT_KEYS} keys.")
    keys = []
    for name, direction in given:
        if direction not in ("asc", "desc", None):
            raise BadInput(f"The sort on {name!r} must be asc or desc, not {direction!r:.80}.")
        field = find_field(definition, "_id" if name == "_doc" else name)
        if field is None and name != "_score":
            raise BadInput(f"Cannot sort by {name!r}: no document has that field.")
        keys.append(SortKey(field, direction == "desc" if direction else field is None))
    return keys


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


class View(Struct, frozen=True):
    """What a hit shows of its document, within what the collection returns."""

    includes: Sequence[str] | None = None  # None is every field
    excludes: Sequence[str] = ()
    has_source: bool = True
    highlights: Sequence[Highlight] = ()
    sort: Sequence[SortKey] = ()

    def hits(self, definition: Definition, matches: list[Match], highlighter: Highlighter) -> list[Hit]:
        returned = definition.settings.returned
        wanted = {
            field: style
            for style in self.highlights
            for field in highlighter.finders
            if "*" in style.fields or covers(style.fields, field)
        }
        sources = [match.source if returned is None else project(match.source, returned) for match in matches]
        highlights = highlighter.highlights(sources, wanted)
        hits = [
            Hit(match.id, match.score, source, marks)
            for match, source, marks in zip(matches, sources, highlights, strict=True)
        ]
        if self.includes is not None or self.excludes or not self.has_source:
            for hit, source in zip(hits, sources, strict=True):
                hit.source = project(source, self.includes, self.excludes) if self.has_source else None
        if self.sort:
            for hit, match in zip(hits, matches, strict=True):
                hit.sort = [key.value_in(match) for key in self.sort]
        return hits
