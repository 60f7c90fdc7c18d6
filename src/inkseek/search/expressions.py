"""Reads a filter expression, such as `price < 50 AND (brand:Apple OR NOT colour:"dark red")`."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.filters import between, equals
from inkseek.search.query import Query, all_of, any_of, is_pattern, leaves, none_of

T = TypeVar("T")

BOUNDS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
COMPARISONS = (*BOUNDS, "=", "!=")
# A quoted value, an operator, a bare word, or a stray character.
TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[<>!]?=|[<>():]|[^\s<>=!():"']++|\S""")
TAGS = "_tags"  # the field that a value without a field is looked for in
AS_BOOLEAN = {"0": "false", "1": "true"}  # Algolia's filters may write `in_stock = 1`

MOST_CONDITIONS = limits.CLAUSE_COUNT // 2
LONGEST = 100 * limits.CLAUSE_COUNT
KEY_TEXT_RANGES = 8
DEEPEST = limits.JSON_DEPTH // 3


def parse_where(definition: Definition, text: str) -> list[Query]:
    """The filters that `where` asks for: one, or none if it is blank."""
    return [Expression(Conditions(definition), text, "where").read()] if text.strip() else []


def parse_key_filter(definition: Definition, text: str) -> Query:
    """It runs even in requests that have no estimate, and whoever holds a read key can sign one."""
    query = Expression(Conditions(definition), text, "filters").read()
    if sum(map(is_pattern, leaves(query))) > KEY_TEXT_RANGES:
        raise BadInput(f"A key's filter can have at most {KEY_TEXT_RANGES} ranges of text.")
    return query


def fields_named(definition: Definition, text: str) -> list[str]:
    Expression(conditions := Conditions(definition), text, "filters").read()
    return conditions.fields


class Conditions:
    """Makes the single conditions of one search, and refuses one too many."""

    def __init__(self, definition: Definition) -> None:
        self.has_tags = TAGS in definition.fields
        self._definition = definition
        self.fields: list[str] = []  # of each that was made

    def compare(self, field: str, operator: str, value: str) -> Query:
        field = self._counted(field)
        if self._definition.fields.get(field) == "boolean":
            value = AS_BOOLEAN.get(value, value)
        if operator in BOUNDS:
            return between(self._definition, field, **{BOUNDS[operator]: value})
        same = equals(self._definition, field, [value])
        return same if operator == "=" else none_of([same])

    def checked_bound(self, field: str, value: str) -> str:
        between(self._definition, field, gte=value)
        return value

    def within(self, field: str, low: str, high: str) -> Query:
        """One range: a list could meet two comparisons with a different value for each."""
        return between(self._definition, self._counted(field), gte=low, lte=high)

    def _counted(self, field: str) -> str:
        if field == "objectID" and field not in self._definition.fields:  # Algolia's name for the id
            field = "_id"
        self.fields.append(field)
        if len(self.fields) > MOST_CONDITIONS:
            raise BadInput(f"A search can have at most {MOST_CONDITIONS} filters.")
        return field


class Expression:
    def __init__(self, conditions: Conditions, text: str, parameter: str) -> None:
        """`parameter` names the text in errors."""
        if len(text) > LONGEST:
            raise BadInput(f"`{parameter}` can have at most {LONGEST} characters.")
        self._conditions, self._parameter, self._length = conditions, parameter, len(text)
        self._rest = list(TOKEN.finditer(text))[::-1]

    def read(self) -> Query:
        query = self._either(0)
        if self._rest:
            raise self._expected("AND or OR", ' Put quotes around a value with spaces or colons: "dark red".')
        return query

    def _either(self, depth: int) -> Query:
        return any_of(self._joined("OR", lambda: all_of(self._joined("AND", lambda: self._single(depth)))))

    def _joined(self, word: str, read: Callable[[], Query]) -> list[Query]:
        parts = [read()]
        while self._take(word, word.lower()):
            parts.append(read())
        return parts

    def _single(self, depth: int) -> Query:
        if depth > DEEPEST:
            raise self._error(self._position, f"It is nested too deeply: at most {DEEPEST} levels.")
        if self._take("NOT", "not"):
            return none_of([self._single(depth + 1)])
        if self._take("("):
            query = self._either(depth + 1)
            if not self._take(")"):
                raise self._expected("AND, OR or a closing bracket")
            return query
        field = self._word("a field")
        if operator := self._take(*COMPARISONS):
            return self._compare(field, operator)
        if not self._take(":"):
            if self._parameter == "where" and not self._conditions.has_tags:
                raise self._expected(f"a colon or a comparison after {field[:80]!r}")
            return self._conditions.compare(TAGS, "=", field)
        if len(self._rest) < 2 or self._rest[-2][0] not in ("TO", "to"):
            return self._compare(field, "=")
        # The low end is read alone first, so that a mistake in it is reported at its own position.
        low = self._with_value(partial(self._conditions.checked_bound, field))
        self._rest.pop()
        return self._with_value(partial(self._conditions.within, field, low))

    def _compare(self, field: str, operator: str) -> Query:
        return self._with_value(partial(self._conditions.compare, field, operator))

    def _with_value(self, make: Callable[[str], T]) -> T:
        position, value = self._position, self._word("a value")
        try:
            return make(value)
        except BadInput as error:
            raise self._error(position, str(error)) from None

    def _take(self, *expected: str) -> str | None:
        return self._rest.pop()[0] if self._next in expected else None

    def _word(self, what: str) -> str:
        if self._next in ('"', "'"):
            raise self._error(self._position, "This unexpected quote is never closed.")
        if self._next in ("", *COMPARISONS, *"():!"):
            raise self._expected(what)
        word = self._rest.pop()[0]
        return re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] in "\"'" else word

    @property
    def _next(self) -> str:
        return self._rest[-1][0] if self._rest else ""

    @property
    def _position(self) -> int:
        return self._rest[-1].start() if self._rest else self._length

    def _expected(self, what: str, advice: str = "") -> BadInput:
        found = repr(self._next[:80]) if self._rest else "end"
        return self._error(self._position, f"There is an unexpected {found} in place of {what}.{advice}")

    def _error(self, position: int, why: str) -> BadInput:
        return BadInput(f"In `{self._parameter}`, at character {position + 1}: {why}")
