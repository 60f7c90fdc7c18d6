"""Keeps the top lists true as members come and go, touching only the prefixes of their keys."""

from collections.abc import Iterable
from itertools import chain

from inkseek.suggest.build_top_lists import build_top_lists, by_facet, split
from inkseek.suggest.entries import ANY, END, decode, encode, having, is_promoted, ranked, usual
from inkseek.suggest.stores.base import beginning_with
from inkseek.suggest.stores.pending import Pending, within
from inkseek.suggest.top_lists import (
    MAX_SCANNED,
    MAX_SCANNED_FILTERED,
    TOP_SIZE,
    Node,
    decode_node,
    fetch,
    node_name,
    top_list,
    without_promoted,
)


def update_top_lists(pending: Pending) -> None:
    nodes: list[tuple[bytes, Node]] = []
    level = _next_prefixes(pending, b"")
    while level:  # a round trip for each length of prefix
        records = pending.get([node_name(prefix) for prefix in level])
        light = [prefix for prefix, record in zip(level, records, strict=True) if not record]
        for prefix, members in zip(light, pending.scan(list(map(beginning_with, light))), strict=True):
            if len(members) > MAX_SCANNED:
                build_top_lists(prefix, split(len(prefix), members), pending.records.__setitem__)
        heavy = [
            (prefix, decode_node(record)) for prefix, record in zip(level, records, strict=True) if record
        ]
        nodes += heavy
        level = [child for prefix, _ in heavy for child in _next_prefixes(pending, prefix)]
    for prefix, node in reversed(nodes):  # a list is made from those of longer prefixes
        _NodeUpdate(pending, prefix, node).run()


def _next_prefixes(pending: Pending, prefix: bytes) -> list[bytes]:
    start, stop = prefix + b"\1", prefix + b"\xff"
    changed = within(pending.added, start, stop) + within(pending.removed, start, stop)
    return list({member[: len(prefix) + 1] for member in changed})


class _NodeUpdate:
    def __init__(self, pending: Pending, prefix: bytes, node: Node) -> None:
        self._pending, self._prefix, self._node = pending, prefix, node
        start, stop, _ = beginning_with(prefix)
        self._added = within(pending.added, start, stop)
        self._removed = within(pending.removed, start, stop)

    def run(self) -> None:
        node, prefix, records = self._node, self._prefix, self._pending.records
        node.count += len(self._added) - len(self._removed)
        node.children = bytes({*node.children, *(member[len(prefix)] for member in self._added)} - {0})
        added, removed = self._entries(self._added), self._entries(self._removed)
        node.top = self._updated(ANY, node.top, added, removed)

        if node.big:
            added_by, removed_by = by_facet(added), by_facet(removed)
            facets = [bytes([facet]) for facet in added_by.keys() | removed_by.keys()]
            stored = self._pending.get([node_name(prefix, facet) for facet in facets])
            for facet, record in zip(facets, stored, strict=True):
                old = decode_node(record).top if record else []
                if (top := self._updated(facet, old, added_by[facet[0]], removed_by[facet[0]])) != old:
                    records[node_name(prefix, facet)] = encode(Node(top)) if top else None
        elif node.count > MAX_SCANNED_FILTERED:
            node.big = True
            [members] = self._pending.scan([beginning_with(prefix)])
            for code, entries in by_facet(self._entries(members)).items():
                records[node_name(prefix, bytes([code]))] = encode(Node(top_list(entries)))
        records[node_name(prefix)] = encode(node)

    def _entries(self, members: list[bytes]) -> list[bytes]:
        """Each in its usual group, and also promoted if its key is the prefix."""
        exact = self._prefix + END
        return usual(members) + list(
            filter(is_promoted, ranked(within(members, exact, exact + b"\xff"), exact))
        )

    def _updated(
        self, facet: bytes, top: list[bytes], added: list[bytes], removed: list[bytes]
    ) -> list[bytes]:
        if set(top).isdisjoint(removed):
            return top_list(top + added) if _may_enter(top, added) else top
        return top_list(self._candidates(facet))

    def _candidates(self, facet: bytes) -> Iterable[bytes]:
        """What the list is chosen from, when one of its entries has gone."""
        children = [self._prefix + bytes([byte]) for byte in self._node.children]
        [exact] = self._pending.scan([beginning_with(self._prefix + END)])
        parts = [having(facet, self._entries(exact))]
        for found in fetch(self._pending, children, facet):
            if isinstance(found, bytes):
                parts.append(without_promoted(decode_node(found).top))
            else:
                parts.append(having(facet, usual(found)))
        return chain.from_iterable(parts)


def _may_enter(top: list[bytes], added: list[bytes]) -> bool:
    """Most writes rank below a full list."""
    return bool(added) and (
        not top
        or min(added) < top[-1]
        or len({decode(entry).text for entry in without_promoted(top)}) < TOP_SIZE
    )
