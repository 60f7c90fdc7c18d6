"""Folding makes spellings of one text equal: case, width, accents, apostrophes, traditional characters.

Each character folds by itself, whatever stands around it, so the fold of a part is a part of the fold.
Spaces and punctuation are kept; every kind of apostrophe becomes `'`.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from unicodedata import category, normalize

from inkseek.text.memo import Memo

Span = tuple[int, int]  # start and end in code points, as Python slices a string
Piece = tuple[int, int, int, int]  # where folding is uneven: a span of the fold, then of the original

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # for a regex class

_SHORT = 30
_FEW_CHANGES = 250  # different characters, up to which replacing each beats translating all
_ASCII = bytes(range(128))
# All but the commonest characters, which are known to fold one for one.
_MAY_BE_UNEVEN = re.compile(
    "[^\0-\x7f\xa0\u0410-\u044f\u2010-\u2015\u2018-\u201f\u3000-\u3029\u3041-\u3096\u30a1-\u30fc"
    "\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff5e]+"
)
_HAN = re.compile(f"[{HAN}]")
# Accents, Hebrew and Arabic vowel points, and variation selectors. Other scripts' marks are letters.
_ACCENTS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u1ab0-\u1aff\u1dc0-\u1dff"
    "\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f\U000e0100-\U000e01ef]"
)
_SPECIAL = (
    dict.fromkeys("‘’‛ʼʻ´′＇", "'")
    | {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"著": "着", "衞": "卫", "痺": "痹"}  # regional forms that the standard table leaves alone
    | {"™": "™", "℠": "℠"}  # as letters, they would join the word before them
)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = text.lower()
    if len(text) > _SHORT and len(changing := _changing(text)) <= _FEW_CHANGES:
        for character in changing:  # in any order, since what is folded folds no further
            text = text.replace(character, _FOLDED[ord(character)])
    else:
        text = text.translate(_FOLDED)
    return normalize("NFC", text)  # joins Hangul letters, and kana to their marks


def _changing(text: str) -> list[str]:
    return list(filter(_CHANGES.__getitem__, set(_beyond_ascii(text))))


def _beyond_ascii(text: str) -> str:
    return text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")


def unfold(original: str, spans: list[Span]) -> list[Span]:
    """The parts of the original that folded to these spans of its fold, in whole characters."""
    if not (pieces := _uneven_pieces(original)):
        return spans
    return [(_source_of(pieces, start)[0], _source_of(pieces, end - 1)[1]) for start, end in spans]


class Folded:
    """A text's fold, with the way back to offsets in the original."""

    __slots__ = ("_pieces", "text")

    def __init__(self, original: str) -> None:
        self.text = fold(original)
        self._pieces = _uneven_pieces(original)

    def span(self, start: int, end: int) -> Span:
        return _source_of(self._pieces, start)[0], _source_of(self._pieces, end - 1)[1]


def _uneven_pieces(original: str) -> list[Piece]:
    pieces: list[Piece] = []
    if original.isascii() or _folds_evenly(_beyond_ascii(original)):
        return pieces
    shift = 0
    for part in _MAY_BE_UNEVEN.finditer(original):
        offset = max(part.start() - 1, 0)  # an accent belongs to the letter before it
        for uneven in _UNEVEN.finditer(original[offset : part.end()].translate(_SHAPES)):
            start, end = offset + uneven.start(), offset + uneven.end()
            length = len(fold(original[start:end]))
            pieces.append((start + shift, start + shift + length, start, end))
            shift += length - (end - start)
    return pieces


def _folds_evenly(text: str) -> bool:
    return not _UNEVEN.search("".join(_MAY_BE_UNEVEN.findall(text)).translate(_SHAPES))


def _source_of(pieces: list[Piece], offset: int) -> Span:
    before = bisect_right(pieces, (offset + 1,))
    if not before:
        return offset, offset + 1
    _, folded_end, start, end = pieces[before - 1]
    if offset < folded_end:
        return start, end
    return end + offset - folded_end, end + offset - folded_end + 1


def _fold_character(code: int) -> str:
    character = chr(code)
    if character in _SPECIAL:
        return _SPECIAL[character]
    if category(character) in ("Cf", "Cs"):  # invisible, or half of a broken pair
        return ""
    bare = _ACCENTS.sub("", normalize("NFKD", normalize("NFKD", character).casefold()))
    simplified = _HAN.sub(lambda han: _simplify(han[0]), bare)
    return normalize("NFC", "".join(_SPECIAL.get(part, part) for part in simplified))


def _simplify(character: str) -> str:
    convert = _converter()
    return convert(convert(character))  # a few simplified forms are themselves traditional


@cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def _shape(code: int) -> str:
    """`1` folds to one character and `n` to several; `+` vanishes, or may join the one before it."""
    folded = _FOLDED[code]
    if not folded or category(folded[0]).startswith("M") or "\u1160" <= folded[0] <= "\u11ff":
        return "+"
    return "1" if len(folded) == 1 else "n"


_FOLDED = Memo(_fold_character, 30_000)
_CHANGES = Memo[str, bool](lambda character: _FOLDED[ord(character)] != character, 30_000)
_SHAPES = Memo(_shape, 30_000)
_UNEVEN = re.compile(r"[1n]?\++|n")
