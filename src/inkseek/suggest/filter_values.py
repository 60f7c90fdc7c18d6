"""Filter values. The first few of each field become facets; each of the others has its documents listed.

A facet has top lists of its own. A listing is a posting list: the ids of the documents with one value. A
common value is nearly always among the first seen, and a rare one has a short listing. Deciding when a value
is first seen needs no counting, and lets a write leave every other document alone.
"""

from collections import Counter
from typing import Any
from zlib import crc32

from inkseek.schema.coercion import NATIVE, coerce_all
from inkseek.schema.definition import Definition, FieldType
from inkseek.schema.paths import Scalar

FACETS = 255  # a facet is named by one byte, and the byte 0 marks pinyin keys
LEAST_SHARE = 32  # each field may have this many facets, until all are taken
LONGEST_FACET = 100
DAY = 86_400_000

LISTED = b"\xff"  # begins a listing's members, and no key
KEYLESS = LISTED + bytes(4)  # the listing of the documents with a text that has no key, such as a blank one


def tag(field: str, kind: FieldType, value: Any) -> str:
    if kind == "date":
        value //= DAY
    elif kind == "double" and value.is_integer():  # so that whole numbers can widen with no rebuild
        value = int(value)
    return f"{field}\0{value}"


def listing(tag: str) -> bytes:
    """Followed by an id, this is a member for each document with the value. Two values may share it."""
    return LISTED + crc32(tag.encode("utf-8", "replace")).to_bytes(4)


def is_keyed(definition: Definition, field: str) -> bool:
    """A text that is suggested needs no listing: its own key leads to its documents."""
    return field in definition.settings.suggest and NATIVE[definition.fields[field]] is str


class Tagger:
    def __init__(self, definition: Definition, facets: list[str]) -> None:
        """Adds to `facets`, which holds their tags in the order of their bytes."""
        self._types = {
            name: kind for name, kind in definition.fields.items() if not is_keyed(definition, name)
        }
        self._facets = facets
        self._bytes = {name: bytes([code]) for code, name in enumerate(facets, 1)}
        settings = definition.settings
        fields = self._types.keys() - {*settings.suggest, settings.weight, "id"}  # few share one of those
        # Fields are only ever added, so shares only shrink: a value refused once is refused again.
        share = max(LEAST_SHARE, FACETS // (len(fields) or 1))
        used = Counter(name.partition("\0")[0] for name in facets)
        self._left = {field: share - used[field] for field in fields}

    def tag(self, flat: dict[str, list[Scalar]]) -> tuple[bytes, list[bytes]]:
        """A document's facets, and the listings of its other values."""
        facets, listings = b"", []
        for field, found in flat.items():
            if kind := self._types.get(field):
                typed = (
                    found if len(found) == 1 and type(found[0]) is NATIVE[kind] else coerce_all(kind, found)
                )
                for value in typed:
                    name = tag(field, kind, value)
                    if facet := self._bytes.get(name) or (
                        self._left.get(field, 0) > 0 and self._new(field, name)
                    ):
                        facets += b"" if facet in facets else facet
                    else:
                        listings.append(listing(name))
        return facets, listings

    def _new(self, field: str, name: str) -> bytes:
        if len(self._facets) == FACETS or len(name) > LONGEST_FACET:
            return b""
        self._left[field] -= 1
        self._facets.append(name)
        facet = self._bytes[name] = bytes([len(self._facets)])
        return facet
