"""The ways in which a document can have one typed word. It scores by the best of them."""

from collections.abc import Iterator, Sequence

from inkseek.search.columns import JOINED, NAMES, WHOLE
from inkseek.search.names import READING, RUN_KEY
from inkseek.search.query import (
    Best,
    Boost,
    Constant,
    Prefix,
    Query,
    Term,
    Terms,
    all_of,
    any_of,
    boosted,
    phrase,
)
from inkseek.search.typed import pinyin
from inkseek.search.typed.input import Word, is_measure
from inkseek.search.typed.profile import FAINT, NAME_SCORE, Profile
from inkseek.text import compounds, hangul
from inkseek.text.tokens import is_unspaced, joined_tokens, pairs, spelling, stem

# Shares of what the word scores where it stands as it was typed.
OTHER_ENDING = 0.8  # "Godfathers" for godfather
JOINED_OR_SPLIT = 0.9
SYNONYM = 0.7
UNFINISHED = 0.6
LOOKALIKE = 0.3
APART = 0.2
STOP_WORD = 0.1
# Of the word's other ways, which BM25 is among. It orders what would tie, and yields to any popularity.
TIE_BREAKER = 0.0002

PARTICLES = frozenset("的了之和与の")  # a text need not have these where the query has them
LONGEST_PHRASE = 64  # tokens. Each is a clause to Lucene, and a phrase is rare long before its end.
JOINED_BEGINNING_FROM = 4  # letters


def word_query(profile: Profile, word: Word) -> Query:
    ways = [*_as_typed(profile, word), *_joined(profile, word)]
    ways += [Boost(phrase_query(profile, synonym), SYNONYM) for synonym in word.synonyms]
    if word.lookalikes:
        ways += [Constant(Terms(place.words, word.lookalikes), FAINT) for place in profile.places]
        ways += _in_names(profile, Terms(NAMES, word.lookalikes), LOOKALIKE)
    if word.relaxed:
        ways += _taken_apart(profile, word)
    # A word that is all of the input is more likely meant as it is, anywhere, than as a part of a name.
    guesses = [*_completed(profile, word), *_as_pinyin(profile, word)]
    ways += [Boost(guess, FAINT) for guess in guesses] if word.is_alone else guesses
    return Best(ways, TIE_BREAKER)


def token_query(profile: Profile, token: str) -> Query:
    """By BM25 alone."""
    return any_of([boosted(Term(place.tokens, token), place.weight) for place in profile.places])


def phrase_tokens(words: Sequence[str]) -> list[str]:
    return joined_tokens(list(words)).split()[:LONGEST_PHRASE]


def phrase_query(profile: Profile, words: Sequence[str]) -> Query:
    tokens = phrase_tokens(words)
    ways = [boosted(phrase(place.tokens, tokens), place.weight) for place in profile.places]
    for place in (*profile.weighty, *profile.other_names):
        ways.append(Constant(phrase(place.tokens, tokens), NAME_SCORE * place.weight))
    return Best(ways, TIE_BREAKER)


def _as_typed(profile: Profile, word: Word) -> list[Query]:
    if word.is_number:
        return [phrase_query(profile, word.parts)]
    if len(word.parts) == 1:
        return _part(profile, word.parts[0], STOP_WORD if word.is_common else 1)
    return [all_of([Best(_part(profile, part, 1), TIE_BREAKER) for part in word.parts])]


def _part(profile: Profile, part: str, share: float) -> list[Query]:
    if is_unspaced(part):
        return _run(profile, part)
    token, spelt = stem(part), spelling(part)
    ways = [token_query(profile, token), *_in_names(profile, Terms(NAMES, list({token, spelt})), share)]
    for place in profile.weighty:
        score = NAME_SCORE * place.weight * share
        ways.append(Constant(Term(place.words, spelt), score))
        ways.append(Constant(Term(place.tokens, token), score * OTHER_ENDING))
    return ways


def _run(profile: Profile, run: str) -> list[Query]:
    """Each character must be in some pair that is found."""
    needed = [at for at, character in enumerate(run) if character not in PARTICLES] or range(len(run))
    clauses = pinyin.cover([(at, at + 2, [pair]) for at, pair in enumerate(pairs(run))], needed) or [[run]]
    ways = [all_of([any_of([token_query(profile, token) for token in either]) for either in clauses])]
    ways += _in_names(profile, all_of([Terms(NAMES, either) for either in clauses]), 1)
    for place in profile.weighty:
        there = all_of([Terms(place.tokens, either) for either in clauses])
        ways.append(Constant(there, NAME_SCORE * place.weight))
    return ways


def _joined(profile: Profile, word: Word) -> Iterator[Query]:
    """The word as several of the document's, and several typed words as one of the document's."""
    if word.joined:
        yield from _in_names(profile, Term(JOINED, word.joined), JOINED_OR_SPLIT * profile.title_weight)
        if word.is_measure or (word.completed and not word.joined.isalpha()):  # 55in for 55-inch
            yield from _in_names(profile, _beginning_with(word.joined), UNFINISHED * FAINT)
    for join in word.joins:
        yield Boost(token_query(profile, token := stem(join.text)), JOINED_OR_SPLIT)
        yield from _in_names(profile, Term(NAMES, token), JOINED_OR_SPLIT * profile.title_weight)
        if join.unfinished and (word.relaxed or is_measure(join.text)):
            yield from _in_names(profile, Prefix(NAMES, join.text), UNFINISHED * JOINED_OR_SPLIT)


def _completed(profile: Profile, word: Word) -> list[Query]:
    if not word.completed or word.is_number:
        return []
    *leading, last = word.parts
    if word.unspaced:
        keys = hangul.keystrokes(last[:RUN_KEY])
        return _in_names(profile, Prefix(NAMES, keys), UNFINISHED)
    begun = spelling(last)
    ways = _in_names(profile, Prefix(NAMES, begun), UNFINISHED)
    if not profile.names_only:
        ways += [Constant(Prefix(place.words, begun), FAINT * place.weight) for place in profile.places]
    if profile.title and len(profile.name_fields) > 1:
        ways.append(Constant(Prefix(profile.title.words, begun), profile.title_score * UNFINISHED))
    if leading:
        return [all_of([*(Best(_part(profile, part, 1)) for part in leading), Best(ways)])]
    return ways


def _taken_apart(profile: Profile, word: Word) -> Iterator[Query]:
    """Ways that would add noise to good matches, and so are tried only where there are none."""
    if word.unspaced:
        characters = [Term(NAMES, each) for each in set(word.parts[0]) - PARTICLES]
        yield from _in_names(profile, all_of(characters), APART) if len(characters) > 1 else ()
    if not word.joined:
        return
    if word.completed and len(word.joined) >= JOINED_BEGINNING_FROM:
        yield from _in_names(profile, Prefix(JOINED, word.joined), APART)
    if len(pieces := compounds.pieces(word.joined)) > 1:  # iphone15promax
        each = [any_of([Term(NAMES, piece), Term(JOINED, piece)]) for piece in pieces]
        yield from _in_names(profile, all_of(each), APART)
    for halves in compounds.splits(word.joined) if not profile.names_only else ():
        tokens = phrase_tokens(halves)
        yield from (boosted(phrase(place.tokens, tokens), place.weight) for place in profile.places)


def _as_pinyin(profile: Profile, word: Word) -> Iterator[Query]:
    if word.spelt and profile.name_score:
        for way in pinyin_ways(word):
            yield Constant(way.query, profile.name_score * way.share)
        if "'" not in word.spelt and len(word.spelt) > 1:  # a document's own reading may be undivided
            yield Constant(Term(WHOLE, READING + word.spelt), profile.name_score)


def pinyin_ways(word: Word) -> list[pinyin.Way]:
    return pinyin.ways(word.spelt, word.completed and not word.has_tones, word.guessed)


def _beginning_with(joined: str) -> Query:
    return any_of([Prefix(NAMES, joined), Prefix(JOINED, joined)])


def _in_names(profile: Profile, query: Query, share: float) -> list[Query]:
    return [Constant(query, profile.name_score * share)] if profile.has_names else []
