"""Keeps the best document for each value of a field, on any engine.

A document with no value there, or with several, stands alone.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Protocol

from msgspec.structs import replace

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.allowance import check_allowance
from inkseek.search.columns import ID, has_list
from inkseek.search.engine import RESCORED, Found, Match, Plan
from inkseek.search.fields import Field, find_field
from inkseek.search.query import Bool, Column, Query, Terms, Value

FIRST_ROUND = 24  # documents: a usual page, with room for a few variants
POOR_YIELD = 16  # documents read for each one kept. Past that, leaving out groups gains more than reading on.


class Counting(Protocol):
    def search(self, plan: Plan) -> Found: ...

    def repeats(self, query: Query, column: Column, matches: int) -> Mapping[Value, int]:
        """Each value that several of the matches have, and how many have it. Lists do not count."""


def distinct_field(definition: Definition, name: str | None) -> Field | None:
    """None takes the collection's setting, and an empty name asks for every document."""
    if name is None:  # no document may have the setting's field yet
        return find_field(definition, setting) if (setting := definition.settings.distinct) else None
    field = find_field(definition, name) if name else None
    if name and not field:
        raise BadInput(f"Cannot keep one hit for each {name[:80]!r}: no document has that field.")
    if field and field.type == "geo_point":
        raise field.refusal_of_points("grouped")
    return field


def search_distinct(index: Counting, plan: Plan, field: Field) -> Found:
    """The total is the number of groups. Aggregations still count every document."""
    size = RESCORED if plan.rescore else FIRST_ROUND
    plain = replace(
        plan, offset=0, size=size if plan.size else 0, distinct=None, fields=None, exact_up_to=None
    )
    first = index.search(plain)
    repeats: Mapping[Value, int]
    if first.total == len(first.matches):
        repeats = Counter(value for match in first.matches if (value := _value(field, match)) is not None)
    else:
        repeats = index.repeats(plan.query, field.column, first.total)
    total = first.total - sum(repeats.values()) + len(repeats)
    end = min(plan.offset + plan.size, total) if plan.offset < total else 0
    page = list(islice(_best_of_each(index, plain, field, first.matches), plan.offset, end))
    for match in page:
        match.variants = 1 if (value := _value(field, match)) is None else repeats.get(value, 1)
    return Found(total, page, first.aggregations)


def _best_of_each(index: Counting, plan: Plan, field: Field, matches: list[Match]) -> Iterator[Match]:
    """Each round leaves out the groups found so far. No round depends on the page, so pages agree."""
    seen: dict[Value, None] = {}
    alone: list[str] = []
    size = plan.size
    while matches:
        before = len(seen) + len(alone)
        for match in matches:
            if (value := _value(field, match)) is None:
                alone.append(match.id)
            elif value in seen:
                continue
            else:
                seen[value] = None
            yield match
        if not (kept := len(seen) + len(alone) - before):
            return
        check_allowance("Its hits have many variants: ask for an earlier page, or narrow the search")
        size = min(size * 2 if kept * POOR_YIELD > size else size, limits.RESULT_WINDOW)
        grouped = Bool(filter=[Terms(field.column, list(seen))], must_not=[has_list(field.column)])
        rest = Bool(must=[plan.query], must_not=[grouped, Terms(ID, alone)])
        matches = index.search(
            replace(plan, query=rest, size=size, aggregations={}, rescore=None, exact_up_to=0)
        ).matches


def _value(field: Field, match: Match) -> Value | None:
    values = set(field.values_in(match))
    return values.pop() if len(values) == 1 else None
