"""Algolia's search protocol, so that its browser libraries work unchanged. See docs/algolia.md."""

from typing import Any, ClassVar

from inkseek.app.work import Work
from inkseek.web.api.algolia.parameters import read_batch, read_search
from inkseek.web.api.algolia.search import prepare
from inkseek.web.api.calls import Call
from inkseek.web.api.operations import operation
from inkseek.web.api.requests import Parameters

Json = dict[str, Any]


class ClientParameters(Parameters):
    """The clients put their key, name and version in the query string."""

    refuses_others: ClassVar[bool] = False


@operation("POST", "/1/indexes/*/queries", body=Json, engine="search")
def algolia_searches(call: Call, parameters: ClientParameters) -> Work[Json]:
    """Run several searches in Algolia's protocol."""
    batch = call.budget.batch(prepare(call, search) for search in read_batch(call.required_json()))
    return batch.then(lambda results: {"results": results})


@operation("POST", "/1/indexes/<index>/query", body=Json | None, engine="search")
def algolia_search(call: Call, parameters: ClientParameters, index: str) -> Work[Json]:
    """Run one search in Algolia's protocol."""
    return prepare(call, read_search((call.json() or {}) | {"indexName": index}))


@operation("POST", "/1/indexes/<index>/facets/<string:facet>/query", body=Json | None, engine="search")
def algolia_facet_search(call: Call, parameters: ClientParameters, index: str, facet: str) -> Work[Json]:
    """Search among a facet's values in Algolia's protocol."""
    return prepare(
        call, read_search((call.json() or {}) | {"indexName": index, "type": "facet", "facet": facet})
    )
