"""Makes every top list under a prefix from its sorted members, in one pass."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from inkseek.suggest.entries import END, decode, encode, is_risen, ranked, usual
from inkseek.suggest.tops import BIG, LIGHT, Node, best, node_name

ByFacet = dict[int, list[bytes]]
# A prefix's best entries; then those of each facet if it is big, and all of them if it is not.
Grown = tuple[list[bytes], ByFacet, list[bytes]]
Keep = Callable[[bytes, bytes], object]  # takes a record's name and value

_LAST = b"\xff" * 4  # no member goes on like this: text has no such byte, and a listing has too few


def split(shared: int, members: list[bytes]) -> Iterator[list[bytes]]:
    """Sorted members, in parts that agree on one byte more than the first so many."""
    at = 0
    while at < len(members):
        stop = bisect_left(members, members[at][: shared + 1] + _LAST, at)
        yield members[at:stop]
        at = stop


def grow(prefix: bytes, parts: Iterable[list[bytes]], keep: Keep) -> Grown:
    """Makes the records of the prefix and of all longer ones, holding one of its `parts` at a time."""
    count, children = 0, bytearray()
    risen: list[bytes] = []
    candidates: list[bytes] = []
    unlisted: list[bytes] = []
    listed: list[ByFacet] = []
    for members in parts:
        count += len(members)
        child = members[0][: len(prefix) + 1]
        if is_key := child.endswith(END):
            risen = list(filter(is_risen, ranked(members, child)))
        else:
            children.append(child[-1])
        if is_key or len(members) <= LIGHT:
            top = rest = usual(members)
        else:
            top, facets, rest = grow(child, split(len(child), members), keep)
            listed.append(facets)
        candidates += top
        unlisted += rest

    top = best(candidates)
    if count > LIGHT:
        keep(node_name(prefix), encode(Node(best(risen) + top, count, bytes(children), count > BIG)))
    if count <= BIG:
        return top, {}, unlisted
    having = by_facet(unlisted)
    for lists in listed:
        for facet, entries in lists.items():
            having[facet] += entries
    tops, risen_having = {facet: best(entries) for facet, entries in having.items()}, by_facet(risen)
    for facet, entries in tops.items():
        keep(node_name(prefix, bytes([facet])), encode(Node(best(risen_having[facet]) + entries)))
    return top, tops, []


def by_facet(entries: Iterable[bytes]) -> ByFacet:
    found = defaultdict(list)
    for entry in entries:
        for facet in decode(entry).facets:
            found[facet].append(entry)
    return found
