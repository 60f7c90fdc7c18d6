"""Where the vocabulary keeps a word: under each key that is left when letters are dropped from its beginning.

A key is a number in its kind's span, with five bits for each letter. Many keys share a bucket.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

BUCKETS = 300_007  # of each kind; a prime, so that every letter counts

_SPAN = 112 * BUCKETS  # of a kind's keys: room for five letters, and a whole number of rounds of the buckets
_DIGITS = b"0123456789abcdefghijklmnopqrstuv" * 8


class Kind:
    """Ways to keep all but one or two of a word's first `width` letters."""

    def __init__(self, number: int, width: int, choices: Iterable[Sequence[int]]) -> None:
        self.first, self.width = number * _SPAN, width
        self._masks = []  # for the letters that have none, one and two dropped after them
        for kept in choices:
            masks = [0, 0, 0]
            for place, index in enumerate(reversed(kept)):
                masks[width - 1 - index - place] |= 31 << 5 * place
            self._masks.append(tuple(masks))

    def keys(self, word: str) -> list[int]:
        """The blanks after a short word are letters too. A doubled letter makes a key come twice."""
        letters = int(word[: self.width].ljust(self.width).encode("utf-32-le")[::4].translate(_DIGITS), 32)
        first, once, twice = self.first, letters >> 5, letters >> 10
        return [first + (letters & none | once & one | twice & two) for none, one, two in self._masks]


SHORT = Kind(0, 4, combinations(range(4), 3))  # it holds only beginnings: enough for input of 4 or 5 letters
NEAR = Kind(1, 6, combinations(range(6), 5))
FAR = Kind(2, 7, [(*kept, 6) for kept in combinations(range(6), 4)])  # for two typos close to the start


def sought_keys(typed: str, *, far: bool) -> list[int]:
    if not far:
        return (NEAR if len(typed) >= NEAR.width else SHORT).keys(typed)
    # The letters of one word's NEAR key may be those of another's FAR key.
    nears, fars = NEAR.keys(typed), FAR.keys(typed)
    return nears + fars + [key + _SPAN for key in nears] + [key - _SPAN for key in fars]


def bucket_name(key: int) -> bytes:
    return b"w" + (key // _SPAN * BUCKETS + key % BUCKETS).to_bytes(3)
