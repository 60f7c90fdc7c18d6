"""What a document and a request cost on the services, and from that an estimate. See docs/capacity.md."""

import random
from urllib.parse import quote

import psycopg
import redis
import requests

from benchmarks.harness import Load, Row
from benchmarks.pages import warm

ESTIMATED = 100_000_000
GB = 1024**3


def run(bench):
    films = bench.records("movies")
    memory = redis.Redis(port=bench.service("redis").port)
    before = memory.info("memory")["used_memory"]
    folder = bench.folder("services")
    options = ("--public", "--suggest", "title", "--weight", "cast_credits")
    seconds = folder.command("load", "movies", bench.file("movies"), *options).seconds
    sizes = {
        "PostgreSQL's disk": _database_bytes(folder.settings["database_url"]),
        "the search server's disk": _index_bytes(folder.settings["search_url"], folder.settings["namespace"]),
        "Redis's memory": memory.info("memory")["used_memory"] - before,
    }
    for place, size in sizes.items():
        yield Row(f"One film in {place}", size / len(films), "bytes")
    yield Row("Loading one film, until searchable", seconds / len(films) * 1e6, "µs")

    titles = [film["title"] for film in random.Random(1).sample(films, 1000)]
    site = bench.site(bench.scale(1000), "services")
    with folder.serve() as api, site.serve() as pages:
        searches = [f"/api/movies/_search?q={quote(title)}" for title in titles]
        keystrokes = [
            f"/api/movies/_suggest?q={quote(title[:end])}" for title in titles for end in range(1, 9)
        ]
        loads = {
            "a cached page": Load(pages.url, site.paths, expect=b"recommended"),
            "a suggestion": Load(api.url, keystrokes, expect=b"suggestions"),
            "a search with highlights": Load(api.url, searches, expect=b"hits", jit=True),
        }
        bench.once(loads["a cached page"])
        warm(bench, loads["a cached page"])
        for request, rate in zip(loads, bench.throughput(*loads.values()), strict=True):
            yield Row(f"One core's time for {request}, services included", 1e6 / rate, "µs")

    times = ESTIMATED / len(films)
    for place, size in sizes.items():
        yield Row(f"*Estimate:* 100 million films in {place}", size * times / GB, "GB")
    yield Row("*Estimate:* loading 100 million films", seconds * times / 3600, "hours")


def _database_bytes(url):
    with psycopg.connect(url) as connection:
        return connection.execute("SELECT pg_total_relation_size('documents')").fetchone()[0]


def _index_bytes(url, namespace):
    indexes = f"{url}/{namespace}.*"
    # Merges drop the copy of each document that the server keeps for a while, for replicas to recover from.
    for step in ("_flush", "_forcemerge?max_num_segments=1", "_flush", "_refresh"):
        requests.post(f"{indexes}/{step}").raise_for_status()
    return requests.get(f"{indexes}/_stats/store").json()["_all"]["primaries"]["store"]["size_in_bytes"]
