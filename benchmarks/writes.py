"""Loading a file, single and bulk writes, and reads during heavy writing, beside OpenSearch.

Both sides make a write durable before they answer it.
"""

import json
import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, takewhile

import requests

from benchmarks.harness import Bench, Load, Row
from benchmarks.harness.processes import CORES, wait_until_idle
from benchmarks.peers import opensearch

PEER = "OpenSearch"
BULK_SIZE = 1000
# What Inkseek builds for the films: every field searchable, and suggestions from the title.
FILMS = {
    "mappings": {"properties": {"title": {"type": "text", "fields": {"suggest": {"type": "completion"}}}}}
}
NDJSON = {"Content-Type": "application/x-ndjson"}


def run(bench: Bench) -> Iterator[Row]:
    yield from loading(bench)
    yield from writing(bench)


def loading(bench: Bench) -> Iterator[Row]:
    ours = bench.collection("movies").load_cost
    theirs = opensearch.index(bench, "loaded-films", FILMS, bench.records("movies")).seconds
    yield Row("Loading the films", ours.seconds, "s", peer=PEER, theirs=theirs, times=1, headline=True)


def writing(bench: Bench) -> Iterator[Row]:
    films = bench.records("movies")
    folder = bench.folder()
    folder.command("load", "movies", bench.file("movies"), "--public")
    key = folder.key()
    peer = opensearch.index(bench, "written-films", FILMS, films).url
    sample = random.Random(1).sample(films, min(len(films), 5 * BULK_SIZE))
    singles = [(f"/_doc/{film['id']}", film) for film in sample]
    bulks = [("/_bulk", bulk_body(sample[at : at + BULK_SIZE])) for at in range(0, len(sample), BULK_SIZE)]

    with folder.serve() as server:
        url = f"{server.url}/api/movies"

        def settle() -> None:
            for address, headers in ((url, key), (peer, {})):
                requests.post(f"{address}/_refresh", headers=headers).raise_for_status()

        ours, theirs = bench.throughput(
            Load(url, singles, expect=b'"updated"', headers=key),
            Load(peer, singles, expect=b'"updated"', jit=True),
        )
        yield Row("Single writes", ours, "req/s", peer=PEER, theirs=theirs, times=2)
        settle()

        def until_searchable(address: str, headers: dict[str, str]) -> float:
            started = time.perf_counter()
            load = Load(address, [*bulks, *bulks], expect=b'"errors":false', headers=headers | NDJSON)
            bench.once(load)
            bench.once(Load(address, [("/_refresh", b"")], headers=headers))
            return 2 * len(sample) / (time.perf_counter() - started)

        rounds = [(until_searchable(url, key), until_searchable(peer, {})) for _ in range(3)]
        ours, theirs = (sorted(rates)[1] for rates in zip(*rounds, strict=True))
        yield Row("Bulk writes, until searchable", ours, "docs/s", peer=PEER, theirs=theirs, times=2)

        # refresh=true is the peer's quickest way: its wait_for waits for the next periodic refresh.
        waiting = [(f"{path}?refresh=true", film) for path, film in singles[:40]]
        ours, theirs = (
            bench.once(load).p50 for load in (Load(url, waiting, headers=key), Load(peer, waiting))
        )
        yield Row("One write, until searchable", ours, "ms", peer=PEER, theirs=theirs, under=1000)

        typed = [film["title"][:4] for film in sample if film["title"][:4].isalnum()]
        completions = [
            (
                "/_search",
                {
                    "_source": False,
                    "suggest": {"s": {"prefix": text, "completion": {"field": "title.suggest", "size": 10}}},
                },
            )
            for text in typed
        ]
        with rewriting(url, key, bulks):
            ours = bench.latency(Load(url, [f"/_suggest?q={text}" for text in typed], expect=b'"text"'))
        settle()
        with rewriting(peer, {}, bulks):
            theirs = bench.latency(Load(peer, completions, expect=b'"options"', jit=True))
        for name, figures in (("median", (ours.p50, theirs.p50)), ("p99", (ours.p99, theirs.p99))):
            yield Row(
                f"Suggestions during bulk writes, {name}",
                figures[0],
                "ms",
                peer=PEER,
                theirs=figures[1],
                times=2,
            )


def bulk_body(films: list[dict]) -> bytes:
    lines = (line for film in films for line in ({"index": {"_id": film["id"]}}, film))
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


@contextmanager
def rewriting(url: str, headers: dict[str, str], bulks: list[tuple[str, bytes]]) -> Iterator[None]:
    """Send one bulk request after another for as long as the block lasts."""
    for core in CORES:  # the other side may still be merging what it was sent
        wait_until_idle(core)
    stop = threading.Event()

    def write() -> None:
        for path, body in takewhile(lambda _: not stop.is_set(), cycle(bulks)):
            requests.post(url + path, body, headers=headers | NDJSON).raise_for_status()

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            yield
        finally:
            stop.set()
        writer.result()
