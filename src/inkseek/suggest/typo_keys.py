"""Where the vocabulary keeps a word: under keys made of some of its first letters, so that typos spare one.

"mandarin" is kept under `andar`, `mndar`, `madar` and so on. Typed as "mendarin", it still has `mndar`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from operator import itemgetter
from zlib import crc32

# Keys share so many buckets in each scheme. A million words then put about twenty in each.
BUCKETS = 300_000

Places = tuple[int, ...]
Slipped = list[int | None]  # for each typed letter, its place in the word that was meant


class KeyScheme:
    """Each of the `choices` has the places of the letters that make one key, out of the first `width`."""

    def __init__(self, name: bytes, width: int, choices: Iterable[Places]) -> None:
        self.name, self.width, self.choices = name, width, list(choices)
        self._pickers = [itemgetter(*places) for places in self.choices]

    def buckets(self, word: str) -> set[int]:
        """The blanks after a short word count as letters."""
        letters = word.ljust(self.width)
        return {crc32("".join(pick(letters)).encode()) % BUCKETS for pick in self._pickers}

    def record_name(self, bucket: int) -> bytes:
        return b"w" + self.name + bucket.to_bytes(3)

    def record_names(self, word: str) -> list[bytes]:
        return list(map(self.record_name, self.buckets(word)))


SHORT = KeyScheme(b"s", 4, combinations(range(4), 3))  # for input of 4 or 5 letters, which has one typo
NEAR = KeyScheme(b"n", 6, combinations(range(6), 5))  # at most one typo is in the first six letters
# If two are, they spare the next two letters, and one of these triples: no two places touch all six.
_TRIPLES = [(0, 1, 2), (0, 1, 3), (0, 4, 5), (1, 4, 5), (2, 3, 4), (2, 3, 5)]
FAR = KeyScheme(b"f", 8, [(*triple, 6, 7) for triple in _TRIPLES])

# A letter added early moves the later ones on, so the keys of NEAR are sought among one letter more.
_MOVED_NEAR = KeyScheme(NEAR.name, NEAR.width + 1, combinations(range(NEAR.width + 1), 5))


def sought_records(typed: str, *, two_typos: bool) -> list[bytes]:
    """The buckets that hold every word within one typo, or two, of what was typed."""
    if two_typos:
        return _MOVED_NEAR.record_names(typed) + _moved_far().record_names(typed)
    return (NEAR if len(typed) >= NEAR.width else SHORT).record_names(typed)


@cache
def _moved_far() -> KeyScheme:
    """Tries every two typos, and notes where they leave the letters of a key of FAR, if none of NEAR."""
    moved: set[Places] = set()
    for once in _slips(list(range(FAR.width + 2))):
        for twice in _slips(once):
            if not _spared(NEAR, twice, _MOVED_NEAR.width):
                spared = _spared(FAR, twice, FAR.width)
                moved.update(spared[:1] if moved.isdisjoint(spared) else ())
    return KeyScheme(FAR.name, FAR.width, sorted(moved))


def _slips(letters: Slipped) -> Iterator[Slipped]:
    for at in range(FAR.width):
        head, tail = letters[:at], letters[at:]
        yield from (
            head + tail[1:],
            [*head, None, *tail[1:]],
            [*head, None, *tail],
            head + tail[1::-1] + tail[2:],
        )


def _spared(scheme: KeyScheme, typed: Sequence[int | None], width: int) -> list[Places]:
    """Where the letters of each key stand, if they are still in order among the first typed ones."""
    where = {place: at for at, place in enumerate(typed[:width])}
    found = [tuple(map(where.__getitem__, each)) for each in scheme.choices if where.keys() >= set(each)]
    return [places for places in found if list(places) == sorted(places)]
