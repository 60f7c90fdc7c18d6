"""One run of the benchmarks: its data, its services, and the way it times things."""

import gzip
import json
import random
import statistics
import tempfile
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Literal, TypeVar

from benchmarks.harness import corpus
from benchmarks.harness.folder import Folder
from benchmarks.harness.load import Load, Timing
from benchmarks.harness.processes import CORES, SERVER_CORE, pin, wait_until_idle
from benchmarks.harness.services import Service, new_database
from inkseek.articles.model import ArticleInput
from inkseek.articles.writer import Write

T = TypeVar("T")
Setup = Literal["embedded", "services"]

CONNECTIONS = 16
ROUNDS = 3
QUICK_SHARE = 20  # a quick run takes one record in so many
COLLECTIONS = {
    "movies": "--suggest title --weight cast_credits",
    "remakes": "--suggest title --weight cast_credits",
    "terms": "--suggest text --weight weight",
    "cedict": "--suggest simplified --suggest definitions --weight weight",
}
# The scripts' own defaults suit tests; these are the servers' real ones.
FULL_STRENGTH = {"POSTGRES_OPTIONS": "", "OPENSEARCH_JAVA_OPTS": "-Xms1g -Xmx1g"}


class Bench(ExitStack):
    def __init__(self, data: Path, *, quick: bool = False, large: bool = False) -> None:
        super().__init__()
        self.data, self.quick, self.large = data, quick, large
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="inkseek-bench-")))
        self.scratch.chmod(0o755)  # nginx and PHP read it as another user
        self._shared: dict[Hashable, object] = {}
        self._numbers = count()
        self._warmed: set[str] = set()

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once a run, for every module that asks."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]

    def scale(self, usual: int) -> int:
        return max(usual // QUICK_SHARE, 1) if self.quick else usual * 10 if self.large else usual

    # Data

    def file(self, name: str) -> Path:
        """A data set's file. A quick run takes a sample of it. `remakes` is ten times the films."""
        whole, sample = self.data / f"{name}.jsonl.gz", self.scratch / f"{name}.jsonl.gz"
        if name == "remakes":
            return sample if sample.exists() else corpus.remakes(self.file("movies"), sample)
        if self.quick and not sample.exists():
            with gzip.open(whole) as lines, gzip.open(sample, "wb", compresslevel=1) as chosen:
                chosen.writelines(islice(lines, 0, None, QUICK_SHARE))
        return sample if self.quick else whole

    def records(self, name: str) -> list[dict]:
        with gzip.open(self.file(name)) as lines:
            return [json.loads(line) for line in lines]

    def service(self, name: Literal["postgres", "pgvector", "redis", "opensearch"]) -> Service:
        return self.shared(name, lambda: self.enter_context(Service(name, **FULL_STRENGTH)))

    def folder(self, setup: Setup = "embedded", **settings: object) -> Folder:
        """An empty one, for the caller alone."""
        name = f"bench{next(self._numbers)}"
        if setup == "services":
            settings |= {
                "database_url": new_database(self.service("postgres"), name),
                "redis_url": self.service("redis").url,
                "search_url": self.service("opensearch").url,
            }
        return Folder(self.scratch / name, namespace=name, **settings)

    def site(self, size: int = 1000, setup: Setup = "embedded", body_chars: int = 8000) -> Folder:
        """A site of so many articles, shared between modules: only read it."""
        key = ("site", size, setup, body_chars)
        return self.shared(key, lambda: self.fill(self.folder(setup), size, body_chars))

    def fill(self, folder: Folder, size: int, body_chars: int = 8000) -> Folder:
        """Publish the corpus in a folder, and wait until it is searchable."""
        drafts = (Write(input=ArticleInput(**each)) for each in corpus.articles(self.data, size, body_chars))
        folder.paths, folder.articles = [], []
        with folder.open() as app:
            app.site.update(languages=corpus.LANGUAGES)
            while batch := list(islice(drafts, 500)):
                saved = [result.article for result in app.articles.save_many(batch)]
                folder.paths += [article.url for article in saved]
                folder.articles += saved[: 1000 - len(folder.articles)]
            app.indexer.catch_up()
        random.Random(1).shuffle(folder.paths)
        return folder

    def collection(self, name: str, setup: Setup = "embedded") -> Folder:
        """A data set as the public collection of its name, shared between modules: only read it."""

        def load() -> Folder:
            folder = self.folder(setup)
            options = COLLECTIONS[name].split()
            folder.load_cost = folder.command("load", name, self.file(name), "--public", *options)
            return folder

        return self.shared(("collection", name, setup), load)

    # Timing

    def throughput(self, *loads: Load) -> list[float]:
        """Each load's requests a second: the median of rounds that alternate, so that noise hits all."""
        for load in loads:
            self._prepare(load)
        with self._pinned():
            rounds = [list(map(self._round, loads)) for _ in range(1 if self.quick else ROUNDS)]
        return [statistics.median(rates) for rates in zip(*rounds, strict=True)]

    def latency(self, load: Load) -> Timing:
        """At one connection."""
        self._prepare(load)
        with self._pinned():
            return load.wrk(1 if self.quick else 3, 1)

    def once(self, load: Load) -> Timing:
        """Each request one time, with no warming: for cold paths and writes. Includes Python's client."""
        with self._pinned():
            return load.once()

    def _round(self, load: Load) -> float:
        wait_until_idle(SERVER_CORE)
        return load.wrk(load.seconds, CONNECTIONS).rate

    def _prepare(self, load: Load) -> None:
        load.check()
        if load.jit and not self.quick:
            # A JVM may level off for a while and then double its speed, so it gets a whole minute at first.
            least = 3 if load.url in self._warmed else 10 if self._warmed else 30
            rates = [load.wrk(2, CONNECTIONS).rate for _ in range(least)]
            while max(rates[-2:]) > 1.05 * max(rates[:-2]) and len(rates) < 60:
                rates.append(load.wrk(2, CONNECTIONS).rate)
            self._warmed.add(load.url)
            load.jit = False

    @contextmanager
    def _pinned(self) -> Iterator[None]:
        """Services share the servers' core while they are timed, and have every core for loading."""
        services = [each for each in self._shared.values() if isinstance(each, Service)]
        for service in services:
            pin(service.pid, [SERVER_CORE])
        try:
            yield
        finally:
            for service in services:
                pin(service.pid, CORES)
