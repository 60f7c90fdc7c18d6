"""Renders many bodies at once, sharing them with a helper process on each spare core.

A helper ends when its input closes, so it never outlives its parent. The workers of a `multiprocessing`
pool do, and each would also run the main module of a program that uses the Python API.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import IO, cast

from inkseek.errors import InkseekError
from inkseek.markup.rendering import Rendered, render_text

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
        self._helpers: list[_Helper] = []

    def render_each(self, bodies: Sequence[Body]) -> Results:
        if len(bodies) < FEWEST_SHARED:
            return render_each(bodies)
        self._helpers = self._helpers or [_Helper() for _ in range(self._wanted)]
        step = len(self._helpers) + 1
        for first, helper in enumerate(self._helpers, 1):
            helper.give(bodies[first::step])
        shares = [render_each(bodies[::step]), *(helper.results() for helper in self._helpers)]
        return [shares[number % step][number // step] for number in range(len(bodies))]

    def close(self) -> None:
        while self._helpers:
            self._helpers.pop().close()


class _Helper:
    """If its process dies, as when memory runs out, the caller does the work."""

    def __init__(self) -> None:
        self._process = Popen([sys.executable, "-P", "-m", __name__], stdin=PIPE, stdout=PIPE)
        self._bodies: Sequence[Body] = ()

    def give(self, bodies: Sequence[Body]) -> None:
        self._bodies = bodies
        with suppress(OSError):
            _send(bodies, cast("IO[bytes]", self._process.stdin))

    def results(self) -> Results:
        try:
            results: Results = pickle.load(cast("IO[bytes]", self._process.stdout))
        except (EOFError, pickle.UnpicklingError):
            return render_each(self._bodies)
        return results

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


def _send(value: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent decides
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            _send(render_each(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
