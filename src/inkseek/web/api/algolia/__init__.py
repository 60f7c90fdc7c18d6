"""Algolia's protocol, so that its clients and widgets work unchanged. See docs/algolia.md."""

from functools import partial

from inkseek.app.work import Work
from inkseek.web.api.algolia import browsing, indexes, keys, objects  # noqa: F401 (they fill the table)
from inkseek.web.api.algolia.parameters import read_batch, read_search
from inkseek.web.api.algolia.protocol import ClientParameters, Json
from inkseek.web.api.algolia.search import prepare
from inkseek.web.api.algolia.settings import search_defaults
from inkseek.web.api.calls import Call
from inkseek.web.api.operations import operation


@operation("POST", "/1/indexes/*/queries", body=Json, engine="search")
def algolia_searches(call: Call, parameters: ClientParameters) -> Work[Json]:
    """Run several searches in Algolia's protocol."""
    searches = read_batch(call.required_json(), partial(search_defaults, call))
    batch = call.budget.batch(prepare(call, search) for search in searches)
    return batch.then(lambda results: {"results": results})


@operation("POST", "/1/indexes/<index>/query", body=Json | None, engine="search")
def algolia_search(call: Call, parameters: ClientParameters, index: str) -> Work[Json]:
    """Run one search in Algolia's protocol."""
    return _prepare_one(call, {"indexName": index})


@operation("POST", "/1/indexes/<index>/facets/<string:facet>/query", body=Json | None, engine="search")
def algolia_facet_search(call: Call, parameters: ClientParameters, index: str, facet: str) -> Work[Json]:
    """Search among a facet's values in Algolia's protocol."""
    return _prepare_one(call, {"indexName": index, "type": "facet", "facet": facet})


def _prepare_one(call: Call, from_path: Json) -> Work[Json]:
    return prepare(call, read_search((call.json() or {}) | from_path, partial(search_defaults, call)))
