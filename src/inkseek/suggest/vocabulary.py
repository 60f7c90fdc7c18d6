"""Finds the words that a typed one may be a slip for.

Two words within k typos of each other become equal when each loses k letters. So a word is put in a
bucket for each way of dropping letters from its beginning, and a typed word looks in its own buckets.
Buckets are records of the store, which gives every node the same ones. A word that has gone stays
until the next rebuild, and leads to nothing.

In a bucket, each word is followed by one character that bounds the weight of its documents.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations, groupby
from math import exp, log1p
from operator import itemgetter
from zlib import crc32

from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import extract

from inkseek.suggest.stores.base import Reader
from inkseek.text import typos

SHORTEST, LONGEST = 3, 40
BUCKETS = 2**18 - 1  # of each kind, as a mask
GROUP = b"\t"  # in a bucket, it begins the words that share their first letters

# The kinds of bucket.
SHORT = b"s"  # 3 of the first 4 letters. It holds only beginnings: enough for input of 4 or 5 letters.
NEAR = b"n"  # 5 of the first 6 letters
FAR = b"w"  # 4 of the first 6 and the seventh, for two typos close to the start
_WIDTHS = {SHORT: 4, NEAR: 6, FAR: 7}

_CEILINGS = {chr(33 + level): exp((level + 1) / 2) for level in range(94)}


def similar(
    store: Reader, typed: str, *, last: bool, quick: bool = False
) -> Iterator[tuple[str, int, bool, float]]:
    """Other words within the allowance of typos; for the `last` word of the input, their beginnings too.

    Each comes with its edits, whether it may be a complete word, and the most that it can weigh.
    `quick` leaves out the unlikely: two typos in the first six letters, and the beginning of a word that
    is lighter than a complete one.
    """
    length, edits = len(typed), typos.allowed(typed)
    if not edits or not _is_correctable(typed):
        return
    buckets = filter(None, store.get(_buckets(typed, far=edits > 1 and not quick)))
    items = b"".join(set(b"".join(buckets).split(GROUP))).decode().split()  # most groups come several times
    # A word keeps most of the typed letters in their order, however it goes on.
    found = extract(typed, items, scorer=LCSseq.similarity, score_cutoff=length - edits, limit=None)
    close = sorted(map(itemgetter(0), found), key=itemgetter(-1))  # so that a word's heaviest mark stays
    # A word that begins as the last one was typed needs no correction.
    marks = {word: item[-1] for item in close if not ((word := item[:-1]).startswith(typed) and last)}
    floor = ""
    for word, distance in _within(typed, marks, edits):
        yield word, distance, True, _CEILINGS[marks[word]]
        if quick and distance == 1:
            floor = max(floor, marks[word])
    ends = range(length - edits, length + edits + 1) if last else ()
    heavy = sorted([(mark, word) for word, mark in marks.items() if mark > floor])
    beginnings = {word[:end]: mark for mark, word in heavy for end in ends if end < len(word)}
    for part, distance in _within(typed, beginnings, edits):
        yield part, distance, False, _CEILINGS[beginnings[part]]


def _within(typed: str, words: Collection[str], edits: int) -> list[tuple[str, int]]:
    found = extract(typed, list(words), scorer=OSA.distance, score_cutoff=edits, limit=None) if words else []
    return [(word, distance) for word, distance, _ in found]


def fill(weights: Mapping[str, float]) -> Iterator[dict[bytes, bytes]]:
    """The buckets of these words, a kind at a time."""
    marks = {word: _mark(weights[word]) for word in sorted(filter(_is_correctable, weights))}
    stems = {word[:6]: mark for word, mark in sorted(marks.items(), key=itemgetter(1))}
    yield _fill(SHORT, dict(sorted(stems.items())))
    yield _fill(NEAR, marks)
    yield _fill(FAR, marks)


def extend(store: Reader, weights: Mapping[str, float]) -> dict[bytes, bytes]:
    """The buckets that change, because a word is new or has become heavier."""
    words = list(filter(_is_correctable, weights))
    homes = store.get(
        [_name(kind := NEAR if len(word) >= 5 else SHORT, min(_numbers(word, kind))) for word in words]
    )
    news = {
        word: weights[word]
        for word, home in zip(words, homes, strict=True)
        if _heaviest(word, home or b"") < _mark(weights[word])
    }
    changed = {}
    for buckets in fill(news) if news else ():
        for (name, addition), stored in zip(buckets.items(), store.get(list(buckets)), strict=True):
            changed[name] = (stored or b"") + addition
    return changed


def _is_correctable(word: str) -> bool:
    return SHORTEST <= len(word) <= LONGEST and not word.isdigit()


def _mark(weight: float) -> str:
    return chr(33 + min(int(2 * log1p(weight)), len(_CEILINGS) - 1)) if weight > 0 else "!"


def _heaviest(word: str, bucket: bytes) -> str:
    """The word's mark in the bucket, or nothing if it is not there."""
    following = bucket.decode().split(f" {word}")[1:]
    return max((rest[0] for rest in following if not rest[1:2].strip()), default="")


def _numbers(word: str, kind: bytes) -> set[int]:
    """A byte stands for a letter, and the blanks after a short word are letters too."""
    letters = word[:7].ljust(7).encode("utf-32-le")[::4]
    if kind == FAR:
        seventh = letters[6:]
        return {crc32(bytes(choice) + seventh) & BUCKETS for choice in combinations(letters[:6], 4)}
    width = _WIDTHS[kind]
    return {crc32(bytes(choice)) & BUCKETS for choice in combinations(letters[:width], width - 1)}


def _name(kind: bytes, number: int) -> bytes:
    return kind + number.to_bytes(3)


def _buckets(typed: str, *, far: bool) -> list[bytes]:
    if far:
        numbers = _numbers(typed, NEAR) | _numbers(typed, FAR)
        return [_name(kind, number) for kind in (NEAR, FAR) for number in numbers]
    kind = NEAR if len(typed) >= 6 else SHORT
    return [_name(kind, number) for number in _numbers(typed, kind)]


def _fill(kind: bytes, marks: dict[str, str]) -> dict[bytes, bytes]:
    """`marks` is in the order of its words."""
    buckets: dict[int, bytearray] = defaultdict(bytearray)
    for stem, alike in groupby(marks, itemgetter(slice(_WIDTHS[kind]))):
        if len(stem) >= _WIDTHS[kind] - 1:
            group = GROUP + "".join([f" {word}{marks[word]}" for word in alike]).encode()
            for number in _numbers(stem, kind):
                buckets[number] += group
    return {_name(kind, number): bytes(groups) for number, groups in buckets.items()}
