"""Elasticsearch's autocomplete queries, aggregations and batched reads on the films, beside OpenSearch."""

import json
import random
from dataclasses import replace

from benchmarks.harness import Load, Row
from benchmarks.harness.bench import CONNECTIONS
from benchmarks.peers import opensearch
from benchmarks.search import misspell, words

QUERIES = 300
WARMING_SECONDS = 40  # once, on every kind of request, so that the module takes about two minutes
MAPPINGS = {"properties": {"title": {"type": "search_as_you_type"}, "names": {"type": "completion"}}}


def run(bench):
    films = with_names(bench.records("movies"))
    peer = opensearch.index(bench, "typed-films", {"mappings": MAPPINGS}, films)
    folder = bench.folder()
    with folder.open() as app:
        records = ((number, film["id"], film) for number, film in enumerate(films, 1))
        app.collection("films").load(records, options={"public": True, "mappings": MAPPINGS})
    kinds = {
        kind: [make() for _ in range(QUERIES)] for kind, make in requests(random.Random(1), films).items()
    }
    theirs = replace(peer.load([]), jit=False)
    with folder.serve() as server:
        if not bench.quick:
            mixed = [request for row in zip(*kinds.values(), strict=True) for request in row]
            replace(theirs, requests=mixed).wrk(WARMING_SECONDS, CONNECTIONS)
        for kind, sent in kinds.items():
            expect = b'"found":true' if kind.startswith("mget") else b'"hits"'
            ours = Load(f"{server.url}/api/films", sent, expect=expect)
            rates = bench.throughput(ours, replace(theirs, requests=sent, expect=expect))
            yield Row(kind, rates[0], "req/s", peer="OpenSearch", theirs=rates[1], times=2)


def with_names(films):
    return [film | {"names": {"input": film["title"], "weight": film["cast_credits"]}} for film in films]


def requests(chance, films):
    """OpenSearch caches only searches of size 0, and there are none here."""

    def search(**body):
        return "/_search", body

    def text(count):
        return words(chance, films, count)

    def begun():
        return chance.choice(films)["title"][: chance.randint(3, 14)]

    def complete(prefix, **options):
        return search(suggest={"s": {"prefix": prefix, "completion": {"field": "names", **options}}})

    def counted(**aggregations):
        return search(query={"match": {"summary": text(1)}}, aggs=aggregations)

    def faceted():
        genre = {"term": {"genres.keyword": chance.choice(["Drama", "Comedy", "Western"])}}
        genres = {"terms": {"field": "genres.keyword", "order": {"_key": "asc"}}}
        years = {"filter": genre, "aggs": {"years": {"terms": {"field": "year"}}}}
        return search(
            query={"match": {"summary": text(1)}}, post_filter=genre, aggs={"genres": genres, "years": years}
        )

    def several():
        lines = [line for _ in range(5) for line in ({}, {"query": {"match": {"title": text(2)}}})]
        return "/_msearch", "".join(f"{json.dumps(line)}\n" for line in lines).encode()

    year, shingles = {"field": "year"}, ["title", "title._2gram", "title._3gram"]
    eras = [{"to": 1950}, {"from": 1950, "to": 2000}, {"from": 2000}]
    credits = {"field": "cast_credits", "modifier": "log1p", "missing": 0}
    return {
        "match_phrase_prefix": lambda: search(query={"match_phrase_prefix": {"title": begun()}}),
        "bool_prefix on search_as_you_type": lambda: search(
            query={"multi_match": {"query": begun(), "type": "bool_prefix", "fields": shingles}}
        ),
        "Completion": lambda: complete(begun()),
        "Fuzzy completion": lambda: complete(misspell(chance, begun()), fuzzy={}),
        "simple_query_string": lambda: search(
            query={
                "simple_query_string": {
                    "query": f'"{text(2)}" + {text(1)[:4]}*',
                    "fields": ["title", "summary"],
                }
            }
        ),
        "field_value_factor": lambda: search(
            query={
                "function_score": {"query": {"match": {"summary": text(2)}}, "field_value_factor": credits}
            }
        ),
        "range and histogram": lambda: counted(
            eras={"range": year | {"ranges": eras}}, decades={"histogram": year | {"interval": 10}}
        ),
        "min, max and cardinality": lambda: counted(
            first={"min": year}, last={"max": year}, genres={"cardinality": {"field": "genres.keyword"}}
        ),
        "Ordered facets with a post_filter": faceted,
        "mget of 20": lambda: ("/_mget", {"ids": [str(film["id"]) for film in chance.sample(films, 20)]}),
        "msearch of 5": several,
    }
