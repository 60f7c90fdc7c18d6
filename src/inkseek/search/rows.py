"""Turns a document into the row that an engine stores: a list of values for each column."""

from itertools import filterfalse
from math import log2
from typing import Any
from zlib import crc32

from inkseek.schema.coercion import typed_values
from inkseek.schema.definition import Definition, Source
from inkseek.search.columns import (
    ALL_TOKENS,
    ALL_WORDS,
    ID,
    OVERSIZED,
    PINYIN,
    POPULARITY,
    SHUFFLE,
    TITLE,
    title_field,
    tokens_column,
    value_column,
    words_column,
)
from inkseek.search.query import Column
from inkseek.search.readings import reading_keys
from inkseek.text.fold import fold
from inkseek.text.memo import Memo
from inkseek.text.tokens import is_unspaced, joined_tokens, spelling, split_words

Row = dict[Column, list[Any]]

FORMAT = 4  # raise it when analysis, or the way an engine stores rows, changes: every index is then rebuilt

# The longest value that can be matched whole: Elasticsearch's default for text, and Lucene's own limit.
WHOLE_CHARS = {"text": 256, "keyword": 8191}
ARTICLES = ("the", "a", "an")
TITLE_KEY_CHARS = 100
REPEATED_CHARS, REMEMBERED = 30, 20_000
POPULARITY_PER_DOUBLING = 0.01  # enough to order equal matches, too little to bury a better one


class Rows:
    def __init__(self, definition: Definition) -> None:
        self._fields = definition.fields
        self._weight = definition.settings.weight
        self._title = title_field(definition)
        self._analysed = Memo(_analyse, REMEMBERED)
        self._columns = {
            path: (type, value_column(path, type), tokens_column(path), words_column(path))
            for path, type in definition.fields.items()
        }

    def row(self, id: str, source: Source) -> Row:
        typed = typed_values(self._fields, source)
        all_tokens: list[str] = []
        all_words: list[str] = []
        row: Row = {ID: [id], SHUFFLE: [crc32(id.encode())], ALL_TOKENS: all_tokens, ALL_WORDS: all_words}
        for path, values in typed.items():
            type, value_column, tokens_column, words_column = self._columns[path]
            if type == "text":
                tokens = row[tokens_column] = []
                words = row[words_column] = []
                is_title = path == self._title
                for text in values:
                    # Tags, names and the like come again and again.
                    is_repeated = not is_title and len(text) <= REPEATED_CHARS
                    split, as_tokens, as_words = self._analysed[text] if is_repeated else _analyse(text)
                    tokens.append(as_tokens)
                    words.append(as_words)
                    if is_title:
                        _add_title(row, text, split)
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
        if self._weight:
            row[POPULARITY] = [_popularity(typed.get(self._weight, (0,))[0])]
        return row


def _add_title(row: Row, title: str, words: list[str]) -> None:
    row.setdefault(TITLE, []).append(title_key(words))
    if not title.isascii() and (keys := reading_keys(title)):
        row.setdefault(PINYIN, []).append(keys)


def title_key(words: list[str]) -> str:
    """People leave out a title's opening article, and its spaces too: Spiderman."""
    kept = words[1:] if len(words) > 1 and words[0] in ARTICLES else words
    return spelling("".join(kept))[:TITLE_KEY_CHARS]


def _analyse(text: str) -> tuple[list[str], str, str]:
    """A text's words, their tokens, and their spellings. An unspaced run has no spelling but its tokens."""
    words = split_words(fold(text))
    distinct = set(words)  # spellings are only matched, so an engine need not hear one twice
    if not (spelt := " ".join(distinct)).isascii():
        spelt = " ".join(filterfalse(is_unspaced, distinct))
    return words, joined_tokens(words), spelling(spelt)


def _popularity(weight: object) -> float:
    if isinstance(weight, int | float) and weight > 0:
        return 1 + POPULARITY_PER_DOUBLING * log2(1 + weight)
    return 1.0
