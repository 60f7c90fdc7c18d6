"""Reads the JSON of a clause into a struct, with errors that name the clause."""

from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from inkseek.errors import BadInput
from inkseek.schema.paths import Scalar

Factor = Annotated[float, Meta(ge=0, le=1e9)]
Shape = TypeVar("Shape")


class Strict(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class ClauseOptions(Strict, kw_only=True):
    boost: Factor = 1.0


def read(clause: str, given: Any, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        reason = str(error).replace("Object contains unknown field", "unsupported option").replace("$.", "")
        reason = reason.replace("Invalid enum value", "unsupported value")
        raise BadInput(f"In `{clause}`: {reason[:300]}.") from None


def only_entry(clause: str, given: Any, what: str) -> tuple[str, Any]:
    if not isinstance(given, dict) or len(given) != 1:
        raise BadInput(f"`{clause}` must be an object with exactly one {what}.")
    entry: tuple[str, Any] = next(iter(given.items()))
    return entry


def read_for_field(clause: str, given: Any, shape: type[Shape], short_form: str) -> tuple[str, Shape]:
    """`{"title": {"query": "x", ...}}`, or its short form `{"title": "x"}`."""
    field, options = only_entry(clause, given, "field")
    return field, read(clause, {short_form: options} if isinstance(options, Scalar) else options, shape)


def listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [] if given is None else [given]
