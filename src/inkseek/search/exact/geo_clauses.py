"""Clauses and sorts on points."""

from typing import Any, Literal, TypeVar

from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.schema.points import Point
from inkseek.search import places
from inkseek.search.engine import METRES, Origin
from inkseek.search.exact.options import ClauseOptions, Strict, only_entry, read
from inkseek.search.query import NOTHING, Query, boosted
from inkseek.search.result_options import SortKey

Shape = TypeVar("Shape", bound=Strict)


class _Area(ClauseOptions, kw_only=True):
    validation_method: Literal["STRICT", "strict"] = "STRICT"
    ignore_unmapped: bool = False


class _Distance(_Area, kw_only=True):
    distance: float | str
    distance_type: Literal["arc"] = "arc"


class _Sort(Strict, kw_only=True):
    order: Literal["asc", "desc", "ASC", "DESC"] = "asc"
    unit: str = "m"
    mode: Literal["min", "max"] | None = None
    distance_type: Literal["arc"] = "arc"
    ignore_unmapped: bool = False


def geo_distance(definition: Definition, given: Any) -> Query:
    name, place, options = _read("geo_distance", given, _Distance)
    centre, radius = places.point("geo_distance", place), places.metres("geo_distance", options.distance)
    if name not in definition.fields:
        return NOTHING
    return boosted(places.circle(places.point_field(definition, name), centre, radius), options.boost)


def geo_bounding_box(definition: Definition, given: Any) -> Query:
    name, edges, options = _read("geo_bounding_box", given, _Area)
    corners = _corners(read("geo_bounding_box", edges, dict[str, Any]))
    if name not in definition.fields:
        return NOTHING
    return boosted(places.box(places.point_field(definition, name), *corners), options.boost)


def distance_key(definition: Definition, given: Any) -> SortKey:
    name, place, options = _read("_geo_distance", given, _Sort)
    descending = options.order.lower() == "desc"
    if options.unit not in METRES:
        raise BadInput(f"In `_geo_distance`: the `unit` must be one of {', '.join(METRES)}.")
    if options.mode == ("min" if descending else "max"):
        raise BadInput("In `_geo_distance`: the `mode` is min when ascending, and max when descending.")
    origin = Origin(places.point("_geo_distance", place), options.unit)
    return SortKey(places.point_field(definition, name), descending, origin)


def _read(clause: str, given: Any, shape: type[Shape]) -> tuple[str, Any, Shape]:
    """The field's name stands among the options. Gives that name, its value, and the options."""
    rest = dict(read(clause, given, dict[str, Any]))
    options = {key: rest.pop(key) for key in shape.__struct_fields__ if key in rest}
    if len(rest) > 1:
        raise BadInput(f"`{clause}` takes one field, and these are no options: {', '.join(rest)[:200]}.")
    return *only_entry(clause, rest, "field"), read(clause, options, shape)


def _corners(edges: dict[str, Any]) -> tuple[Point, Point]:
    """The south-west one and the north-east one."""

    def at(given: Any) -> Point:
        return places.point("geo_bounding_box", given)

    match sorted(edges):
        case ["bottom_right", "top_left"]:
            south_east, north_west = at(edges["bottom_right"]), at(edges["top_left"])
            return Point(south_east.lat, north_west.lon), Point(north_west.lat, south_east.lon)
        case ["bottom_left", "top_right"]:
            return at(edges["bottom_left"]), at(edges["top_right"])
        case ["bottom", "left", "right", "top"]:
            return at([edges["left"], edges["bottom"]]), at([edges["right"], edges["top"]])
    raise BadInput(
        "A `geo_bounding_box` takes top_left and bottom_right, or bottom_left and top_right, "
        f"or top, left, bottom and right. This one has: {', '.join(edges)[:200]}."
    )
