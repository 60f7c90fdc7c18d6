"""Builds the queries for typed input: which documents match, and in what order. All engines share it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from inkseek import limits
from inkseek.search.columns import TITLE
from inkseek.search.query import (
    EVERYTHING,
    NOTHING,
    Bool,
    Boost,
    Phrase,
    Query,
    Term,
    all_of,
    any_of,
    boosted,
    phrase,
)
from inkseek.search.readings import reading_queries
from inkseek.search.rows import title_key
from inkseek.search.typed.parsing import Input, Word
from inkseek.search.typed.profile import Profile
from inkseek.search.typed.words import PARTICLES, completions, phrase_query, token_query, word_query
from inkseek.text.tokens import STOP_WORDS, is_unspaced, joined_tokens, pairs, spelling, stem

# Scores
PINYIN_OF_ALL = 20.0  # several words that spell one stretch of a title are no accident
# Factors
WHOLE_TITLE = 0.6  # of the title's weight, for a title that is just what was typed
UNSTEMMED = 0.5
PARTIAL = 0.0001  # puts documents with only some of the words behind all the others
NEIGHBOURS = 0.2  # for two words of a long question that also stand together in the document
LONG_BONUS = 0.3  # a title says less about a long question than about a few words


def all_words(profile: Profile, typed: Input, *, thorough: bool = True) -> Query:
    """Documents with every word. Looking at how the words stand is `thorough`, and costs by the match."""
    required = [word_query(profile, word) for word in typed.words]
    if spelt := typed.spelt:
        required = [any_of([all_of(required), *reading_queries(spelt, unfinished=True, score=PINYIN_OF_ALL)])]
    bonuses = _in_weighty_fields(profile, typed.telling_tokens, 1)
    parts = typed.parts
    if profile.title and parts:
        bonuses.append(Boost(Term(TITLE, title_key(parts)), WHOLE_TITLE * profile.title.weight))
    if thorough and parts:
        tokens = joined_tokens(parts).split()
        if len(parts) > 1 or len(tokens) > 3:  # more than one word, or than one pair of characters
            places = profile.places + profile.bonuses
            bonuses += [boosted(Phrase(place.tokens, tokens), place.weight) for place in places]
        elif profile.title:  # "Godfather" before "Godfathers"
            bonuses.append(
                Boost(Term(profile.title.words, spelling(parts[0])), UNSTEMMED * profile.title.weight)
            )
    return _with_operators(profile, typed, required, bonuses)


def some_words(profile: Profile, typed: Input) -> Query:
    """Documents with every word, then those with any that is not too common to tell anything."""
    telling = [word for word in typed.words if not word.is_common and word.parts[0] not in PARTICLES]
    parts = [query for word in telling for query in _partly(profile, word)]
    partial = _with_operators(
        profile, typed, [any_of(parts)], _in_weighty_fields(profile, typed.telling_tokens, 1)
    )
    return any_of([all_words(profile, typed), Boost(partial, PARTIAL)])


def best_matches(profile: Profile, typed: Input, common: set[str]) -> Query:
    """For a long question: any of its telling words, by BM25. The `common` tokens only add to the score."""
    room = limits.CLAUSE_COUNT * 3 // 4 // (len(profile.places) or 1) or 1  # the rest is for filters
    tokens = Counter(typed.telling_tokens)
    scored = {token: boosted(token_query(profile, token), (1 + times) / 2) for token, times in tokens.items()}
    matching = [query for token, query in scored.items() if token not in common] or list(scored.values())
    matching += [phrase_query(profile, synonym) for word in typed.words for synonym in word.synonyms]
    del matching[room:]
    if (last := typed.words[-1]).completed:
        matching += completions(profile, last)
    if spelt := typed.spelt:
        matching += reading_queries(spelt, unfinished=True, score=PINYIN_OF_ALL)
    # Single characters cannot make a match, but they do tell matches apart.
    runs = [word.parts[0] for word in typed.words if word.unspaced and len(word.parts[0]) > 1]
    characters = list(dict.fromkeys("".join(runs)))
    bonuses = [query for token, query in scored.items() if token in common] if scored.keys() - common else []
    bonuses += _in_weighty_fields(profile, [*tokens, *characters], LONG_BONUS)
    bonuses += [token_query(profile, character) for character in characters]
    bonuses += [
        Boost(phrase_query(profile, list(pair)), NEIGHBOURS)
        for pair in dict.fromkeys(pairwise(typed.parts))
        if STOP_WORDS.isdisjoint(pair)
        and not any(map(is_unspaced, pair))
        and not common.issuperset(map(stem, pair))
    ]
    return _with_operators(profile, typed, [any_of(matching)], bonuses[: max(room - len(matching), 0)])


def _partly(profile: Profile, word: Word) -> list[Query]:
    if word.unspaced and len(word.parts[0]) > 2:
        return [token_query(profile, pair) for pair in pairs(word.parts[0])]
    return [word_query(profile, Word(word.parts, word.span, synonyms=word.synonyms))]


def _in_weighty_fields(profile: Profile, tokens: list[str], factor: float) -> list[Query]:
    return [
        boosted(Term(place.tokens, token), place.weight * factor)
        for token in tokens
        for place in profile.bonuses
    ]


def _with_operators(
    profile: Profile, typed: Input, required: Sequence[Query], optional: Sequence[Query]
) -> Query:
    if not (typed.phrases or typed.excluded):
        if required:
            return Bool(must=required, should=optional)
        return NOTHING if typed.text.strip() else EVERYTHING
    in_weighty_fields = [
        boosted(phrase(place.tokens, joined_tokens(words).split()), place.weight)
        for words in typed.phrases
        for place in profile.bonuses
    ]
    return Bool(
        must=[*required, *(phrase_query(profile, words) for words in typed.phrases)] or [EVERYTHING],
        should=[*optional, *in_weighty_fields],
        must_not=[phrase_query(profile, words) for words in typed.excluded],
    )
