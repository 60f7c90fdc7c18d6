"""Places on the Earth, and the shapes in which documents and requests write them."""

import re
from collections.abc import Mapping, Sequence
from reprlib import repr as shorten
from typing import Any

from msgspec import Struct

from inkseek.schema.definition import FieldType
from inkseek.schema.paths import Scalar, flatten

Flat = Mapping[str, Sequence[Scalar]]

POINT_NAMES = ("_geoloc", "_geo")  # Algolia's and Meilisearch's
LATITUDES = ("lat", "latitude")
LONGITUDES = ("lon", "lng", "longitude")
COORDINATES = (*LATITUDES, *LONGITUDES, "coordinates")  # the last is GeoJSON's

_WELL_KNOWN_TEXT = re.compile(r"POINT ?\( *([^ ()]+) +([^ ()]+) *\)", re.IGNORECASE)


class Point(Struct, frozen=True, gc=False):
    lat: float
    lon: float


def point_at(lat: Any, lon: Any) -> Point:
    return Point(_degrees("latitude", lat, 90), _degrees("longitude", lon, 180))


def points_in(flat: Flat, path: str) -> list[Point]:
    """The points of a flattened document at a path. A ValueError says what is wrong with one."""
    lats, lons = _given(flat, path, LATITUDES), _given(flat, path, LONGITUDES)
    if len(lats) != len(lons):
        raise ValueError("a point needs both `lat` and `lon`")
    plain = [value for value in flat.get(path, ()) if value != ""] + _given(flat, path, ["coordinates"])
    if len(plain) == 2 and all(isinstance(value, str) and _is_number(value) for value in plain):
        return [point_at(plain[1], plain[0])]
    numbers = [value for value in plain if not isinstance(value, str)]
    if len(numbers) == 3:  # the third is a height
        numbers.pop()
    if len(numbers) % 2:
        raise ValueError("a list of numbers must be [longitude, latitude]")
    return [
        *map(point_at, lats, lons),
        *map(point_at, numbers[1::2], numbers[::2]),
        *(_from_text(value) for value in plain if isinstance(value, str)),
    ]


def valid_points(flat: Flat, path: str) -> list[Point]:
    try:
        return points_in(flat, path)
    except ValueError:
        return []


def read_point(given: Any) -> Point:
    """One point, in any shape that a document may use."""
    if len(found := points_in(flatten({"point": given}), "point")) != 1:
        raise ValueError(f"{shorten(given)} is not one point, such as 48.86,2.35")
    return found[0]


def point_paths(flat: Flat) -> set[str]:
    """Where a flattened document seems to have points."""
    found = set()
    for path, values in flat.items():
        parent, _, name = path.rpartition(".")
        if path in POINT_NAMES and values[0] != "":
            found.add(path)
        elif parent and name in LATITUDES:
            if parent in POINT_NAMES or (_is_number(values[0]) and _given(flat, parent, LONGITUDES)):
                found.add(parent)
        elif name == "coordinates" and flat.get(f"{parent}.type") == ["Point"] and parent in POINT_NAMES:
            found.add(parent)
    return found


def point_of(fields: Mapping[str, FieldType], path: str) -> str | None:
    """The point field that this path is a coordinate of."""
    parent, _, name = path.rpartition(".")
    return parent if name in COORDINATES and fields.get(parent) == "geo_point" else None


def with_points(fields: dict[str, FieldType]) -> dict[str, FieldType]:
    """Two number fields such as `at.lat` and `at.lon` also serve as the point `at`, where they make one."""
    found: dict[str, FieldType] = {}
    for path, kind in fields.items():
        found[path] = kind
        parent, _, name = path.rpartition(".")
        if name in COORDINATES and parent not in fields:
            pair = ([found.get(f"{parent}.{each}") for each in names] for names in (LATITUDES, LONGITUDES))
            if all("double" in kinds or "long" in kinds for kinds in pair):
                found[parent] = "geo_point"
    return found


def _given(flat: Flat, path: str, names: Sequence[str]) -> list[Scalar]:
    return [value for name in names for value in flat.get(f"{path}.{name}", ()) if value != ""]


def _from_text(text: str) -> Point:
    if parts := _WELL_KNOWN_TEXT.fullmatch(text.strip()):
        return point_at(parts[2], parts[1])
    lat, comma, lon = text.replace("，", ",").partition(",")
    if not comma:
        raise ValueError(f"{shorten(text)} is not latitude,longitude, such as 48.86,2.35")
    return point_at(lat, lon)


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (ValueError, TypeError, OverflowError):
        return False
    return not isinstance(value, bool)


def _degrees(name: str, value: Any, most: int) -> float:
    if not (_is_number(value) and abs(float(value)) <= most):
        raise ValueError(f"the {name} {shorten(value)} is not a number from -{most} to {most}")
    return float(value)
