"""OpenSearch used directly, as an application without Inkseek would."""

import json
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import requests

from benchmarks.harness import Bench, Load

BULK_SIZE = 5000


@dataclass
class Index:
    url: str
    seconds: float  # that loading took, until searchable

    def load(self, bodies: Sequence[dict], expect: bytes = b'"hits"') -> Load:
        """Searches, with its cache of replies off, as Inkseek has none. They are warmed before timing."""
        searches = [("/_search?request_cache=false", body) for body in bodies]
        # Asked for gzip, it would compress even the smallest reply.
        return Load(self.url, searches, expect=expect, jit=True, headers={"Accept-Encoding": "identity"})


def index(bench: Bench, name: str, body: dict, documents: Iterable[dict]) -> Index:
    """Create an index from settings and mappings, and fill it, once a run. An `id` field is the id."""
    return bench.shared(("peer index", name), lambda: _create(bench, name, body, documents))


def _create(bench: Bench, name: str, body: dict, documents: Iterable[dict]) -> Index:
    url = f"{bench.service('opensearch').url}/peer-{name}"
    settings = {"number_of_replicas": 0} | body.get("settings", {})
    started = time.perf_counter()
    requests.put(url, json=body | {"settings": settings}).raise_for_status()
    remaining = iter(documents)
    chunks = iter(lambda: list(islice(remaining, BULK_SIZE)), [])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda chunk: _bulk(url, chunk), chunks))
    requests.post(f"{url}/_refresh").raise_for_status()
    seconds = time.perf_counter() - started
    # Otherwise merges would run during the timing of searches.
    requests.post(f"{url}/_forcemerge?max_num_segments=1").raise_for_status()
    requests.post(f"{url}/_refresh").raise_for_status()
    return Index(url, seconds)


def _bulk(url: str, documents: list[dict]) -> None:
    lines = (
        json.dumps(line) + "\n"
        for document in documents
        for line in ({"index": {"_id": document["id"]} if "id" in document else {}}, document)
    )
    reply = requests.post(
        f"{url}/_bulk?filter_path=errors,items.*.error",
        data="".join(lines),
        headers={"Content-Type": "application/x-ndjson"},
    )
    reply.raise_for_status()
    if reply.json()["errors"]:
        raise RuntimeError(f"OpenSearch refused a document: {reply.json()['items'][0]}")
