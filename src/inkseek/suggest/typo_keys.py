"""Where the vocabulary keeps a word: under keys made of some of its first letters, so that typos spare one.

A key is a number in its kind's span, with five bits for each letter. Many keys share a bucket.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

BUCKETS = 300_007  # of each kind; a prime, so that every letter counts

_SPAN = 112 * BUCKETS  # of a kind's keys: room for five letters, and a whole number of rounds of the buckets
_KEY = 2**25 - 1
_DIGITS = b"0123456789abcdefghijklmnopqrstuv" * 8


class KeyScheme:
    """Each of the `choices` is the places of the letters that make a key, out of the first `width`."""

    def __init__(self, number: int, width: int, choices: Iterable[Sequence[int | str]]) -> None:
        self.first, self.width = number * _SPAN, width
        self._masks = []  # for the letters that have none, one, two and three dropped after them
        for kept in choices:
            masks = [0, 0, 0, 0]
            for place, index in enumerate(map(int, reversed(kept))):
                masks[width - 1 - index - place] |= 31 << 5 * place
            self._masks.append(tuple(masks))

    def keys(self, word: str) -> list[int]:
        """The blanks after a short word are letters too. A doubled letter can make a key come twice."""
        letters = int(word[: self.width].ljust(self.width).encode("utf-32-le")[::4].translate(_DIGITS), 32)
        first, a, b, c, d = self.first, letters & _KEY, letters >> 5 & _KEY, letters >> 10, letters >> 15
        return [first + (a & none | b & one | c & two | d & three) for none, one, two, three in self._masks]


SHORT = KeyScheme(
    0, 4, combinations(range(4), 3)
)  # it holds only beginnings: enough for input of 4 or 5 letters
NEAR = KeyScheme(1, 6, combinations(range(6), 5))
# If typos cost a word two of its first six letters, they spare the next two, and one of these triples.
FAR = KeyScheme(2, 8, ["01267", "01367", "04567", "14567", "23467", "23567"])

# Where the letters of such keys can be in a word that was typed with two typos.
_MOVED_NEAR = KeyScheme(1, 7, combinations(range(7), 5))
_MOVED_FAR = KeyScheme(
    2,
    8,
    "01245 01256 01267 01356 01367 02345 02367 03456 04567 12345 "  # noqa: SIM905
    "12356 12456 13456 13567 14567 23456 23467 23567 24567".split(),
)


def sought_keys(typed: str, *, far: bool) -> list[int]:
    if far:
        return _MOVED_NEAR.keys(typed) + _MOVED_FAR.keys(typed)
    return (NEAR if len(typed) >= NEAR.width else SHORT).keys(typed)


def bucket_name(key: int) -> bytes:
    return b"w" + (key // _SPAN * BUCKETS + key % BUCKETS).to_bytes(3)
