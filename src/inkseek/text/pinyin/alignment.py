"""Lines typed pinyin up with the characters that it stands for."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from inkseek.text.fold import Span, fold
from inkseek.text.memo import Memo
from inkseek.text.pinyin.readings import CHARACTERS, Choices

_UMLAUT = re.compile("(?<=[lnLN])[uU][\u0308:]")
_TONE_NUMBER = re.compile(r"(?:(?<=[aeiouvnr])|(?<=ng))[1-5](?!\d)")
_NUMBER_AFTER_SYLLABLES = re.compile(
    r"\D{0,100}[aeiouv][b-df-hj-np-tw-z]{1,4}[aeiouv]{1,3}(?:ng?)?[1-5]", re.I
).match
_NEEDLESS_BREAK = re.compile("'(?![aeo])")
_BREAKS = re.compile(r"[\W_]+")


def typed(text: str, *, tones: bool = True) -> str:
    """Input as `match` takes it: folded, with `v` for ü, and `'` for each break or tone number."""
    folded = fold(_UMLAUT.sub("v", normalize("NFD", text)))
    return _BREAKS.sub("'", _TONE_NUMBER.sub("'", folded) if tones else folded).strip("'")


def has_number(text: str) -> bool:
    """Whether its first digit follows several syllables, and so is seldom a tone: xiaomi5 is a phone."""
    return _NUMBER_AFTER_SYLLABLES(text) is not None


def with_needed_breaks(spelt: str) -> str:
    """Pinyin is written with an apostrophe only before a, e and o: xi'an is not xian."""
    return _NEEDLESS_BREAK.sub("", spelt)


def match(folded: str, spelt: str, start: int = 0, choices: Sequence[Choices] | None = None) -> int | None:
    """Where the text ends that `spelt`, from `typed`, spells from `start`; or None if it does not.

    A character is typed as itself, a syllable or its initial, and the last syllable may be unfinished.
    A break cannot fall inside a syllable. Without `choices`, any reading of a character will do.
    """
    rests = [spelt.lstrip("'")]  # what may be left of the input, after the characters so far
    for index in range(start, len(folded)):
        character = folded[index]
        if not character.isalnum():
            if index == start:
                return None
            continue
        forms, beginnings = _FORMS[choices[index] if choices else CHARACTERS[character].possible]
        following = []
        for rest in rests:
            if rest in beginnings or rest == character:
                return index + 1
            for form in (*forms, character) if rest[0] == character else forms:
                if rest.startswith(form) and (left := rest[len(form) :].lstrip("'")) not in following:
                    following.append(left)
        if not following:
            return None
        rests = following
    return None


def _forms(syllables: Choices) -> tuple[Choices, set[str]]:
    """The ways to type a character that has these readings, and all their beginnings."""
    initials = (syllable[:length] for syllable in syllables for length in (1, 1 + (syllable[1:2] == "h")))
    beginnings = {syllable[:length] for syllable in syllables for length in range(len(syllable))}
    return tuple({*syllables, *initials}), {"", *beginnings, *syllables}


_FORMS = Memo(_forms, 5000)


def find(folded: str, spelt: str) -> Span | None:
    """The first part of a text that `spelt`, from `typed`, spells with at least one syllable or initial."""
    if not spelt or folded.isascii():
        return None
    for start in range(len(folded)):
        inside_word = start and (pair := folded[start - 1 : start + 1]).isascii() and pair.isalnum()
        if not inside_word and (end := match(folded, spelt, start)) and not folded[start:end].isascii():
            return start, end
    return None
