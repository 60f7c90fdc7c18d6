"""Filter values. The first few of each field become facets; each of the others has its documents listed.

A common value is nearly always among the first seen, and a rare one has a short listing. Deciding at first
sight needs no counting, and lets a write leave every other document alone.
"""

from collections import Counter
from functools import partial
from typing import Any
from zlib import crc32

from inkseek.schema.coercion import NATIVE, coerce_all
from inkseek.schema.definition import Definition, FieldType
from inkseek.schema.paths import Scalar
from inkseek.text.memo import Memo

FACETS = 255  # each is a byte, and 0 is taken
LEAST_SHARE = 32  # of them for each field, while they last
LONGEST_FACET = 100
REMEMBERED = 60_000  # values, of all fields together
DAY = 86_400_000

LISTED = b"\xff"  # begins a listing's members, and no key


def tag(field: str, kind: FieldType, value: Any) -> str:
    if kind == "date":
        value //= DAY
    elif kind == "double" and value.is_integer():  # so that whole numbers can widen with no rebuild
        value = int(value)
    return f"{field}\0{value}"


def listing(tag: str) -> bytes:
    """Followed by an id, this is a member for each document with the value. Two values may share it."""
    return LISTED + crc32(tag.encode(errors="replace")).to_bytes(4)


class Tagger:
    def __init__(self, definition: Definition, facets: list[str]) -> None:
        """Adds to `facets`, which holds their tags in the order of their bytes."""
        self._types, self._facets = definition.fields, facets
        self._bytes = {name: bytes([code]) for code, name in enumerate(facets, 1)}
        settings = definition.settings
        fields = self._types.keys() - {*settings.suggest, settings.weight, "id"}  # few share one of those
        # Fields are only ever added, so shares only shrink: a value refused once is refused again.
        share = max(LEAST_SHARE, FACETS // (len(fields) or 1))
        used = Counter(name.partition("\0")[0] for name in facets)
        self._left = {field: share - used[field] for field in fields}
        self._fields = {
            field: (kind, NATIVE[kind], Memo(partial(self._mark, field), REMEMBERED // len(self._types)))
            for field, kind in self._types.items()
        }

    def tag(self, flat: dict[str, list[Scalar]]) -> tuple[bytes, list[bytes]]:
        """A document's facets, and the listings of its other values."""
        facets, listings = b"", []
        for field, found in flat.items():
            if known := self._fields.get(field):
                kind, native, marks = known
                for value in (
                    found if len(found) == 1 and type(found[0]) is native else coerce_all(kind, found)
                ):
                    is_long = native is str and len(value) > LONGEST_FACET  # type: ignore[arg-type]
                    if len(mark := self._mark(field, value) if is_long else marks[value]) > 1:
                        listings.append(mark)
                    elif mark not in facets:
                        facets += mark
        return facets, listings

    def _mark(self, field: str, value: Any) -> bytes:
        """The value's facet, or else its listing."""
        name = tag(field, self._types[field], value)
        if facet := self._bytes.get(name):
            return facet
        if self._left.get(field, 0) <= 0 or len(self._facets) == FACETS or len(name) > LONGEST_FACET:
            return listing(name)
        self._left[field] -= 1
        self._facets.append(name)
        facet = self._bytes[name] = bytes([len(self._facets)])
        return facet
