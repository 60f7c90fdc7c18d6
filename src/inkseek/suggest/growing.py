"""Makes every top list under a prefix from its sorted members, in one pass."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from inkseek.suggest.entries import END, decode, encode, is_risen, ranked, usual
from inkseek.suggest.tops import BIG, LIGHT, Node, best, node_name

ByFacet = dict[int, list[bytes]]


def grow(prefix: bytes, members: list[bytes]) -> dict[bytes, bytes]:
    """The records of the prefix and of all longer ones, by name."""
    growth = _Growth(members)
    if len(members) > LIGHT:
        growth.node(prefix, 0, len(members))
    return growth.records


def by_facet(entries: Iterable[bytes]) -> ByFacet:
    found = defaultdict(list)
    for entry in entries:
        for facet in decode(entry).facets:
            found[facet].append(entry)
    return found


class _Growth:
    def __init__(self, members: list[bytes]) -> None:
        self._members = members
        self._entries = usual(members)
        self.records: dict[bytes, bytes] = {}

    def node(self, prefix: bytes, start: int, end: int) -> tuple[list[bytes], ByFacet]:
        """Returns its best entries, and those of each facet if it is big."""
        members, entries, depth = self._members, self._entries, len(prefix) + 1
        big = end - start > BIG
        at = bisect_left(members, prefix + b"\1", start, end)
        risen = list(filter(is_risen, ranked(members[start:at], prefix + END)))
        candidates = entries[start:at]
        unlisted = candidates[:]  # under no big child
        listed: list[ByFacet] = []
        children = bytearray()
        while at < end:
            child = members[at][:depth]
            children.append(child[-1])
            stop = bisect_left(members, child + b"\xff", at, end)
            if stop - at > LIGHT:
                top, facets = self.node(child, at, stop)
                candidates += top
                listed.append(facets)
            else:
                candidates += entries[at:stop]
            if big and stop - at <= BIG:
                unlisted += entries[at:stop]
            at = stop

        top = best(candidates)
        self.records[node_name(prefix)] = encode(Node(best(risen) + top, end - start, bytes(children), big))
        return top, self._facet_lists(prefix, risen, by_facet(unlisted), listed) if big else {}

    def _facet_lists(
        self, prefix: bytes, risen: list[bytes], candidates: ByFacet, listed: list[ByFacet]
    ) -> ByFacet:
        for lists in listed:
            for facet, top in lists.items():
                candidates[facet] += top
        tops = {facet: best(entries) for facet, entries in candidates.items()}
        risen_by_facet = by_facet(risen)
        for facet, top in tops.items():
            self.records[node_name(prefix, bytes([facet]))] = encode(Node(best(risen_by_facet[facet]) + top))
        return tops
