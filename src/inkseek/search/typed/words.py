"""The ways in which a document can have one typed word, and what each scores.

Engines skip through a plain term much faster than through a choice of several. So the ways that find a
document are kept apart from those that only score it, and most words are then one term.
"""

from collections.abc import Iterator, Sequence

from inkseek.search.columns import JOINED, NAMES, WHOLE
from inkseek.search.name_terms import READING, RUN_KEY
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
from inkseek.search.typed.profile import FAINT, NAME_SCORE, TEXT_SCORE, SearchProfile
from inkseek.text import compounds, hangul
from inkseek.text.tokens import STOP_WORDS, is_unspaced, joined_tokens, pairs, spelling, stem

# Shares of what the word scores where it stands as it was typed.
OTHER_ENDING = 0.8  # "Godfathers" for godfather
JOINED_OR_SPLIT = 0.9
SYNONYM = 0.7
UNFINISHED = 0.6
LOOKALIKE = 0.3
APART = 0.2
STOP_WORD = 0.1

PARTICLES = frozenset("的了之和与の")  # a text need not have these where the query has them
LONGEST_PHRASE = 64  # tokens. Each is a clause to Lucene, and a phrase is rare long before its end.
JOINED_BEGINNING_FROM = 4  # letters
MOST_NUMBER_SPLITS = 4


def word_query(profile: SearchProfile, word: Word) -> Query:
    """The documents that have the word in any way."""
    ways = [_as_typed(profile, word), *_joined(profile, word)]
    ways += [Boost(phrase_query(profile, synonym), SYNONYM) for synonym in word.synonyms]
    if word.lookalikes:
        ways += [Constant(Terms(place.words, word.lookalikes), FAINT) for place in profile.places]
        ways += _in_names(profile, Terms(NAMES, word.lookalikes), LOOKALIKE)
    if word.cut_short:
        ways += _in_names(profile, Prefix(NAMES, word.joined), APART)
    if word.relaxed:
        ways += _taken_apart(profile, word)
    # A word that is all of the input is more likely meant as it is, anywhere, than as a part of a name.
    guesses = [*_completed(profile, word), *_as_pinyin(profile, word)]
    ways += [Boost(guess, FAINT) for guess in guesses] if word.is_alone else guesses
    return any_of(ways)


def word_bonuses(profile: SearchProfile, word: Word) -> Iterator[Query]:
    """What it adds that the word stands in a name, or in a weighty field, as it was typed."""
    if word.is_number:
        return
    share = (STOP_WORD if word.is_common else 1) / len(word.parts)
    for part in word.parts:
        if is_unspaced(part):
            for place in (*profile.weighty, *profile.other_names):
                there = all_of([Terms(place.tokens, either) for either in _cover(part)])
                yield Constant(there, NAME_SCORE * place.weight * share)
            continue
        for place in profile.weighty:
            score = NAME_SCORE * place.weight * share
            yield Constant(Term(place.tokens, stem(part)), score * OTHER_ENDING)
            if not word.is_common:
                yield Constant(Term(place.words, spelling(part)), score * (1 - OTHER_ENDING))
        if profile.other_names:
            yield from _in_names(profile, Term(NAMES, stem(part)), share)


def token_query(profile: SearchProfile, token: str, factor: float = 1) -> Query:
    """By BM25 alone."""
    return any_of([boosted(Term(place.tokens, token), place.weight * factor) for place in profile.places])


def phrase_tokens(words: Sequence[str]) -> list[str]:
    return joined_tokens(list(words)).split()[:LONGEST_PHRASE]


def phrase_query(profile: SearchProfile, words: Sequence[str]) -> Query:
    tokens = phrase_tokens(words)
    ways = [boosted(phrase(place.tokens, tokens), place.weight * TEXT_SCORE) for place in profile.places]
    for place in (*profile.weighty, *profile.other_names):
        ways.append(Constant(phrase(place.tokens, tokens), NAME_SCORE * place.weight))
    return any_of(ways)


def _as_typed(profile: SearchProfile, word: Word) -> Query:
    if word.is_number:
        in_names = _in_names(profile, Term(NAMES, ".".join(word.parts)), JOINED_OR_SPLIT)  # 2.4 in 2.4GHz
        return any_of([phrase_query(profile, word.parts), *in_names])
    return all_of([_part(profile, part) for part in word.parts])


def _part(profile: SearchProfile, part: str) -> Query:
    if is_unspaced(part):
        return all_of([any_of([_token(profile, token) for token in either]) for either in _cover(part)])
    return _token(profile, stem(part))


def _token(profile: SearchProfile, token: str) -> Query:
    """In a search, JOINED has all that the names add to the text columns."""
    if token in STOP_WORDS and token != "and" and not profile.names_only:  # a name may have & for that one
        return token_query(profile, token, TEXT_SCORE)
    in_names = _in_names(profile, Term(NAMES if profile.names_only else JOINED, token), FAINT)
    return any_of([token_query(profile, token, TEXT_SCORE), *in_names])


def _cover(run: str) -> list[list[str]]:
    """Each character must be in some pair that is found."""
    needed = [at for at, character in enumerate(run) if character not in PARTICLES] or range(len(run))
    return pinyin.cover([(at, at + 2, [pair]) for at, pair in enumerate(pairs(run))], needed) or [[run]]


def _joined(profile: SearchProfile, word: Word) -> Iterator[Query]:
    """The word as several of the document's, and several typed words as one of the document's."""
    share = JOINED_OR_SPLIT * profile.title_weight
    if word.joined and not word.is_common:
        yield from _in_names(profile, Term(JOINED, word.joined), share)
        if word.is_measure or (word.completed and not word.joined.isalpha()):  # 55in for 55-inch
            yield from _in_names(profile, _beginning_with(word.joined), UNFINISHED * FAINT)
    for join in word.joins:
        if profile.names_only or not join.text.isalpha():  # a code may be in a field that is not text
            yield from _in_names(profile, Term(NAMES, stem(join.text)), FAINT)
        if not profile.names_only:
            yield token_query(profile, stem(join.text), TEXT_SCORE * JOINED_OR_SPLIT)
        if join.unfinished and (word.relaxed or is_measure(join.text)):
            yield from _in_names(profile, Prefix(NAMES, join.text), UNFINISHED * JOINED_OR_SPLIT)


def _completed(profile: SearchProfile, word: Word) -> list[Query]:
    if not word.completed or word.is_number:
        return []
    *leading, last = word.parts
    if word.unspaced:
        return _in_names(profile, Prefix(NAMES, hangul.keystrokes(last[:RUN_KEY])), UNFINISHED)
    begun = spelling(last)
    in_names = Prefix(NAMES, begun, itself=profile.names_only or not word.is_alone)
    ways = _in_names(profile, in_names, UNFINISHED * (STOP_WORD if word.is_common else 1))
    if not profile.names_only and (word.relaxed or not word.is_common):  # "the" is seldom "theory" begun
        for place in profile.places:
            ways.append(Constant(Prefix(place.words, begun, itself=False), FAINT * place.weight))
    if leading:
        return [all_of([*(_part(profile, part) for part in leading), any_of(ways)])]
    return ways


def _taken_apart(profile: SearchProfile, word: Word) -> Iterator[Query]:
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
    for halves in compounds.number_splits(word.joined)[:MOST_NUMBER_SPLITS]:
        named = filter(None, (profile.title, *profile.other_names))
        apart = any_of([phrase(place.tokens, phrase_tokens(halves)) for place in named])
        yield from _in_names(profile, apart, APART)
    for halves in compounds.splits(word.joined) if not profile.names_only else ():
        tokens = phrase_tokens(halves)
        for place in profile.places:
            yield Boost(phrase(place.tokens, tokens), place.weight * TEXT_SCORE)


def _as_pinyin(profile: SearchProfile, word: Word) -> Iterator[Query]:
    if (word.spelt or word.mixed) and profile.name_score:
        if ways := pinyin_ways(word):
            yield Best([Constant(way.query, profile.name_score * way.share) for way in ways])
        if "'" not in word.spelt and len(word.spelt) > 1:  # a document's own reading may be undivided
            yield Constant(Term(WHOLE, READING + word.spelt), profile.name_score)


def pinyin_ways(word: Word) -> list[pinyin.Way]:
    unfinished = word.completed and not word.has_tones
    ways = pinyin.ways(word.spelt, unfinished, word.guessed) if word.spelt else []
    return ways + pinyin.mixed_ways(".".join(word.parts), unfinished) if word.mixed else ways


def has_guessed_ways(word: Word) -> bool:
    """Whether it is pinyin with a slip or a confusion, which most unknown words are not."""
    return any(way.share in pinyin.GUESSED for way in pinyin_ways(word))


def _beginning_with(joined: str) -> Query:
    return any_of([Prefix(NAMES, joined), Prefix(JOINED, joined)])


def _in_names(profile: SearchProfile, query: Query, share: float) -> list[Query]:
    return [Constant(query, profile.name_score * share)] if profile.has_names else []
