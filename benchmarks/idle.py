"""What a server spends on collections that nobody is using."""

import time

import requests

from benchmarks.harness import Row
from benchmarks.harness.processes import family
from inkseek.idle_cache import IDLE_SECONDS


def run(bench):
    count, folder = 100 if bench.quick else 1000, bench.folder()
    key = folder.key()
    with folder.open() as app:
        for number in range(count):
            app.collection(f"shop{number}").add({"name": f"Teapot {number}"}, wait=False)
        app.indexer.catch_up()
    with folder.serve() as server, requests.Session() as session:
        for number in range(count):  # so that each has been open once
            for endpoint in ("_search", "_suggest"):
                reply = session.get(f"{server.url}/api/shop{number}/{endpoint}?q=teapot", headers=key)
                if "Teapot" not in reply.text:
                    raise RuntimeError(f"{reply.url} was answered {reply.text[:200]}")
        time.sleep(3 * IDLE_SECONDS)
        processes, seconds = family(server.pid), 5 if bench.quick else 30
        before = _cpu_seconds(processes)
        time.sleep(seconds)
        of = f"{count:,} idle collections"
        yield Row(
            f"{of}: share of one core", (_cpu_seconds(processes) - before) / seconds * 100, "%", under=3
        )
        yield Row(f"{of}: threads", sum(each.num_threads() for each in processes), under=100)
        yield Row(f"{of}: open files", sum(each.num_fds() for each in processes), under=500)
        yield Row(f"{of}: memory", server.memory_mb(), "MB", under=150)


def _cpu_seconds(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes)
