"""The commands that keep a site running, and how soon one node sees another's change."""

import statistics
import time

import requests

from benchmarks.harness import Row
from benchmarks.harness.folder import Folder
from benchmarks.peers import opensearch


def run(bench):
    empty = bench.folder()
    seconds = statistics.median(empty.command("--help").seconds for _ in range(7))
    yield Row("`inkseek --help`", seconds * 1000, "ms", under=200)
    size = bench.scale(1000)
    loading = {} if bench.large else _peer(bench, size)
    for setup in ("embedded", "services"):
        file, copy = bench.scratch / "site.backup", bench.folder(setup)
        of = f"{size:,} articles, {setup}"
        yield Row(f"Backup of {of}", bench.site(size, setup).command("backup", file).seconds, "s")
        yield Row(f"Restore of {of}, until searchable", copy.command("restore", file).seconds, "s")
        yield Row(f"Reindex of {of}", copy.command("reindex").seconds, "s", **loading)
    yield from _two_nodes(bench, copy)


def _peer(bench, size):
    """For a reindex: the nearest job that a peer does with the same articles."""
    fields = {name: {"type": "text", "analyzer": "cjk"} for name in ("title", "body")}
    texts = [{"title": each.title, "body": each.text} for each in bench.site(size).articles]
    for name in ("warming", "timed"):
        index = opensearch.index(bench, f"articles-{name}", {"mappings": {"properties": fields}}, texts)
    return {"peer": "OpenSearch's bulk load", "theirs": index.seconds, "times": 2}


def _two_nodes(bench, first):
    second, key = Folder(bench.scratch / "second-node", **first.settings), first.key()
    id, delays = "changed" + "0" * 13, {"page": [], "search": [], "suggestion": []}
    with first.serve() as writing, second.serve() as reading, requests.Session() as session:
        for number in range(3 if bench.quick else 20):
            title = f"Edition {number:04}"
            document = {"title": title, "body": "News.", "lang": "en", "status": "published"}
            session.put(
                f"{writing.url}/api/articles/_doc/{id}", json=document, headers=key
            ).raise_for_status()
            written = time.perf_counter()
            waiting = {
                "page": f"/result/{id}",
                "search": "/api/articles/_search?q=edition&size=100",
                "suggestion": "/api/articles/_suggest?q=edition",
            }
            while waiting:
                for kind, path in list(waiting.items()):
                    if f"{number:04}" in _title_in(session.get(reading.url + path), id):
                        delays[kind].append(time.perf_counter() - written)
                        del waiting[kind]
                if time.perf_counter() - written > 30:
                    raise RuntimeError(f"The change never reached: {', '.join(waiting)}")
                time.sleep(0.01)
    for kind, seconds in delays.items():
        path = f"A change reaches another node's {kind}, slowest of {len(seconds)}"
        yield Row(path, max(seconds) * 1000, "ms", under=1000)


def _title_in(reply, id):
    if not reply.ok:
        return ""
    if "json" not in reply.headers["Content-Type"]:
        return reply.text.partition("<h1")[2].partition("</h1>")[0]
    if "hits" in (found := reply.json()):
        return "".join(hit["_source"]["title"] for hit in found["hits"]["hits"] if hit["_id"] == id)
    return "".join(each["text"] for each in found["suggestions"] if each["id"] == id)
