"""Counts matches and their values, and sums their numbers."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import tantivy

from inkseek.search.engine import Buckets, Counts, Summary, Totals
from inkseek.search.query import Column, Value

EVERY_VALUE = 2**31
MOST_BUCKETS = 65_000  # that tantivy gives in one call
MARGIN = 20  # values asked for beyond those wanted, which usually take in every tie for the last place
BY_COUNT, BY_VALUE = {"_count": "desc"}, {"_key": "asc"}


def count(searcher: tantivy.Searcher, native: tantivy.Query) -> int:
    """A search would score and rank the matches too, which takes three times as long."""
    return int(searcher.aggregate(native, {"all": {"filter": "*"}})["all"]["doc_count"])


def aggregate(
    searcher: tantivy.Searcher,
    native: tantivy.Query,
    slots: Mapping[Column, str],
    wanted: Mapping[str, Buckets | Summary],
) -> dict[str, Counts | Totals]:
    """A column with no values is left out."""
    if not wanted:
        return {}
    # Naming values is the slow part, but counts are wrong if several segments name only their top ones.
    named = None if searcher.num_segments == 1 else EVERY_VALUE
    requests = {
        name: _terms(slot, what.size + MARGIN, BY_COUNT, named)
        if isinstance(what, Buckets)
        else {"stats": {"field": slot}}
        for name, what in wanted.items()
        if (slot := slots.get(what.column))
    }
    results: dict[str, Counts | Totals] = {}
    is_large = sum(what.size + MARGIN for what in wanted.values() if isinstance(what, Buckets)) > MOST_BUCKETS
    parts = [{name: request} for name, request in requests.items()] if is_large else [requests]
    for name, reply in (
        entry for part in parts if part for entry in searcher.aggregate(native, part).items()
    ):
        what = wanted[name]
        if isinstance(what, Summary):
            results[name] = Totals(reply["count"], reply["min"], reply["max"], reply["sum"])
            continue
        counts = _counts(reply)
        total, ranked = sum(counts.values()) + reply["sum_other_doc_count"], list(counts.values())
        if reply["sum_other_doc_count"] and ranked[what.size - 1] == (tied := ranked[-1]):
            # tantivy cut a tie at random, and the places belong to the least values.
            request = _terms(slots[what.column], what.size, BY_VALUE, EVERY_VALUE if tied > 1 else None, tied)
            counts |= _counts(searcher.aggregate(native, {name: request})[name])
        buckets = sorted(counts.items(), key=lambda bucket: (-bucket[1], bucket[0]))[: what.size]
        results[name] = Counts(buckets, total - sum(times for _, times in buckets))
    return results


def repeated(searcher: tantivy.Searcher, native: tantivy.Query, slot: str, matches: int) -> dict[Value, int]:
    """Each value that several matches have, and how many have it."""
    request = _terms(slot, MOST_BUCKETS, BY_COUNT, EVERY_VALUE, least=2)
    if len(counts := _counts(searcher.aggregate(native, {"": request})[""])) < MOST_BUCKETS:
        return counts
    hits: Any = searcher.search(native, matches, order_by_field=slot).hits
    return dict(Counter(value for value, _ in hits if value is not None))


def _terms(slot: str, size: int, order: dict[str, str], named: int | None, least: int = 1) -> dict[str, Any]:
    terms = {
        "field": slot,
        "size": size,
        "segment_size": named or size,
        "order": order,
        "min_doc_count": least,
    }
    return {"terms": terms}


def _counts(reply: dict[str, Any]) -> dict[Value, int]:
    return {bucket["key"]: bucket["doc_count"] for bucket in reply["buckets"]}
