"""Korean as it is typed. An input method shows 김, 김ㅊ, then 김치. As keystrokes, each begins the next."""

import re
from unicodedata import name, normalize

from inkseek.text.fold import Span
from inkseek.text.memo import Memo

RUN = re.compile("[\u1100-\u11ff\uac00-\ud7a3]+")

# Vowels that take two keys. Consonants that do have both in their Unicode names, as in RIEUL-KIYEOK.
_TWO_KEYS = {"WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I", "YI": "EU-I"}


def keystrokes(folded: str) -> str:
    """A run of Hangul, with one letter for each key. A consonant is the same first or last in a syllable."""
    return normalize("NFD", folded).translate(_KEYS)


def find(folded: str, begun: str) -> list[Span]:
    """The syllables that a run of Hangul, perhaps stopped in mid-syllable, begins to type."""
    keys, found = keystrokes(begun), []
    for start in range(len(folded)):
        for end in (start + len(begun), start + len(begun) + 1):  # its last consonant may begin the next
            if keystrokes(folded[start:end]).startswith(keys):
                found.append((start, min(end, len(folded))))
                break
    return found


def _keys(code: int) -> str:
    sound = name(chr(code), "").rpartition(" ")[2]
    return "".join(_LETTERS.get(key, chr(code)) for key in _TWO_KEYS.get(sound, sound).split("-"))


_LETTERS = {name(letter).rpartition(" ")[2]: letter for letter in map(chr, range(ord("ㄱ"), ord("ㅣ") + 1))}
_KEYS = Memo(_keys, 1000)
