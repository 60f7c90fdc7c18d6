"""Names typed from memory, with gaps, typos and pinyin, beside OpenSearch's `search_as_you_type`."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from urllib.parse import quote

from benchmarks.harness import Bench, Load, Row
from benchmarks.peers import opensearch

PEER = "OpenSearch search_as_you_type"
FIRST = 5  # results, among which a right document counts
# Name, file, suggest fields, and the analyser that suits OpenSearch best.
SETS = [
    ("devices", "typing/devices", ["name", "vendor"], "standard"),
    ("movies", "movies", ["title", "cast"], "standard"),
    ("towns", "typing/towns", ["address"], "cjk"),
]


def run(bench: Bench) -> Iterator[Row]:
    for name, file, fields, analyser in SETS:
        lines = (bench.data / "typing" / f"{name}.queries.jsonl").read_bytes().splitlines()
        queries = list(map(json.loads, lines))[:: 20 if bench.quick else 1]
        with gzip.open(bench.data / f"{file}.jsonl.gz") as lines:
            documents = list(map(json.loads, lines))
        if bench.quick:
            needed = {id for query in queries for id in query["right"]}
            documents = [each for n, each in enumerate(documents) if n % 20 == 0 or str(each["id"]) in needed]
        source = bench.scratch / f"typed-{name}.jsonl"
        source.write_text("".join(json.dumps(each) + "\n" for each in documents))
        folder = bench.folder()
        folder.command("load", name, source, "--public", *(f"--suggest={field}" for field in fields))
        mapping = {"type": "search_as_you_type", "analyzer": analyser}
        mappings = {"mappings": {"dynamic": False, "properties": dict.fromkeys(fields, mapping)}}
        peer = opensearch.index(bench, f"typed-{name}", mappings, documents)
        asking_peer = peer.load([as_you_type(query["q"], fields) for query in queries])
        theirs = fmean(found_by_form(asking_peer, queries).values())

        with folder.serve() as server:
            doors = {
                door: Load(server.url, [f"/api/{name}/{door}?q={quote(each['q'])}" for each in queries])
                for door in ("_suggest", "_search")
            }
            for door, load in doors.items():
                forms = found_by_form(load, queries)
                path = f"Typed {name} found by {door}"
                yield Row(
                    path,
                    fmean(forms.values()),
                    "%",
                    peer=PEER,
                    theirs=theirs,
                    at_least=98,
                    headline=door == "_suggest" and name != "movies",
                )
                yield Row(f"{path}, the worst form", min(forms.values()), "%", at_least=95)
            ours, peers = bench.throughput(doors["_suggest"], asking_peer)
            yield Row(f"Typed {name} through _suggest", ours, "req/s", peer=PEER, theirs=peers, times=2)
            yield Row(
                f"Typed {name} through _suggest, p99", bench.latency(doors["_suggest"]).p99, "ms", under=10
            )


def as_you_type(text: str, fields: list[str]) -> dict:
    shingles = [f"{field}{suffix}" for field in fields for suffix in ("", "._2gram", "._3gram")]
    match = {"query": text, "type": "bool_prefix", "fields": shingles, "fuzziness": "AUTO"}
    return {"query": {"multi_match": match}, "_source": fields, "track_total_hits": False}


def found_by_form(load: Load, queries: list[dict]) -> dict[str, float]:
    """For each form, the percentage of its queries that have a right document among the first."""
    found = defaultdict(list)
    for query, (body, _) in zip(queries, load.replies(load.requests), strict=True):
        reply = json.loads(body)
        results = reply["suggestions"] if "suggestions" in reply else reply["hits"]["hits"]
        ids = [each.get("id") or each["_id"] for each in results[:FIRST]]
        found[query["form"]].append(100 * any(id in query["right"] for id in ids))
    return {form: fmean(each) for form, each in found.items()}
