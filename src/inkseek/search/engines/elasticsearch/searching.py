"""A plan as the body of a search, and the reply as what was found."""

from typing import Any

import msgspec

from inkseek.schema.definition import Document
from inkseek.search.columns import ID, POPULARITY, SHUFFLE, Kind, kind_of
from inkseek.search.engine import RESCORED, Found, Match, Order, Plan
from inkseek.search.engines.elasticsearch.aggregations import aggregated_in, compile_aggregations
from inkseek.search.engines.elasticsearch.compiler import Clause, compile_query
from inkseek.search.engines.elasticsearch.mapping import DOCUMENT, FIELDS, field
from inkseek.search.query import Value

REPLY_PARTS = "hits.total.value,hits.hits._score,hits.hits.fields,hits.hits.sort,aggregations"
MOST_COUNTED = 2**31 - 1
# What a missing number sorts as, ascending and descending. A missing keyword is null.
MISSING: dict[Kind, tuple[Value, Value]] = {
    Kind.LONG: (2**63 - 1, -(2**63)),
    Kind.DOUBLE: ("Infinity", "-Infinity"),
    Kind.POINT: ("Infinity", "Infinity"),
}

_decode = msgspec.json.Decoder(Document).decode


def search_body(plan: Plan, bm25: float) -> dict[str, Any]:
    body = {
        "query": _scored(compile_query(plan.query, bm25), plan),
        "from": plan.offset,
        "size": plan.size,
        "track_total_hits": True if plan.exact_up_to is None else min(plan.exact_up_to + 1, MOST_COUNTED),
    }
    if plan.fields == ():  # only ids, so no document is read
        body |= {"stored_fields": "_none_", "docvalue_fields": [ID]}
    else:
        body["stored_fields"] = [DOCUMENT]
    if plan.rescore:
        bonus = {"rescore_query": _scored(compile_query(plan.rescore, bm25), plan)}
        body["rescore"] = {"window_size": RESCORED, "query": bonus}
    if plan.order:
        body["sort"] = [_sort(order) for order in plan.order]
    if plan.after is not None:
        body["search_after"] = [_after(*pair) for pair in zip(plan.order, plan.after, strict=True)]
    if plan.aggregations:
        body["aggs"] = compile_aggregations(plan.aggregations)
    return body


def found_in(reply: dict[str, Any], plan: Plan) -> Found:
    matches = []
    by_distance = next((at for at, order in enumerate(plan.order) if order.origin), None)
    for hit in reply["hits"].get("hits", ()):
        fields = hit["fields"]
        id, source = _decode(fields[DOCUMENT][0]) if DOCUMENT in fields else (fields[ID][0], {})
        distance = None if by_distance is None else hit["sort"][by_distance]
        matches.append(Match(id, hit.get("_score"), source, None if distance == "Infinity" else distance))
    aggregations = aggregated_in(reply.get("aggregations", {}), plan.aggregations)
    return Found(reply["hits"]["total"]["value"], matches, aggregations)


def _scored(query: Clause, plan: Plan) -> Clause:
    if plan.seed is not None:
        random = {"seed": plan.seed, "field": SHUFFLE}
        return {"function_score": {"query": query, "random_score": random, "boost_mode": "replace"}}
    if factor := plan.factor:
        value = {"field": field(factor.column), "factor": factor.factor, "modifier": factor.modifier}
        # Where the caller gave no value for it, no match lacks the field.
        missing = {"missing": factor.least if factor.missing is None else factor.missing}
        functions = [{"field_value_factor": value | missing, "weight": factor.weight}]
        how = {"boost_mode": factor.mode, "max_boost": factor.most}
        return {"function_score": {"query": query, "functions": functions, **how}}
    if plan.weighted:
        return {"function_score": {"query": query, "field_value_factor": {"field": POPULARITY, "missing": 1}}}
    return query


def _sort(order: Order) -> Clause:
    direction = {"order": "desc" if order.descending else "asc"}
    if order.column is None:
        return {"_score": direction}
    if origin := order.origin:
        measure = {field(order.column): origin.point, "unit": origin.unit, "ignore_unmapped": True}
        return {"_geo_distance": direction | measure}
    return {field(order.column): direction | {"unmapped_type": FIELDS[kind_of(order.column)]["type"]}}


def _after(order: Order, value: Value | None) -> Value | None:
    if value is None and order.column and (missing := MISSING.get(kind_of(order.column))):
        return missing[order.descending]
    return value
