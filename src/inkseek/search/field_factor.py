"""Scores that depend on a document's number: Elasticsearch's `field_value_factor`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import log, log10, sqrt, ulp
from operator import add, mul
from typing import Literal

from msgspec import Struct

from inkseek.search.query import Column

Modifier = Literal["none", "log", "log1p", "log2p", "ln", "ln1p", "ln2p", "square", "sqrt", "reciprocal"]
Mode = Literal["multiply", "sum", "replace", "avg", "max", "min"]

# Each with the least number that it takes, since no score may be negative.
MODIFIERS: dict[Modifier, tuple[Callable[[float], float], float]] = {
    "none": (float, 0),
    "log": (log10, 1),
    "log1p": (lambda number: log10(number + 1), 0),
    "log2p": (lambda number: log10(number + 2), -1),
    "ln": (log, 1),
    "ln1p": (lambda number: log(number + 1), 0),
    "ln2p": (lambda number: log(number + 2), -1),
    "square": (lambda number: number * number, 0),
    "sqrt": (sqrt, 0),
    "reciprocal": (lambda number: 1 / number, ulp(1)),
}
MODES: dict[Mode, Callable[[float, float], float]] = {
    "multiply": mul,
    "sum": add,
    "replace": lambda _, boost: boost,
    "avg": lambda score, boost: (score + boost) / 2,
    "max": max,
    "min": min,
}


class FieldFactor(Struct, frozen=True):
    """A list counts by its least value."""

    column: Column
    factor: float
    modifier: Modifier
    missing: float | None
    weight: float
    mode: Mode
    most: float  # that the number may contribute

    @property
    def least(self) -> float:
        """The least value that it can score."""
        return MODIFIERS[self.modifier][1] / self.factor

    @property
    def grows(self) -> bool:
        """Whether a greater value never scores less."""
        return self.modifier != "reciprocal"

    def boost(self, value: float | None) -> float:
        modify, least = MODIFIERS[self.modifier]
        number = self.factor * ((self.missing or 0) if value is None else value)
        return min(self.weight * modify(max(number, least)), self.most)

    def score(self, score: float, value: float | None) -> float:
        return MODES[self.mode](score, self.boost(value))

    def scores(self, scores: Iterable[float], values: Sequence[float | None]) -> Iterator[float]:
        """As `score`, for many documents, whose values often repeat."""
        boosts = {value: self.boost(value) for value in set(values)}
        return map(MODES[self.mode], scores, map(boosts.__getitem__, values))
