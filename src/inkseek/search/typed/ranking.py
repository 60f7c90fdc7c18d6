"""Builds the queries for typed input. Every rule of matching and ranking is here, for all engines."""

from collections.abc import Sequence

from inkseek import limits
from inkseek.search.query import (
    EVERYTHING,
    NOTHING,
    Bool,
    Boost,
    Column,
    Constant,
    Phrase,
    Prefix,
    Query,
    Term,
    all_of,
    any_of,
    boosted,
    phrase,
)
from inkseek.search.readings import reading_queries
from inkseek.search.typed.parsing import Input, Word
from inkseek.search.typed.profile import Profile
from inkseek.text import pinyin
from inkseek.text.tokens import STOP_WORDS, is_unspaced, joined_tokens, pairs, scored_tokens, spelling, stem

# Scores, beside BM25's 1 to 10 for a word
UNFINISHED = 0.05
UNFINISHED_IN_TITLE = 0.1
PINYIN = 0.04
PINYIN_OF_ALL = 20.0  # several words that spell one stretch of a title are no accident
# Factors
SYNONYM = 0.7
LOOKALIKE = 0.05
PARTIAL = 0.0001  # puts documents with only some of the words behind all the others
LONG_BONUS = 0.3  # a title says less about a long question than about a few words

PARTICLES = frozenset("的了之和与の")  # a text need not have these where the query has them


class Ranking:
    def __init__(self, profile: Profile, typed: Input) -> None:
        self._profile = profile
        self._input = typed
        self.words = profile.synonyms.applied(typed.words) if profile.synonyms else typed.words

    def all_words(self, *, complete_everywhere: bool) -> Query:
        """Documents with every word. The last is completed in titles, and on request in all the text."""
        required = [self.word(word, complete_everywhere=complete_everywhere) for word in self.words]
        if len(required) > 1 and (spelt := self.spelt_together()):
            required = [any_of([all_of(required), *self._readings(spelt, True, PINYIN_OF_ALL)])]
        return self._with_operators(required, self._bonuses())

    def some_words(self) -> Query:
        """Documents with every word, then those with any that is not too common to tell anything."""
        telling = [word for word in self.words if not word.is_common]
        parts = [
            any_of([self._anywhere(token) for token in pairs(word.parts[0])])
            if word.unspaced and len(word.parts[0]) > 2
            else self.word(word, complete_everywhere=False)
            for word in telling
            if not (word.unspaced and word.parts[0] in PARTICLES)
        ]
        partial = Boost(self._with_operators([any_of(parts)], self._bonuses()), PARTIAL)
        return any_of([self.all_words(complete_everywhere=True), partial])

    def has_parts(self) -> bool:
        """Whether a document can match in part."""
        return len(self.words) > 1 or any(word.unspaced and len(word.parts[0]) > 2 for word in self.words)

    def best_matches(self) -> Query:
        """For a long question: any of its telling words, by BM25."""
        tokens, characters = self.telling_tokens(), self._characters()
        profile, room = self._profile, limits.CLAUSE_COUNT * 3 // 4
        matching = [self._anywhere(token) for token in tokens[: max(room // (len(profile.places) or 1), 1)]]
        if (last := self.words[-1]).unfinished and len(last.parts[-1]) > 2 and not last.is_common:
            matching += self._completions(spelling(last.parts[-1]), everywhere=True)
        if spelt := self.spelt_together():
            matching += self._readings(spelt, True, PINYIN_OF_ALL)
        extras = [
            boosted(Term(place.tokens, token), place.weight * LONG_BONUS)
            for token in tokens + characters
            for place in profile.bonuses
        ] + [self._anywhere(character) for character in characters]
        room -= len(matching) * len(profile.places)
        return self._with_operators([any_of(matching)], extras[: max(room // (len(profile.places) or 1), 0)])

    def telling_tokens(self) -> list[str]:
        """Stems and pairs, without the commonest words unless there are no others."""
        parts = [part for word in self.words for each in (word.parts, *word.synonyms) for part in each]
        parts = [part for part in parts if part not in STOP_WORDS] or parts
        return list(dict.fromkeys(token for part in parts for token in scored_tokens(part)))

    def word(self, word: Word, *, complete_everywhere: bool) -> Query:
        """Every way in which a document can have this word."""
        if word.unspaced:
            ways = [self._part(word.parts[0])]
        else:
            *leading, last = word.parts
            ways = [self._part(last)]
            if word.unfinished and (complete_everywhere or len(last) > 1):
                ways += self._completions(spelling(last), everywhere=complete_everywhere)
            if leading:
                ways = [
                    all_of([*map(self._part, leading), any_of(ways)]),
                    self._anywhere(stem("".join(word.parts))),
                ]
            if spelt := self.spelt(word):
                ways += self._readings(spelt, word.unfinished, PINYIN)
            ways += [Boost(self._part(other), LOOKALIKE) for other in word.lookalikes]
        ways += [Boost(self._phrase(synonym), SYNONYM) for synonym in word.synonyms]
        return any_of(ways)

    def spelt(self, word: Word) -> str:
        """The word as pinyin, or "" if it cannot be."""
        letters = "".join(word.parts)
        if word.unspaced or not letters.isascii():
            return ""
        if letters.isalpha() and self._input.text.isascii():
            return letters
        start, end = self._input.original(word)
        letters = spelling(pinyin.typed(self._input.text[start:end]))
        return letters if letters.isalpha() and letters.isascii() else ""

    def spelt_together(self) -> str:
        spelt = list(map(self.spelt, self.words))
        return "".join(spelt) if len(spelt) > 1 and all(spelt) else ""

    def _readings(self, spelt: str, unfinished: bool, score: float) -> list[Query]:
        return reading_queries(spelt, unfinished=unfinished, score=score) if self._profile.title else []

    def _part(self, part: str) -> Query:
        if len(part) <= 2 or not is_unspaced(part):
            return self._anywhere(part if is_unspaced(part) else stem(part))
        # With no dictionary to say where its words end, each character must be in some pair that is found.
        around = [
            pairs(part[max(at - 1, 0) : at + 2]) for at in range(len(part)) if part[at] not in PARTICLES
        ]
        return all_of(
            [any_of([self._anywhere(pair) for pair in either]) for either in around or [pairs(part)]]
        )

    def _anywhere(self, token: str) -> Query:
        places = self._profile.places
        if len(places) == 1 and places[0].weight == 1:
            return Term(places[0].tokens, token)
        return any_of([boosted(Term(place.tokens, token), place.weight) for place in places])

    def _phrase(self, words: list[str]) -> Query:
        tokens = joined_tokens(words).split()
        return any_of([boosted(phrase(place.tokens, tokens), place.weight) for place in self._profile.places])

    def _completions(self, beginning: str, *, everywhere: bool) -> list[Query]:
        title = self._profile.title
        scores: dict[Column, float] = {
            place.words: UNFINISHED for place in self._profile.places if everywhere
        }
        if title:
            scores[title.words] = UNFINISHED_IN_TITLE
        return [Constant(Prefix(column, beginning), score) for column, score in scores.items()]

    def _bonuses(self) -> list[Query]:
        """More for words in a weighty field, and for words that stand together as they were typed."""
        tokens = self.telling_tokens()
        bonuses = [
            boosted(Term(place.tokens, token), place.weight)
            for place in self._profile.bonuses
            for token in tokens
        ]
        parts = [part for word in self.words for part in word.parts]
        if (title := self._profile.title) and len(parts) > 1:
            bonuses.append(Phrase(title.tokens, joined_tokens(parts).split()))
        bonuses += [
            self._phrase(word.parts) for word in self.words if word.unspaced and len(word.parts[0]) > 2
        ]
        return bonuses

    def _characters(self) -> list[str]:
        runs = (word.parts[0] for word in self.words if word.unspaced and len(word.parts[0]) > 1)
        return list(dict.fromkeys("".join(runs)))

    def _with_operators(self, required: Sequence[Query], optional: Sequence[Query]) -> Query:
        typed = self._input
        if not (typed.phrases or typed.excluded):
            if required:
                return Bool(must=required, should=optional)
            return NOTHING if typed.text.strip() else EVERYTHING
        in_bonus_fields = [
            boosted(phrase(place.tokens, joined_tokens(words).split()), place.weight)
            for words in typed.phrases
            for place in self._profile.bonuses
        ]
        return Bool(
            must=[*required, *map(self._phrase, typed.phrases)] or [EVERYTHING],
            should=[*optional, *in_bonus_fields],
            must_not=[self._phrase(words) for words in typed.excluded],
        )
