"""A data folder, and Inkseek run on it the way a user runs it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness.processes import Cost, Server, cost_of, free_port, serving
from inkseek.app import Inkseek
from inkseek.settings import load_settings

INKSEEK = Path(sys.executable).with_name("inkseek")


class Folder:
    paths: list[str]  # of a site: its articles' addresses, shuffled
    articles: list  # of a site: its first thousand articles, as stored
    load_cost: Cost  # of a collection: what `inkseek load` took

    def __init__(self, data: Path, **settings: object) -> None:
        self.data, self.settings = data, settings

    def command(self, *arguments: object, **settings: object) -> Cost:
        return cost_of([INKSEEK, *arguments], env=self._environment(settings))

    def key(self, scope: str = "write") -> dict[str, str]:
        """The header that carries a new API key."""
        return {"Authorization": f"Bearer {self.command('key', 'create', '--scope', scope).stdout.strip()}"}

    @contextmanager
    def serve(self, workers: int = 1, **settings: object) -> Iterator[Server]:
        port = free_port()
        command = [INKSEEK, "serve", "--port", port, "--workers", workers]
        # A benchmark is one client that asks as fast as it can.
        environment = self._environment({"costly_queries_per_minute": 10**9} | settings)
        with serving(command, port, "/healthz", env=environment) as server:
            yield server

    def open(self) -> Inkseek:
        return Inkseek(load_settings(self.data, **self.settings))

    def _environment(self, overrides: dict[str, object]) -> dict[str, str]:
        settings = {"data": self.data} | self.settings | overrides
        given = {name: value for name, value in settings.items() if value is not None}
        return os.environ | {f"INKSEEK_{name.upper()}": str(value) for name, value in given.items()}
