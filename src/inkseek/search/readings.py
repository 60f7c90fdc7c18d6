"""Lets Latin input find a Chinese title: the keys in the PINYIN column, and the queries on them.

图书馆 has the stretches tu, tushu, tushuguan, shu, shuguan and guan, its initials `^tsg`, and `=tushuguan`.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from inkseek.search.columns import PINYIN
from inkseek.search.query import Constant, Prefix, Query, Term
from inkseek.text.fold import HAN, Span, fold
from inkseek.text.pinyin import readings, spellings

LONGEST = 40  # letters of a key
SHORT_STRETCH = 3  # syllables; longer stretches are found as the beginning of the rest of the title
LONG_WORD = 7  # letters: too many to begin a stretch by accident
MID_TITLE_INITIALS = 3  # two letters are the initials of something in most titles
ANY_READING = "*"  # counts the titles that have readings

_RUNS = re.compile(f"[{HAN}]+")


def reading_keys(title: str) -> str:
    keys = set()
    for start, syllables in _spelt(fold(title)):
        initials = "".join([syllable[0] for syllable in syllables])
        keys.add(f"^{initials[:LONGEST]}")
        if not start and len(syllables) == len(title):
            keys.add(f"={''.join(syllables)[:LONGEST]}")
        for index in range(len(syllables)):
            keys.update(accumulate(syllables[index : index + SHORT_STRETCH]))
            if len(syllables) - index > SHORT_STRETCH:
                keys.add("".join(syllables[index : index + LONGEST])[:LONGEST])
            if index and len(syllables) - index >= MID_TITLE_INITIALS:
                keys.add(f"~{initials[index : index + LONGEST]}")
    return " ".join([*keys, ANY_READING]) if keys else ""


def reading_queries(spelt: str, *, unfinished: bool, score: float) -> list[Query]:
    """The ways in which these letters can spell part of a title. The likelier a way, the more it scores."""
    spelt = spelt[:LONGEST]
    ways: list[Query] = [Constant(Term(PINYIN, spelt), score), Constant(Term(PINYIN, f"={spelt}"), score)]
    if len(spelt) >= (2 if unfinished else LONG_WORD):
        ways.append(Constant(Prefix(PINYIN, spelt), score / 2))
    if len(spelt) >= 2:
        ways.append(Constant(Prefix(PINYIN, f"^{spelt}"), score / 4))
    if len(spelt) >= MID_TITLE_INITIALS:
        ways.append(Constant(Prefix(PINYIN, f"~{spelt}"), score / 8))
    return ways


def reading_spans(folded: str, spelt: str, *, unfinished: bool) -> list[Span]:
    """The characters that `reading_queries` matched, by the likeliest way that matches any."""
    whole, begun, abbreviated = [], [], []
    for start, syllables in _spelt(folded):
        initials = "".join(syllable[0] for syllable in syllables)
        for index in range(len(syllables)):
            for count, stretch in enumerate(accumulate(syllables[index : index + len(spelt)]), 1):
                if stretch == spelt:
                    whole.append((start + index, start + index + count))
                elif stretch.startswith(spelt) and len(spelt) >= (2 if unfinished else LONG_WORD):
                    begun.append((start + index, start + index + count))
                if stretch == spelt or not spelt.startswith(stretch):
                    break
            if len(spelt) >= (MID_TITLE_INITIALS if index else 2) and initials.startswith(spelt, index):
                abbreviated.append((start + index, start + index + len(spelt)))
    return whole or begun or abbreviated


def _spelt(folded: str) -> Iterator[tuple[int, list[str]]]:
    """Each run of Chinese characters: where it starts, and its syllables, once for each likely reading."""
    for run in _RUNS.finditer(folded):
        # A character with no known reading stands for itself, which no Latin input spells.
        choices = [
            syllables or (character,) for character, syllables in zip(run[0], readings(run[0]), strict=True)
        ]
        for syllables in spellings(choices):
            yield run.start(), syllables
