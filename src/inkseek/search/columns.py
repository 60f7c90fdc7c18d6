"""The columns of an index, which are the same on every engine.

A field's columns are named `kind:path`. The built-in ones have no colon, so no field can clash with them.
"""

from enum import StrEnum

from inkseek.schema.definition import Definition, FieldType
from inkseek.search.query import Column


class Kind(StrEnum):
    TOKENS = "tokens"  # strings of space-separated tokens, with positions and lengths, for BM25
    WORDS = "words"  # strings of space-separated tokens that are only matched, never scored
    KEYWORD = "keyword"  # whole strings; these and the numbers can be sorted and counted
    LONG = "long"
    DOUBLE = "double"


ID = "id"
ALL_TOKENS = "all_tokens"  # every text field at once: one look-up a word, however many fields there are
ALL_WORDS = "all_words"
PINYIN = "pinyin"  # the title's readings
TITLE = "title"  # the title's words as one, so that a search for just those puts it first
OVERSIZED = "oversized"  # the paths of values too long for their keyword column
POPULARITY = "popularity"  # a factor a little above 1 that grows with the collection's weight field
SHUFFLE = "shuffle"  # a 32-bit hash of the id

BUILT_IN = {
    ID: Kind.KEYWORD,
    ALL_TOKENS: Kind.TOKENS,
    ALL_WORDS: Kind.WORDS,
    PINYIN: Kind.WORDS,
    TITLE: Kind.TOKENS,
    OVERSIZED: Kind.KEYWORD,
    POPULARITY: Kind.DOUBLE,
    SHUFFLE: Kind.LONG,
}

VALUE_KINDS: dict[FieldType, Kind] = {
    "text": Kind.KEYWORD,
    "keyword": Kind.KEYWORD,
    "long": Kind.LONG,
    "date": Kind.LONG,
    "boolean": Kind.LONG,
    "double": Kind.DOUBLE,
}

_TITLE_NAMES = ("title", "name", "text", "word")


def tokens_column(path: str) -> Column:
    return f"tokens:{path}"


def words_column(path: str) -> Column:
    return f"words:{path}"


def value_column(path: str, type: FieldType) -> Column:
    return f"{VALUE_KINDS[type]}:{path}"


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
    return found


def title_field(definition: Definition) -> str | None:
    """The field that names a document: it counts most in ranking, and is matched by pinyin."""
    names = (*definition.settings.suggest, *_TITLE_NAMES)
    return next((name for name in names if definition.fields.get(name) == "text"), None)


def rows_stay_valid(old: Definition, new: Definition) -> bool:
    """Whether rows written for `old` are those that `new` would write. If not, the index is rebuilt."""
    title = title_field(new)
    return (
        old.build == new.build
        and old.fields.items() <= new.fields.items()
        and old.settings.weight == new.settings.weight
        and title_field(old) == (title if title in old.fields else None)
    )
