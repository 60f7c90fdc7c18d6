"""Points as whole numbers, and the grid of cells by which they are found.

A point is indexed under one square cell of each size. Each cell has four of the next size.
"""

from collections.abc import Iterable, Sequence
from math import asin, cos, degrees, pi, radians, sin, sqrt

from inkseek.schema.points import Point
from inkseek.search.query import Box, Circle

Cell = tuple[int, int, int]  # the bits of a coordinate that it spans, its row, and its column
Edges = tuple[float, float, float, float]  # south, west, north and east, in degrees

EARTH_METRES = 6_371_008.7714  # the mean radius, as Lucene has it
STEPS = 10**7  # in a degree: one is about a centimetre
LOW_BITS = 2**32 - 1
SMALLEST, LARGEST = 14, 30  # cells of about 180 metres, and of 107 degrees
WORLD: Edges = (-90, -180, 90, 180)


def pack(point: Point) -> int:
    return _row(point.lat) << 32 | _column(point.lon)


def term(cell: Cell) -> int:
    return cell[0] << 40 | cell[1] << 20 | cell[2]


def cells_of(packed: int) -> list[Cell]:
    """From the smallest up."""
    row, column = packed >> 32, packed & LOW_BITS
    return [(bits, row >> bits, column >> bits) for bits in range(SMALLEST, LARGEST + 1)]


def quarters(cell: Cell) -> list[Cell]:
    bits, row, column = cell[0] - 1, 2 * cell[1], 2 * cell[2]
    return [
        (bits, row, column),
        (bits, row, column + 1),
        (bits, row + 1, column),
        (bits, row + 1, column + 1),
    ]


def side_metres(cell: Cell) -> float:
    return radians((1 << cell[0]) / STEPS) * EARTH_METRES


def covering(edges: Edges) -> list[Cell]:
    """A few cells that together hold the box, which crosses the date line if its west is the greater."""
    south, west, north, east = edges
    bottom, top, left, right = _row(south), _row(north), _column(west), _column(east)
    spans = [(left, right)] if west <= east else [(left, _column(180)), (0, right)]
    longest = max(top - bottom, sum(end - start for start, end in spans))
    bits = min(max(longest.bit_length() - 1, SMALLEST), LARGEST)
    columns = {column for start, end in spans for column in range(start >> bits, (end >> bits) + 1)}
    return [(bits, row, column) for row in range(bottom >> bits, (top >> bits) + 1) for column in columns]


def haversine(metres: float) -> float:
    """It grows with a distance, and is quicker to find."""
    return sin(min(metres / EARTH_METRES, pi) / 2) ** 2


def to_metres(haversine: float) -> float:
    return 2 * EARTH_METRES * asin(sqrt(min(haversine, 1)))


class Ruler:
    """Measures from one point. Distances are haversines."""

    def __init__(self, centre: Point) -> None:
        self._centre = centre
        self._cosine = cos(radians(centre.lat))

    def to_points(self, packed: Iterable[int]) -> list[float]:
        row, column = (self._centre.lat + 90) * STEPS, (self._centre.lon + 180) * STEPS
        cosine, step, half = self._cosine, radians(1 / STEPS), radians(0.5 / STEPS)
        return [
            sin(((each >> 32) - row) * half) ** 2
            + cosine * abs(sin((each >> 32) * step)) * sin(((each & LOW_BITS) - column) * half) ** 2
            for each in packed
        ]

    def to_cell(self, cell: Cell) -> tuple[float, float]:
        """No point of the cell is nearer than the first, or further than the second."""
        south, west, north, east = _edges(cell)
        up, tall = abs((south + north) / 2 - self._centre.lat), (north - south) / 2
        across, wide = abs(((west + east) / 2 - self._centre.lon + 180) % 360 - 180), (east - west) / 2
        middle, half = abs(south + north) / 2, pi / 360
        narrowest, widest = cos(radians(min(middle + tall, 90))), cos(radians(max(middle - tall, 0)))
        return (
            sin(max(up - tall, 0) * half) ** 2
            + self._cosine * narrowest * sin(max(across - wide, 0) * half) ** 2,
            sin(min(up + tall, 180) * half) ** 2
            + self._cosine * widest * sin(min(across + wide, 180) * half) ** 2,
        )

    def around(self, metres: float) -> Edges:
        """A box that holds the circle. One that reaches a pole has every longitude."""
        lat, lon, angle = self._centre.lat, self._centre.lon, degrees(metres / EARTH_METRES)
        if abs(lat) + angle >= 90:
            return max(lat - angle, -90), -180, min(lat + angle, 90), 180
        wide = degrees(asin(min(sin(radians(angle)) / self._cosine, 1)))
        return lat - angle, (lon - wide + 180) % 360 - 180, lat + angle, 180 - (180 - lon - wide) % 360


class CircleArea:
    def __init__(self, circle: Circle) -> None:
        self._ruler, self._reach = Ruler(circle.centre), haversine(circle.metres)
        self.edges = self._ruler.around(circle.metres)

    def holds(self, cell: Cell) -> bool | None:
        """None if its edge may run through the cell."""
        nearest, furthest = self._ruler.to_cell(cell)
        return True if furthest <= self._reach else False if nearest > self._reach else None

    def keep(self, packed: Sequence[int]) -> list[int]:
        reach = self._reach
        return [each for each, far in zip(packed, self._ruler.to_points(packed), strict=True) if far <= reach]


class BoxArea:
    def __init__(self, box: Box) -> None:
        self.edges = box.south, box.west, box.north, box.east
        self._bottom, self._top = _row(box.south), _row(box.north)
        left, right = _column(box.west), _column(box.east)
        self._spans = [(left, right)] if box.west <= box.east else [(left, LOW_BITS), (0, right)]

    def holds(self, cell: Cell) -> bool | None:
        bits, row, column = cell
        bottom, top, left, right = (
            row << bits,
            (row + 1 << bits) - 1,
            column << bits,
            (column + 1 << bits) - 1,
        )
        if top >= self._bottom and bottom <= self._top:
            for start, end in self._spans:
                if right >= start and left <= end:
                    return (
                        self._bottom <= bottom and top <= self._top and start <= left and right <= end
                    ) or None
        return False

    def keep(self, packed: Sequence[int]) -> list[int]:
        low, high = self._bottom << 32, self._top << 32 | LOW_BITS
        return [
            each
            for start, end in self._spans
            for each in packed
            if low <= each <= high and start <= each & LOW_BITS <= end
        ]


def _row(lat: float) -> int:
    return round((lat + 90) * STEPS)


def _column(lon: float) -> int:
    return round((lon + 180) * STEPS)


def _edges(cell: Cell) -> Edges:
    side = (1 << cell[0]) / STEPS
    south, west = cell[1] * side - 90, cell[2] * side - 180
    return min(south, 90), west, min(south + side, 90), west + side
