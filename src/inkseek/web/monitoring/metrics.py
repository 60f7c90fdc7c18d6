"""The figures that `/metrics` gives. Requests are those of all the node's workers."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from flask import Flask
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.metrics_core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

from inkseek.app import Inkseek
from inkseek.errors import InkseekError
from inkseek.web.monitoring.latencies import BOUNDS, Latencies, Route
from inkseek.web.page_cache.flask_views import caches_of

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4


class _Collected(list[Metric]):
    def collect(self) -> list[Metric]:
        return self


def exposition(flask_app: Flask, inkseek: Inkseek, working: dict[str, bool]) -> bytes:
    up = GaugeMetricFamily("inkseek_up", "Whether a part works", labels=["part"])
    for part, works in working.items():
        up.add_metric([part], works)
    metrics = _Collected([up, _cache_bytes(flask_app)])
    if latencies := flask_app.extensions.get("inkseek.latencies"):  # absent when mounted in another server
        metrics.extend(_requests(latencies))
    if working["database"]:
        metrics.extend(_indexes(inkseek))
    return generate_latest(metrics)


def _requests(latencies: Latencies) -> Iterator[Metric]:
    seconds = HistogramMetricFamily("inkseek_request_seconds", "Time taken to answer", labels=["route"])
    totals = {}
    for route in Route:
        counts, total_seconds = latencies.of(route)
        buckets = list(zip([*map(str, BOUNDS), "+Inf"], accumulate(counts), strict=True))
        seconds.add_metric([route.name.lower()], buckets, total_seconds)
        totals[route] = sum(counts)
    yield seconds
    hits = CounterMetricFamily("inkseek_cache_hits", "Answered from memory", labels=["cache"])
    hits.add_metric(["pages"], totals[Route.CACHED_PAGE])
    hits.add_metric(["replies"], totals[Route.CACHED_REPLY])
    yield hits
    misses = CounterMetricFamily("inkseek_cache_misses", "Fetched or rendered first", labels=["cache"])
    misses.add_metric(["pages"], totals[Route.UNCACHED_PAGE])
    yield misses


def _cache_bytes(flask_app: Flask) -> Metric:
    caches = caches_of(flask_app)
    held = GaugeMetricFamily("inkseek_cache_bytes", "Held by the worker that answered", labels=["cache"])
    held.add_metric(["pages"], caches.page_memory.size)
    held.add_metric(["replies"], caches.replies.memory.size)
    return held


def _indexes(inkseek: Inkseek) -> Iterator[Metric]:
    labels = ["collection", "engine"]
    ready = GaugeMetricFamily("inkseek_index_ready", "Whether an index is built and answers", labels=labels)
    behind = GaugeMetricFamily("inkseek_index_lag", "Changes that an index has yet to take", labels=labels)
    for definition in inkseek.collections.live():
        for engine in ("search", "suggest"):
            lag = None
            with suppress(InkseekError):
                lag = inkseek.indexer.lag(definition, engine)
            ready.add_metric([definition.name, engine], lag is not None)
            if lag is not None:
                behind.add_metric([definition.name, engine], lag)
    yield from (ready, behind)
