"""Corrects typos from the words of documents that the request may see, so that a correction leaks nothing."""

from collections.abc import Iterator, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from inkseek.schema.coercion import to_text
from inkseek.schema.paths import values
from inkseek.search.engine import Plan, Reading
from inkseek.search.query import Bool, Fuzzy, Query, Regexp, Terms, any_of, narrowed
from inkseek.search.typed.parsing import Input, Word
from inkseek.search.typed.profile import Profile
from inkseek.search.typed.words import word_query
from inkseek.text import typos
from inkseek.text.fold import fold
from inkseek.text.tokens import spelling, split_words

MOST_TYPOS = 4  # where more words are unknown, most of them are simply not in the collection
SAMPLE = 8  # documents read at a time, to learn which words a fuzzy query matched
ROUNDS = 3
LOOKALIKES = 3
LONGEST = 30
UNFINISHED_FROM = 5  # letters: with fewer, a typo in a beginning could be almost any word


class Corrector:
    def __init__(self, index: Reading, profile: Profile, scope: Sequence[Query]) -> None:
        self._index = index
        self._profile = profile
        self._scope = scope

    def correct(self, typed: Input) -> str | None:
        """Replace each word that no document has, and return the text as it then reads."""
        doubtful = [word for word in typed.words if _may_be_misspelt(word)]
        if not doubtful:
            return None
        queries = [word_query(self._profile, word) for word in doubtful]
        counts = self._index.count([narrowed(query, self._scope) for query in queries])
        unknown = [word for word, count in zip(doubtful, counts, strict=True) if not count]
        longest = sorted(unknown, key=lambda word: -len(word.parts[0]))[:MOST_TYPOS]
        known = [query for query, count in zip(queries, counts, strict=True) if count and typed.is_short]
        text = typed.text
        for word in sorted(longest, key=lambda word: word.span, reverse=True):
            if candidates := self._candidates(word, known):
                start, end = typed.original(word)
                text = text[:start] + candidates[0] + text[end:]
                word.parts, word.lookalikes = candidates[:1], candidates[:LOOKALIKES]
                word.completed, word.spelt = False, ""
        return None if text == typed.text else text

    def _candidates(self, word: Word, known: list[Query]) -> list[str]:
        """The likeliest first. Words that occur with the rest of the query are preferred."""
        wrong = spelling(word.parts[0])
        for near, is_beginning in self._neighbourhoods(wrong, word.is_last):
            found = self._words_matching(near, known, wrong, is_beginning)
            if known and not found:
                found = self._words_matching(near, [], wrong, is_beginning)
            if len(found) < 2:
                if found:
                    return list(found)
                continue
            counts = self._index.count([narrowed(self._having([right]), self._scope) for right in found])
            scores = {
                right: typos.score(found[right], count) for right, count in zip(found, counts, strict=True)
            }
            return sorted(found, key=lambda right: (scores[right], right))
        return []

    def _neighbourhoods(self, wrong: str, unfinished: bool) -> Iterator[tuple[Query, bool]]:
        """Queries for ever less likely corrections, each with whether it matches only their beginnings."""
        columns = [place.words for place in self._profile.places]
        for distance in range(1, typos.allowed(wrong) + 1):
            yield any_of([Fuzzy(column, wrong, distance) for column in columns]), False
        if unfinished and len(wrong) >= UNFINISHED_FROM:
            yield any_of([Regexp(column, _beginnings(wrong)) for column in columns]), True

    def _words_matching(
        self, near: Query, known: list[Query], wrong: str, is_beginning: bool
    ) -> dict[str, float]:
        """Engines say which documents a fuzzy query matches, but not which words, so some are read."""
        found: dict[str, float] = {}
        for _ in range(ROUNDS):
            query = Bool(must=[near], filter=[*self._scope, *known], must_not=[self._having(list(found))])
            sample = self._index.search(Plan(query, size=SAMPLE, fields=self._profile.fields))
            texts = (
                to_text(value)
                for match in sample.matches
                for path in self._profile.fields
                for value in values(match.source, path)
            )
            words = set(split_words(spelling(" ".join(map(fold, texts)))))
            found |= _costs(wrong, list(words), is_beginning)
            if sample.total <= SAMPLE or not found:
                break
        return found

    def _having(self, words: list[str]) -> Query:
        return any_of([Terms(place.words, words) for place in self._profile.places if words])


def _may_be_misspelt(word: Word) -> bool:
    text = spelling(word.parts[0])
    is_plain = len(word.parts) == 1 and not word.unspaced and text.isalpha()
    return is_plain and typos.allowed(text) > 0 and len(text) <= LONGEST and not word.is_common


def _beginnings(wrong: str) -> str:
    """A pattern for the words that begin one typo away. The first letter is trusted, to keep it quick."""
    slips = set()
    for at in range(1, len(wrong)):
        head, tail = wrong[1:at], wrong[at + 1 :]
        slips |= {f"{head}[a-z]?{tail}", f"{head}[a-z]{wrong[at:]}", f"{head}{tail[:1]}{wrong[at]}{tail[1:]}"}
    return f"{wrong[0]}({'|'.join(sorted(slips))}).*"


def _costs(wrong: str, words: list[str], is_beginning: bool) -> dict[str, float]:
    if is_beginning:
        meant = [
            (word, word[: len(wrong) + extra])
            for word in words
            if word[0] == wrong[0]
            for extra in (-1, 0, 1)
        ]
        meant = [(word, beginning) for word, beginning in meant if OSA.distance(wrong, beginning) <= 1]
    else:
        near = process.extract(
            wrong, words, scorer=OSA.distance, score_cutoff=typos.allowed(wrong), limit=None
        )
        meant = [(word, word) for word, _, _ in near]
    costs: dict[str, float] = {}
    for word, text in meant:
        if (cost := typos.cost(wrong, text)) is not None:
            costs[word] = min(cost, costs.get(word, cost))
    return costs
