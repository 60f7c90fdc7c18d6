"""What a key leads to. Encoded entries sort as suggestions rank, so ranking is sorting bytes.

A member of the ordered set is a key, a zero byte and an entry.
"""

from collections.abc import Iterable
from itertools import repeat
from struct import Struct as Packing
from typing import Any

from msgspec import Struct
from msgspec.msgpack import Decoder, Encoder

# The groups, best first. An entry is promoted to one of the first two when its whole key is typed.
EXACT = 0
EQUIVALENT = 1  # whole pinyin, one sense of a definition, or all of a field other than the first
PREFIX = 2
MIDDLE = 3
PINYIN = 4
PINYIN_MIDDLE = 5

END = b"\0"  # of a key

# A facet is one byte that entries carry, and that has top lists of its own.
ANY = b""
SPELT = b"\0"  # the key is pinyin; the other facets stand for filter values


class Suggestion(Struct, omit_defaults=True, gc=False):
    id: str
    text: str
    highlight: str  # HTML
    weight: float
    fields: dict[str, Any] | None = None
    did_you_mean: str | None = None  # the corrected input, if that is what it matches
    distance: float | None = None  # in metres from `near`
    variants: int | None = None  # with `distinct`: how many matches it stands for


class Entry(Struct, array_like=True, gc=False):
    group: int
    order: bytes
    text: str | int  # a long text is not repeated under each of its keys: a digest stands for it
    id: str
    weight: int | float
    start: int  # where in the text the key begins
    facets: bytes
    syllables: str  # the document's own reading of the text, if it has one
    usual_group: int  # when only a part of the key is typed


encode = Encoder().encode
decode = Decoder(Entry).decode

_DOUBLE, _LONG = Packing(">d"), Packing(">Q")

# A keystroke ranks up to 48 entries and shows 10, so they are ranked as bytes and only those are decoded.
# MessagePack writes an array's length and then each small number as one byte. An encoded entry therefore
# has its group as its second byte, and its usual group as its last.
_GROUP, _USUAL_GROUP, _HEAD = 1, -1, 2
_HEADS = [encode(Entry(group, b"", "", "", 0, 0, b"", "", 0))[:_HEAD] for group in range(PINYIN_MIDDLE + 1)]


def order(weight: float) -> bytes:
    """Bytes that sort the heaviest first. A double's bytes sort by its size, with negative ones last."""
    if weight < 0:
        return _DOUBLE.pack(weight)
    return _LONG.pack(2**63 - 1 - _LONG.unpack(_DOUBLE.pack(abs(weight)))[0])


def usual(members: list[bytes]) -> list[bytes]:
    """The members' entries, as they rank when only a part of their key is typed."""
    return [_HEADS[member[_USUAL_GROUP]] + member.partition(END)[2][_HEAD:] for member in members]


def ranked(members: list[bytes], prefix: bytes) -> list[bytes]:
    """The entries of members that begin with `prefix`, as they rank when it is typed."""
    typed = len(prefix) - prefix.endswith(END)
    entries = [
        entry if len(key) == typed else _HEADS[entry[_USUAL_GROUP]] + entry[_HEAD:]
        for key, _, entry in map(bytes.partition, members, repeat(END))
    ]
    entries.sort()
    return entries


def from_the_start(key: bytes) -> tuple[bytes, bytes]:
    """The bounds of those members of a key, with its END, whose texts begin with it."""
    return key, key + _HEADS[MIDDLE]


def is_promoted(entry: bytes) -> bool:
    return entry[_GROUP] < PREFIX


def is_before_pinyin(entry: bytes) -> bool:
    return entry[_GROUP] < PINYIN


def demote(entry: bytes) -> bytes:
    return _HEADS[entry[_USUAL_GROUP]] + entry[_HEAD:]


def having(facet: bytes, entries: Iterable[bytes]) -> Iterable[bytes]:
    return (entry for entry in entries if facet in decode(entry).facets) if facet else entries
