"""Turns what was typed into the prefixes to read, and the tests that their entries must pass."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from inkseek.suggest.entries import END, PINYIN, Entry
from inkseek.suggest.keys import KEY_BYTES, joined, split, symbols
from inkseek.suggest.marks import spelt_span, written_span
from inkseek.suggest.spelling import VOWELS, toned
from inkseek.text import pinyin, typos
from inkseek.text.fold import fold

Test = Callable[[str, Entry, str], object]  # of the text, its entry and `Lookup.typed`

_NEEDLESS_BREAK = re.compile(f"'(?![{VOWELS}])")
_INITIALS = re.compile("[b-df-hj-np-tw-z']+")
_LONG_INITIAL = re.compile("(?<=[zcs])h")
_UNFINISHED_PLUSES = re.compile(r"(?<=\b[a-z])\+$")


class Lookup(Struct, gc=False):
    prefix: bytes
    typed: str  # what to mark
    test: Test | None = None
    spelt: bool = False  # only pinyin keys will do


def written(key: str) -> Lookup:
    prefix = key.encode()
    if len(prefix) <= KEY_BYTES:
        return Lookup(prefix, key)
    return Lookup(prefix[:KEY_BYTES], key, _matches_in_full)


def whole(key: str, typed: str, test: Test | None = None, *, spelt: bool = False) -> Lookup:
    return Lookup(key.encode() + END, typed, test, spelt)


class Input:
    __slots__ = ("_folded", "_text", "finished", "key", "units")

    def __init__(self, text: str) -> None:
        self._text = text
        self._folded = folded = fold(text)
        if folded.isascii() and folded.isalpha() and len(folded) < KEY_BYTES:  # as most are
            self.key, self.units, self.finished = folded, [folded + " "], False
            return
        self.units = split(_UNFINISHED_PLUSES.sub("++", folded))[0]
        self.key = joined(self.units)
        # A space after a word says that it is complete.
        self.finished = folded[-1:].isspace() and bool(self.units) and len(self.units[-1]) > 1

    @property
    def correctable(self) -> bool:
        return any(map(typos.allowed, map(str.rstrip, self.units)))

    def direct(self) -> list[Lookup]:
        """Read together, and merged. Pinyin without breaks or tones is a key like any other."""
        key = self.key
        if not key:
            return [written(sign)] if (sign := symbols(self._folded)) else []
        if key == self._text.lower() and key.isalpha():
            return [written(key)]
        lookups = [whole(key, key), written(key + " ")] if self.finished else [written(key)]
        if len(key.encode()) >= KEY_BYTES:
            return [written(key)]
        spelt = pinyin.typed(self._text)
        if spelt.count("v") > key.count("v"):  # nü is not nu
            for lookup in lookups:
                lookup.test = _is_written
        if spelt.isascii() and spelt:
            if spelt != key:
                lookups.append(whole(_NEEDLESS_BREAK.sub("", spelt), spelt, _spells_whole, spelt=True))
            if tones := toned(self._text):
                lookups.append(whole(tones, spelt, spelt=True))
        return lookups

    def indirect(self) -> Iterator[Lookup]:
        """Other ways to take the input as pinyin, to be tried in turn while there is room."""
        if self.key == self._text and self.key.isalpha() and "h" not in self.key and self.key.isascii():
            return
        spelt = pinyin.typed(self._text)
        characters = [index for index, unit in enumerate(self.units) if len(unit) == 1]
        if characters:  # followed by pinyin
            if characters[-1] + 1 < len(self.units):
                head = written(joined(self.units[: characters[-1] + 1]))
                yield Lookup(head.prefix, spelt, spelt_span)
            return
        if not spelt or not spelt.isascii():
            return
        keys = [_NEEDLESS_BREAK.sub("", spelt), spelt.replace("'", "")]
        if _INITIALS.fullmatch(spelt):
            keys.append(_LONG_INITIAL.sub("", spelt).replace("'", ""))
        for key in dict.fromkeys(keys):
            if key != self.key or self.finished:
                yield Lookup(key.encode()[:KEY_BYTES], spelt, spelt_span, spelt=True)


def _matches_in_full(text: str, entry: Entry, typed: str) -> object:
    return written_span(text, entry.start, typed) or (
        entry.usual_group >= PINYIN and spelt_span(text, entry, typed)
    )


def _is_written(text: str, entry: Entry, typed: str) -> bool:
    return entry.usual_group < PINYIN


def _spells_whole(text: str, entry: Entry, typed: str) -> object:
    return entry.group < PINYIN and spelt_span(text, entry, typed)
