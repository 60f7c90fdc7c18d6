"""Reads typed input in ever more forgiving ways, and stops at the first that finds a document.

Searches and suggestions both go through it, so they read an input alike:

1. Every word as it was typed, joined to its neighbours, as pinyin or as a synonym. The last may go on.
2. Words taken apart. Those that no document has even so are corrected.
3. If the caller allows it: a word that documents do have, but not with the others, is corrected too.
4. Words before the last may be unfinished, and pinyin may be joined to other letters or to digits.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto

from inkseek.schema.definition import Definition
from inkseek.search.columns import ALL_TOKENS, PINYIN
from inkseek.search.engine import Found, IndexSearcher
from inkseek.search.name_terms import ANY_READING
from inkseek.search.query import EVERYTHING, Query, Term, narrowed
from inkseek.search.typed import ranking
from inkseek.search.typed.corrections import Corrector
from inkseek.search.typed.input import Word
from inkseek.search.typed.parsing import parse
from inkseek.search.typed.pinyin import mixed_ways
from inkseek.search.typed.profile import SearchProfile, profile_of
from inkseek.search.typed.ranking import Ranked
from inkseek.search.typed.words import has_guessed_ways, word_query
from inkseek.text.tokens import scored_tokens

MOST_TYPOS = 4  # where more words are unknown, most of them are simply not in the collection
MOST_LOOKED_UP = 40  # words or tokens of one input

HAS_READING = Term(PINYIN, ANY_READING)


class Guesses(Enum):
    """How far an input that finds nothing as it stands is read in other ways."""

    NONE = auto()
    NO_SPELLING = auto()  # the caller has looked for typos itself
    UNKNOWN_WORDS = auto()  # so that adding a word never finds more
    ALL = auto()


def has_synonyms(definition: Definition, text: str) -> bool:
    synonyms = definition.settings.synonyms and profile_of(definition).synonyms
    return bool(synonyms and any(word.synonyms for word in parse(text, synonyms).words))


class Matcher:
    """Nothing outside `scope` is seen, so nothing outside it can change how the input is read."""

    def __init__(
        self, index: IndexSearcher, profile: SearchProfile, text: str, scope: Sequence[Query]
    ) -> None:
        self.typed = parse(text, profile.synonyms, completes_letter=profile.names_only)
        if index.lacks(HAS_READING):  # no name is Chinese, so no word need be read as pinyin
            for word in self.typed.words:
                word.spelt = ""
        self._index = index
        self._profile = profile
        self._scope = scope
        self._corrector = Corrector(index, profile, scope)
        self._frequencies: dict[str, int] = {}
        self._documents = 0
        self._has_readings = False

    def exact(self) -> Ranked:
        return ranking.all_words(self._profile, self.typed)

    def first_that_finds(
        self, run: Callable[[Ranked], Found], guesses: Guesses, *, filtered: bool
    ) -> tuple[Ranked, Found, int]:
        """The reading, what `run` found with it, and how many documents in the scope it matches.

        `run` may apply filters of its own. Those only narrow: they never cause a more forgiving reading.
        """
        for ranked in self._attempts(guesses):
            found = run(ranked)
            total = found.total or (self.count(ranked) if filtered else 0)
            if total:
                break
        return ranked, found, total

    def loose(self) -> Ranked:
        """For documents with only some of the words."""
        if not self._scope:  # words that are rare in the collection may all be absent from a part of it
            self._estimate(self.typed.telling_tokens)
        return ranking.some_words(
            self._profile, self.typed, {} if self._scope else self._frequencies, self._documents
        )

    def count(self, ranked: Ranked) -> int:
        return self._index.count([narrowed(ranked.query, self._scope)])[0]

    def _attempts(self, guesses: Guesses) -> Iterator[Ranked]:
        yield self.exact()
        typed = self.typed
        if guesses is Guesses.NONE or not (doubtful := self._doubtful()):
            return
        for word in doubtful:
            word.relax()
        known, unknown = self._known_and_unknown(doubtful)
        for word in unknown:
            word.guessed = self._has_readings and bool(word.spelt)
        may_be_pinyin = [word for word in unknown if word.guessed and has_guessed_ways(word)]
        # Beside a word that is found, pinyin with a slip is seldom an accident, and is the quicker to try.
        is_tried = not unknown or (known and may_be_pinyin == unknown)
        if is_tried:
            yield self.exact()
        if self._correct(unknown, known, guesses) or (may_be_pinyin and not is_tried):
            yield self.exact()
        if guesses is Guesses.ALL and typed.is_short and len(typed.words) > 1:
            if self._has_readings and any(word.spelt and not word.guessed for word in typed.words):
                for word in typed.words:
                    word.guessed = True
                yield self.exact()
            if self._correct_one_known():
                yield self.exact()
        if typed.is_short:
            yield from self._last_attempts(unknown, guesses)

    def _last_attempts(self, unknown: list[Word], guesses: Guesses) -> Iterator[Ranked]:
        words = self.typed.words
        for word in words:
            if self._has_readings and not word.unspaced and (guesses is Guesses.ALL or word in unknown):
                word.mixed = bool(mixed_ways(".".join(word.parts), word.completed))
            if guesses is Guesses.ALL and self._profile.has_names and word is not words[-1]:
                word.cut_short = len(word.joined) > 1 and word.joined.isalpha() and not word.is_common
        if any(word.mixed or word.cut_short for word in words):
            yield self.exact()
        if self._has_readings and (toned := [word for word in words if word.spelt_with_tone]):
            for word in toned:
                word.spelt = word.spelt_with_tone
            yield self.exact()

    def _doubtful(self) -> list[Word]:
        """In a long input, counting the documents of every word would take longer than the search."""
        words = self.typed.words[:MOST_LOOKED_UP]
        if self.typed.is_short or self._scope or self._profile.names_only:
            return words
        self._estimate(self.typed.telling_tokens)
        absent = {token for token, frequency in self._frequencies.items() if not frequency}
        return [word for word in words if any(absent.intersection(scored_tokens(p)) for p in word.parts)]

    def _known_and_unknown(self, doubtful: list[Word]) -> tuple[list[Query], list[Word]]:
        """Queries for the words that some document has, and the words that none has."""
        words = [word for word in doubtful if not word.is_common]
        queries = [word_query(self._profile, word) for word in words]
        readings, *counts = self._index.estimate([HAS_READING, *(narrowed(q, self._scope) for q in queries)])
        self._has_readings = bool(readings)
        known = [query for query, count in zip(queries, counts, strict=True) if count and self.typed.is_short]
        unknown = [word for word, count in zip(words, counts, strict=True) if not count]
        return known, sorted(unknown, key=lambda word: -len(word.parts[0]))[:MOST_TYPOS]

    def _correct(self, unknown: list[Word], known: list[Query], guesses: Guesses) -> bool:
        """Returns whether any word was replaced."""
        for word in unknown:
            may_be_corrected = self._has_readings if word.unspaced else guesses is not Guesses.NO_SPELLING
            if not may_be_corrected:
                continue
            meant = self._corrector.candidates(word, known)
            if not meant and self.typed.is_short and not (word.guessed and has_guessed_ways(word)):
                meant = self._corrector.as_two_words(word)
            if meant:
                word.correct(meant)
        return any(word.lookalikes for word in unknown)

    def _correct_one_known(self) -> bool:
        """Only from names, since nearly any two words are one typo from two words of some long text."""
        words = self.typed.words
        queries = [word_query(self._profile, word) for word in words]
        for index, word in enumerate(words):
            near = None if word.lookalikes else self._corrector.nearby_in_names(word)
            if near and (meant := self._corrector.likeliest(near, queries[:index] + queries[index + 1 :])):
                word.correct(meant)
                return True
        return False

    def _estimate(self, tokens: list[str]) -> None:
        if new := list(set(tokens[:MOST_LOOKED_UP]) - self._frequencies.keys()):
            self._documents, *counts = self._index.estimate(
                [EVERYTHING, *(Term(ALL_TOKENS, each) for each in new)]
            )
            self._frequencies.update(zip(new, counts, strict=True))
