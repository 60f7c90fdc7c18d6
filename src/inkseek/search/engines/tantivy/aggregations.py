"""Counts matches and their values, and sums their numbers."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import tantivy

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.search.columns import Kind
from inkseek.search.engine import Aggregated, Buckets, Cardinality, Counts, OnColumn, Totals
from inkseek.search.histogram import Histogram, too_many_buckets
from inkseek.search.query import Column, Value

Ask = Callable[[dict[str, Any]], Any]  # runs one more aggregation of the same matches

EVERY_VALUE = 2**31
MOST_BUCKETS = 65_000  # that tantivy gives in one call
MARGIN = 20  # values asked for beyond those wanted, which usually take in every tie for the last place
ESTIMATE_ERROR = 1.15  # of a cardinality: six times its standard error
BY_COUNT, BY_VALUE = {"_count": "desc"}, {"_key": "asc"}


def count(searcher: tantivy.Searcher, native: tantivy.Query) -> int:
    """A search would score and rank the matches too, which takes three times as long."""
    return int(searcher.aggregate(native, {"all": {"filter": "*"}})["all"]["doc_count"])


def aggregate(
    searcher: tantivy.Searcher,
    native: tantivy.Query,
    slots: Mapping[Column, str],
    wanted: Mapping[str, OnColumn],
) -> dict[str, Aggregated]:
    """A column with no values is left out."""
    # Looking up each value's text is slow. But with several segments, each must report all its values, or
    # the merged counts would be short.
    named = None if searcher.num_segments == 1 else EVERY_VALUE
    requests = {
        name: _request(what, slot, named) for name, what in wanted.items() if (slot := slots.get(what.column))
    }
    is_large = sum(map(_most_buckets, wanted.values())) > MOST_BUCKETS
    parts = [{name: request} for name, request in requests.items()] if is_large else [requests]
    ask = partial(_ask, searcher, native)
    return {
        name: _result(wanted[name], slots[wanted[name].column], reply, ask)
        for part in parts
        if part
        for name, reply in searcher.aggregate(native, part).items()
    }


def _ask(searcher: tantivy.Searcher, native: tantivy.Query, request: dict[str, Any]) -> Any:
    return searcher.aggregate(native, {"one": request})["one"]


def _most_buckets(what: OnColumn) -> int:
    if isinstance(what, Buckets):
        return what.size + MARGIN if what.by_value or what.descending else MOST_BUCKETS
    return limits.RESULT_WINDOW if isinstance(what, Histogram) else 0


def _request(what: OnColumn, slot: str, named: int | None) -> dict[str, Any]:
    match what:
        case Buckets(by_value=True):
            return _terms(slot, what.size, {"_key": "desc" if what.descending else "asc"}, None)
        case Buckets():  # the rarest values tie so often that all are asked for
            return _terms(slot, _most_buckets(what), BY_COUNT, named)
        case Cardinality():
            return {"cardinality": {"field": slot}}
        case Histogram(in_months=False):
            steps = {"interval": what.interval, "offset": what.offset}
            return {"histogram": {"field": slot, "min_doc_count": 1, **steps}}
    return {"stats": {"field": slot}}


def _result(what: OnColumn, slot: str, reply: Any, ask: Ask) -> Aggregated:
    match what:
        case Buckets():
            return _first_values(what, slot, reply, ask)
        case Cardinality() if 0 < reply["value"] <= what.exact_up_to * ESTIMATE_ERROR:
            return len(ask(_terms(slot, MOST_BUCKETS, BY_COUNT, None))["buckets"])
        case Cardinality():
            return int(reply["value"])
        case Histogram(in_months=True):
            return _by_months(what, slot, reply, ask)
        case Histogram():
            if len(reply["buckets"]) > limits.RESULT_WINDOW:
                raise too_many_buckets()
            return Counts(list(_counts(reply).items()), 0)
    return Totals(reply["count"], reply["min"], reply["max"], reply["sum"])


def _first_values(what: Buckets, slot: str, reply: Any, ask: Ask) -> Counts:
    counts, others = _counts(reply), reply["sum_other_doc_count"]
    total, ranked = sum(counts.values()) + others, list(counts.values())
    if what.by_value:
        buckets = sorted(counts.items(), reverse=what.descending)[: what.size]
        return Counts(buckets, total - sum(times for _, times in buckets))
    if others and not what.descending:
        raise BadInput(f"Only a field of at most {MOST_BUCKETS:,} values can be in ascending order of count.")
    if others and ranked[what.size - 1] == (tied := ranked[-1]):
        # tantivy broke the tie for the last places at random. They belong to the smallest values.
        counts |= _counts(ask(_terms(slot, what.size, BY_VALUE, EVERY_VALUE if tied > 1 else None, tied)))
    sign = -1 if what.descending else 1
    buckets = sorted(counts.items(), key=lambda bucket: (sign * bucket[1], bucket[0]))[: what.size]
    return Counts(buckets, total - sum(times for _, times in buckets))


def _by_months(what: Histogram, slot: str, stats: Any, ask: Ask) -> Counts:
    """tantivy knows no calendar, so the months are given as ranges."""
    if not stats["count"]:
        return Counts([], 0)
    numbers = what.spanning(stats["min"], stats["max"])
    starts = map(what.start_of, [*numbers, numbers.stop])
    ranges = [{"from": start, "to": end} for start, end in pairwise(starts)]
    buckets = ask({"range": {"field": slot, "ranges": ranges}})["buckets"]
    return Counts([(bucket["from"], bucket["doc_count"]) for bucket in buckets if bucket["doc_count"]], 0)


def repeated(searcher: tantivy.Searcher, native: tantivy.Query, slot: str, matches: int) -> dict[Value, int]:
    """Each value that several matches have, and how many have it."""
    request = _terms(slot, MOST_BUCKETS, BY_COUNT, EVERY_VALUE, least=2)
    if len(counts := _counts(searcher.aggregate(native, {"": request})[""])) < MOST_BUCKETS:
        return counts
    hits: Any = searcher.search(native, matches, order_by_field=slot).hits
    return dict(Counter(value for value, _ in hits if value is not None))


def _terms(slot: str, size: int, order: dict[str, str], named: int | None, least: int = 1) -> dict[str, Any]:
    # When it merges segments, tantivy puts 0.5 and 1.0 in the wrong order, so it must cut none off there.
    is_misordered = "_key" in order and slot.startswith(Kind.DOUBLE)
    terms = {
        "field": slot,
        "size": MOST_BUCKETS if is_misordered else size,
        "segment_size": named or size,
        "order": order,
        "min_doc_count": least,
    }
    return {"terms": terms}


def _counts(reply: dict[str, Any]) -> dict[Value, int]:
    return {bucket["key"]: bucket["doc_count"] for bucket in reply["buckets"]}
