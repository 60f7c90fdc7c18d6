"""Turns a document into the row that an engine stores: a list of values for each column."""

from collections.abc import Sequence
from itertools import filterfalse
from math import log2
from typing import Any
from zlib import crc32

from inkseek.schema.coercion import to_text, typed_values
from inkseek.schema.completions import completion_key, valid_completions
from inkseek.schema.definition import Definition, Source
from inkseek.schema.paths import values as values_at
from inkseek.search.columns import (
    ALL_TOKENS,
    ALL_WORDS,
    ID,
    JOINED,
    LISTS,
    NAMES,
    OVERSIZED,
    POPULARITY,
    SHUFFLE,
    WHOLE,
    list_mark,
    name_fields,
    title_field,
    tokens_column,
    value_column,
    weights_column,
    words_column,
)
from inkseek.search.name_terms import add_main_senses, add_name, no_terms
from inkseek.search.query import Column
from inkseek.text.fold import fold
from inkseek.text.memo import Memo
from inkseek.text.tokens import is_unspaced, joined_tokens, spelling, split_words

Row = dict[Column, list[Any]]

FORMAT = 9  # raise it when analysis, or the way an engine stores rows, changes: every index is then rebuilt

# The longest value that can be matched whole: Elasticsearch's default for text, and Lucene's own limit.
WHOLE_CHARS = {"text": 256, "keyword": 8191}
REPEATED_CHARS, REMEMBERED = 30, 20_000
# With the `popularity` setting at 1, a weight of 10,000 triples a score. At its default of 0.1 that adds a
# fifth: enough to order equal matches, and too little to bury a better one.
POPULARITY_PER_DOUBLING = 0.15
MOST_DOUBLINGS = 64


class RowBuilder:
    def __init__(self, definition: Definition) -> None:
        self._fields = definition.fields
        self._points = [path for path, type in definition.fields.items() if type == "geo_point"]
        self._hidden = definition.fields.keys() - definition.visible.fields.keys()
        self._completions = [path for path, type in definition.fields.items() if type == "completion"]
        self._weight = definition.settings.weight
        self._popularity = definition.settings.popularity
        self._pinyin = definition.settings.pinyin or "pinyin"
        self._title = title_field(definition)
        self._names = name_fields(definition)
        self._analysed = Memo(_analyse, REMEMBERED)
        self._columns = {
            path: (type, value_column(path, type), tokens_column(path), words_column(path))
            for path, type in definition.fields.items()
        }

    def row(self, id: str, source: Source) -> Row:
        typed = typed_values(self._fields, source, self._points)
        all_tokens: list[str] = []
        all_words: list[str] = []
        lists: list[str] = []
        row: Row = {ID: [id], SHUFFLE: [crc32(id.encode())], ALL_TOKENS: all_tokens, ALL_WORDS: all_words}
        for path, values in typed.items():
            type, value_column, tokens_column, words_column = self._columns[path]
            if type == "text":
                tokens = row[tokens_column] = []
                words = row[words_column] = []
                for text in values:
                    # Tags, names and the like come again and again.
                    is_repeated = path != self._title and len(text) <= REPEATED_CHARS
                    as_tokens, as_words = self._analysed[text] if is_repeated else _analyse(text)
                    tokens.append(as_tokens)
                    words.append(as_words)
                if path not in self._hidden:
                    all_tokens += tokens
                    all_words += words
            if longest := WHOLE_CHARS.get(type):
                if len(values) > 1 or len(values[0]) > longest:
                    if max(map(len, values)) > longest:
                        row.setdefault(OVERSIZED, []).append(path)
                    values = [value for value in dict.fromkeys(values) if len(value) <= longest]
            elif type == "boolean":
                values = list(map(int, values))
            if values:
                row[value_column] = values
                if len(values) > 1 and len(set(values)) > 1:
                    lists.append(list_mark(value_column))
        if lists:
            row[LISTS] = [" ".join(lists)]
        for path in self._completions:
            if texts := valid_completions(source, path):
                row[self._columns[path][1]] = list({completion_key(text) for text, _ in texts})
                row[weights_column(path)] = [max(weight for _, weight in texts)]
        if self._weight:
            row[POPULARITY] = [_popularity(typed.get(self._weight, (0,))[0], self._popularity)]
        readings = () if self._pinyin in self._hidden else typed.get(self._pinyin, ())
        return row | self._name_columns(source, readings)

    def _name_columns(self, source: Source, readings: Sequence[object]) -> Row:
        terms = no_terms()
        # Only text fields are in ALL_TOKENS, so the words of other names go in JOINED as well.
        for path in sorted(self._names, key=lambda path: self._fields[path] == "text"):
            is_title = path == self._names[0]
            has_senses = not is_title or type(source.get(path)) is list
            for value in values_at(source, path):
                add_name(terms, to_text(value), readings, is_title=is_title, has_senses=has_senses)
            if self._fields[path] != "text":
                terms[JOINED] |= terms[NAMES]
        if len(terms[WHOLE]) > 2:
            add_main_senses(terms)
        return {column: [" ".join(found)] for column, found in terms.items() if found}


def _analyse(text: str) -> tuple[str, str]:
    """A text's tokens, and its words' spellings. An unspaced run has no spelling but its tokens."""
    words = split_words(fold(text))
    distinct = set(words)  # spellings are only matched, so an engine need not hear one twice
    if not (spelt := " ".join(distinct)).isascii():
        spelt = " ".join(filterfalse(is_unspaced, distinct))
    return joined_tokens(words), spelling(spelt)


def _popularity(weight: object, share: float) -> float:
    if isinstance(weight, int | float) and weight > 0:
        return 1 + share * POPULARITY_PER_DOUBLING * min(log2(1 + weight), MOST_DOUBLINGS)
    return 1.0
