"""To a key with a filter, a collection is the same as one that has only the documents which pass it."""

import json

import pytest

from inkseek.web.factory import create_app
from tests.api.support import Api

MAPPINGS = {"properties": {"hint": {"type": "completion"}}}
ROWS = [
    ("a", 1, "Oak table", "table", 30, "48.1,2.1"),
    ("b", 1, "Oak chair", "chair", 20, "48.2,2.2"),
    ("c", 1, "Pine chair", "chair", 10, "48.3,2.3"),
    ("x", 2, "Oak zanzibar chair", "chair", 7311, "48.0,2.0"),
    ("y", 2, "Zanzibar quokka", "quokka", -4177, "48.0,2.01"),
]
GOODS = [
    {"id": id, "tenant": tenant, "name": name, "hint": name, "kind": kind, "price": price, "_geo": point}
    for id, tenant, name, kind, price, point in ROWS
]
TEXTS = ("", "zanzibar", "zanzibra", "zanz", "quokak+zanzibar", "pine+quokka", "oak+tabel")
PATHS = [
    *("NAME", "NAME/_doc/x", "NAME/_similar/x", "NAME/_similar/c", "1/indexes/NAME/x"),
    *(f"NAME/_search?q={text}&facets=kind,price&sort=price" for text in TEXTS),
    *(f"NAME/_suggest?q={text}{more}" for text in TEXTS for more in ("", "&distinct=kind", "&near=48,2")),
    *(f"NAME/_search?sort=price&{each}" for each in ("distinct=kind", "where=tenant:2+OR+price>0")),
    *("NAME/_search?near=48,2&size=1", "NAME/_count?near=48,2&radius=5km", "NAME/_count?filter=tenant:2"),
]
AGGREGATIONS = {
    "a": {"cardinality": {"field": "kind"}},
    "b": {"histogram": {"field": "price", "interval": 10}},
    "c": {"filter": {"match_all": {}}, "aggs": {"d": {"stats": {"field": "price"}}}},
    "e": {"range": {"field": "price", "ranges": [{"from": 0}]}, "aggs": {"f": {"terms": {"field": "kind"}}}},
}
BODIES = [
    {"size": 0, "aggs": AGGREGATIONS, "post_filter": {"term": {"tenant": 2}}},
    {"query": {"function_score": {"field_value_factor": {"field": "price"}}}},
    {"query": {"ids": {"values": ["x"]}}},
    {"collapse": {"field": "kind"}, "sort": [{"price": "desc"}]},
    *(
        {"suggest": {"a": {"prefix": prefix, "completion": {"field": "hint", "fuzzy": True}}}}
        for prefix in ("oak", "zanz")
    ),
]
POSTS = [
    *(("NAME/_search", body) for body in BODIES),
    ("NAME/_msearch", "".join(f"{{}}\n{json.dumps(body)}\n" for body in BODIES)),
    ("NAME/_mget", {"ids": ["a", "x"]}),
    ("1/indexes/NAME/browse", {}),
    ("1/indexes/NAME/query", {"query": "pine", "facets": ["*"]}),
    ("1/indexes/NAME/query", {"type": "facet", "facet": "kind", "facetQuery": "q"}),
    ("1/indexes/*/objects", {"requests": [{"indexName": "NAME", "objectID": id} for id in "ax"]}),
]
VARYING = ("took", "processingTimeMS", "_score", "max_score")  # scores count words in the whole collection


def answer(api, name, path, body=None):
    text = body if body is None or isinstance(body, str) else json.dumps(body)
    reply = api.open(
        "POST" if text else "GET", path.replace("NAME", name), text and text.replace("NAME", name)
    )
    assert reply.status_code in (200, 404), reply.text
    return json.loads(
        reply.text.replace(name, "it"),
        object_pairs_hook=lambda pairs: {key: value for key, value in pairs if key not in VARYING},
    )


@pytest.mark.parametrize("restriction", [{"filters": ["tenant:1"]}, {"where": "tenant < 2"}])
def test_no_door_shows_a_trace_of_another_tenant(app, restriction):
    app.collection("goods").create(mappings=MAPPINGS, suggest=["name"]).add(GOODS)
    app.collection("alone").create(mappings=MAPPINGS, suggest=["name"], public=True).add(GOODS[:3])
    client = create_app(app).test_client()
    key = app.keys.create("read", collection="goods", **restriction)
    tenant, anyone = Api(client, key), Api(client)
    tenant.headers["X-Algolia-API-Key"] = key
    for request in [*((path,) for path in PATHS), *POSTS]:
        ours, theirs = answer(tenant, "goods", *request), answer(anyone, "alone", *request)
        if "public" in theirs:
            theirs["public"] = False
        assert ours == theirs, request

    first = tenant("POST", "goods/_search?scroll=1m", {"size": 2, "sort": ["price"]})
    following = {"scroll_id": first["_scroll_id"]}
    assert tenant.ids("_search/scroll", following) == ["a"]
    anyone("POST", "_search/scroll", following, 401)
