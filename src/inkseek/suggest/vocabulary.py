"""Finds the words that a typed one may be a slip for.

Two words within k typos of each other become equal when each loses k letters. So a word is put in a
bucket for each way of dropping letters from its beginning, and a typed word looks in its own buckets.
Buckets are records of the store, which gives every node the same ones. A word that has gone stays
until the next rebuild, and leads to nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from zlib import crc32

from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import extract

from inkseek.suggest.stores.base import Reader
from inkseek.text import typos

SHORTEST, LONGEST = 3, 40
BUCKETS = 2**18 - 1  # of each kind, as a mask

# Kinds of bucket.
SHORT = b"s"  # 3 of the first 4 letters. It holds only beginnings: enough for input of 4 or 5 letters.
NEAR = b"n"  # 5 of the first 6 letters
FAR = b"w"  # the other choices of 5 among the first 7, for two typos close to the start

_NEAR = [index for index, choice in enumerate(combinations(range(7), 5)) if 6 not in choice]


def _numbers(word: str, width: int, kept: int) -> list[int]:
    """A byte stands for a letter, and the blanks after a short word are letters too."""
    letters = word[:width].ljust(width).encode("utf-32-le")[::4]
    return [crc32(bytes(choice)) & BUCKETS for choice in combinations(letters, kept)]


def _names(kind: bytes, numbers: Iterable[int]) -> list[bytes]:
    return [kind + number.to_bytes(3) for number in numbers]


def correctable(word: str) -> bool:
    return SHORTEST <= len(word) <= LONGEST and not word.isdigit()


def _buckets(typed: str, *, far: bool) -> list[bytes]:
    """The buckets to look in. Without `far`, they lack words that differ twice in the first six letters."""
    if len(typed) < 6:
        return _names(SHORT, set(_numbers(typed, 4, 3)))
    if not far:
        return _names(NEAR, set(_numbers(typed, 6, 5)))
    numbers = set(_numbers(typed, 7, 5))
    return _names(NEAR, numbers) + _names(FAR, numbers)


def similar(store: Reader, typed: str, *, far: bool, unfinished: bool) -> dict[str, bool]:
    """Other words within the allowance of typos, and with `unfinished` their beginnings too.

    Each says whether it may be a complete word.
    """
    edits = typos.allowed(typed)
    if not edits or not correctable(typed):
        return {}
    buckets = store.get(_buckets(typed, far=far and edits > 1))
    length = len(typed)
    candidates = b"".join(filter(None, buckets)).decode().split()
    # A word keeps most of the typed letters in their order, however it goes on.
    close = extract(typed, candidates, scorer=LCSseq.similarity, score_cutoff=length - edits, limit=None)
    words = {word for word, _, _ in close if not word.startswith(typed)}
    lengths = range(length - edits, length + edits + 1) if unfinished else ()
    choices = list(words.union({word[:end] for end in lengths for word in words}))
    found = extract(typed, choices, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return {word: word in words for word, _, _ in found}


def fill(words: Iterable[str]) -> Iterator[dict[bytes, bytes]]:
    """The buckets of these words, a kind at a time."""
    words = list(filter(correctable, words))
    yield _fill(SHORT, _grouped({word[:6] for word in words}, 4), 4, 3)
    yield _fill(NEAR, _grouped((word for word in words if len(word) >= 5), 6), 6, 5)
    yield _fill(FAR, _grouped((word for word in words if len(word) >= 6), 7), 7, 5)


def extend(store: Reader, words: Iterable[str]) -> dict[bytes, bytes]:
    """The buckets that change by adding these words."""
    words = list(filter(correctable, words))
    homes = store.get([_buckets(word.ljust(6 if len(word) >= 5 else 4), far=False)[0] for word in words])
    new = [
        word
        for word, home in zip(words, homes, strict=True)
        if f" {word} ".encode() not in (home or b"") + b" "
    ]
    changed = {}
    for buckets in fill(new):
        for (name, addition), stored in zip(buckets.items(), store.get(list(buckets)), strict=True):
            changed[name] = (stored or b"") + addition
    return changed


def _grouped(words: Iterable[str], width: int) -> dict[str, bytes]:
    groups: dict[str, list[str]] = defaultdict(lambda: [""])
    for word in words:
        groups[word[:width]].append(word)
    return {stem: " ".join(group).encode() for stem, group in groups.items()}


def _fill(kind: bytes, groups: dict[str, bytes], width: int, kept: int) -> dict[bytes, bytes]:
    buckets: dict[int, list[bytes]] = defaultdict(list)
    for stem, group in groups.items():
        numbers = _numbers(stem, width, kept)
        if kind == FAR:
            numbers = [number for index, number in enumerate(numbers) if index not in _NEAR]
        for number in set(numbers):
            buckets[number].append(group)
    return dict(zip(_names(kind, buckets), map(b"".join, buckets.values()), strict=True))
