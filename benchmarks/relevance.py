"""How well `?q=` ranks, with its one set of defaults: nDCG@10 on public judgments, beside OpenSearch."""

import csv
import gzip
import json
from collections import defaultdict
from math import log2
from statistics import fmean

import requests

from benchmarks.harness import Row
from benchmarks.peers import opensearch

# Folder, name, the analyser that suits OpenSearch best, and the target.
SETS = [("scifact", "SciFact", "english", 0.70), ("cmrc2018", "CMRC 2018", "cjk", 0.989)]
DEPTH = 10


def run(bench):
    for name, title, analyser, target in SETS:
        queries, grades = read_judgments(bench.data / name)
        queries = queries[:: 20 if bench.quick else 1]
        corpus = bench.data / name / "corpus.jsonl.gz"
        folder = bench.folder()
        folder.command("load", name, corpus, "--public")
        text = {"type": "text", "analyzer": analyser}
        mappings = {"mappings": {"properties": {"title": text, "text": text}}}
        with gzip.open(corpus) as lines:
            peer = opensearch.index(bench, name, mappings, map(json.loads, lines))

        ours, theirs = [], []
        with folder.serve() as server, requests.Session() as session:
            for query in queries:
                match = {"query": query["text"], "fields": ["title", "text"], "tie_breaker": 0.5}
                reply = session.get(f"{server.url}/api/{name}/_search", params={"q": query["text"]})
                ours.append(ndcg(reply, grades[query["id"]]))
                reply = session.post(f"{peer.url}/_search", json={"query": {"multi_match": match}})
                theirs.append(ndcg(reply, grades[query["id"]]))
        path = f"Ranking: nDCG@{DEPTH} on {title}"
        yield Row(
            path,
            fmean(ours),
            peer=f"OpenSearch, {analyser} analyser",
            theirs=fmean(theirs),
            at_least=target,
            headline=True,
        )


def read_judgments(folder):
    queries = [json.loads(line) for line in (folder / "queries.jsonl").read_bytes().splitlines()]
    grades = defaultdict(dict)
    for query, document, grade in csv.reader((folder / "qrels.tsv").read_text().splitlines(), delimiter="\t"):
        grades[query][document] = int(grade)
    return queries, grades


def ndcg(reply, grades):
    reply.raise_for_status()
    ranked = [grades.get(hit["_id"], 0) for hit in reply.json()["hits"]["hits"]]
    return gain(ranked) / gain(sorted(grades.values(), reverse=True))


def gain(grades):
    return sum(grade / log2(rank + 1) for rank, grade in enumerate(grades[:DEPTH], 1))
