"""The query for documents that are like a given one in their words."""

from collections import Counter
from math import log

from inkseek.schema.coercion import to_text
from inkseek.schema.definition import Definition, Source
from inkseek.schema.paths import values
from inkseek.search.columns import ALL_TOKENS, title_field
from inkseek.search.filters import equals
from inkseek.search.query import Boost, Constant, Query, Term, any_of
from inkseek.text.fold import fold
from inkseek.text.tokens import STOP_WORDS, is_unspaced, pairs, split_words, stem

QUERY_TOKENS = 24
TITLE_REPEATS = 3
READ_CHARS = 20_000  # of each field: its beginning says what a text is about
TAG_SCORE = 6.0  # about what two rare words in common score
TAGS = 12


def sharing_words(definition: Definition, source: Source) -> Query:
    """Scores documents by what they share with `source`, in its text and its `tags`."""
    counts: Counter[str] = Counter()
    title = title_field(definition)
    for path, type in definition.fields.items():
        if type == "text":
            for value in values(source, path):
                counts.update(_tokens(to_text(value)) * (TITLE_REPEATS if path == title else 1))
    # The engine's scoring adds what these counts lack: how rare each token is.
    shared: list[Query] = [
        Boost(Term(ALL_TOKENS, token), 1 + log(count)) for token, count in counts.most_common(QUERY_TOKENS)
    ]
    shared += [
        Constant(equals(definition, "tags", [tag]), TAG_SCORE) for tag in values(source, "tags")[:TAGS]
    ]
    return any_of(shared)


def _tokens(text: str) -> list[str]:
    tokens = []
    for word in split_words(fold(text[:READ_CHARS])):
        if is_unspaced(word):
            tokens += pairs(word)
        elif len(word) > 1 and word not in STOP_WORDS and not word.isdigit():
            tokens.append(stem(word))
    return tokens
