"""Clauses that analyse their text as documents are analysed. On other fields they match the whole value."""

import re
from collections.abc import Callable
from math import comb
from typing import Annotated, Any, Literal

from msgspec import Meta

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.coercion import to_text
from inkseek.schema.definition import Definition
from inkseek.schema.paths import Scalar, covers
from inkseek.search.columns import tokens_column, words_column
from inkseek.search.exact.options import ClauseOptions, listed, read, read_for_field
from inkseek.search.exact.term_clauses import Fuzziness, FuzzyOptions, near
from inkseek.search.fields import Field, find_field
from inkseek.search.filters import equals
from inkseek.search.query import NOTHING, Best, Bool, Query, Term, any_of, boosted, phrase
from inkseek.text.fold import fold
from inkseek.text.tokens import is_unspaced, scored_tokens, spelling, split_words, tokens

Slop = Annotated[int, Meta(ge=0, le=50)]  # less than the gap that Lucene leaves between a list's values

# tantivy keeps in memory every way in which a phrase's words could use up the slop.
SLOPPY_TOKENS = 20
ARRANGEMENTS = 1500

_MINIMUM = re.compile(r"(-?)([0-9]{1,4})(%?)")
_BOOSTED_FIELD = re.compile(r"(.+)\^([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)", re.DOTALL)


class _Match(FuzzyOptions, kw_only=True):
    query: Scalar
    operator: Literal["or", "and", "OR", "AND"] = "or"
    minimum_should_match: int | str | None = None
    fuzziness: Fuzziness = 0
    fuzzy_transpositions: bool = True
    lenient: bool = False


class _Phrase(ClauseOptions, kw_only=True):
    query: Scalar
    slop: Slop = 0


class _MultiMatch(_Match, kw_only=True):
    fields: list[str] | str = "*"
    type: Literal["best_fields", "most_fields", "cross_fields", "phrase"] = "best_fields"
    tie_breaker: Annotated[float, Meta(ge=0, le=1)] | None = None
    slop: Slop = 0


def match(definition: Definition, given: Any) -> Query:
    name, options = read_for_field("match", given, _Match, "query")
    field = find_field(definition, name)
    return boosted(_match(definition, field, options, options.lenient), options.boost) if field else NOTHING


def match_phrase(definition: Definition, given: Any) -> Query:
    name, options = read_for_field("match_phrase", given, _Phrase, "query")
    field = find_field(definition, name)
    return boosted(_phrase(definition, field, options, False), options.boost) if field else NOTHING


def multi_match(definition: Definition, given: Any) -> Query:
    options = read("multi_match", given, _MultiMatch)
    names = listed(options.fields) or ["*"]
    fields, lenient = (
        _weighted_fields(definition, names),
        options.lenient or any("*" in name for name in names),
    )
    tie_breaker = float(options.type == "most_fields") if options.tie_breaker is None else options.tie_breaker
    if options.fuzziness and options.type in ("phrase", "cross_fields"):
        raise BadInput(f"In `multi_match`: fuzziness does not go with the type {options.type}.")

    def in_each(fields: dict[Field, float], build: Callable[[Field], Query]) -> list[Query]:
        return [boosted(build(field), weight) for field, weight in fields.items()]

    if options.type == "phrase":
        queries = in_each(fields, lambda field: _phrase(definition, field, options, lenient))
    elif options.type == "cross_fields":
        texts = {field: weight for field, weight in fields.items() if field.analysed}
        by_field = [
            [boosted(query, weight) for query in _token_queries(field, options)]
            for field, weight in texts.items()
        ]
        others = {field: weight for field, weight in fields.items() if not field.analysed}
        queries = in_each(others, lambda field: _whole(definition, field, options.query, lenient))
        queries.append(_combined([Best(ways, tie_breaker) for ways in zip(*by_field, strict=True)], options))
    else:
        queries = in_each(fields, lambda field: _match(definition, field, options, lenient))
    return boosted(Best(queries, tie_breaker), options.boost) if queries else NOTHING


def minimum_of(given: int | str, count: int) -> int:
    """Reads `minimum_should_match`: a number or a percentage; a negative one says how many may be missing."""
    if not (parts := _MINIMUM.fullmatch(str(given).strip())):
        raise BadInput(f"`minimum_should_match` must be a whole number or a percentage, not {given!r:.80}.")
    number = count * int(parts[2]) // 100 if parts[3] else int(parts[2])
    return max(count - number, 0) if parts[1] and int(parts[2]) else number


def _weighted_fields(definition: Definition, names: list[str]) -> dict[Field, float]:
    if len(names) > limits.CLAUSE_COUNT:
        raise BadInput(f"A `multi_match` can have at most {limits.CLAUSE_COUNT} fields.")
    fields = {}
    for given in names:
        parts = _BOOSTED_FIELD.fullmatch(given)
        name, weight = (parts[1], float(parts[2])) if parts else (given, 1.0)
        if "^" in name and name not in definition.fields:
            raise BadInput(f"In `multi_match`: the boost of {given!r:.80} must be a positive number.")
        for path in [path for path in definition.fields if covers([name], path)] if "*" in name else [name]:
            if field := find_field(definition, path):
                fields[field] = weight
    return fields


def _match(definition: Definition, field: Field, options: _Match, lenient: bool) -> Query:
    if field.analysed:
        return _combined(_token_queries(field, options), options)
    if options.fuzziness and field.type in ("text", "keyword"):
        text = to_text(options.query)
        return near(
            field.column, text, options.fuzziness, options.prefix_length, options.fuzzy_transpositions
        )
    return _whole(definition, field, options.query, lenient)


def _phrase(definition: Definition, field: Field, options: _Phrase | _MultiMatch, lenient: bool) -> Query:
    if not field.analysed:
        return _whole(definition, field, options.query, lenient)
    wanted = tokens(_text(options.query))
    if options.slop and (
        len(wanted) > SLOPPY_TOKENS
        or comb(options.slop + max(len(wanted) - 2, 0), options.slop) > ARRANGEMENTS
    ):
        raise BadInput(
            f"A `slop` of {options.slop} is too much for a phrase this long. Lower it, or use `match`."
        )
    return phrase(tokens_column(field.path), wanted, options.slop)


def _whole(definition: Definition, field: Field, value: Scalar, lenient: bool) -> Query:
    try:
        return equals(definition, field.name, [value])
    except BadInput:
        if lenient:
            return NOTHING
        raise


def _token_queries(field: Field, options: _Match) -> list[Query]:
    column, queries = tokens_column(field.path), list[Query]()
    for word in split_words(fold(_text(options.query))):
        exact: list[Query] = [Term(column, token) for token in scored_tokens(word)]
        if options.fuzziness and not is_unspaced(word):
            settings = (options.fuzziness, options.prefix_length, options.fuzzy_transpositions)
            exact = [any_of([*exact, near(words_column(field.path), spelling(word), *settings)])]
        queries += exact
    return queries


def _combined(queries: list[Query], options: _Match) -> Query:
    if len(queries) < 2:
        return any_of(queries)
    if options.operator.lower() == "and":
        return Bool(must=queries)
    return Bool(should=queries, minimum=max(minimum_of(options.minimum_should_match or 1, len(queries)), 1))


def _text(given: Scalar) -> str:
    if len(text := to_text(given)) > limits.QUERY_CHARS:
        raise BadInput(f"The text of a query can have at most {limits.QUERY_CHARS} characters.")
    return text
