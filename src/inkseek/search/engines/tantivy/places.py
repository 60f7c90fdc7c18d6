"""Areas and distances, which tantivy lacks. Whole cells are terms, and single points are checked here."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any

import tantivy
from msgspec.json import decode
from tantivy import DocAddress, Occur
from tantivy import Query as Native

from inkseek.schema.paths import flatten
from inkseek.schema.points import valid_points
from inkseek.search.columns import path_of
from inkseek.search.engine import METRES, Order, Origin
from inkseek.search.engines.tantivy import grid
from inkseek.search.engines.tantivy.grid import BoxArea, Cell, CircleArea, Ruler
from inkseek.search.engines.tantivy.slots import DOCUMENT, cells, greatest, place
from inkseek.search.query import Box, Circle, Column

Measured = tuple[float, DocAddress]

FEW_POINTS = 32  # checking so many takes as long as looking at the four quarters of their cell
FEW_MATCHES = 200  # measuring so many takes as long as finding the nearest by their cells
FEW_TERMS = 400  # a set of terms takes as long to build as this many queries


class Places:
    """The points of one column in one commit."""

    def __init__(
        self,
        schema: tantivy.Schema,
        searcher: tantivy.Searcher,
        column: Column,
        slot: str,
        filled: Container[str],
    ) -> None:
        self._schema, self._searcher, self._path, self._slot = schema, searcher, path_of(column), slot
        self._cells = cells(slot)
        self._has_lists = greatest(slot) in filled

    def within(self, shape: Circle | Box) -> Native:
        area = CircleArea(shape) if isinstance(shape, Circle) else BoxArea(shape)
        inside, crossed, on_edge = [], [], 0
        waiting = grid.covering(area.edges)
        while waiting:
            cell = waiting.pop()
            if (is_inside := area.holds(cell)) is False or not (count := self._count(cell)):
                continue
            if is_inside:
                inside.append(grid.term(cell))
            elif count > FEW_POINTS and cell[0] > grid.SMALLEST:
                waiting += grid.quarters(cell)
            else:
                crossed.append(grid.term(cell))
                on_edge += count
        points = self._points(self._addresses(self._any(self._cells, crossed), on_edge))[0]
        parts = self._any(self._cells, inside), self._any(self._slot, list(set(area.keep(points))))
        return Native.const_score_query(Native.boolean_query([(Occur.Should, part) for part in parts]), 1)

    def distances(self, key: Order, addresses: Sequence[DocAddress]) -> list[float]:
        """In the key's unit. A document with no point is infinitely far."""
        assert key.origin
        unit, found = (
            METRES[key.origin.unit],
            self._measure(Ruler(key.origin.point), addresses, key.descending),
        )
        return [far if far == inf else grid.to_metres(far) / unit for far in found]

    def in_order(self, native: Native, total: int, key: Order, wanted: int) -> Iterator[Measured]:
        """The `total` matches by distance. The work is least if about `wanted` of them are taken."""
        assert key.origin
        done = set()
        if not key.descending and total > max(FEW_MATCHES, 2 * wanted):
            unit = METRES[key.origin.unit]
            for far, address in _untied(self._outwards(native, total, key.origin, wanted)):
                if (at := place(address)) not in done:  # it may have several points, or be read twice
                    done.add(at)
                    yield grid.to_metres(far) / unit, address
        rest = [each for each in self._addresses(native, total) if not done or place(each) not in done]
        measured = zip(self.distances(key, rest), rest, strict=True)
        yield from _untied(sorted(measured, key=itemgetter(0), reverse=key.descending))

    def _outwards(self, native: Native, total: int, origin: Origin, wanted: int) -> Iterator[Measured]:
        """Reads the nearest cells a batch at a time. A match is given once no unread cell is nearer."""
        ruler = Ruler(origin.point)
        batch = (2 * wanted + FEW_POINTS / 2) * self._searcher.num_docs / total  # points, matching or not
        around = grid.cells_of(grid.pack(origin.point))
        reach = grid.side_metres(next((cell for cell in around if 4 * self._count(cell) > batch), around[-1]))
        # The empty cell stands for the rest of the world, which most searches never come to.
        unread: list[tuple[float, Any]] = [(grid.haversine(reach), ())]
        unread += [(ruler.to_cell(cell)[0], cell) for cell in grid.covering(ruler.around(reach))]
        heapify(unread)
        found: list[Measured] = []
        while unread:
            terms, points = [], 0
            while unread and points < batch:
                _, cell = heappop(unread)
                count = self._count(cell) if cell else inf
                if not cell or (2 * count > batch and cell[0] > grid.SMALLEST):
                    for part in grid.quarters(cell) if cell else grid.covering(grid.WORLD):
                        heappush(unread, (ruler.to_cell(part)[0], part))
                elif count:
                    terms.append(grid.term(cell))
                    points += int(count)
            both = Native.boolean_query([(Occur.Must, self._any(self._cells, terms)), (Occur.Must, native)])
            addresses = self._addresses(both, min(points, total))
            found += zip(self._measure(ruler, addresses), addresses, strict=True)
            found.sort(key=itemgetter(0))
            certain = bisect_left(found, unread[0][0] if unread else inf, key=itemgetter(0))
            yield from found[:certain]
            del found[:certain]
            batch *= 2

    def _measure(self, ruler: Ruler, addresses: Sequence[DocAddress], furthest: bool = False) -> list[float]:
        points, owners = self._points(addresses)
        distances = ruler.to_points(points)
        if owners is None:
            return distances
        best: dict[int, float] = {}
        for owner, far in zip(owners, distances, strict=True):
            best[owner] = (max if furthest else min)(far, best.get(owner, far))
        return [best.get(at, inf) for at in range(len(addresses))]

    def _points(self, addresses: Sequence[DocAddress]) -> tuple[list[int], list[int] | None]:
        """The documents' points, and whose each is, unless every document has just one."""
        read: Any = self._searcher.fast_field_values
        firsts = read(self._slot, addresses) if addresses else []
        if not (firsts and self._has_lists) and None not in firsts:
            return firsts, None
        points, owners = list[int](), list[int]()
        for at, (first, last) in enumerate(zip(firsts, read(greatest(self._slot), addresses), strict=True)):
            own = [] if first is None else [first] if last is None else self._listed(addresses[at])
            points += own
            owners += [at] * len(own)
        return points, owners

    def _listed(self, address: DocAddress) -> list[int]:
        """tantivy gives only the first value of a list, so the others come from the document."""
        _, source = decode(self._searcher.doc(address)[DOCUMENT][0])
        return list(map(grid.pack, valid_points(flatten(source), self._path)))

    def _count(self, cell: Cell) -> int:
        return self._searcher.doc_freq(self._cells, grid.term(cell))

    def _addresses(self, native: Native, most: int) -> list[DocAddress]:
        """Asked for in any field's order, matches are not scored."""
        hits = self._searcher.search(native, most, False, self._slot).hits if most else []
        return [address for _, address in hits]

    def _any(self, slot: str, values: list[int]) -> Native:
        if len(values) > FEW_TERMS:
            return Native.term_set_query(self._schema, slot, values)
        terms = [Native.term_query(self._schema, slot, value, "basic") for value in values]
        return Native.boolean_query([(Occur.Should, term) for term in terms])


def _untied(ordered: Iterable[Measured]) -> Iterator[Measured]:
    """Equal distances get the same order for every page."""
    for _, equals in groupby(ordered, itemgetter(0)):
        yield from sorted(equals, key=lambda each: place(each[1]))
