"""Twenty minutes of mixed reading and writing on loopback: any error, and any growth in memory, shows."""

import random
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import requests

from benchmarks.harness import Row, corpus
from benchmarks.harness.load import HEADERS

MINUTES = 20
CLIENTS = 4
PAUSE_SECONDS = 0.03  # between one client's requests
SAMPLES = 40


def run(bench):
    seconds = 20 if bench.quick else MINUTES * 60
    site = bench.fill(bench.folder(), bench.scale(1000))
    films = bench.records("movies")
    site.command("load", "movies", bench.file("movies"), "--public", "--suggest", "title")
    drafts = [
        {name: each[name] for name in ("title", "body", "lang", "tags")}
        for each in corpus.articles(bench.data, 200, 4000)
    ]
    key = site.key()
    with site.serve() as server, ThreadPoolExecutor(CLIENTS) as pool:
        end = time.monotonic() + seconds
        clients = [
            pool.submit(_send, server.url, key, _visits(random.Random(seed), site, films, drafts), end)
            for seed in range(CLIENTS)
        ]
        memory = []
        for _ in range(SAMPLES):
            time.sleep(seconds / SAMPLES)
            memory.append(server.memory_mb())
        outcomes = sum((client.result() for client in clients), Counter())
    print("MB:", *map(round, memory), "\nOutcomes:", dict(outcomes), file=sys.stderr)
    # The first half is for the caches to fill.
    third, last = (
        statistics.median(islice(memory, SAMPLES * n // 4, SAMPLES * (n + 1) // 4)) for n in (2, 3)
    )
    yield Row(f"Errors in {outcomes.total():,} mixed requests", outcomes.total() - outcomes["right"], under=1)
    yield Row(f"Memory after {seconds / 60:.0f} minutes of them", last, "MB")
    yield Row("Growth of memory from the third quarter to the last", (last / third - 1) * 100, "%", under=3)


def _visits(draw, site, films, drafts):
    """Requests without end, each with the statuses that are right for it. Most addresses are new ones."""
    while True:
        film, article, noise = draw.choice(films), draw.choice(site.articles), draw.randbytes(6).hex()
        id = f"{draw.randrange(100):020}"
        lists = ["/", "/zh/", "/feed.xml", "/sitemap.xml", "/healthz", f"/?from={noise}"]
        facets = {"genres": {"terms": {"field": "genres.keyword"}}}
        exact = {"query": {"range": {"year": {"gte": film["year"]}}}, "aggs": facets}
        status = draw.choice(["published", "published", "draft"])
        written = draw.choice(drafts) | {"status": status}
        weighted = [
            (40, "GET", draw.choice(site.paths), {}, {200}),
            (8, "GET", draw.choice(lists), {}, {200}),
            (5, "GET", f"/{noise}/", {}, {404}),
            (5, "GET", "/search", {"params": {"q": f"{article.title[:12]} {noise[:3]}"}}, {200}),
            (
                10,
                "GET",
                "/api/articles/_suggest",
                {"params": {"q": article.title[: draw.randint(1, 9)]}},
                {200},
            ),
            (10, "GET", "/api/movies/_suggest", {"params": {"q": film["title"][:6] + noise[:1]}}, {200}),
            (10, "GET", "/api/movies/_search", {"params": {"q": f"{film['title']} {noise}"}}, {200}),
            (3, "POST", "/api/movies/_search", {"json": exact}, {200}),
            (1, "PUT", f"/api/movies/_doc/{film['id']}", {"json": film}, {200}),
            (1, "PUT", f"/api/articles/_doc/{id}", {"json": written}, {200, 201}),
            (0.2, "DELETE", f"/api/articles/_doc/{id}", {}, {200, 404}),
        ]
        yield draw.choices(weighted, [each[0] for each in weighted])[0][1:]


def _send(url, key, visits, end):
    outcomes = Counter()
    with requests.Session() as session:
        while time.monotonic() < end:
            method, path, options, right = next(visits)
            headers = HEADERS | (key if method in ("PUT", "DELETE") else {})
            try:
                status = session.request(
                    method, url + path, headers=headers, timeout=30, **options
                ).status_code
            except requests.RequestException as error:
                status = type(error).__name__
            outcomes["right" if status in right else f"{status} for {method} {path[:21]}"] += 1
            time.sleep(PAUSE_SECONDS)
    return outcomes
