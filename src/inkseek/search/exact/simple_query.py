"""`simple_query_string`: the operators + | - " * ~ and brackets, in a text that is never a syntax error."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Literal

from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.exact import text_clauses as text
from inkseek.search.exact.options import ClauseOptions, listed, read
from inkseek.search.fields import Field
from inkseek.search.query import EVERYTHING, NOTHING, Best, Bool, Query, boosted

DEEPEST = 8  # each bracket, and each change between + and |, is a level

_PART = re.compile(
    r"""(?P<minus>-*)(?:
        "(?P<phrase>(?:\\.|[^"\\])*)"(?:~(?P<slop>[^\s"|+()]*))?
        | (?P<word>(?:\\.|[^\s"|+()\\-])(?:\\.|[^\s"|+()\\~])*)(?P<tilde>~[^\s"|+()]*)?
        | (?P<sign>.|$)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


class _Options(ClauseOptions, kw_only=True):
    query: str
    fields: list[str] | str = "*"
    default_operator: Literal["or", "and", "OR", "AND"] = "or"
    minimum_should_match: int | str | None = None
    flags: Literal["ALL", -1] = "ALL"
    lenient: bool = False
    analyze_wildcard: bool = True  # a prefix is always folded, as documents are


def simple_query_string(definition: Definition, given: Any) -> Query:
    options = read("simple_query_string", given, _Options)
    if (typed := text.checked_text(options.query).strip()) == "*":
        return boosted(EVERYTHING, options.boost)
    query, _ = _Parser(definition, options).group(_balanced(list(_PART.finditer(typed))), 0)
    if isinstance(query, Bool) and query.should and options.minimum_should_match is not None:
        minimum = text.minimum_of(options.minimum_should_match, len(query.should))
        query = Bool(should=query.should, minimum=max(minimum, 1))
    return boosted(query or NOTHING, options.boost)


def _balanced(parts: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Without the brackets that have no partner."""
    opened, stray = [], set()
    for at, part in enumerate(parts):
        if part["sign"] == "(":
            opened.append(at)
        elif part["sign"] == ")" and opened:
            opened.pop()
        elif part["sign"] == ")":
            stray.add(at)
    stray.update(opened)
    return (part for at, part in enumerate(parts) if at not in stray)


class _Parser:
    def __init__(self, definition: Definition, options: _Options) -> None:
        names = listed(options.fields) or ["*"]
        self._definition = definition
        self._fields = text.weighted_fields(definition, names)
        self._lenient = options.lenient or any("*" in name for name in names)
        self._operator = options.default_operator
        self._leaves = 0

    def group(self, parts: Iterator[re.Match[str]], depth: int) -> tuple[Query | None, int]:
        """Up to the closing bracket, with the depth reached. Operators apply from left to right."""
        _check_depth(depth)
        default = "+" if self._operator.lower() == "and" else "|"
        members: list[Query] = []
        joining, pending, deepest = "", "", depth
        for part in parts:
            if (sign := part["sign"]) == ")":
                break
            if sign in ("+", "|") and members:
                pending = pending or sign
            query, reached = self.group(parts, depth + 1) if sign == "(" else (self._leaf(part), depth)
            if query is None:
                continue
            if len(members) > 1 and (pending or default) != joining:
                members, deepest = [_joined(members, joining)], deepest + 1
            _check_depth(deepest := max(deepest, reached))
            joining, pending = pending or default, ""
            members.append(Bool([EVERYTHING], must_not=[query]) if len(part["minus"]) % 2 else query)
        return (_joined(members, joining) if members else None), deepest

    def _leaf(self, part: re.Match[str]) -> Query | None:
        definition, lenient, word = self._definition, self._lenient, part["word"]
        words = _ESCAPE.sub(r"\1", word or part["phrase"] or "")
        if not words:
            return None
        if not word:
            phrase = text.PhraseOptions(query=words, slop=_number(part["slop"] or "", text.MOST_SLOP))
            return self._in_any_field(lambda field: text.phrase_in(definition, field, phrase, lenient))
        if len(word) > 1 and word.endswith("*") and not word.endswith("\\*") and not part["tilde"]:
            beginning = text.MatchOptions(query=words[:-1], operator="and")
            return self._in_any_field(
                lambda field: text.match_in(definition, field, beginning, lenient, unfinished=True)
            )
        edits: Any = _number(part["tilde"][1:] or "2", 2) if part["tilde"] else 0
        match = text.MatchOptions(query=words, operator=self._operator, fuzziness=edits)
        return self._in_any_field(lambda field: text.match_in(definition, field, match, lenient))

    def _in_any_field(self, build: Callable[[Field], Query]) -> Query | None:
        """None for mere punctuation, which must not empty a search for all the words."""
        self._leaves += len(self._fields)
        text.check_clause_count(self._leaves)
        queries = {field: build(field) for field in self._fields}
        if any(field.analysed and query is NOTHING for field, query in queries.items()):
            return None
        return Best([boosted(query, self._fields[field]) for field, query in queries.items()], 1.0)


def _joined(members: list[Query], sign: str) -> Query:
    if len(members) == 1:
        return members[0]
    return Bool(must=members) if sign == "+" else Bool(should=members, minimum=1)


def _number(digits: str, most: int) -> int:
    return min(int(digits), most) if digits.isdecimal() else 0


def _check_depth(depth: int) -> None:
    if depth > DEEPEST:
        raise BadInput(
            f"In `simple_query_string`: brackets and changes of operator nest at most {DEEPEST} deep."
        )
