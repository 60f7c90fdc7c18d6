"""Builds the queries for typed input: which documents match, and in what order. All engines share it.

Each comes in two parts. The first is made of plain terms, and runs over the whole index. What costs more,
such as phrases, is in the second, which the engine adds to the scores of the best few.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

from inkseek import limits
from inkseek.search import name_terms
from inkseek.search.columns import JOINED, NAMES, PINYIN, WHOLE
from inkseek.search.query import (
    EVERYTHING,
    NOTHING,
    Best,
    Bool,
    Boost,
    Constant,
    Phrase,
    Query,
    Term,
    Terms,
    any_of,
    boosted,
    phrase,
)
from inkseek.search.typed import pinyin
from inkseek.search.typed.input import Input
from inkseek.search.typed.profile import FAINT, NAME_SCORE, TEXT_SCORE, SearchProfile
from inkseek.search.typed.words import (
    JOINED_OR_SPLIT,
    phrase_query,
    phrase_tokens,
    token_query,
    word_bonuses,
    word_query,
)
from inkseek.text import compounds
from inkseek.text.pinyin import with_needed_breaks
from inkseek.text.pinyin.own_readings import toned
from inkseek.text.tokens import STOP_WORDS, is_unspaced, pairs, stem

# What a name that is all of the input adds, in multiples of what its words score in the title. It is so much
# that popularity, and not where else the words happen to stand, decides among such names.
WHOLE_WITH_TONES, WHOLE_TITLE, WHOLE_MAIN_SENSE, WHOLE_OTHER = 400, 200, 102, 100
# "(concept of) time". At the usual popularity, it passes the plain sense of a word that is 100 times rarer.
WHOLE_SPECIAL_SENSE = 93
# What words add for standing together as they were typed, as a share of one word's score in a name.
TOGETHER = 0.25
# In a loose match, as shares of BM25:
NEIGHBOURS = 0.2  # two words that also stand together in the document
WEIGHTY = 0.3  # a title says less about a question than about a few words

# A loose match needs one of the input's rarest words: as many of them as bring in this many documents.
CANDIDATES = 4000
EVERYWHERE = 0.2  # a word in such a share of the documents adds so little that only the best few need it
# One query may hold the words twice, as all of them and as some. A quarter of the limit is for filters.
CLAUSES = limits.CLAUSE_COUNT // 4
BONUSES = limits.CLAUSE_COUNT // 8

# Not an ordinal such as "7th", which other languages write in their own ways.
has_digit = re.compile(r"(?!\d+(?:st|nd|rd|th)$).*\d").match


class Ranked(NamedTuple):
    query: Query
    rescore: Query | None = None


def all_words(profile: SearchProfile, typed: Input) -> Ranked:
    """Documents with every word. Of very long input, that is every word that the engines have room for."""
    required = _within(CLAUSES, (word_query(profile, word) for word in typed.words))
    of_words = (bonus for word in typed.words for bonus in word_bonuses(profile, word))
    in_names = chain(of_words, _together_in_names(profile, typed))
    # So many words leave few documents, so where they stand need only be asked of the best.
    early, late = (in_names, ()) if typed.is_short or profile.names_only else ((), in_names)
    bonuses = _within(BONUSES, chain(_whole_names(profile, typed), early)) if required else ()
    rescore = _within(BONUSES, chain(_together_in_text(profile, typed), late))
    return Ranked(_with_operators(profile, typed, required, bonuses), any_of(rescore) if rescore else None)


def some_words(
    profile: SearchProfile, typed: Input, frequencies: Mapping[str, int], documents: int
) -> Ranked:
    """Documents that share most with the input, by BM25. `frequencies` may lack any of its tokens."""
    tokens = Counter(typed.telling_tokens)
    others = [each for word in typed.words for each in word.synonyms]
    others += [[word.joined] for word in typed.words if word.joined and len(word.parts) > 1]
    rare: list[Query] = [
        boosted(phrase(place.tokens, phrase_tokens(each)), place.weight)
        for each in others
        for place in profile.places
    ]
    common: list[Query] = []
    commonest: list[Query] = []
    candidates = 0
    for token in sorted(tokens, key=lambda token: frequencies.get(token, 0)):
        scored = boosted(token_query(profile, token), (1 + tokens[token]) / 2)
        frequency = frequencies.get(token, 0)
        is_everywhere = frequency > documents * EVERYWHERE
        (rare if candidates < CANDIDATES else commonest if is_everywhere else common).append(scored)
        candidates += frequency
    matching = _within(CLAUSES, rare + common)
    if typed.phrases:  # those are enough to make a match
        query = _with_operators(profile, typed, [], matching)
    else:
        query = _with_operators(profile, typed, [any_of(matching[: len(rare)])], matching[len(rare) :])

    # Single characters cannot make a match, but they do tell matches apart.
    runs = [word.parts[0] for word in typed.words if word.unspaced and len(word.parts[0]) > 1]
    characters = list(dict.fromkeys("".join(runs)))
    bonuses = commonest + [
        boosted(Term(place.tokens, token), (place.weight - 1) * WEIGHTY)
        for token in (*tokens, *characters)
        for place in profile.weighty
    ]
    bonuses += [token_query(profile, character) for character in characters]
    bonuses += [
        Boost(phrase(place.tokens, phrase_tokens(pair)), NEIGHBOURS * place.weight)
        for pair in dict.fromkeys(pairwise(typed.parts))
        if STOP_WORDS.isdisjoint(pair) and not any(map(is_unspaced, pair))
        for place in profile.places
    ]
    return Ranked(query, any_of(_within(CLAUSES, bonuses)) if bonuses else None)


def decisive(profile: SearchProfile, typed: Input) -> list[Query]:
    """What must hold of a document that is found in another way than by its words, as filters."""
    numbers = [word for word in typed.words if typed.is_short and has_digit("".join(word.parts))]
    if not (numbers or typed.phrases or typed.excluded):
        return []
    return [_with_operators(profile, typed, [word_query(profile, word) for word in numbers], ())]


def whole_title(typed: Input) -> Query:
    return Term(WHOLE, name_terms.TITLE + name_terms.whole_key(typed.parts))


def _whole_names(profile: SearchProfile, typed: Input) -> Iterator[Query]:
    if not (score := profile.whole_score * len(typed.words)):
        return
    parts = typed.parts
    key = name_terms.whole_key(parts)
    ways: list[Query] = [Constant(whole_title(typed), score * WHOLE_TITLE)]
    others = []
    if profile.has_names:
        senses = [key, name_terms.whole_key(parts[1:])] if parts[0] == "to" and len(parts) > 1 else [key]
        others = [name_terms.SENSE + each for each in senses]
        main = Terms(WHOLE, [name_terms.MAIN_SENSE + each for each in senses])
        special = Terms(WHOLE, [name_terms.SPECIAL_SENSE + each for each in senses])
        ways += [Constant(main, score * WHOLE_MAIN_SENSE), Constant(special, score * WHOLE_SPECIAL_SENSE)]
    if spelt := typed.spelt:
        others.append(name_terms.READING + with_needed_breaks(spelt))
        if tones := toned(typed.text):
            ways.append(Constant(Term(WHOLE, name_terms.READING + tones), score * WHOLE_WITH_TONES))
    yield Best([*ways, Constant(Terms(WHOLE, others), score * WHOLE_OTHER)])


def _together_in_names(profile: SearchProfile, typed: Input) -> Iterator[Query]:
    score = profile.name_score * TOGETHER
    if profile.has_names:
        yield from (Constant(Term(JOINED, pair), score) for _, pair in compounds.joins(typed.parts, 2))
        for join in dict.fromkeys(join for word in typed.words for join in word.joins):
            yield Constant(Term(NAMES, stem(join.text)), profile.title_score * JOINED_OR_SPLIT * join.words)
        for word in typed.words:
            if word.unspaced and len(word.parts[0]) > 2:
                yield from (Constant(Term(NAMES, pair), score) for pair in pairs(word.parts[0]))
    if score and (spelt := "'".join(word.spelt for word in typed.words if word.spelt)):
        score *= FAINT if typed.words[0].is_alone else 1
        yield from (Constant(Terms(PINYIN, either), score) for either in pinyin.neighbours(spelt))


def _together_in_text(profile: SearchProfile, typed: Input) -> Iterator[Query]:
    """As a phrase, "the film" says no more than "film" does, but "to be or not" says much more."""
    if profile.names_only or len(typed.telling_tokens) < 2:
        return
    if len(tokens := phrase_tokens(typed.parts)) > 2 or not STOP_WORDS.issuperset(tokens):
        together = Best([Phrase(place.tokens, tokens) for place in profile.places])
        yield Constant(together, NAME_SCORE * TEXT_SCORE * TOGETHER)


def _within(clauses: int, queries: Iterable[Query]) -> list[Query]:
    """The first query, and as many more as fit."""
    kept: list[Query] = []
    for query in queries:
        clauses -= _clauses_in(query)
        if kept and clauses < 0:
            break
        kept.append(query)
    return kept


def _clauses_in(query: Any) -> int:
    """As Lucene counts them. Every search runs this, and a walk with `leaves` is much slower."""
    kind = type(query)
    if kind is Constant or kind is Boost:
        return _clauses_in(query.query)
    if kind is Bool:
        return sum(map(_clauses_in, query.must or query.should))
    if kind is Best:
        return sum(map(_clauses_in, query.queries))
    return len(query.tokens) if kind is Phrase else 1


def _with_operators(
    profile: SearchProfile, typed: Input, required: Sequence[Query], optional: Sequence[Query]
) -> Query:
    if not (typed.phrases or typed.excluded):
        if required:
            return Bool(must=required, should=optional)
        return NOTHING if typed.text.strip() else EVERYTHING
    phrases = [phrase_query(profile, words) for words in dict.fromkeys(map(tuple, typed.phrases))]
    excluded = [
        phrase(place.tokens, phrase_tokens(words))
        for words in typed.excluded
        for place in (*profile.places, *(profile.other_names if profile.names_only else ()))
    ]
    must = [*required, *_within(CLAUSES // 2, phrases)]
    return Bool(must=must or [EVERYTHING], should=optional, must_not=_within(CLAUSES // 2, excluded))
