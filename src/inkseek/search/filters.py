"""Conditions on whole values. A field that no document has matches nothing, as in Elasticsearch."""

from collections.abc import Sequence
from math import ceil, floor

from inkseek.errors import BadInput
from inkseek.schema.coercion import LONGS, to_double, to_long
from inkseek.schema.dates import bound_millis
from inkseek.schema.definition import Definition
from inkseek.schema.paths import Scalar, covers
from inkseek.search.columns import OVERSIZED, value_column
from inkseek.search.fields import Field, find_field
from inkseek.search.query import NOTHING, Constant, Exists, Query, Range, Term, Terms, Value, any_of


def parse_filter(definition: Definition, text: str) -> Query:
    name, value = split_filter(definition, text)
    return equals(definition, name, [value])


def split_filter(definition: Definition, text: str) -> tuple[str, str]:
    """Read `field:value`. Either part may hold colons of its own."""
    if ":" not in text:
        raise BadInput(f"A filter is field:value, and {text[:80]!r} has no colon.")
    names = (name for known in definition.fields for name in (known, f"{known}.keyword"))
    name = max(
        (name for name in names if text.startswith(f"{name}:")), key=len, default=text.partition(":")[0]
    )
    return name, text[len(name) + 1 :]


def equals(definition: Definition, name: str, values: Sequence[Scalar]) -> Query:
    """Has any of the values."""
    field = find_field(definition, name)
    if field is None:
        return NOTHING
    if field.type == "date":  # a day is all of that day
        return Constant(any_of([between(definition, name, gte=value, lte=value) for value in values]), 1)
    wanted = [field.value(value) for value in values if field.type != "long" or _is_long(field, value)]
    if len(wanted) == 1:
        return Term(field.column, wanted[0])
    return Terms(field.column, wanted) if wanted else NOTHING


def between(
    definition: Definition,
    name: str,
    *,
    gt: Scalar | None = None,
    gte: Scalar | None = None,
    lt: Scalar | None = None,
    lte: Scalar | None = None,
) -> Query:
    field = find_field(definition, name)
    if field is None:
        return NOTHING
    if None not in (gt, gte) or None not in (lt, lte):
        raise BadInput(f"The range on {name!r} has two bounds on one side.")
    include_low, include_high = gt is None, lt is None
    low = _bound(field, gte if include_low else gt, round_up=not include_low)
    high = _bound(field, lte if include_high else lt, round_up=include_high)
    if low is None and high is None:
        return exists(definition, name)
    if field.type == "long":  # whole bounds that take in the same numbers
        least = LONGS[0] if low is None else ceil(low) if include_low else floor(low) + 1  # type: ignore[arg-type]
        most = LONGS[-1] if high is None else floor(high) if include_high else ceil(high) - 1  # type: ignore[arg-type]
        least, most = max(least, LONGS[0]), min(most, LONGS[-1])
        return Range(field.column, least, most) if least <= most else NOTHING
    return Range(field.column, low, high, include_low, include_high)


def exists(definition: Definition, name: str) -> Query:
    """Has a value there, or anywhere inside an object of that name."""
    if (field := find_field(definition, name)) and (field.path != name or name == "_id"):
        return Exists(field.column)
    paths = [path for path in definition.fields if covers([name], path)]
    columns = [Exists(value_column(path, definition.fields[path])) for path in paths]
    return Constant(any_of([*columns, Terms(OVERSIZED, paths)]), 1) if paths else NOTHING


def _is_long(field: Field, value: Scalar) -> bool:
    """No whole number equals 7.5, but "seven" is a mistake."""
    number = _bound(field, value, round_up=False)
    return isinstance(number, int) and number in LONGS


def _bound(field: Field, value: Scalar | None, *, round_up: bool) -> Value | None:
    if value is None:
        return None
    try:
        if field.type == "date":
            return bound_millis(value, round_up=round_up)
        if field.type == "long":
            number = to_double(value)
            return to_long(value) if number.is_integer() and -(2**63) <= number <= 2**63 else number
    except (ValueError, OverflowError):
        raise field.refusal(value) from None
    return field.bound(value)
