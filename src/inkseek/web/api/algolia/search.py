"""Runs one of Algolia's searches as a typed search, and answers in Algolia's shape."""

from itertools import islice
from math import ceil
from time import perf_counter
from typing import Any

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.app.collection_reader import Reader, read_order
from inkseek.schema.coercion import to_text
from inkseek.schema.paths import covers
from inkseek.search.results import Results
from inkseek.search.typed import Typed
from inkseek.web.api.access import reader
from inkseek.web.api.algolia.facet_search import FacetQuery
from inkseek.web.api.algolia.filters import filters_of
from inkseek.web.api.algolia.highlighting import Highlighting
from inkseek.web.api.algolia.parameters import FACET_VALUES, Search


def answer(inkseek: Inkseek, search: Search, secret: str | None) -> dict[str, Any]:
    started = perf_counter()
    name, _, order = search.index_name.partition(":")
    collection = reader(inkseek, name, secret)
    result = _facet_hits(collection, search) if search.type == "facet" else _hits(collection, search, order)
    return result | {"processingTimeMS": ceil((perf_counter() - started) * 1000)}


def _hits(collection: Reader, search: Search, order: str) -> dict[str, Any]:
    definition, size = collection.definition, search.size
    facets = [field for field in definition.fields if covers(search.facets, field)] if search.facets else []
    numeric = [field for field in facets if definition.fields[field] in ("long", "double")]
    typed = Typed(
        search.query,
        offset=search.start,
        size=size,
        filters=filters_of(definition, search),
        sort=[read_order(key) for key in order.split(",") if key],
        facets=dict.fromkeys(facets, search.max_values_per_facet) if search.max_values_per_facet else {},
        stats=numeric,
        highlight=None,
        partial=False,
    )
    results = collection.find(typed)
    stats = {field: results.aggregations[f"stats:{field}"] for field in numeric}
    return {
        "index": search.index_name,
        "query": search.query,
        "params": "",
        "hits": Highlighting(search).hits(results),
        "nbHits": results.total,
        "page": search.page,
        "hitsPerPage": size,
        "nbPages": min(ceil(results.total / size), limits.RESULT_WINDOW // size) if size else 0,
        "facets": {field: counts for field in typed.facets if (counts := _counts(results, field))},
        "facets_stats": {field: figures for field, figures in stats.items() if figures["count"]},
        "exhaustiveNbHits": True,
        "exhaustiveFacetsCount": True,
    }


def _facet_hits(collection: Reader, search: Search) -> dict[str, Any]:
    definition, wanted = collection.definition, FacetQuery(search.facet_query)
    typed = Typed(
        search.query,
        size=0,
        filters=[*filters_of(definition, search), wanted.documents(definition, search.facet)],
        # The documents that hold a wanted value may hold commoner ones too.
        facets={search.facet: FACET_VALUES},
        highlight=None,
        partial=False,
    )
    counts, marking = _counts(collection.find(typed), search.facet), Highlighting(search)
    hits = [
        {"value": value, "highlighted": marking.marked(value, spans), "count": counts[value]}
        for value, spans in islice(wanted.among(list(counts)).items(), search.max_facet_hits)
    ]
    return {"facetHits": hits, "exhaustiveFacetsCount": len(counts) < FACET_VALUES}


def _counts(results: Results, field: str) -> dict[str, int]:
    return {
        bucket.get("key_as_string") or to_text(bucket["key"]): bucket["doc_count"]
        for bucket in results.aggregations[field]["buckets"]
    }
