"""What both kinds of search share: the page, the order, and what a hit shows."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.schema.paths import covers, project
from inkseek.search.engine import Match, Order, Origin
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


def count_limit(track_total_hits: bool | int) -> int | None:
    """As in Elasticsearch: true counts every match, and false or -1 none."""
    if track_total_hits < -1:
        raise BadInput("`track_total_hits` is true, false or a number of hits.")
    return None if track_total_hits is True else max(int(track_total_hits), 0)


class SortKey(Struct, frozen=True):
    field: Field | None  # None is the score
    descending: bool
    origin: Origin | None = None  # by distance from it

    @property
    def order(self) -> Order:
        return Order(self.field.column if self.field else None, self.descending, self.origin)

    def value_in(self, match: Match) -> Any:
        if self.field is None:
            return match.score
        if self.origin:
            return match.distance
        return (max if self.descending else min)(self.field.values_in(match), default=None)


def sort_keys(definition: Definition, given: Sequence[tuple[str, str | None] | SortKey]) -> list[SortKey]:
    """From names and directions. With no direction, the score descends and a field ascends."""
    if len(given) > limits.SORT_KEYS:
        raise BadInput(f"A sort can have at most {limits.SORT_KEYS} keys.")
    keys: list[SortKey] = []
    for each in given:
        if isinstance(each, SortKey):
            if each.origin and any(key.origin for key in keys):
                raise BadInput("A search can be sorted by only one distance.")
            keys.append(each)
            continue
        name, direction = each
        if direction not in ("asc", "desc", None):
            raise BadInput(f"The sort on {name!r} must be asc or desc, not {direction!r:.80}.")
        field = find_field(definition, "_id" if name == "_doc" else name)
        if field is None and name != "_score":
            raise BadInput(f"Cannot sort by {name!r}: no document has that field.")
        if field and field.type == "geo_point":
            raise field.refusal_of_points("sorted")
        keys.append(SortKey(field, direction == "desc" if direction else field is None))
    return keys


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
            Hit(match.id, match.score, source, marks, distance=match.distance, variants=match.variants)
            for match, source, marks in zip(matches, sources, highlights, strict=True)
        ]
        if self.includes is not None or self.excludes or not self.has_source:
            for hit, source in zip(hits, sources, strict=True):
                hit.source = project(source, self.includes, self.excludes) if self.has_source else None
        if self.sort:
            for hit, match in zip(hits, matches, strict=True):
                hit.sort = [key.value_in(match) for key in self.sort]
        return hits
