"""A bit for each key of the vocabulary, set if a word has it. Most keys of a misspelt word have none.

The bits are stored in blocks, which a process keeps once it has read them: 20 MB at the very most.
Each read of buckets also fetches a stamp that changes with the bits, so old blocks never hide a new word.
"""

from collections.abc import Mapping
from secrets import token_bytes

from inkseek.suggest.stores.base import Reader
from inkseek.suggest.typo_keys import bucket_name

BLOCK = 1024  # bits
STAMP = b"b"


class KeyBitmap:
    def __init__(self, store: Reader) -> None:
        self._store = store
        self._known: tuple[bytes | None, dict[int, int]] = None, {}  # one value, as threads share it

    def buckets(self, keys: list[int]) -> bytes:
        """Those of the keys that have words, joined."""
        stamp, blocks = self._known
        likely = {bucket_name(key) for key in keys if blocks.get(key // BLOCK, -1) >> key % BLOCK & 1}
        unknown = {key // BLOCK for key in keys if key // BLOCK not in blocks} if likely else ()
        present, *found = self._store.get([STAMP, *likely, *map(_name, unknown)])
        learnt = zip(unknown, map(_bits, found[len(likely) :]), strict=True)
        if present == stamp:
            blocks.update(learnt)
        else:
            self._known = present, dict(learnt)
            if blocks:  # they may have hidden a bucket
                return b"".join(filter(None, self._store.get(list(map(bucket_name, keys)))))
        return b"".join(filter(None, found[: len(likely)]))


def records(blocks: Mapping[int, int]) -> dict[bytes, bytes]:
    stored = {_name(number): bits.to_bytes(BLOCK // 8) for number, bits in blocks.items()}
    return stored and stored | {STAMP: token_bytes(8)}


def changes(store: Reader, blocks: Mapping[int, int]) -> dict[bytes, bytes]:
    """The records that change when these bits are set too."""
    stored = map(_bits, store.get(list(map(_name, blocks))))
    pairs = zip(blocks.items(), stored, strict=True)
    return records({number: old | bits for (number, bits), old in pairs if bits & ~old})


def _bits(record: bytes | None) -> int:
    return int.from_bytes(record or b"")


def _name(number: int) -> bytes:
    return STAMP + number.to_bytes(3)
