"""The keys under which a text is found as it is written: from its start, and from each word or character."""

import re
from collections.abc import Sequence

from inkseek.suggest.entries import EQUIVALENT, EXACT, MIDDLE, PREFIX
from inkseek.text.fold import HAN, Folded, fold
from inkseek.text.senses import senses
from inkseek.text.tokens import WORD, is_unspaced, spelling

# For each key: where it begins in the text, its group when all of it is typed, and its usual group.
# Of two equal keys, the one that is made first ranks better, and stays.
Keys = dict[str, tuple[int, int, int]]

KEY_BYTES = 64  # longer input is looked up by its beginning, and checked against the text

_HAN_ONLY = re.compile(f"[{HAN}]+").fullmatch
_BLANKS = re.compile(r"[\s\x00-\x1f]+")


def split(folded: str) -> tuple[list[str], list[int]]:
    """Units and their offsets. A unit is a word and a space, or a character of an unspaced script."""
    if _HAN_ONLY(folded):
        return list(folded), list(range(len(folded)))
    units: list[str] = []
    offsets: list[int] = []
    for word in WORD.finditer(folded):
        if is_unspaced(word[0]):
            units += word[0]
            offsets += range(*word.span())
        else:
            units.append(spelling(word[0]).lstrip(".") + " ")
            offsets.append(word.start() + word[0].startswith("."))
    return units, offsets


def joined(units: Sequence[str]) -> str:
    return "".join(units).removesuffix(" ")


def symbols(folded: str) -> str:
    """The key of a text that begins with no word, such as an emoji or `$5`."""
    return _BLANKS.sub(" ", folded).strip()


class SplitText:
    """A text in units, with their offsets in its fold and their starts in the text itself."""

    __slots__ = ("folded", "offsets", "starts", "text", "units")

    def __init__(self, text: str) -> None:
        self.text, self.folded = text, fold(text)
        self.units, self.offsets = split(self.folded)
        self.starts = self.offsets
        if len(text) != len(self.folded) or not (text.isascii() or text.isalpha()):
            span = Folded(text).span
            self.starts = [span(offset, offset + 1)[0] for offset in self.offsets]


def written_keys(cut: SplitText, *, main: bool, has_senses: bool) -> Keys:
    """`main` is for the first suggest field. With senses, `to eat; (of a ship) to draw` is also `draw`."""
    units, starts = cut.units, cut.starts
    whole = EXACT if main else EQUIVALENT
    keys = {joined(units[:KEY_BYTES]): (starts[0], whole, PREFIX)} if units else {}
    if not cut.folded.lstrip()[:1].isalnum() and (key := symbols(cut.folded)):
        keys[key] = 0, whole, PREFIX
    for sense in senses(cut.text) if has_senses else ():
        if key := joined(split(fold(sense.text))[0]):
            keys.setdefault(key, (sense.start, EQUIVALENT if sense.is_usual else PREFIX, PREFIX))
    for index in range(1, len(units)):
        keys.setdefault(joined(units[index : index + KEY_BYTES]), (starts[index], MIDDLE, MIDDLE))
        if cut.folded[cut.offsets[index] - 1] == "-" and len(units[index - 1]) > 1:  # spiderman
            fused = units[index - 1][:-1] + joined(units[index : index + KEY_BYTES])
            keys.setdefault(fused, (starts[index - 1], MIDDLE, MIDDLE))
    return keys
