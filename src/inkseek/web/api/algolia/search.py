"""Runs one of Algolia's searches as a typed search, and answers in Algolia's shape."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from math import ceil
from time import perf_counter
from typing import Any

from inkseek import limits
from inkseek.app.collection_reader import CollectionReader, read_order
from inkseek.app.work import Work
from inkseek.errors import BadInput
from inkseek.schema.coercion import to_text
from inkseek.schema.definition import ARTICLES, Definition
from inkseek.schema.paths import covers
from inkseek.search.cost import Output
from inkseek.search.fields import find_field
from inkseek.search.results import Results
from inkseek.search.typed import Typed
from inkseek.web.api.algolia.docsearch import docsearch_hits, is_docsearch
from inkseek.web.api.algolia.facet_search import FacetQuery
from inkseek.web.api.algolia.filters import filters_of, nearness
from inkseek.web.api.algolia.highlighting import Highlighting
from inkseek.web.api.algolia.parameters import FACET_VALUES, Search
from inkseek.web.api.calls import Call


def prepare(call: Call, search: Search) -> Work[dict[str, Any]]:
    name, _, order = search.index_name.partition(":")
    collection = call.reader(name)
    work = (
        _facet_hits(collection, search) if search.type == "facet" else _hits(call, collection, search, order)
    )

    def timed() -> dict[str, Any]:
        started = perf_counter()
        return work.run() | {"processingTimeMS": ceil((perf_counter() - started) * 1000)}

    return Work(work.estimate, timed)


def _hits(call: Call, collection: CollectionReader, search: Search, order: str) -> Work[dict[str, Any]]:
    definition, size = collection.definition, search.size
    countable = (field for field, type in definition.fields.items() if type != "geo_point")
    facets = [field for field in countable if covers(search.facets, field)] if search.facets else []
    by_distance = nearness(definition, search)
    numeric = [field for field in facets if definition.fields[field] in ("long", "double")]
    typed = Typed(
        search.query,
        offset=search.start,
        size=size,
        filters=filters_of(definition, search),
        sort=[*(read_order(key) for key in order.split(",") if key), *filter(None, [by_distance])],
        distinct=_distinct(definition, search),
        facets=dict.fromkeys(facets, search.max_values_per_facet) if search.max_values_per_facet else {},
        stats=numeric,
        highlight=None,
        partial=False,
    )
    hits: Callable[[Results], list[dict[str, Any]]]
    if collection.name == ARTICLES and is_docsearch(search):
        work = collection.prepare_find(typed, Output(highlighted=[["title", "body"]]))
        hits = partial(docsearch_hits, call.inkseek, call.request.root, search)
    else:
        highlighting = Highlighting(search)
        work, hits = collection.prepare_find(typed, highlighting.output), highlighting.hits
    return work.then(lambda results: _page(search, typed, results, hits(results)))


def _distinct(definition: Definition, search: Search) -> str | None:
    if search.distinct not in (None, 0, 1):
        raise BadInput(
            "`distinct` must be true or false: a group has one hit, with the number of its variants"
        )
    if not search.distinct or definition.settings.distinct:
        return "" if search.distinct == 0 else None
    # An index may name the attribute, and leave it to each search whether to use it.
    if not (name := definition.settings.algolia.get("attributeForDistinct")):
        raise BadInput(
            "`distinct` needs a field. Name it in `attributeForDistinct`, "
            f"or in the `distinct` setting of {definition.name}"
        )
    return str(name) if find_field(definition, str(name)) else ""


def _page(search: Search, typed: Typed, results: Results, hits: list[dict[str, Any]]) -> dict[str, Any]:
    size, stats = search.size, {field: results.aggregations[f"stats:{field}"] for field in typed.stats}
    return {
        "index": search.index_name,
        "query": search.query,
        "params": "",
        "hits": hits,
        "nbHits": results.total,
        "page": search.page,
        "hitsPerPage": size,
        "nbPages": min(ceil(results.total / size), limits.RESULT_WINDOW // size) if size else 0,
        "facets": {field: counts for field in typed.facets if (counts := _counts(results, field))},
        "facets_stats": {field: figures for field, figures in stats.items() if figures["count"]},
        "exhaustiveNbHits": True,
        "exhaustiveFacetsCount": True,
    }


def _facet_hits(collection: CollectionReader, search: Search) -> Work[dict[str, Any]]:
    definition, wanted = collection.definition, FacetQuery(search.facet_query)
    typed = Typed(
        search.query,
        size=0,
        distinct="",
        filters=[*filters_of(definition, search), wanted.documents(definition, search.facet)],
        # The documents that hold a wanted value may hold commoner ones too.
        facets={search.facet: FACET_VALUES},
        highlight=None,
        partial=False,
    )
    work = collection.prepare_find(typed, Output())
    return work.then(lambda results: _matching_values(search, wanted, _counts(results, search.facet)))


def _matching_values(search: Search, wanted: FacetQuery, counts: dict[str, int]) -> dict[str, Any]:
    highlighting = Highlighting(search)
    hits = [
        {"value": value, "highlighted": highlighting.marked(value, spans), "count": counts[value]}
        for value, spans in islice(wanted.among(list(counts)).items(), search.max_facet_hits)
    ]
    return {"facetHits": hits, "exhaustiveFacetsCount": len(counts) < FACET_VALUES}


def _counts(results: Results, field: str) -> dict[str, int]:
    return {
        bucket.get("key_as_string") or to_text(bucket["key"]): bucket["doc_count"]
        for bucket in results.aggregations[field]["buckets"]
    }
