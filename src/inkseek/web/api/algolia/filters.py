"""Algolia's ways to filter, as queries."""

import re
from collections.abc import Callable
from functools import partial

from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.schema.points import Point
from inkseek.search import places
from inkseek.search.expressions import TAGS, Conditions, Expression
from inkseek.search.fields import Field
from inkseek.search.query import Exists, Query, any_of
from inkseek.search.result_options import SortKey
from inkseek.web.api.algolia.parameters import Groups, Search

COMPARISON = re.compile(r"([^<>=!]++)([<>!]?=|[<>])(.+)")
MOST_BOXES = 100


def filters_of(definition: Definition, search: Search) -> list[Query]:
    conditions = Conditions(definition)
    readers: list[tuple[Groups, Callable[[str], Query]]] = [
        (search.facet_filters, partial(_facet, conditions)),
        (search.numeric_filters, partial(_numeric, conditions)),
        (search.tag_filters, lambda tag: _facet(conditions, f"{TAGS}:{tag}")),
    ]
    queries = [
        any_of([read(each) for each in ([group] if isinstance(group, str) else group)])
        for groups, read in readers
        for group in groups
        if group
    ]
    if search.filters.strip():
        queries.append(Expression(conditions, search.filters, "filters").read())
    return queries + _area(definition, search)


def nearness(definition: Definition, search: Search) -> SortKey | None:
    if not search.around_lat_lng:
        return None
    centre = places.point("aroundLatLng", search.around_lat_lng)
    return places.nearest_first(places.point_field(definition), centre)


def _facet(conditions: Conditions, text: str) -> Query:
    """`genre:Drama`, or `genre:-Drama` for its opposite. A backslash keeps a leading minus."""
    field, colon, value = text.partition(":")
    if not colon:
        raise BadInput(f"Write the facet filter {text[:80]!r} as field:value")
    if value.startswith("-"):
        return conditions.compare(field, "!=", value[1:])
    return conditions.compare(field, "=", value[1:] if value.startswith("\\-") else value)


def _numeric(conditions: Conditions, text: str) -> Query:
    if comparison := COMPARISON.fullmatch(text):
        return conditions.compare(*map(str.strip, comparison.groups()))
    return Expression(conditions, text, "numericFilters").read()


def _area(definition: Definition, search: Search) -> list[Query]:
    """As in Algolia, boxes take the place of a radius, and a search by place leaves out what has none."""
    if given := search.inside_bounding_box:
        parts = given.split(",") if isinstance(given, str) else given
        numbers = [number for part in parts for number in (part if isinstance(part, list) else [part])]
        if not 0 < len(numbers) <= 4 * MOST_BOXES or len(numbers) % 4:
            raise BadInput(f"`insideBoundingBox` takes up to {MOST_BOXES} boxes, each as lat,lng,lat,lng.")
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        corners = [places.point("insideBoundingBox", {"lat": lat, "lng": lng}) for lat, lng in pairs]
        return [any_of(list(map(partial(_box, places.point_field(definition)), corners[::2], corners[1::2])))]
    if not search.around_lat_lng:
        return []
    centre, field = places.point("aroundLatLng", search.around_lat_lng), places.point_field(definition)
    if search.around_radius == "all":
        return [Exists(field.column)]
    return [places.circle(field, centre, places.metres("aroundRadius", search.around_radius))]


def _box(field: Field, one: Point, other: Point) -> Query:
    """Maps send the north-east and south-west corners. Where those are not in order, go the short way."""
    south, north = (one, other) if one.lat <= other.lat else (other, one)
    west, east = south.lon, north.lon
    if 0 < west - east <= 180:
        west, east = east, west
    return places.box(field, Point(south.lat, west), Point(north.lat, east))
