"""The naive, batch and sentinel-key designs, on granian with one thread. They are spared compression."""

import json
import os
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice

from benchmarks.harness import Bench, Load
from benchmarks.harness.folder import Folder
from benchmarks.harness.processes import Server, free_port, serving
from benchmarks.peers.redis_app import ARTICLES, BATCHES, WORDS, connect

CARD = ("id", "title", "date", "views", "cover", "intro")


def naive(bench: Bench, site: Folder) -> AbstractContextManager[Load]:
    return _pages(bench, site, "naive")


def batch(bench: Bench, site: Folder) -> AbstractContextManager[Load]:
    return _pages(bench, site, "batch")


@contextmanager
def sentinel(bench: Bench, words: Iterable[str]) -> Iterator[Server]:
    """A server that completes `/suggest?q=PREFIX`. The design is right only for ASCII."""
    database = connect(bench.service("redis").port)[WORDS]
    remaining = iter(words)
    while chunk := dict.fromkeys(islice(remaining, 10_000), 0):
        database.zadd("words", chunk)
    try:
        with _serve(bench) as server:
            yield server
    finally:
        database.flushdb()


@contextmanager
def _pages(bench: Bench, site: Folder, design: str) -> Iterator[Load]:
    databases = connect(bench.service("redis").port)
    articles = [
        {name: getattr(article, name) for name in ("id", "title", "lang", "html", "cover", "intro")}
        | {"date": f"{article.publish_at:%Y-%m-%d}", "views": 0}
        for article in site.articles
    ]
    databases[ARTICLES].flushdb()
    databases[ARTICLES].mset({article["id"]: json.dumps(article, ensure_ascii=False) for article in articles})
    # In service a search query draws each batch, once an hour: that is left out of the timing.
    for lang, number in BATCHES.items():
        cards = [{name: each[name] for name in CARD} for each in articles if each["lang"] == lang]
        for key in range(100):
            databases[number].set(key, json.dumps(random.sample(cards, 16), ensure_ascii=False), ex=3600)
    with _serve(bench) as server:
        yield Load(server.url, [f"/{design}/{article['id']}" for article in articles], expect=b"<article>")


def _serve(bench: Bench) -> AbstractContextManager[Server]:
    port = free_port()
    options = ["--interface", "wsgi", "--blocking-threads", 1, "--port", port]
    command = [sys.executable, "-m", "granian", *options, "benchmarks.peers.redis_app:app"]
    return serving(command, port, env=os.environ | {"REDIS_PORT": str(bench.service("redis").port)})
