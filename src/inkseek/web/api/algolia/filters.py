"""Algolia's four ways to filter, as queries."""

import re
from collections.abc import Callable

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.filters import between, equals
from inkseek.search.query import Query, all_of, any_of, none_of
from inkseek.web.api.algolia.parameters import Search

BOUNDS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
COMPARISONS = (*BOUNDS, "=", "!=")
COMPARISON = re.compile(r"([^<>=!]++)([<>!]?=|[<>])(.+)")
# A quoted value, an operator, a bare word, or a stray character.
TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[<>!]?=|[<>():]|[^\s<>=!():"']++|\S""")
TAGS = "_tags"


def filters_of(definition: Definition, search: Search) -> list[Query]:
    conditions = Conditions(definition)
    queries = [
        any_of([read(each) for each in ([group] if isinstance(group, str) else group)])
        for groups, read in (
            (search.facet_filters, conditions.facet),
            (search.numeric_filters, conditions.numeric),
            (search.tag_filters, lambda tag: conditions.facet(f"{TAGS}:{tag}")),
        )
        for group in groups
        if group
    ]
    return [*queries, Expression(conditions, search.filters).read()] if search.filters.strip() else queries


class Conditions:
    """Makes the single conditions, and refuses one too many."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._made = 0

    def facet(self, text: str) -> Query:
        """`genre:Drama`, or `genre:-Drama` for its opposite. A backslash keeps a leading minus."""
        field, colon, value = text.partition(":")
        if not colon:
            raise BadInput(f"Write the facet filter {text[:80]!r} as field:value")
        if value.startswith("-"):
            return self.compare(field, "!=", value[1:])
        return self.compare(field, "=", value[1:] if value.startswith("\\-") else value)

    def numeric(self, text: str) -> Query:
        if comparison := COMPARISON.fullmatch(text):
            return self.compare(*map(str.strip, comparison.groups()))
        return Expression(self, text).read()

    def compare(self, field: str, operator: str, value: str) -> Query:
        self._made += 1
        if self._made > limits.CLAUSE_COUNT // 2:
            raise BadInput(f"A search can have at most {limits.CLAUSE_COUNT // 2} filters")
        if operator in BOUNDS:
            return between(self._definition, field, **{BOUNDS[operator]: value})
        same = equals(self._definition, field, [value])
        return same if operator == "=" else none_of([same])


class Expression:
    """Reads `filters`, such as `year >= 1990 AND (genre:Drama OR NOT cast:"Tom Hanks")`."""

    def __init__(self, conditions: Conditions, text: str) -> None:
        self._compare = conditions.compare
        self._rest: list[str] = TOKEN.findall(text)[::-1]

    def read(self) -> Query:
        query = self._either(0)
        if self._rest:
            raise self._unexpected()
        return query

    def _either(self, depth: int) -> Query:
        return any_of(self._joined("OR", lambda: all_of(self._joined("AND", lambda: self._single(depth)))))

    def _joined(self, word: str, read: Callable[[], Query]) -> list[Query]:
        parts = [read()]
        while self._take(word):
            parts.append(read())
        return parts

    def _single(self, depth: int) -> Query:
        if depth > limits.JSON_DEPTH // 3:
            raise BadInput("`filters` is nested too deeply")
        if self._take("NOT"):
            return none_of([self._single(depth + 1)])
        if self._take("("):
            query = self._either(depth + 1)
            if not self._take(")"):
                raise self._unexpected()
            return query
        field = self._word()
        if operator := self._take(*COMPARISONS):
            return self._compare(field, operator, self._word())
        if not self._take(":"):
            return self._compare(TAGS, "=", field)
        value = self._word()
        if self._take("TO"):
            return all_of([self._compare(field, ">=", value), self._compare(field, "<=", self._word())])
        return self._compare(field, "=", value)

    def _take(self, *expected: str) -> str | None:
        return self._rest.pop() if self._rest and self._rest[-1] in expected else None

    def _word(self) -> str:
        if not self._rest or self._rest[-1] in (*COMPARISONS, *"():!\"'"):
            raise self._unexpected()
        word = self._rest.pop()
        return re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] in "\"'" else word

    def _unexpected(self) -> BadInput:
        return BadInput(f"`filters` has an unexpected {repr(self._rest[-1][:80]) if self._rest else 'end'}")
