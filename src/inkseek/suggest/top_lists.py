"""Top lists: the best entries under a prefix, stored wherever reading all of them would be slow.

A prefix with more than MAX_SCANNED members has a node, which holds its list. One with more than
MAX_SCANNED_FILTERED is "big", and also has a list for each facet among them. The best of a union are the
best of its parts' best, so a list can always be made from those of the prefixes one byte longer.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import dropwhile, takewhile

from msgspec import Struct
from msgspec.msgpack import Decoder

from inkseek.suggest.entries import ANY, END, decode, demote, having, is_promoted, ranked, usual
from inkseek.suggest.stores.base import StoreReader, beginning_with

TOP_SIZE = 20  # twice the usual size of a request
MAX_SCANNED = 48  # members: ranking more takes longer than reading a stored list
MAX_SCANNED_FILTERED = 256


class Node(Struct, array_like=True, gc=False):
    """For a facet, only `top` is set."""

    top: list[bytes]  # the best in their usual groups, and the best that rise when the prefix is their key
    count: int = 0  # of members
    children: bytes = b""  # the bytes that follow the prefix in a key, or once did
    big: bool = False  # like the node itself, this stays when members go


decode_node = Decoder(Node).decode


def node_name(prefix: bytes, facet: bytes = ANY) -> bytes:
    return b"f" + facet + prefix if facet else b"t" + prefix


def fetch(store: StoreReader, prefixes: Sequence[bytes], facet: bytes) -> list[bytes | list[bytes]]:
    """Each prefix's node for the facet, or else its members. Of one key's, there may be more."""
    if not facet:
        return store.get_or_scan(
            [(node_name(prefix), beginning_with(prefix, MAX_SCANNED + 1)) for prefix in prefixes]
        )
    names = [node_name(prefix, each) for prefix in prefixes for each in (facet, ANY)]
    records = store.get(names)
    # A big prefix has no list for a facet that is not under it.
    unlisted = [
        prefix
        for prefix, own, plain in zip(prefixes, records[::2], records[1::2], strict=True)
        if not own and not (plain and decode_node(plain).big)
    ]
    scans = (
        store.scan([beginning_with(prefix, MAX_SCANNED_FILTERED + 1) for prefix in unlisted])
        if unlisted
        else []
    )
    members = dict(zip(unlisted, scans, strict=True))
    return [own or members.get(prefix, []) for prefix, own in zip(prefixes, records[::2], strict=True)]


def best(entries: Iterable[bytes]) -> list[bytes]:
    """The first TOP_SIZE entries, then enough more to have TOP_SIZE texts when equal ones collapse."""
    kept: list[bytes] = []
    texts, pairs = set(), set()
    for encoded in sorted(entries):
        entry = decode(encoded)
        if entry.text not in texts or (len(kept) < TOP_SIZE and (entry.text, entry.id) not in pairs):
            kept.append(encoded)
            texts.add(entry.text)
            if len(texts) == TOP_SIZE:
                break
            pairs.add((entry.text, entry.id))
    return kept


def top_list(entries: Iterable[bytes]) -> list[bytes]:
    ordered = sorted(entries)
    return best(takewhile(is_promoted, ordered)) + best(without_promoted(ordered))


def without_promoted(top: list[bytes]) -> list[bytes]:
    return list(dropwhile(is_promoted, top))


class TopLists:
    """Reads the entries under prefixes, best first. An entry may come again in a worse group."""

    def __init__(self, store: StoreReader, facet: bytes = ANY, *, shallow: bool = False) -> None:
        self._store, self._facet = store, facet
        self._shallow = shallow  # the caller takes any entry, and at most TOP_SIZE distinct texts

    def read(self, prefixes: Sequence[bytes]) -> list[Iterable[bytes]]:
        """One round trip, or two for a facet; more only as the caller reads past a top list."""
        return list(map(self._entries, prefixes, fetch(self._store, prefixes, self._facet)))

    def _entries(self, prefix: bytes, found: bytes | list[bytes], *, typed: bool = True) -> Iterable[bytes]:
        if isinstance(found, bytes):
            top = decode_node(found).top
            if self._shallow and typed:
                return top
            return self._deep(prefix, top if typed else without_promoted(top), typed=typed)
        if not found:
            return ()
        if prefix.endswith(END):
            return self._run(prefix, found)
        return having(self._facet, ranked(found, prefix) if typed else sorted(usual(found)))

    def _run(self, prefix: bytes, members: list[bytes]) -> Iterator[bytes]:
        """The members of one key are stored best first."""
        _, stop, limit = beginning_with(prefix, MAX_SCANNED + 1)
        while True:
            yield from having(self._facet, ranked(members, prefix))
            if len(members) < limit:
                return
            limit = MAX_SCANNED_FILTERED
            [members] = self._store.scan([(members[-1] + b"\0", stop, limit)])

    def _deep(self, prefix: bytes, top: list[bytes], *, typed: bool) -> Iterator[bytes]:
        yield from top[:TOP_SIZE]
        if len(top) >= TOP_SIZE:
            yield from dropwhile(top[TOP_SIZE - 1].__ge__, merge(*self._parts(prefix, typed=typed)))

    def _parts(self, prefix: bytes, *, typed: bool) -> list[Iterable[bytes]]:
        """The entries of the key that is the prefix, and those under each prefix one byte longer."""
        [node] = self._store.get([node_name(prefix)])
        children = [prefix + bytes([byte]) for byte in decode_node(node).children] if node else []
        run, *found = fetch(self._store, [prefix + END, *children], self._facet)
        assert isinstance(run, list)
        exact: Iterable[bytes] = self._run(prefix + END, run)
        if not typed:
            exact = sorted(map(demote, exact))
        return [
            exact,
            *(self._entries(child, part, typed=False) for child, part in zip(children, found, strict=True)),
        ]
