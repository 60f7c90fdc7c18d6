"""Searching among a facet's values: every typed word must begin a word of the value."""

from inkseek.schema.definition import Definition
from inkseek.search.columns import tokens_column, words_column
from inkseek.search.query import EVERYTHING, Prefix, Query, Term, all_of
from inkseek.text.fold import Span, fold
from inkseek.text.highlight import MatchFinder, merge
from inkseek.text.tokens import is_unspaced, scored_tokens, spelling, split_words

MOST_WORDS = 10


class FacetQuery:
    def __init__(self, text: str) -> None:
        self._words = list(dict.fromkeys(map(spelling, split_words(fold(text)))))

    def documents(self, definition: Definition, field: str) -> Query:
        """Those that may hold a matching value, so that a rare one is not lost among the common."""
        if definition.fields.get(field) != "text":
            return EVERYTHING
        return all_of(
            [
                Term(tokens_column(field), scored_tokens(word)[0])
                if is_unspaced(word)
                else Prefix(words_column(field), word)
                for word in self._words[:MOST_WORDS]
            ]
        )

    def among(self, values: list[str]) -> dict[str, list[Span]]:
        """The matching values, in the same order, with where they match."""
        matching: dict[str, list[Span]] = {value: [] for value in values}
        for word in self._words:
            left = list(matching)
            marker = MatchFinder(tokens=[word]) if is_unspaced(word) else MatchFinder(prefixes=[word])
            matching = {
                left[at]: merge(matching[left[at]] + spans) for at, spans in marker.spans(left).items()
            }
        return matching
