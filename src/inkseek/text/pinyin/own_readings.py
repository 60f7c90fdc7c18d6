"""A document's own readings, such as a dictionary's, which replace the derived ones."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from inkseek.text.pinyin.alignment import typed
from inkseek.text.pinyin.readings import Choices

LONGEST_TEXT = 60  # characters of a text that a reading is taken to be of

_TONES = re.compile("(?<=[a-z:\u0308])[1-4]|[\u0304\u0301\u030c\u0300]")
_TONE_NUMBERS = str.maketrans("\u0304\u0301\u030c\u0300", "1234")


def toned(text: str) -> str:
    """Pinyin that has tones, by number or by mark, as its letters and then its tones; else nothing."""
    tones = "".join(_TONES.findall(normalize("NFD", text.lower()))).translate(_TONE_NUMBERS)
    return tones and typed(text).replace("'", "") + tones


def own_choices(folded: str, syllables: str) -> list[Choices] | None:
    """A reading from `typed`, character by character; None unless it has a syllable for each."""
    parts = syllables.split("'")
    if not syllables or len(parts) != sum(map(str.isalnum, folded)):
        return None
    remaining = iter(parts)
    return [(next(remaining),) if character.isalnum() else () for character in folded]


def own_readings(text: str, values: Sequence[object]) -> list[str]:
    """Those values of a document's pinyin field that could be readings of this text."""
    return [value for value in values if type(value) is str] if len(text) <= LONGEST_TEXT else []
