"""A value as its field's type holds it, for documents and for queries alike."""

from collections.abc import Callable, Mapping, Sequence
from math import isfinite
from typing import Any

from inkseek.schema.completions import completion_key
from inkseek.schema.dates import to_millis
from inkseek.schema.definition import FieldType, Source
from inkseek.schema.paths import Scalar, flatten
from inkseek.schema.points import read_point, valid_points

LONGS = range(-(2**63), 2**63)


def to_text(value: Scalar) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value)


def to_double(value: Scalar) -> float:
    try:
        if not isinstance(value, bool) and isfinite(number := float(value)):
            return number
    except OverflowError:
        pass
    raise ValueError(f"{value!r} is not a number")


def to_long(value: Scalar) -> int:
    """Never truncates: 7.9 is a ValueError."""
    exact = type(value) is int or (isinstance(value, str) and value.strip().lstrip("+-").isdecimal())
    number = int(value) if exact else to_double(value)
    if number != int(number) or int(number) not in LONGS:
        raise ValueError(f"{value!r} is not a whole number of 64 bits")
    return int(number)


def to_boolean(value: Scalar) -> bool:
    if (text := to_text(value)) not in ("true", "false"):
        raise ValueError(f"{value!r} is neither true nor false")
    return text == "true"


# Each raises ValueError for a value that the type cannot hold.
COERCE: dict[FieldType, Callable[[Scalar], Any]] = {
    "text": to_text,
    "keyword": to_text,
    "long": to_long,
    "double": to_double,
    "date": to_millis,
    "boolean": to_boolean,
    "geo_point": read_point,
    "completion": completion_key,
}
# A value of this Python type needs no conversion.
NATIVE: dict[FieldType, type | None] = {
    "text": str,
    "keyword": str,
    "long": int,
    "double": float,
    "date": None,
    "boolean": bool,
    "geo_point": None,
    "completion": None,
}


def coerce_all(kind: FieldType, found: list[Scalar]) -> list[Any]:
    """The values that the type can hold. An empty string in a field of numbers is no value."""
    native, convert, kept = NATIVE[kind], COERCE[kind], []
    for value in found:
        try:
            kept.append(value if type(value) is native else convert(value))
        except ValueError:
            continue
    return kept


def typed_values(
    fields: Mapping[str, FieldType], source: Source, points: Sequence[str] = ()
) -> dict[str, list[Any]]:
    """What an index stores of a document: str, int (dates too), float, bool or Point values, by path.

    `points` names the fields of that type. It never fails. A document can be newer than the definition in
    hand, and then the change of definition that came with it has it indexed again.
    """
    typed: dict[str, list[Any]] = {}
    flat = flatten(source)
    for path in points:
        if valid := valid_points(flat, path):
            typed[path] = valid
    for path, found in flat.items():
        if (kind := fields.get(path)) and kind not in ("geo_point", "completion"):
            if len(found) == 1 and type(found[0]) is NATIVE[kind]:
                typed[path] = found
            elif kept := coerce_all(kind, found):
                typed[path] = kept
    return typed
