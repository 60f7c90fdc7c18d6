"""Random draws without repeats."""

import random
from collections.abc import Callable, Iterable


class Deck:
    """Deals ids at random, and none again until all have had their turn."""

    def __init__(self, ids: Callable[[], Iterable[str]]) -> None:
        self._ids = ids
        self._left: list[str] = []

    def deal(self, count: int, is_wanted: Callable[[str], bool]) -> list[str]:
        """Fewer than `count` only if there are no more."""
        hand: list[str] = []
        self._draw(hand, count, is_wanted)
        if len(hand) < count:
            self._left = list(self._ids())
            self._draw(hand, count, is_wanted)
        return hand

    def _draw(self, hand: list[str], count: int, is_wanted: Callable[[str], bool]) -> None:
        left = self._left
        while left and len(hand) < count:
            place = int(random.random() * len(left))
            left[place], left[-1] = left[-1], left[place]
            if (id := left.pop()) not in hand and is_wanted(id):
                hand.append(id)
