"""Clauses that take their value as it is. On a text field they meet single words, folded but not stemmed."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.coercion import to_text
from inkseek.schema.definition import Definition
from inkseek.schema.paths import Scalar
from inkseek.search import filters
from inkseek.search.columns import tokens_column, words_column
from inkseek.search.exact.options import ClauseOptions, only_entry, read, read_for_field
from inkseek.search.exact.patterns import (
    from_regexp,
    from_wildcard,
    literal,
    piece_of_regexp,
    piece_of_wildcard,
)
from inkseek.search.fields import Field, find_field
from inkseek.search.query import (
    NOTHING,
    Bool,
    Column,
    Constant,
    Fuzzy,
    Prefix,
    Query,
    Regexp,
    Term,
    Terms,
    any_of,
    boosted,
)
from inkseek.text.tokens import is_unspaced

Values = Annotated[list[Scalar], Meta(max_length=limits.TERMS_COUNT)]
Fuzziness = Literal[0, 1, 2, "0", "1", "2", "AUTO", "auto"]
LONGEST_FUZZY = 255


class _Value(ClauseOptions, kw_only=True):
    value: Scalar
    case_insensitive: bool = False


class _Regexp(_Value, kw_only=True):
    flags: Literal["ALL", "NONE", ""] = "ALL"


class FuzzyOptions(ClauseOptions, kw_only=True):
    prefix_length: Annotated[int, Meta(ge=0)] = 0


class _Fuzzy(FuzzyOptions, kw_only=True):
    value: Scalar
    fuzziness: Fuzziness = "AUTO"
    transpositions: bool = True


class _Range(ClauseOptions, kw_only=True):
    gt: Scalar | None = None
    gte: Scalar | None = None
    lt: Scalar | None = None
    lte: Scalar | None = None


class _Exists(ClauseOptions, kw_only=True):
    field: str


class _Ids(ClauseOptions, kw_only=True):
    values: Values


def term(definition: Definition, given: Any) -> Query:
    name, options = read_for_field("term", given, _Value, "value")
    field, text = find_field(definition, name), to_text(options.value)
    if field and options.case_insensitive and field.type in ("text", "keyword"):
        return boosted(Regexp(_column("term", field, text), from_wildcard(_plain(text), True)), options.boost)
    return boosted(_has_any(definition, name, [options.value]), options.boost)


def terms(definition: Definition, given: Any) -> Query:
    rest = dict(read("terms", given, dict[str, Any]))
    options = read(
        "terms", {"boost": rest.pop("boost")} if len(rest) > 1 and "boost" in rest else {}, ClauseOptions
    )
    name, values = only_entry("terms", rest, "field")
    return boosted(_has_any(definition, name, read("terms", {"values": values}, _Ids).values), options.boost)


def ids(definition: Definition, given: Any) -> Query:
    options = read("ids", given, _Ids)
    return boosted(filters.equals(definition, "_id", options.values), options.boost)


def exists(definition: Definition, given: Any) -> Query:
    options = read("exists", given, _Exists)
    return boosted(filters.exists(definition, options.field), options.boost)


def range_(definition: Definition, given: Any) -> Query:
    name, bounds = only_entry("range", given, "field")
    it = read("range", bounds, _Range)
    return boosted(filters.between(definition, name, gt=it.gt, gte=it.gte, lt=it.lt, lte=it.lte), it.boost)


def prefix(definition: Definition, given: Any) -> Query:
    name, options = read_for_field("prefix", given, _Value, "value")
    text = to_text(options.value)
    if len(text) > limits.REGEXP_CHARS:
        raise BadInput(f"A `prefix` can have at most {limits.REGEXP_CHARS} characters.")
    if options.case_insensitive:
        return _matching("prefix", definition, name, f"{literal(text, True)}.*", options)
    field = find_field(definition, name)
    return boosted(Prefix(_column("prefix", field, text), text), options.boost) if field else NOTHING


def wildcard(definition: Definition, given: Any) -> Query:
    name, options = read_for_field("wildcard", given, _Value, "value")
    pattern = from_wildcard(text := to_text(options.value), options.case_insensitive)
    return _matching("wildcard", definition, name, pattern, options, piece_of_wildcard(text))


def regexp(definition: Definition, given: Any) -> Query:
    name, options = read_for_field("regexp", given, _Regexp, "value")
    pattern = from_regexp(text := to_text(options.value), options.case_insensitive, options.flags != "NONE")
    return _matching("regexp", definition, name, pattern, options, piece_of_regexp(text))


def fuzzy(definition: Definition, given: Any) -> Query:
    name, options = read_for_field("fuzzy", given, _Fuzzy, "value")
    if (field := find_field(definition, name)) is None:
        return NOTHING
    text = to_text(options.value)
    query = near(
        _column("fuzzy", field, text), text, options.fuzziness, options.prefix_length, options.transpositions
    )
    return boosted(query, options.boost)


def near(column: Column, text: str, fuzziness: Fuzziness, prefix_length: int, transpositions: bool) -> Query:
    if len(text) > LONGEST_FUZZY:
        raise BadInput(f"A fuzzy value can have at most {LONGEST_FUZZY} characters.")
    distance = min(len(text) // 3, 2) if fuzziness in ("AUTO", "auto") else int(fuzziness)
    if not distance:
        return Term(column, text)
    query = Fuzzy(column, text, distance, transpositions)
    return Bool(must=[query], filter=[Prefix(column, text[:prefix_length])]) if prefix_length else query


def _has_any(definition: Definition, name: str, values: list[Scalar]) -> Query:
    field = find_field(definition, name)
    if field is None or not field.analysed:
        return filters.equals(definition, name, values)
    by_column: dict[Column, list[str]] = {}
    for text in map(to_text, values):
        by_column.setdefault(_column("term", field, text), []).append(text)
    return Constant(any_of([Terms(column, texts) for column, texts in by_column.items()]), 1)


def _matching(
    clause: str, definition: Definition, name: str, pattern: str, options: _Value, piece: str = ""
) -> Query:
    field = find_field(definition, name)
    if field is None:
        return NOTHING
    return boosted(Regexp(_column(clause, field, pattern), pattern, piece), options.boost)


def _plain(text: str) -> str:
    """As a wildcard pattern that matches only itself."""
    return text.replace("\\", "\\\\").replace("*", "\\*").replace("?", "\\?")


def _column(clause: str, field: Field, text: str) -> Column:
    if field.type not in ("text", "keyword") or field.name == "_id":
        raise BadInput(f"`{clause}` needs a text or keyword field, which {field.name!r} is not.")
    if not field.analysed:
        return field.column
    return tokens_column(field.path) if any(map(is_unspaced, text)) else words_column(field.path)
