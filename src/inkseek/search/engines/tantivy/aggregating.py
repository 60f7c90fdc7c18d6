"""Counts values and sums numbers, all in one pass over the matches."""

from collections.abc import Mapping
from typing import Any

import tantivy

from inkseek.search.engine import Buckets, Counts, Summary, Totals
from inkseek.search.query import Column, Value

EVERY_VALUE = 2**31  # a segment that reported only its own top values would make the counts inexact
MARGIN = 50  # values asked for beyond those wanted, which usually take in every tie for the last place


def aggregate(
    searcher: tantivy.Searcher,
    native: tantivy.Query,
    slots: Mapping[Column, str],
    wanted: Mapping[str, Buckets | Summary],
) -> dict[str, Counts | Totals]:
    requests = {
        name: _terms(slot, what.size + MARGIN) if isinstance(what, Buckets) else {"stats": {"field": slot}}
        for name, what in wanted.items()
        if (slot := slots.get(what.column))
    }
    replies = searcher.aggregate(native, requests) if requests else {}
    results: dict[str, Counts | Totals] = {}
    for name, what in wanted.items():
        reply = replies.get(name)
        if isinstance(what, Summary):
            results[name] = (
                Totals(*(reply[key] for key in Totals.__struct_fields__))
                if reply
                else Totals(0, None, None, 0)
            )
        elif reply:
            results[name] = _commonest(searcher, native, slots[what.column], what.size, reply)
        else:
            results[name] = Counts([], 0)
    return results


def _commonest(
    searcher: tantivy.Searcher, native: tantivy.Query, slot: str, size: int, reply: dict[str, Any]
) -> Counts:
    counts = _counts(reply)
    total = sum(counts.values()) + reply["sum_other_doc_count"]
    ranked = list(counts.values())
    if reply["sum_other_doc_count"] and ranked[size - 1] == ranked[-1]:
        # tantivy cut a tie at random, and the places belong to the least values.
        request = _terms(slot, size, min_doc_count=ranked[-1], order={"_key": "asc"})
        counts |= _counts(searcher.aggregate(native, {"tied": request})["tied"])
    buckets = sorted(counts.items(), key=lambda bucket: (-bucket[1], bucket[0]))[:size]
    return Counts(buckets, total - sum(count for _, count in buckets))


def _terms(slot: str, size: int, **options: Any) -> dict[str, Any]:
    return {"terms": {"field": slot, "size": size, "segment_size": EVERY_VALUE, **options}}


def _counts(reply: dict[str, Any]) -> dict[Value, int]:
    return {bucket["key"]: bucket["doc_count"] for bucket in reply["buckets"]}
