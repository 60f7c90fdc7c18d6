"""Turns what was typed into the prefixes to read, and the tests that their entries must pass."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from inkseek.suggest.entries import END, PINYIN, Entry
from inkseek.suggest.highlights import span, spelt_span
from inkseek.suggest.pinyin_keys import TONED
from inkseek.suggest.text_keys import KEY_BYTES, joined, split, symbols
from inkseek.text import pinyin
from inkseek.text.fold import fold
from inkseek.text.pinyin.own_readings import toned

Only = Literal["written", "spelt"] | None  # the keys that will do: the text's own, its pinyin, or any

_PLAIN = re.compile(
    "[a-z]{1,20}|[\u0430-\u044f]{1,20}|([\u3041-\u3096\u30a1-\u30fa\u30fc\u4e00-\u9fff]{1,20})"
).fullmatch
_SYLLABLE = re.compile(
    "(?:[zcs]h|[b-df-hj-np-tw-z]|^(?=[aeo]))(?:(?:[aeiou]|(?<=[ln])v)[aeiou]*(?:(?:ng|n|(?<=^e)r)(?![aeiouv]))?)?"
)
_UNFINISHED_PLUSES = re.compile(r"(?<=\b[a-z])\+$")


class Lookup(Struct, gc=False):
    prefix: bytes
    typed: str  # what to mark
    only: Only = None
    test: Callable[[str, Entry, str], object] | None = None  # of the text, its entry and `typed`


def beginning(key: str, only: Only = None) -> Lookup:
    prefix = key.encode()
    return Lookup(prefix[:KEY_BYTES], key, only, span if len(prefix) > KEY_BYTES else None)


class Lookups:
    __slots__ = ("direct", "finished", "indirect", "units")

    def __init__(self, text: str) -> None:
        self.direct: list[Lookup]  # read together, and merged
        self.indirect: list[Lookup] = []  # other ways to take it as pinyin, tried in turn while there is room
        self.finished = False  # a space after the last word says that it is complete
        folded = fold(text)
        if plain := _PLAIN(text):  # one word or one run of characters, as most input is
            self.units = list(folded) if plain[1] else [folded + " "]
            self.direct = [Lookup(folded.encode(), folded)]
            return
        self.units = split(_UNFINISHED_PLUSES.sub("++", folded))[0]
        if not self.units:
            self.direct = [beginning(key)] if (key := symbols(folded)) else []
            return
        self.finished = folded[-1].isspace() and len(self.units[-1]) > 1
        key, spelt = joined(self.units), pinyin.typed(text, tones=not pinyin.has_number(text))
        # Pinyin is a key like any other, unless the key has lost a break or the dots of an ü.
        only: Only = None if spelt == key else "written"
        self.direct = [beginning(key, only)]
        if self.finished and len(key.encode()) < KEY_BYTES:
            self.direct = [beginning(key + " ", only), Lookup(key.encode() + END, key, only)]
        if spelt.isascii() and spelt:
            self._add_pinyin(spelt, toned(text), is_key=spelt == key)
        else:
            self._add_characters_and_pinyin(spelt)

    def shortened_pinyin(self) -> Lookup | None:
        """Syllables mixed with initials, as in `zhongguorm`, are sought among the keys of initials."""
        spelt = "".join(map(str.rstrip, self.units))
        syllables = _SYLLABLE.findall(spelt)
        if "".join(syllables) != spelt or not 1 < len(syllables) < len(spelt):
            return None
        return Lookup("".join(each[0] for each in syllables).encode()[:KEY_BYTES], spelt, "spelt", spelt_span)

    def _add_pinyin(self, spelt: str, with_tones: str, *, is_key: bool) -> None:
        marked = pinyin.with_needed_breaks(spelt)
        if with_tones:
            self.direct.append(Lookup((TONED + with_tones).encode() + END, spelt, "spelt"))
        if not is_key:
            self.direct.append(Lookup(marked.encode() + END, spelt, "spelt", _spells_whole))
        if self.finished or not is_key:
            keys = dict.fromkeys([marked, spelt.replace("'", "")])
            self.indirect = [Lookup(key.encode()[:KEY_BYTES], spelt, "spelt", spelt_span) for key in keys]

    def _add_characters_and_pinyin(self, spelt: str) -> None:
        count = max((index for index, unit in enumerate(self.units, 1) if len(unit) == 1), default=0)
        if 0 < count < len(self.units):
            characters = joined(self.units[:count])
            # A common character begins too many texts to check them all, so its pinyin is looked up too.
            syllables = (each[0] for each in pinyin.readings(characters) if each)
            key = "".join([*syllables, *map(str.rstrip, self.units[count:])])
            self.indirect = [
                Lookup(characters.encode()[:KEY_BYTES], spelt, "written", spelt_span),
                Lookup(key.encode()[:KEY_BYTES], spelt, "spelt", spelt_span),
            ]


def _spells_whole(text: str, entry: Entry, typed: str) -> object:
    return entry.group < PINYIN and spelt_span(text, entry, typed)
