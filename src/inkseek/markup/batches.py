"""Renders many bodies at once, sharing them with a helper process on each spare core."""

import os
from collections.abc import Callable, Sequence

from inkseek.errors import InkseekError
from inkseek.markup.rendering import Rendered, render_text
from inkseek.processes import Child, ChildDied

MOST_HELPERS = 3  # with more, the caller's own work between batches is what takes the time
FEWEST_SHARED = 50  # bodies; these take about as long as a helper does to start


Body = tuple[str, str, str]  # Markdown, its title and its language
Results = list[Rendered | InkseekError]
RenderEach = Callable[[Sequence[Body]], Results]


def render_each(bodies: Sequence[Body]) -> Results:
    """As `render_text` does, in this process."""
    results: Results = []
    for body in bodies:
        try:
            results.append(render_text(*body))
        except InkseekError as error:
            results.append(error)
    return results


class Renderers:
    def __init__(self, helpers: int | None = None) -> None:
        self._wanted = min(_cores() - 1, MOST_HELPERS) if helpers is None else helpers
        self._helpers: list[Child] = []

    def render_each(self, bodies: Sequence[Body]) -> Results:
        if len(bodies) < FEWEST_SHARED:
            return render_each(bodies)
        self._helpers = self._helpers or [Child() for _ in range(self._wanted)]
        step = len(self._helpers) + 1
        own, *others = (bodies[first::step] for first in range(step))
        futures = [
            helper.submit(render_each, share) for helper, share in zip(self._helpers, others, strict=True)
        ]
        shares = [render_each(own)]
        for share, future in zip(others, futures, strict=True):
            try:
                shares.append(future.result())
            except ChildDied:
                shares.append(render_each(share))
        return [shares[number % step][number // step] for number in range(len(bodies))]

    def close(self) -> None:
        while self._helpers:
            self._helpers.pop().stop()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
