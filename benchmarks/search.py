"""Searching the films, beside OpenSearch: what a person types, each kind of query, facets and deep pages."""

import random
import re
from urllib.parse import urlencode

from benchmarks.harness import Load, Row
from benchmarks.peers import opensearch

PATH = "/api/movies/_search"
QUERIES = 2000
ENGLISH = {
    "type": "text",
    "analyzer": "english",
    "fields": {"keyword": {"type": "keyword", "ignore_above": 256}},
}
PEER = {"mappings": {"properties": {"title": ENGLISH, "summary": ENGLISH}}}
HIGHLIGHT = {"fields": {"title": {}, "summary": {}}}


def run(bench):
    films, chance = bench.records("movies"), random.Random(1)
    peer = opensearch.index(bench, "films", PEER, films)
    with bench.collection("movies").serve() as server:

        def compare(path, ours, theirs, on_services=False, **options):
            load = Load(server.url, ours, expect=b'"hits"', jit=on_services)
            ours, theirs = bench.throughput(load, peer.load(theirs))
            # On services Inkseek stands in front of the peer, so the ratio only shows what that costs.
            times = None if on_services else 2
            return Row(path, ours, "req/s", peer="OpenSearch", theirs=theirs, times=times, **options)

        def compare_typed(path, texts, match, **options):
            ours = [f"{PATH}?{urlencode({'q': text})}" for text in texts]
            bodies = [
                {"query": {"multi_match": {"query": text, "fields": ["title", "summary"]} | match}}
                for text in texts
            ]
            return compare(path, ours, [body | {"highlight": HIGHLIGHT} for body in bodies], **options)

        every = {"operator": "and"}
        texts = [words(chance, films, chance.randint(1, 4)) for _ in range(QUERIES)]
        yield compare_typed(
            "Film search with highlights, one to four words", texts, every, headline=not bench.large
        )
        yield compare_typed(
            "The same with a typo", [misspell(chance, text) for text in texts], every | {"fuzziness": "AUTO"}
        )
        yield compare_typed("A question of twelve words", [words(chance, films, 12) for _ in texts], {})
        for kind, make in exact_bodies(chance, films).items():
            bodies = [make() for _ in range(QUERIES // 4)]
            yield compare(kind, [(PATH, body) for body in bodies], bodies)
    if not bench.large:
        make = exact_bodies(chance, films)["random_score"]
        bodies = [make() for _ in range(QUERIES // 4)]
        with bench.collection("movies", "services").serve() as server:
            yield compare_typed("On services: film search with highlights", texts, every, on_services=True)
            yield compare(
                "On services: random_score", [(PATH, body) for body in bodies], bodies, on_services=True
            )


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
        "Three facets": lambda: {"query": {"match": {"summary": text(1)}}, "aggs": facets},
        "A deep page": lambda: {"query": genre(), "sort": ["year"], "from": chance.randint(1000, 9000)},
        "random_score": lambda: {
            "query": {
                "function_score": {"random_score": {"seed": chance.getrandbits(30), "field": "_seq_no"}}
            }
        },
    }
