"""To a caller without a write key, a collection with hidden fields is the same as one that lacks them."""

import json

import pytest

from inkseek.errors import BadInput, IndexNotReady
from inkseek.semantic.passages import embedded_fields
from inkseek.web.factory import create_app
from tests.api.support import Api

HIDDEN = ["cost", "supplier", "trade.margin", "depot.lat"]
GOODS = [
    {"id": "a", "name": "Oak table", "trade": {"kind": "wood", "margin": "zebrawide"}, "cost": 7311},
    {"id": "b", "name": "Oak chair", "trade": {"kind": "wood"}, "supplier": "Zanzibar", "cost": 4177},
    {"id": "c", "name": "Pine chair", "supplier": "Quokka", "depot": {"lat": 12.3456, "lon": 1.5}},
]
OPEN = [
    {"id": "a", "name": "Oak table", "trade": {"kind": "wood"}},
    {"id": "b", "name": "Oak chair", "trade": {"kind": "wood"}},
    {"id": "c", "name": "Pine chair", "depot": {"lon": 1.5}},
]
PATHS = [
    *("", "/_mapping", "/_doc/a", "/_doc/b?_source=supplier", "/_similar/a", "/_similar/a?where=cost>1"),
    *(f"/_search?q={text}" for text in ("oak", "zanzibar", "zanzibra", "zanz", "chair+-quokka", "zebrawide")),
    *(f"/_search?{each}" for each in ("sort=cost", "facets=supplier,cost", "distinct=supplier", "near=1,1")),
    *(f"/_count?{each}" for each in ("filter=cost:4177", "filter=cost:x", "where=NOT+cost>5000")),
    *(f"/_suggest?q={each}" for each in ("oak&fields=*", "chair+oak&fields=*", "zanz", "oak&where=cost>1")),
    *(f"/_suggest?q=oak&{each}" for each in ("filter=supplier:Zanzibar", "filter=supplier.keyword:Zanzibar")),
]
BODIES = [
    {"query": {"multi_match": {"query": "zanzibar", "fields": ["*"]}}},
    {
        "query": {"match": {"name": "oak zanzibar"}},
        "highlight": {"fields": {"*": {}}, "require_field_match": False},
    },
    {"query": {"prefix": {"supplier.keyword": "Z"}}},
    {"query": {"exists": {"field": "sup*"}}},
    {"query": {"geo_distance": {"depot": "12,1", "distance": "99km"}}},
    {"aggs": {"a": {"stats": {"field": "cost"}}, "b": {"terms": {"field": "trade.margin"}}}},
    {"sort": ["cost"]},
    {"query": {"simple_query_string": {"query": "zanzibar"}}},
    {"query": {"function_score": {"field_value_factor": {"field": "cost", "missing": 1}}}},
    {
        "aggs": {
            "a": {"histogram": {"field": "cost", "interval": 1000}},
            "b": {"cardinality": {"field": "supplier"}},
        }
    },
    {"suggest": {"a": {"prefix": "oak", "completion": {"field": "name"}}}},
    {"suggest": {"a": {"prefix": "zan", "completion": {"field": "supplier"}}}},
    {"collapse": {"field": "supplier"}},
]
SEARCHES = [
    {"query": "oak", "facets": ["*"], "attributesToSnippet": ["*"]},
    {"filters": "cost > 5000"},
    {"type": "facet", "facet": "supplier", "facetQuery": "z"},
]


@pytest.fixture
def client(app):
    return create_app(app).test_client()


def answers(api, name):
    replies = [api.open("GET", name + path) for path in PATHS]
    replies += [api.open("POST", f"{name}/_search", body) for body in BODIES]
    replies += [api.open("POST", f"1/indexes/{name}/query", search) for search in SEARCHES]
    replies.append(api.open("POST", f"{name}/_mget", {"ids": ["a", "b"]}))
    replies += [api.open("GET", f"1/indexes/{name}/b"), api.open("POST", f"1/indexes/{name}/browse", {})]

    def untimed(pairs):
        return {key: value for key, value in pairs if key not in ("took", "processingTimeMS")}

    assert all(reply.status_code < 500 for reply in replies)
    return [json.loads(reply.text.replace(name, "it"), object_pairs_hook=untimed) for reply in replies]


def test_no_door_tells_a_hidden_field_from_one_that_is_not_there(app, client, anyone, writer):
    goods = app.collection("goods").create(public=True)
    goods.add(GOODS)
    goods.configure(hidden=HIDDEN)
    app.collection("plain").create(public=True).add(OPEN)
    expected = answers(anyone, "plain")
    for api in (anyone, Api(client, app.keys.create("read"))):
        for request, ours, theirs in zip(
            [*PATHS, *BODIES, *SEARCHES, "_mget", "object", "browse"],
            answers(api, "goods"),
            expected,
            strict=True,
        ):
            assert ours == theirs, request
    page = client.get("/_inkseek/collections/goods?q=chair").text
    assert "Pine" in page
    assert not any(secret in page for secret in ("Quokka", "supplier", "4177", "12.3456"))
    assert embedded_fields(goods.definition) == ["name", "trade.kind"]

    assert writer("GET", "goods/_doc/a")["_source"] == GOODS[0]
    assert writer.ids("goods/_search?where=cost>1&sort=cost") == ["b", "a"]
    assert writer.ids("goods/_search", {"query": {"match": {"supplier": "quokka"}}}) == ["c"]
    assert writer("GET", "goods")["hidden"] == HIDDEN


def test_a_hidden_field_can_be_the_weight_and_a_keys_filter(app, client, anyone):
    app.collection("goods").create(public=True, weight="cost", hidden=["cost", "supplier"]).add(GOODS)
    suggestions = anyone("GET", "goods/_suggest?q=oak")["suggestions"]
    assert [(each["id"], each["weight"]) for each in suggestions] == [("a", 0), ("b", 0)]
    hits = anyone("GET", "goods/_search")["hits"]["hits"]
    assert [(hit["_id"], hit["_score"]) for hit in hits] == [("a", None), ("b", None), ("c", None)]
    assert "cost" not in anyone.open("GET", "goods").text
    tenant = Api(client, app.keys.create("read", collection="goods", filters=["supplier:Zanzibar"]))
    assert tenant.ids("goods/_search?q=chair") == ["b"]
    assert tenant.texts("goods/_suggest?q=oak") == tenant.texts("goods/_suggest?q=chair+o") == ["Oak chair"]
    assert tenant("GET", "goods/_doc/b")["_source"] == OPEN[1]
    tenant("GET", "goods/_doc/a", status=404)


def test_indexes_from_before_a_field_was_hidden_do_not_answer(app, monkeypatch):
    app.collection("goods").create(suggest=["name", "supplier"]).add(GOODS)
    monkeypatch.setattr(app.indexer, "wait", lambda *_: None)  # the indexer is busy elsewhere
    app.collection("goods").configure(suggest=["name"], hidden=["supplier"])
    app.follower.poll()
    for door in (app.reader("goods").search, app.reader("goods").suggest):
        with pytest.raises(IndexNotReady):
            door("zanzibar")


@pytest.mark.embedded
def test_settings_that_would_show_a_hidden_field_are_refused(app):
    goods = app.collection("goods").create(hidden=["supplier"])
    goods.add(GOODS)
    for settings in ({"suggest": ["supplier"]}, {"distinct": "supplier"}):
        with pytest.raises(BadInput, match="cannot be hidden"):
            goods.configure(**settings)
    with pytest.raises(BadInput, match="'suplier', which no document has"):
        goods.configure(hidden=["suplier"])
    goods.load([(1, "a", OPEN[0])], mode="replace")
    assert goods.definition.settings.hidden == ("supplier",)
    goods.configure(hidden=["name"])
    assert goods.definition.settings.suggest == ()
