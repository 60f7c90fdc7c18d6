"""Makes every top list under a prefix from its sorted members, in one pass."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from inkseek.suggest.entries import END, decode, encode, is_promoted, ranked, usual
from inkseek.suggest.top_lists import MAX_SCANNED, MAX_SCANNED_FILTERED, Node, best, node_name

ByFacet = dict[int, list[bytes]]
# A prefix's best entries; then those of each facet if it is big, and all of them if it is not.
Built = tuple[list[bytes], ByFacet, list[bytes]]
Keep = Callable[[bytes, bytes], object]  # takes a record's name and value

# Sorts after every continuation of a prefix. UTF-8 has no such byte, and a listing's name has at most three
# bytes left after the two that a prefix shares.
_LAST = b"\xff" * 4


def split(shared: int, members: list[bytes]) -> Iterator[list[bytes]]:
    """Sorted members, in parts that agree on one byte more than the first so many."""
    at = 0
    while at < len(members):
        stop = bisect_left(members, members[at][: shared + 1] + _LAST, at)
        yield members[at:stop]
        at = stop


def build_top_lists(prefix: bytes, parts: Iterable[list[bytes]], keep: Keep) -> Built:
    """Makes the records of the prefix and of all longer ones, holding one of its `parts` at a time."""
    count, children = 0, bytearray()
    promoted: list[bytes] = []
    candidates: list[bytes] = []
    unlisted: list[bytes] = []
    listed: list[ByFacet] = []
    for members in parts:
        count += len(members)
        child = members[0][: len(prefix) + 1]
        if is_key := child.endswith(END):
            promoted = list(filter(is_promoted, ranked(members, child)))
        else:
            children.append(child[-1])
        if is_key or len(members) <= MAX_SCANNED:
            top = rest = usual(members)
        else:
            top, facets, rest = build_top_lists(child, split(len(child), members), keep)
            listed.append(facets)
        candidates += top
        unlisted += rest

    top = best(candidates)
    if count > MAX_SCANNED:
        keep(
            node_name(prefix),
            encode(Node(best(promoted) + top, count, bytes(children), count > MAX_SCANNED_FILTERED)),
        )
    if count <= MAX_SCANNED_FILTERED:
        return top, {}, unlisted
    having = by_facet(unlisted)
    for lists in listed:
        for facet, entries in lists.items():
            having[facet] += entries
    tops, promoted_having = {facet: best(entries) for facet, entries in having.items()}, by_facet(promoted)
    for facet, entries in tops.items():
        keep(node_name(prefix, bytes([facet])), encode(Node(best(promoted_having[facet]) + entries)))
    return top, tops, []


def by_facet(entries: Iterable[bytes]) -> ByFacet:
    found = defaultdict(list)
    for entry in entries:
        for facet in decode(entry).facets:
            found[facet].append(entry)
    return found
