"""Loading and searching ten times the films, beside OpenSearch."""

import random

from benchmarks.harness import Row
from benchmarks.peers import opensearch
from benchmarks.search import ENGLISH, EVERY_WORD, FACETS, QUERIES, Comparison, exact_bodies, few_words, words

TITLE = ENGLISH | {"fields": ENGLISH["fields"] | {"suggest": {"type": "completion"}}}
PEER = {"mappings": {"properties": {"title": TITLE, "summary": ENGLISH}}}
OF = "Ten times the films"
AS_FAR_AS_THE_PEER = {"track_total_hits": 10_000}


def run(bench):
    folder = bench.collection("remakes")
    peer = opensearch.index(bench, "remakes", PEER, bench.records("remakes"))
    ours = folder.load_cost.seconds
    yield Row(f"{OF}: loading", ours, "s", peer="OpenSearch", theirs=peer.seconds, times=1, headline=True)
    films, chance = bench.records("movies"), random.Random(2)
    bodies, questions = exact_bodies(chance, films), [words(chance, films, 12) for _ in range(QUERIES)]
    with folder.serve() as server:
        compare = Comparison(bench, server, "remakes", peer)
        yield compare.typed(
            f"{OF}: a few words", few_words(chance, films), EVERY_WORD, times=1.5, headline=True
        )
        yield compare.typed(f"{OF}: a question", questions, {}, times=0.8, headline=True)
        for kind, title in (("multi_match", "multi_match"), (FACETS, "three facets")):
            sent = [bodies[kind]() | AS_FAR_AS_THE_PEER for _ in range(QUERIES // 4)]
            yield compare.exact(f"{OF}: {title}", sent, times=0.8, headline=True)
