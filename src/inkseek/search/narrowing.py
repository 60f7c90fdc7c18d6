"""The parameters that narrow a typed search, a count and a list of suggestions alike."""

from collections.abc import Sequence
from typing import Any, TypedDict

from msgspec.structs import replace

from inkseek.schema.definition import Definition
from inkseek.search.expressions import parse_where
from inkseek.search.filters import parse_filter
from inkseek.search.places import read_near
from inkseek.search.query import Query
from inkseek.search.typed import Typed


class Narrowing(TypedDict, total=False):
    where: str  # an expression, such as `price < 50 AND NOT brand:Acme`
    near: Any  # "lat,lon", (lat, lon) or {"lat": ..., "lon": ...}: the nearest come first
    radius: float | str | None  # around `near`: metres, or with a unit, as in "5km"
    distinct: str | None  # one hit for each value of this field. None is the setting, and "" is off.


def is_empty(given: Narrowing) -> bool:
    """An empty `distinct` does ask for something: it turns the setting off."""
    return given.get("distinct") is None and all(value in (None, "") for value in given.values())


def conditions(definition: Definition, filters: Sequence[str], where: str) -> list[Query]:
    """Each filter is `field:value`."""
    return [*(parse_filter(definition, each) for each in filters), *parse_where(definition, where)]


def narrow(definition: Definition, typed: Typed, filters: Sequence[str], given: Narrowing) -> Typed:
    """The distance from `near` orders what the search's own sort leaves equal."""
    for name in given.keys() - Narrowing.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    if not filters and is_empty(given):
        return typed
    nearness, within = read_near(definition, given.get("near"), given.get("radius"))
    return replace(
        typed,
        filters=[*typed.filters, *conditions(definition, filters, given.get("where") or ""), *within],
        sort=[*typed.sort, nearness] if nearness else typed.sort,
        distinct=typed.distinct if given.get("distinct") is None else given["distinct"],
    )
