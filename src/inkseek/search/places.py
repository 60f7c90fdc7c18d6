"""Conditions and orders on the points of a field, from a request's own words."""

import re
from typing import Any

from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.schema.points import POINT_NAMES, Point, read_point
from inkseek.search.engine import METRES, Origin
from inkseek.search.fields import Field, find_field
from inkseek.search.query import Box, Circle, Query
from inkseek.search.result_options import SortKey

# An engine keeps a point to about a centimetre. Shapes are wider by that, so that their edges are inside.
SLACK_METRES, SLACK_DEGREES = 0.02, 1e-7
LONGEST_METRES = 21_000_000  # a little more than half way round the Earth

_DISTANCE = re.compile(r"(.*?\d\.?) ?([a-z]*)")


def point_field(definition: Definition, name: str = "") -> Field:
    """The field of that name, or else the collection's usual field of points."""
    for each in [name] if name else [*POINT_NAMES, *definition.fields]:
        if definition.fields.get(each) == "geo_point" and (field := find_field(definition, each)):
            return field
    lacking = f"no field {name[:80]!r} of points" if name else "no field of points"
    raise BadInput(f'{definition.name} has {lacking}, such as "_geo": {{"lat": 48.86, "lon": 2.35}}.')


def point(where: str, given: Any) -> Point:
    try:
        return read_point(given)
    except ValueError as error:
        raise BadInput(f"In `{where}`: {error}.") from None


def metres(where: str, given: object) -> float:
    """A number of metres, or a text with a unit: `5km`."""
    parts = _DISTANCE.fullmatch(str(given)[:40].strip().lower())
    try:
        if parts and (distance := float(parts[1]) * METRES[parts[2] or "m"]) >= 0:
            return min(distance, LONGEST_METRES)
    except (ValueError, KeyError):
        pass
    raise BadInput(f"In `{where}`: {given!r:.80} is not a distance, such as 500 (metres) or 5km.")


def circle(field: Field, centre: Point, radius: float) -> Query:
    return Circle(field.column, centre, radius + SLACK_METRES)


def box(field: Field, south_west: Point, north_east: Point) -> Query:
    if south_west.lat > north_east.lat:
        raise BadInput(f"The top of a box, {north_east.lat}, is below its bottom, {south_west.lat}.")
    return Box(
        field.column,
        max(south_west.lat - SLACK_DEGREES, -90),
        max(south_west.lon - SLACK_DEGREES, -180),
        min(north_east.lat + SLACK_DEGREES, 90),
        min(north_east.lon + SLACK_DEGREES, 180),
    )


def nearest_first(field: Field, centre: Point) -> SortKey:
    return SortKey(field, descending=False, origin=Origin(centre))


def read_near(definition: Definition, near: Any, radius: object) -> tuple[SortKey | None, list[Query]]:
    """The order and the filters that `near` and `radius` ask for. `near` may begin with `field:`."""
    if near in (None, ""):
        if radius not in (None, ""):
            raise BadInput("`radius` needs `near`, the point to measure from.")
        return None, []
    if isinstance(near, list | tuple):  # in the order of the parameter, where a document's list is reversed
        near = ",".join(map(str, near))
    name, _, given = near.rpartition(":") if isinstance(near, str) else ("", "", near)
    centre, field = point("near", given), point_field(definition, name)
    within = [] if radius in (None, "") else [circle(field, centre, metres("radius", radius))]
    return nearest_first(field, centre), within
