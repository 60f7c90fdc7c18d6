"""How long requests take, in memory that all the workers of a server share."""

import mmap
import os
import sys
from bisect import bisect_left
from collections.abc import Callable
from enum import IntEnum

BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Route(IntEnum):
    """The way that a request took through the server."""

    CACHED_PAGE = 0
    UNCACHED_PAGE = 1
    CACHED_REPLY = 2
    SEARCH = 3
    OTHER = 4
    FAILED = 5


Recorder = Callable[[Route, float], None]

WIDTH = len(BOUNDS) + 2  # a count for each bound, one for what is slower still, and the sum of the seconds
TABLE = WIDTH * len(Route)
TABLES = 64
DOUBLE_BYTES = 8


class Latencies:
    """Each worker writes to a table of its own, so recording needs no lock."""

    def __init__(self, file: int | None = None) -> None:
        """`file` is the first worker's `file`. Only Linux has several workers; elsewhere it is -1."""
        size = TABLE * TABLES * DOUBLE_BYTES
        if file is None and sys.platform == "linux":
            os.ftruncate(file := os.memfd_create("latencies"), size)
        self.file = -1 if file is None else file
        self._numbers = memoryview(mmap.mmap(self.file, size)).cast("d")

    def recorder(self) -> Recorder:
        start = os.getpid() % TABLES * TABLE
        rows = [self._numbers[start + route * WIDTH :][:WIDTH] for route in Route]

        def record(route: Route, seconds: float) -> None:
            row = rows[route]
            row[bisect_left(BOUNDS, seconds)] += 1
            row[-1] += seconds

        return record

    def of(self, route: Route) -> tuple[list[float], float]:
        """The number of requests in each bucket, and their seconds in all."""
        *counts, seconds = (sum(self._numbers[route * WIDTH + column :: TABLE]) for column in range(WIDTH))
        return counts, seconds
