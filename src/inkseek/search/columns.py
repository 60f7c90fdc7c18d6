"""The columns of an index, which are the same on every engine.

A field's columns are named `kind:path`. The built-in ones have no colon, so no field can clash with them.
"""

from enum import StrEnum
from functools import lru_cache
from hashlib import blake2b

from inkseek.schema.definition import Definition, FieldType
from inkseek.schema.inference import TITLE_NAMES
from inkseek.schema.points import point_of
from inkseek.search.query import Column, Query, Term


class Kind(StrEnum):
    TOKENS = "tokens"  # strings of space-separated tokens, with positions and lengths, for BM25
    WORDS = "words"  # strings of space-separated tokens that are only matched, never scored
    KEYWORD = "keyword"  # whole strings; these and the numbers can be sorted and counted
    LONG = "long"
    DOUBLE = "double"
    POINT = "point"


ID = "id"
ALL_TOKENS = "all_tokens"  # every text field at once: one look-up a word, however many fields there are
ALL_WORDS = "all_words"
NAMES, JOINED, PINYIN, WHOLE = "names", "joined", "pinyin", "whole"  # see names.py
OVERSIZED = "oversized"  # the paths of values too long for their keyword column
LISTS = "lists"  # the `list_mark` of each column that has several different values
POPULARITY = "popularity"  # a factor from 1 up, which grows with the collection's weight field
SHUFFLE = "shuffle"  # a 32-bit hash of the id

BUILT_IN = {
    ID: Kind.KEYWORD,
    ALL_TOKENS: Kind.TOKENS,
    ALL_WORDS: Kind.WORDS,
    NAMES: Kind.WORDS,
    JOINED: Kind.WORDS,
    PINYIN: Kind.WORDS,
    WHOLE: Kind.WORDS,
    OVERSIZED: Kind.KEYWORD,
    LISTS: Kind.WORDS,
    POPULARITY: Kind.DOUBLE,
    SHUFFLE: Kind.LONG,
}

VALUE_KINDS: dict[FieldType, Kind] = {
    "text": Kind.KEYWORD,
    "keyword": Kind.KEYWORD,
    "completion": Kind.KEYWORD,
    "long": Kind.LONG,
    "date": Kind.LONG,
    "boolean": Kind.LONG,
    "double": Kind.DOUBLE,
    "geo_point": Kind.POINT,
}


def tokens_column(path: str) -> Column:
    return f"tokens:{path}"


def words_column(path: str) -> Column:
    return f"words:{path}"


def weights_column(path: str) -> Column:
    """The greatest weight of a completion field's texts."""
    return f"long:{path}"


def value_column(path: str, type: FieldType) -> Column:
    return f"{VALUE_KINDS[type]}:{path}"


@lru_cache(4096)
def list_mark(column: Column) -> str:
    """A token that stands for the column, whose own name may be long and have spaces."""
    return blake2b(column.encode(), digest_size=6).hexdigest()


def has_list(column: Column) -> Query:
    return Term(LISTS, list_mark(column))


def kind_of(column: Column) -> Kind:
    return BUILT_IN.get(column) or Kind(column.partition(":")[0])


def path_of(column: Column) -> str:
    return column.partition(":")[2]


def columns(definition: Definition) -> dict[Column, Kind]:
    """Every column, in an order that new fields only append to."""
    found = dict(BUILT_IN)
    for path, type in definition.fields.items():
        found[value_column(path, type)] = VALUE_KINDS[type]
        if type == "text":
            found[tokens_column(path)] = Kind.TOKENS
            found[words_column(path)] = Kind.WORDS
        elif type == "completion":
            found[weights_column(path)] = Kind.LONG
    return found


def title_field(definition: Definition) -> str | None:
    """The field that names a document: it counts most in ranking."""
    names = (*definition.settings.suggest, *TITLE_NAMES)
    return next((name for name in names if definition.visible.fields.get(name) == "text"), None)


def name_fields(definition: Definition) -> tuple[str, ...]:
    """The title and the suggest fields, which people type from memory."""
    names = (title_field(definition), *definition.settings.suggest)
    return tuple(dict.fromkeys(name for name in names if name and name in definition.fields))


def rows_stay_valid(old: Definition, new: Definition) -> bool:
    """Whether rows written for `old` are those that `new` would write. If not, the index is rebuilt."""
    title = title_field(new)
    return (
        old.build == new.build
        and old.fields.items() <= new.fields.items()
        and all(point_of(old.fields, path) == point_of(new.fields, path) for path in old.fields)
        and old.settings.hidden == new.settings.hidden
        and _indexed_settings(old) == _indexed_settings(new)
        and title_field(old) == (title if title in old.fields else None)
    )


def _indexed_settings(definition: Definition) -> tuple[object, ...]:
    settings = definition.settings
    return settings.suggest, settings.pinyin, settings.weight, settings.weight and settings.popularity
