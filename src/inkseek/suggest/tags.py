"""Filter values. The first few of each field become facets; the documents of the others are listed.

A common value is nearly always among the first seen, and a rare one has a short list. Deciding at first
sight needs no counting, and lets a write leave every other document alone.
"""

from collections import Counter
from zlib import crc32

from inkseek.schema.definition import CollectionSettings
from inkseek.schema.paths import Scalar

FACETS = 255  # each is a byte, and 0 is taken
FACETS_PER_FIELD = 48
LONGEST_FACET = 100

TAGGED = b"\xff"  # begins no key


def tag(field: str, value: Scalar) -> str:
    """7.0 is 7, so that a field can widen from whole numbers without a rebuild."""
    if type(value) is float and value.is_integer():
        value = int(value)
    return f"{field}\0{value}"


def tag_prefix(tag: str) -> bytes:
    """Begins the members that list a value's documents. Two values may share it."""
    return TAGGED + crc32(tag.encode(errors="replace")).to_bytes(4)


class Facets:
    def __init__(self, tags: list[str], settings: CollectionSettings) -> None:
        self.tags = tags
        self._codes = {name: bytes([code]) for code, name in enumerate(tags, 1)}
        self._used = Counter(name.partition("\0")[0] for name in tags)
        for field in (*settings.suggest, settings.weight or ""):  # these would use up their share for nothing
            self._used[field] = FACETS_PER_FIELD

    def assign(self, field: str, tag: str) -> bytes | None:
        if facet := self._codes.get(tag):
            return facet
        if self._used[field] >= FACETS_PER_FIELD or len(self.tags) == FACETS or len(tag) > LONGEST_FACET:
            return None
        self._used[field] += 1
        self.tags.append(tag)
        facet = self._codes[tag] = bytes([len(self.tags)])
        return facet
