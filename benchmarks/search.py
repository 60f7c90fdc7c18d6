"""Searching the films, beside OpenSearch: what a person types, each kind of query, facets and deep pages."""

import random
import re
from urllib.parse import urlencode

from benchmarks.harness import Load, Row
from benchmarks.harness.bench import CONNECTIONS
from benchmarks.peers import opensearch

QUERIES = 2000
WARMING_SECONDS = 30
ENGLISH = {
    "type": "text",
    "analyzer": "english",
    "fields": {"keyword": {"type": "keyword", "ignore_above": 256}},
}
PEER = {"mappings": {"properties": {"title": ENGLISH, "summary": ENGLISH}}}
EVERY_WORD = {"operator": "and"}
FACETS = "A word with three facets"
HIGHLIGHT = {"fields": {"title": {}, "summary": {}}}


class Comparison:
    """Sends the same searches to one of Inkseek's collections, and to the peer's index of it."""

    def __init__(self, bench, server, name, peer, *, on_services=False):
        self._bench, self._url, self._peer, self._on_services = bench, server.url, peer, on_services
        self._path = f"/api/{name}/_search"

    def exact(self, title, bodies, **targets):
        return self._compare(title, [(self._path, body) for body in bodies], bodies, **targets)

    def typed(self, title, texts, match, **targets):
        bodies = [
            {
                "query": {"multi_match": {"query": text, "fields": ["title", "summary"]} | match},
                "highlight": HIGHLIGHT,
            }
            for text in texts
        ]
        return self._compare(
            title, [f"{self._path}?{urlencode({'q': text})}" for text in texts], bodies, **targets
        )

    def _compare(self, title, ours, theirs, **targets):
        load = Load(self._url, ours, expect=b'"hits"', jit=self._on_services)
        if self._on_services and not self._bench.quick:  # our queries are of kinds that are new to the JVM
            load.wrk(WARMING_SECONDS, CONNECTIONS)
        ours, theirs = self._bench.throughput(load, self._peer.load(theirs))
        return Row(title, ours, "req/s", peer="OpenSearch", theirs=theirs, **targets)


def run(bench):
    films, chance = bench.records("movies"), random.Random(1)
    peer = opensearch.index(bench, "films", PEER, films)
    texts, bodies = few_words(chance, films), exact_bodies(chance, films)
    with bench.collection("movies").serve() as server:
        compare, headline = Comparison(bench, server, "movies", peer), {"times": 2, "headline": True}
        yield compare.typed("Film search with highlights", texts, EVERY_WORD, **headline)
        misspelt = [misspell(chance, text) for text in texts]
        yield compare.typed(
            "Film search with a typo", misspelt, EVERY_WORD | {"fuzziness": "AUTO"}, **headline
        )
        yield compare.typed(
            "A question of twelve words", [words(chance, films, 12) for _ in texts], {}, times=2
        )
        for kind, make in bodies.items():
            yield compare.exact(kind, [make() for _ in range(QUERIES // 4)], times=2, headline=kind == FACETS)
    with bench.collection("movies", "services").serve() as server:
        # Here Inkseek stands in front of the peer, so the ratio shows what that costs.
        compare = Comparison(bench, server, "movies", peer, on_services=True)
        yield compare.typed("Film search on the services", texts, EVERY_WORD, times=0.6, headline=True)
        yield compare.exact(
            "random_score on the services", [bodies["random_score"]() for _ in range(QUERIES // 4)]
        )


def few_words(chance, films):
    return [words(chance, films, chance.randint(1, 4)) for _ in range(QUERIES)]


def words(chance, films, count):
    """So many words in a row, from a title or a summary."""
    while True:
        found = re.findall(
            r"\w+(?:'\w+)?", chance.choice(films).get(chance.choice(["title", "summary"])) or ""
        )
        if len(found) >= count:
            start = chance.randint(0, len(found) - count)
            return " ".join(found[start : start + count]).lower()


def misspell(chance, text):
    """Swap two letters of the longest word."""
    word = max(text.split(), key=len)
    at = chance.randrange(1, len(word) - 1) if len(word) > 3 else len(word)
    return text.replace(word, word[:at] + word[at : at + 2][::-1] + word[at + 2 :])


def exact_bodies(chance, films):
    def text(count):
        return words(chance, films, count)

    def title(length):
        return re.sub(r"[^\w ]", "", chance.choice(films)["title"])[:length]

    def decade():
        start = chance.randint(1900, 2015)
        return {"range": {"year": {"gte": start, "lt": start + 10}}}

    def genre():
        return {"term": {"genres.keyword": chance.choice(["Drama", "Comedy", "Western", "Horror", "Noir"])}}

    facets = {
        "genres": {"terms": {"field": "genres.keyword"}},
        "cast": {"terms": {"field": "cast.keyword"}},
        "years": {"stats": {"field": "year"}},
    }
    return {
        "multi_match": lambda: {
            "query": {"multi_match": {"query": text(2), "fields": ["title^3", "summary"]}}
        },
        "match_phrase": lambda: {"query": {"match_phrase": {"summary": text(3)}}},
        "bool of term and range": lambda: {"query": {"bool": {"filter": [genre(), decade()]}}},
        "prefix": lambda: {"query": {"prefix": {"title.keyword": title(5)}}},
        "wildcard": lambda: {"query": {"wildcard": {"title.keyword": f"*{title(7)}*"}}},
        "regexp": lambda: {"query": {"regexp": {"title.keyword": f"{title(4)}[a-z ]+(s|e)"}}},
        "fuzzy": lambda: {"query": {"fuzzy": {"title": misspell(chance, text(1))}}},
        "Sorted by two fields": lambda: {"query": decade(), "sort": [{"year": "desc"}, "title.keyword"]},
        FACETS: lambda: {"query": {"match": {"summary": text(1)}}, "aggs": facets},
        "A deep page": lambda: {"query": genre(), "sort": ["year"], "from": chance.randint(1000, 9000)},
        "random_score": lambda: {
            "query": {
                "function_score": {"random_score": {"seed": chance.getrandbits(30), "field": "_seq_no"}}
            }
        },
    }
