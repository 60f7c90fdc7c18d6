"""Finds the words that a typed one may be a slip for.

A word is put in a bucket for each of a few choices of its first letters, of which the allowed typos must
spare one. A typed word looks in the buckets of the choices that it could have kept. Buckets are records
of the store, which gives every node the same ones. A word that has gone stays until the next rebuild,
and leads to nothing.

In a bucket, each word is followed by one character, its mark, which bounds the weight of its documents.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from math import exp, log1p
from operator import itemgetter

from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import extract

from inkseek.suggest.stores.base import StoreReader
from inkseek.suggest.typo_keys import FAR, NEAR, SHORT, KeyScheme, sought_records
from inkseek.text import typos

SHORTEST = 3  # letters: one fewer than the shortest input that is corrected
GROUP = b"\t"  # in a bucket, it begins the words that share their first letters

# A word or a beginning, its edits, whether it may be a complete word, and the most that it can weigh.
Similar = tuple[str, int, bool, float]

_UNMARKED = itemgetter(slice(-1))
# The marks are the printable ASCII characters. Each allows a weight of e ** _STEP times the one before.
_MARKS = [chr(code) for code in range(ord("!"), ord("~") + 1)]
_STEP = 0.5
_CEILINGS = {mark: exp(level * _STEP) for level, mark in enumerate(_MARKS, 1)}


def similar(store: StoreReader, typed: str, *, quick: bool = False) -> list[Similar]:
    """Other words within the allowance of typos, and the beginnings of words that are.

    `quick` leaves out the unlikely: two typos in the first six letters, and the beginning of a word that
    is lighter than a complete one. A word that has become heavier may come twice.
    """
    length, edits = len(typed), typos.allowed(typed)
    if not edits:
        return []
    buckets = b"".join(filter(None, store.get(sought_records(typed, two_typos=edits > 1 and not quick))))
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
    """The buckets of these words, a scheme at a time."""
    marks = {word: _mark(weights[word]) for word in sorted(filter(_is_correctable, weights))}
    beginnings = groupby(marks, itemgetter(slice(NEAR.width)))  # short input matches no more of a word
    yield _buckets(SHORT, {begun: max(map(marks.__getitem__, alike)) for begun, alike in beginnings})
    yield _buckets(NEAR, marks)
    yield _buckets(FAR, {word: mark for word, mark in marks.items() if len(word) >= FAR.width})


def extend(store: StoreReader, weights: Mapping[str, float]) -> dict[bytes, bytes]:
    """The records that change, because a word is new or has become heavier."""
    words = list(filter(_is_correctable, weights))
    schemes = (NEAR if len(word) >= NEAR.width - 1 else SHORT for word in words)
    homes = store.get([scheme.record_names(word)[0] for scheme, word in zip(schemes, words, strict=True)])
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
    return SHORTEST <= len(word) <= typos.LONGEST and not any(map(str.isdigit, word))


def _mark(weight: float) -> str:
    return _MARKS[min(int(log1p(max(weight, 0)) / _STEP), len(_MARKS) - 1)]


def _heaviest(word: str, bucket: bytes) -> str:
    """The word's mark in the bucket, or nothing if it is not there."""
    following = bucket.decode().split(f" {word}")[1:]
    return max((rest[0] for rest in following if not rest[1:2].strip()), default="")


def _buckets(scheme: KeyScheme, marks: dict[str, str]) -> dict[bytes, bytes]:
    """`marks` is in the order of its words."""
    buckets: dict[int, bytes] = defaultdict(bytes)
    for begun, alike in groupby(marks, itemgetter(slice(scheme.width))):
        if len(begun) >= scheme.width - 1:
            group = GROUP + "".join([f" {word}{marks[word]}" for word in alike]).encode()
            for number in scheme.buckets(begun):
                buckets[number] += group
    return {scheme.record_name(number): buckets[number] for number in sorted(buckets)}
