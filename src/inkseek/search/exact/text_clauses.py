"""Clauses that analyse their text as documents are analysed. On other fields they match the whole value."""

import re
from collections.abc import Callable
from functools import partial
from math import comb
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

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
from inkseek.search.query import (
    NOTHING,
    Best,
    Bool,
    PhrasePrefix,
    Prefix,
    Query,
    Term,
    any_of,
    boosted,
    phrase,
)
from inkseek.text.endings import other_stems
from inkseek.text.fold import fold
from inkseek.text.tokens import is_unspaced, joined_tokens, scored_tokens, spelling, split_words, stem

MOST_SLOP = 50  # less than the gap that Lucene leaves between a list's values
Slop = Annotated[int, Meta(ge=0, le=MOST_SLOP)]

SHINGLES = {"_2gram": 2, "_3gram": 3, "_4gram": 4}
SUMMED = ("most_fields", "bool_prefix")  # the types of `multi_match` that add up their fields' scores

# tantivy keeps in memory every way in which a phrase's words could use up the slop.
SLOPPY_TOKENS = 20
ARRANGEMENTS = 1500

_MINIMUM = re.compile(r"(-?)([0-9]{1,4})(%?)")
_BOOSTED_FIELD = re.compile(r"(.+)\^([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)", re.DOTALL)


class MatchOptions(FuzzyOptions, kw_only=True):
    query: Scalar
    operator: Literal["or", "and", "OR", "AND"] = "or"
    minimum_should_match: int | str | None = None
    fuzziness: Fuzziness = 0
    fuzzy_transpositions: bool = True
    lenient: bool = False


class PhraseOptions(ClauseOptions, kw_only=True):
    query: Scalar
    slop: Slop = 0


class _MultiMatch(MatchOptions, kw_only=True):
    fields: list[str] | str = "*"
    type: Literal["best_fields", "most_fields", "cross_fields", "phrase", "phrase_prefix", "bool_prefix"] = (
        "best_fields"
    )
    tie_breaker: Annotated[float, Meta(ge=0, le=1)] | None = None
    slop: Slop = 0


def match(definition: Definition, given: Any, clause: str = "match") -> Query:
    name, options = read_for_field(clause, given, MatchOptions, "query")
    if not (field := _find_field(definition, name)):
        return NOTHING
    query = match_in(definition, field, options, options.lenient, unfinished=clause.endswith("prefix"))
    return boosted(query, options.boost)


def match_phrase(definition: Definition, given: Any, clause: str = "match_phrase") -> Query:
    name, options = read_for_field(clause, given, PhraseOptions, "query")
    if not (field := _find_field(definition, name)):
        return NOTHING
    query = phrase_in(definition, field, options, False, unfinished=clause.endswith("prefix"))
    return boosted(query, options.boost)


match_bool_prefix = partial(match, clause="match_bool_prefix")
match_phrase_prefix = partial(match_phrase, clause="match_phrase_prefix")


def multi_match(definition: Definition, given: Any) -> Query:
    options = read("multi_match", given, _MultiMatch)
    names = listed(options.fields) or ["*"]
    fields, lenient = (
        weighted_fields(definition, names),
        options.lenient or any("*" in name for name in names),
    )
    tie_breaker = float(options.type in SUMMED) if options.tie_breaker is None else options.tie_breaker
    if options.fuzziness and options.type in ("phrase", "phrase_prefix", "cross_fields"):
        raise BadInput(f"In `multi_match`: fuzziness does not go with the type {options.type}.")

    def in_each(fields: dict[Field, float], build: Callable[[Field], Query]) -> list[Query]:
        return [boosted(build(field), weight) for field, weight in fields.items()]

    unfinished = options.type.endswith("prefix")
    if options.type.startswith("phrase"):
        queries = in_each(
            fields, lambda field: phrase_in(definition, field, options, lenient, unfinished=unfinished)
        )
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
        queries = in_each(
            fields, lambda field: match_in(definition, field, options, lenient, unfinished=unfinished)
        )
    return boosted(Best(queries, tie_breaker), options.boost) if queries else NOTHING


def minimum_of(given: int | str, count: int) -> int:
    """Reads `minimum_should_match`: a number or a percentage; a negative one says how many may be missing."""
    if not (parts := _MINIMUM.fullmatch(str(given).strip())):
        raise BadInput(f"`minimum_should_match` must be a whole number or a percentage, not {given!r:.80}.")
    number = count * int(parts[2]) // 100 if parts[3] else int(parts[2])
    return max(count - number, 0) if parts[1] and int(parts[2]) else number


def weighted_fields(definition: Definition, names: list[str]) -> dict[Field, float]:
    if len(names) > limits.CLAUSE_COUNT:
        raise BadInput(f"A `multi_match` can have at most {limits.CLAUSE_COUNT} fields.")
    fields = {}
    for given in names:
        parts = _BOOSTED_FIELD.fullmatch(given)
        name, weight = (parts[1], float(parts[2])) if parts else (given, 1.0)
        if "^" in name and name not in definition.fields:
            raise BadInput(f"In `multi_match`: the boost of {given!r:.80} must be a positive number.")
        for path in [path for path in definition.fields if covers([name], path)] if "*" in name else [name]:
            if field := _find_field(definition, path):
                fields[field] = weight
    return fields


def check_clause_count(count: int) -> None:
    if count > limits.CLAUSE_COUNT:
        raise BadInput(
            f"A query can have at most {limits.CLAUSE_COUNT} clauses. Each word in each field is one."
        )


def _find_field(definition: Definition, name: str) -> Field | None:
    """Every text field has the sub-fields of a `search_as_you_type` field."""
    if field := find_field(definition, name):
        return field
    path, _, part = name.rpartition(".")
    if part == "_index_prefix":
        raise BadInput(f"`_index_prefix` is not supported. Use `match_bool_prefix` on {path!r:.80}.")
    field = find_field(definition, path) if part in SHINGLES else None
    return replace(field, name=name) if field and field.analysed else None


def match_in(
    definition: Definition, field: Field, options: MatchOptions, lenient: bool, *, unfinished: bool = False
) -> Query:
    """`unfinished` takes the last word as the beginning of one."""
    if field.analysed and field.name != field.path:
        return _combined(_shingle_queries(field, options, unfinished), options)
    if field.analysed:
        return _combined(_token_queries(field, options, unfinished), options)
    if unfinished:
        return _whole_prefix(field, options.query, lenient)
    if options.fuzziness and field.type in ("text", "keyword"):
        text = to_text(options.query)
        return near(
            field.column, text, options.fuzziness, options.prefix_length, options.fuzzy_transpositions
        )
    return _whole(definition, field, options.query, lenient)


def phrase_in(
    definition: Definition,
    field: Field,
    options: PhraseOptions | _MultiMatch,
    lenient: bool,
    *,
    unfinished: bool = False,
) -> Query:
    if not field.analysed:
        if unfinished:
            return _whole_prefix(field, options.query, lenient)
        return _whole(definition, field, options.query, lenient)
    words = split_words(fold(checked_text(options.query)))
    length = len(joined_tokens(words).split())
    if options.slop and (
        length > SLOPPY_TOKENS or comb(options.slop + max(length - 2, 0), options.slop) > ARRANGEMENTS
    ):
        raise BadInput(
            f"A `slop` of {options.slop} is too much for a phrase this long. Lower it, or use `match`."
        )
    return _phrase_of(field, words, options.slop, unfinished)


def _phrase_of(field: Field, words: list[str], slop: int, unfinished: bool) -> Query:
    column = tokens_column(field.path)
    if not (unfinished and words) or is_unspaced(words[-1]):  # any part of an unspaced run is a phrase
        return phrase(column, joined_tokens(words).split(), slop)
    if len(words) == 1:
        return _word_prefix(field, words[0])
    # Only stems have positions, and only spellings say how a word begins.
    last, leading = spelling(words[-1]), joined_tokens(words[:-1]).split()
    begun = PhrasePrefix(column, leading, last, other_stems(last), slop)
    return Bool(must=[begun], filter=[_word_prefix(field, words[-1])])


def _word_prefix(field: Field, word: str) -> Query:
    """The word may be finished already, and then it is found and scored as `match` would."""
    whole = Term(tokens_column(field.path), stem(word))
    return any_of([whole, Prefix(words_column(field.path), spelling(word))])


def _whole_prefix(field: Field, given: Scalar, lenient: bool) -> Query:
    if field.type in ("text", "keyword"):
        return Prefix(field.column, checked_text(given))
    if lenient:
        return NOTHING
    raise BadInput(f"A prefix needs a text or keyword field, which {field.name!r} is not.")


def _whole(definition: Definition, field: Field, value: Scalar, lenient: bool) -> Query:
    try:
        return equals(definition, field.name, [value])
    except BadInput:
        if lenient:
            return NOTHING
        raise


def _shingle_queries(field: Field, options: MatchOptions, unfinished: bool) -> list[Query]:
    """Each run of two, three or four words as a phrase."""
    words, size = split_words(fold(checked_text(options.query))), SHINGLES[field.name.rpartition(".")[2]]
    ends = range(size, len(words) + 1)
    return [_phrase_of(field, words[end - size : end], 0, unfinished and end == len(words)) for end in ends]


def _token_queries(field: Field, options: MatchOptions, unfinished: bool = False) -> list[Query]:
    column, queries = tokens_column(field.path), list[Query]()
    words = split_words(fold(checked_text(options.query)))
    last = [_word_prefix(field, words.pop())] if unfinished and words and not is_unspaced(words[-1]) else []
    for word in words:
        exact: list[Query] = [Term(column, token) for token in scored_tokens(word)]
        if options.fuzziness and not is_unspaced(word):
            settings = (options.fuzziness, options.prefix_length, options.fuzzy_transpositions)
            exact = [any_of([*exact, near(words_column(field.path), spelling(word), *settings)])]
        queries += exact
    return queries + last


def _combined(queries: list[Query], options: MatchOptions) -> Query:
    if len(queries) < 2:
        return any_of(queries)
    if options.operator.lower() == "and":
        return Bool(must=queries)
    return Bool(should=queries, minimum=max(minimum_of(options.minimum_should_match or 1, len(queries)), 1))


def checked_text(given: Scalar) -> str:
    if len(text := to_text(given)) > limits.QUERY_CHARS:
        raise BadInput(f"The text of a query can have at most {limits.QUERY_CHARS} characters.")
    return text
