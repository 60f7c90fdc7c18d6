"""Aggregations as the server takes them, and its answers."""

from collections.abc import Mapping
from typing import Any

from inkseek.search.engine import (
    Aggregated,
    Aggregation,
    Buckets,
    Cardinality,
    Counts,
    Subset,
    Summary,
    Totals,
    Within,
)
from inkseek.search.engines.elasticsearch.compiler import Clause, compile_query
from inkseek.search.engines.elasticsearch.mapping import field
from inkseek.search.histogram import Histogram

# Each shard reports this many more values than asked for, so that the merged counts are seldom short.
SHARD_MARGIN = 1000
CALENDAR = {1.0: "month", 3.0: "quarter", 12.0: "year"}


def compile_aggregations(wanted: Mapping[str, Aggregation]) -> dict[str, Clause]:
    """By number, since the server forbids some characters in names."""
    return {str(number): _request(what) for number, what in enumerate(wanted.values())}


def aggregated_in(reply: dict[str, Any], wanted: Mapping[str, Aggregation]) -> dict[str, Aggregated]:
    return {name: _result(reply[str(number)], what) for number, (name, what) in enumerate(wanted.items())}


def _request(what: Aggregation) -> Clause:
    if isinstance(what, Within):
        return {"filter": compile_query(what.filter, 1), "aggs": compile_aggregations(what.aggregations)}
    on = {"field": field(what.column)}
    match what:
        case Buckets(_, size, by_value, descending):
            order = {"_key" if by_value else "_count": "desc" if descending else "asc"}
            return {"terms": {**on, "size": size, "shard_size": size + SHARD_MARGIN, "order": order}}
        case Cardinality():
            return {"cardinality": {**on, "precision_threshold": what.exact_up_to}}
        case Histogram(in_months=True):
            return {
                "date_histogram": {**on, "calendar_interval": CALENDAR[what.interval], "min_doc_count": 1}
            }
        case Histogram():
            return {"histogram": {**on, "interval": what.interval, "offset": what.offset, "min_doc_count": 1}}
    return {"stats": on}


def _result(reply: dict[str, Any], what: Aggregation) -> Aggregated:
    match what:
        case Within():
            return Subset(reply["doc_count"], aggregated_in(reply, what.aggregations))
        case Summary():
            return Totals(reply["count"], reply["min"], reply["max"], reply["sum"])
        case Cardinality():
            return int(reply["value"])
    buckets = [(bucket["key"], bucket["doc_count"]) for bucket in reply["buckets"]]
    return Counts(buckets, reply.get("sum_other_doc_count", 0))
