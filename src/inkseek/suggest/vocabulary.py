"""Finds the words that a typed one may be a slip for.

A word is put in a bucket for each of a few choices of its first letters, of which the allowed typos must
spare one. A typed word looks in the buckets of the choices that it could have kept. Buckets are records
of the store, which gives every node the same ones. A word that has gone stays until the next rebuild,
and leads to nothing.

In a bucket, each word is followed by one character that bounds the weight of its documents.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from math import exp, log1p
from operator import itemgetter

from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import extract

from inkseek.suggest import key_bitmap
from inkseek.suggest.key_bitmap import BLOCK, KeyBitmap
from inkseek.suggest.stores.base import Reader
from inkseek.suggest.typo_keys import BUCKETS, FAR, NEAR, SHORT, KeyScheme, bucket_name, sought_keys
from inkseek.text import typos

SHORTEST = 3  # letters: one fewer than the shortest input that is corrected
GROUP = b"\t"  # in a bucket, it begins the words that share their first letters

# A word or a beginning, its edits, whether it may be a complete word, and the most that it can weigh.
Similar = tuple[str, int, bool, float]

_UNMARKED = itemgetter(slice(-1))
_CEILINGS = {chr(33 + level): exp((level + 1) / 2) for level in range(94)}


def similar(vocabulary: KeyBitmap, typed: str, *, quick: bool = False) -> list[Similar]:
    """Other words within the allowance of typos, and the beginnings of words that are.

    `quick` leaves out the unlikely: two typos in the first six letters, and the beginning of a word that
    is lighter than a complete one. A word that has become heavier may come twice.
    """
    length, edits = len(typed), typos.allowed(typed)
    if not edits:
        return []
    if not (buckets := vocabulary.buckets(sought_keys(typed, far=edits > 1 and not quick))):
        return []
    items = b"".join(set(buckets.split(GROUP))).decode().split()  # most groups come several times
    # A word keeps most of the typed letters in their order, however it goes on.
    kept = extract(typed, items, scorer=LCSseq.similarity, score_cutoff=length - edits, limit=None)
    close = list(map(itemgetter(0), kept))
    found, floor = [], ""
    for word, distance, index in _within(typed, list(map(_UNMARKED, close)), edits):
        if not word.startswith(typed):  # or it needs no correction
            found.append((word, distance, True, _CEILINGS[mark := close[index][-1]]))
            if quick and distance == 1 and mark > floor:
                floor = mark
    if heavy := [item for item in close if item[-1] > floor and not item.startswith(typed, 0, -1)]:
        heavy.sort(key=itemgetter(-1))  # so that a beginning's heaviest mark stays
        ends = range(length - edits, length + edits + 1)
        marks = {item[:end]: item[-1] for item in heavy for end in ends if end < len(item) - 1}
        for part, distance, _ in _within(typed, list(marks), edits):
            found.append((part, distance, False, _CEILINGS[marks[part]]))
    return found


def _within(typed: str, words: list[str], edits: int) -> list[tuple[str, int, int]]:
    return extract(typed, words, scorer=OSA.distance, score_cutoff=edits, limit=None) if words else []


def fill(weights: Mapping[str, float]) -> Iterator[dict[bytes, bytes]]:
    """The records of a new vocabulary, a part at a time."""
    blocks: dict[int, int] = defaultdict(int)
    yield from _fill(weights, blocks)
    yield key_bitmap.records(blocks)


def extend(store: Reader, weights: Mapping[str, float]) -> dict[bytes, bytes]:
    """The records that change, because a word is new or has become heavier."""
    words = list(filter(_is_correctable, weights))
    homes = store.get([bucket_name((NEAR if len(word) >= 5 else SHORT).keys(word)[0]) for word in words])
    news = {
        word: weights[word]
        for word, home in zip(words, homes, strict=True)
        if _heaviest(word, home or b"") < _mark(weights[word])
    }
    if not news:
        return {}
    changed = {}
    blocks: dict[int, int] = defaultdict(int)
    for buckets in _fill(news, blocks):
        for (name, addition), stored in zip(buckets.items(), store.get(list(buckets)), strict=True):
            changed[name] = (stored or b"") + addition
    return changed | key_bitmap.changes(store, blocks)


def _is_correctable(word: str) -> bool:
    return SHORTEST <= len(word) <= typos.LONGEST and not any(map(str.isdigit, word))


def _mark(weight: float) -> str:
    return chr(33 + min(int(2 * log1p(weight)), len(_CEILINGS) - 1)) if weight > 0 else "!"


def _heaviest(word: str, bucket: bytes) -> str:
    """The word's mark in the bucket, or nothing if it is not there."""
    following = bucket.decode().split(f" {word}")[1:]
    return max((rest[0] for rest in following if not rest[1:2].strip()), default="")


def _fill(weights: Mapping[str, float], blocks: dict[int, int]) -> Iterator[dict[bytes, bytes]]:
    """The buckets of these words, a kind at a time. Sets their keys' bits in `blocks`."""
    marks = {word: _mark(weights[word]) for word in sorted(filter(_is_correctable, weights))}
    stems = {stem: max(map(marks.__getitem__, alike)) for stem, alike in groupby(marks, itemgetter(slice(6)))}
    yield _fill_kind(SHORT, stems, blocks)
    yield _fill_kind(NEAR, marks, blocks)
    yield _fill_kind(FAR, {word: mark for word, mark in marks.items() if len(word) >= FAR.width}, blocks)


def _fill_kind(kind: KeyScheme, marks: dict[str, str], blocks: dict[int, int]) -> dict[bytes, bytes]:
    """`marks` is in the order of its words."""
    buckets: dict[int, bytes] = defaultdict(bytes)
    for stem, alike in groupby(marks, itemgetter(slice(kind.width))):
        if len(stem) >= kind.width - 1:
            group = GROUP + "".join([f" {word}{marks[word]}" for word in alike]).encode()
            for key in set(kind.keys(stem)):
                buckets[key % BUCKETS] += group
                blocks[key // BLOCK] |= 1 << key % BLOCK
    return {bucket_name(kind.first + number): buckets[number] for number in sorted(buckets)}
