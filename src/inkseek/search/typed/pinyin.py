"""The ways in which typed letters can spell a name: the queries for them, and what they matched."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from inkseek.search.columns import NAMES, PINYIN
from inkseek.search.name_terms import FIRST_INITIALS, LATER_INITIALS, MID_NAME_INITIALS, RUN_KEY, pinyin_terms
from inkseek.search.query import Prefix, Query, Terms, all_of, any_of
from inkseek.text import pinyin
from inkseek.text.fold import Span
from inkseek.text.pinyin.syllables import Stretch, alike, cut, cut_with_a_slip

LONGEST = 80  # letters
LONGEST_GUESSED = 40
SLIP_FROM = 4  # letters, as for other typos
NO_INITIALS = frozenset("iuv'")
LONGEST_WRITTEN = 12  # letters of a word that is joined to pinyin
WRITTEN = "="  # marks a term of a clause that is not pinyin, but stands in the name as it was typed

_has_vowel = re.compile("[aeiou]|[ln]v").search  # a quick first test for pinyin
_PIECES = re.compile(r"[a-z]+|[0-9]+(?:\.[0-9]+)*")

Choice = tuple[int, int, list[str]]  # a span of the input, and the terms that it may stand for

# How likely each way is, as a share of a whole word's score.
EXACT, UNFINISHED, INITIALS, LATER = 1.0, 0.6, 0.5, 0.25
GUESSED = CONFUSED, NEW_PART, SLIP, APART = 0.4, 0.3, 0.2, 0.1


class Way(NamedTuple):
    share: float
    clauses: list[list[str]] = []  # a name must have one term of each  # noqa: RUF012 (never changed)
    initials: str = ""  # or else a term that begins so

    @property
    def query(self) -> Query:
        if self.initials:
            return Prefix(PINYIN, self.initials)
        return all_of([Terms(PINYIN, terms) for terms in self.clauses])


class MixedWay(Way):
    @property
    def query(self) -> Query:
        return all_of([_spelt_or_written(terms) for terms in self.clauses])


def _spelt_or_written(terms: list[str]) -> Query:
    spelt = [term for term in terms if term[0] != WRITTEN]
    written = [term[1:] for term in terms if term[0] == WRITTEN]
    return any_of([Terms(column, each) for column, each in ((PINYIN, spelt), (NAMES, written)) if each])


@lru_cache(1024)
def ways(spelt: str, unfinished: bool, guessed: bool) -> list[Way]:
    """The likeliest first. `spelt` is from `pinyin.typed`."""
    if len(spelt) > LONGEST:
        return []
    found = [Way(EXACT, _in_pairs(cut(spelt), len(spelt)))]
    if unfinished:
        found.append(Way(UNFINISHED, _in_pairs(cut(spelt, unfinished=True), len(spelt))))
    if 1 < len(spelt) <= RUN_KEY and NO_INITIALS.isdisjoint(spelt):
        found.append(Way(INITIALS, initials=FIRST_INITIALS + spelt))
        if len(spelt) >= MID_NAME_INITIALS:
            found.append(Way(LATER, initials=LATER_INITIALS + spelt))
    if guessed and len(spelt) <= LONGEST_GUESSED:
        found.append(Way(CONFUSED, _in_pairs(cut(spelt, unfinished=unfinished, confused=True), len(spelt))))
        if unfinished:  # another part of the name may have just begun: hangzhoux
            found.append(Way(NEW_PART, _in_pairs(cut(spelt, unfinished=True), len(spelt), but_last=True)))
        if len(spelt) >= SLIP_FROM:
            found.append(Way(SLIP, _in_pairs(cut_with_a_slip(spelt), len(spelt))))
        singles = [(each.start, each.end, each.syllables) for each in cut(spelt, unfinished=unfinished)]
        found.append(Way(APART, cover(singles, range(len(spelt)))))
    return [way for way in found if way.clauses or way.initials]


@lru_cache(256)
def mixed_ways(folded: str, unfinished: bool) -> list[Way]:
    """For pinyin that is joined to a name's own letters or digits: vivoshouji, xihulu15hao, txu for T恤."""
    if len(folded) > LONGEST_GUESSED or not (folded.isascii() and _has_vowel(folded)):
        return []
    pieces, clauses = _PIECES.findall(folded), []
    for number, piece in enumerate(pieces, 1):
        clauses += cover(_around_a_word(piece, unfinished and number == len(pieces)), range(len(piece)))
    has_pinyin = any(term[0] != WRITTEN for terms in clauses for term in terms)
    return [MixedWay(APART, clauses)] if has_pinyin else []


def _around_a_word(piece: str, unfinished: bool) -> list[Choice]:
    """The piece as one written word, with any pinyin before and after it."""
    length = len(piece)
    choices, starts, ends = [(0, length, [WRITTEN + piece])], [0], [length]
    for at in range(length):
        if before := cut(piece[: at + 1]):
            starts.append(at + 1)
            choices += _pair_choices(before, at + 1)
        # A syllable that has only begun says too little, unless it follows another.
        after = cut(piece[at:], unfinished=unfinished)
        if after := after if any(each.start for each in after) else cut(piece[at:]):
            ends.append(at)
            choices += [
                (at + start, at + end, terms) for start, end, terms in _pair_choices(after, length - at)
            ]
    words = [(start, end) for start, end in product(starts, ends) if 0 < end - start <= LONGEST_WRITTEN]
    return choices + [(start, end, [WRITTEN + piece[start:end]]) for start, end in words]


def cover(choices: Iterable[Choice], offsets: Iterable[int]) -> list[list[str]]:
    """Clauses that hold when each offset of the input lies in a span, one of whose terms a name has.

    With no dictionary to say where words end, this is how a run matches with gaps, and in any order.
    """
    spans = list(choices)
    around = {frozenset(n for n, (start, end, _) in enumerate(spans) if start <= at < end) for at in offsets}
    if not all(around):
        return []
    needed = sorted(sorted(each) for each in around if not any(other < each for other in around))
    return [list(dict.fromkeys(term for n in each for term in spans[n][2])) for each in needed]


def _in_pairs(stretches: list[Stretch], length: int, *, but_last: bool = False) -> list[list[str]]:
    choices = _pair_choices(stretches, length, but_last=but_last)
    return cover(choices, range(length)) if choices else []


def _pair_choices(stretches: list[Stretch], length: int, *, but_last: bool = False) -> list[Choice]:
    """Each syllable must stand beside a neighbour, unless it is all of the input."""
    following = defaultdict(list)
    for each in stretches:
        following[each.start].append(each)
    alone = stretches if but_last else following[0]
    choices = [(each.start, length, each.syllables) for each in alone if each.end == length]
    choices += [
        (first.start, second.end, _pairs(first.syllables, second.syllables))
        for first in stretches
        for second in following[first.end]
        if not (first.is_slip and second.is_slip)
    ]
    return choices


def neighbours(spelt: str) -> list[list[str]]:
    """For each place where two syllables meet, the terms of a name in which they stand together too."""
    stretches = cut(spelt) if len(spelt) <= LONGEST else []
    meetings = defaultdict(list)
    for first in stretches:
        for second in stretches:
            if first.end == second.start:
                meetings[first.end].append(f"{first.syllables[0]}'{second.syllables[0]}")
    return list(meetings.values())


def homophones(run: str) -> Query:
    """Names with characters that sound like those of the run."""
    return Way(EXACT, cover(sounds(run), range(len(run))) or [[]]).query


def sounds(run: str) -> list[Choice]:
    """Each pair of characters: where it starts and ends, and the terms of those that sound like it."""
    heard = pairwise(map(alike, pinyin.readings(run)))
    return [(at, at + 2, _pairs(*both)) for at, both in enumerate(heard) if all(both)]


def _pairs(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(map("'".join, product(first, second)))


def spans(folded: str, words: Iterable[list[Way]]) -> list[Span]:
    """The characters that each word spells, by the likeliest of its ways that spells any."""
    located = defaultdict(list)
    for term, span in pinyin_terms(pinyin.readings(folded)):
        located[term].append(span)
    for piece in _PIECES.finditer(folded):
        located[WRITTEN + piece[0]].append(piece.span())
    clauses = []
    for ways_of_word in words:
        matched = [_matched(way, located) for way in ways_of_word]
        # A word's parts may be in several names, so a way that matches only in part will do.
        clauses += max(matched, key=lambda each: (all(each), any(each)), default=[])
    # Of the places where a syllable stands, those beside another that was typed are the ones meant.
    found = []
    for clause in clauses:
        edges = {edge for other in clauses if other is not clause for span in other for edge in span}
        found += [span for span in clause if not edges.isdisjoint(span)] or clause
    return found


def _matched(way: Way, located: dict[str, list[Span]]) -> list[list[Span]]:
    if way.initials:
        begun = [where for term, where in located.items() if term.startswith(way.initials)]
        return [[(start, start + len(way.initials) - 1) for where in begun for start, _ in where]]
    return [[span for term in terms if term in located for span in located[term]] for terms in way.clauses]
