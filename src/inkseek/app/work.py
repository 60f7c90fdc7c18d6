"""A request that has been parsed but not run, so that its cost can be judged first."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Generic, ParamSpec, TypeVar

from inkseek.search.cost import Cost

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")


@dataclass(slots=True)
class Work(Generic[T]):
    estimate: Callable[[], Cost]
    run: Callable[[], T]

    def then(self, finish: Callable[[T], U]) -> "Work[U]":
        return Work(self.estimate, lambda: finish(self.run()))


def at_once(prepare: Callable[P, Work[T]]) -> Callable[P, T]:
    """The same function for a caller who has no budget."""
    return wraps(prepare)(lambda *arguments, **options: prepare(*arguments, **options).run())
