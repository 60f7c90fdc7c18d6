"""A shop and a place finder, through every door: `where`, `distinct` and `near`."""

import random
from collections import Counter
from urllib.parse import urlencode

import pytest

from inkseek.web.factory import create_app
from tests.api.support import Api

SHOP = [
    {"id": "a", "name": "Trail shoe red", "product": "trail", "brand": "Acme", "price": 80, "sold": 5},
    {"id": "b", "name": "Trail shoe blue", "product": "trail", "brand": "Acme", "price": 40, "sold": 900},
    {"id": "c", "name": "Road shoe", "product": "road", "brand": "Bolt Co", "price": 30, "sold": 70},
    {"id": "d", "name": "Shoe horn", "brand": "Crest", "price": 5, "sold": 1},
    {"id": "e", "name": "Rain hat", "brand": "Crest", "price": 20, "sold": 2},
]
CAFES = [
    {"id": "a", "name": "Cafe Suva", "_geoloc": {"lat": -18.14, "lng": 178.44}},
    {"id": "b", "name": "Cafe West", "_geoloc": {"lat": -16.8, "lng": 179.99}},
    {"id": "c", "name": "Cafe East", "_geoloc": {"lat": -16.8, "lng": -179.98}},
    {"id": "d", "name": "Cafe Nowhere"},
    {"id": "e", "name": "Bakery", "_geoloc": {"lat": -16.8, "lng": -179.99}},
]


@pytest.fixture
def client(app):
    return create_app(app).test_client()


@pytest.fixture
def shop(app):
    shop = app.collection("shop").create(public=True, weight="sold")
    shop.add(SHOP)
    return shop


def ask(api, path, body=None, status=None, **parameters):
    return api("GET", f"{path}?{urlencode(parameters)}", body, status)


def hits(reply, key="_id"):
    return [hit.get(key) for hit in reply["hits"]["hits"]]


def suggested(api, name, key="id", **parameters):
    return [each.get(key) for each in ask(api, f"{name}/_suggest", **parameters)["suggestions"]]


def algolia(api, name, status=None, **search):
    return api("POST", f"1/indexes/{name}/query", search, status)


def test_sorting_by_score_alone_is_the_usual_order(anyone, shop):
    assert hits(ask(anyone, "shop/_search", sort="_score")) == ["b", "c", "a", "e", "d"]
    assert (
        ask(anyone, "shop/_search", q="shoe", sort="_score")["hits"]
        == ask(anyone, "shop/_search", q="shoe")["hits"]
    )


def test_a_total_that_is_not_tracked_is_still_a_number(anyone, shop):
    for body in (None, {"size": 1}):
        value = ask(anyone, "shop/_search", body, track_total_hits="false")["hits"]["total"]["value"]
        assert (type(value), value) == (int, 0)


def test_one_value_of_a_list_must_be_in_a_range(anyone, app, client):
    shoes = [{"id": "a", "sizes": [36, 44], "stocked": True}, {"id": "b", "sizes": [40], "stocked": False}]
    app.collection("shoes").create(public=True).add(shoes)
    assert hits(ask(anyone, "shoes/_search", where="sizes:39 TO 41")) == ["b"]
    assert hits(ask(anyone, "shoes/_search", where="NOT sizes:39 TO 41")) == ["a"]
    assert hits(ask(anyone, "shoes/_search", where="sizes:44 TO 36")) == []
    assert algolia(anyone, "shoes", numericFilters=["sizes:39 TO 41", "stocked=0"])["nbHits"] == 1
    tenant = Api(client, app.keys.create("read", collection="shoes", where="sizes:39 TO 41"))
    tenant("GET", "shoes/_doc/a", status=404)
    for where, position in [("sizes:x TO 41", 7), ("sizes:39 TO x", 13)]:
        assert (
            f"character {position}:"
            in ask(anyone, "shoes/_search", None, 400, where=where)["error"]["reason"]
        )


def test_where_narrows_every_door(anyone, shop, app, client):
    where = 'price < 50 AND (brand:Acme OR brand:"Bolt Co") and NOT sold:0 TO 9'
    assert sorted(hits(ask(anyone, "shop/_search", q="shoe", where=where))) == ["b", "c"]
    assert hits(ask(anyone, "shop/_search", {"sort": ["price"]}, where=where)) == ["c", "b"]
    assert ask(anyone, "shop/_count", q="sho", where=where) == {"count": 2}
    assert suggested(anyone, "shop", q="sho", where=where) == ["b", "c"]
    assert suggested(anyone, "shop", q="sho", where="price > 0") == suggested(anyone, "shop", q="sho")
    assert suggested(anyone, "shop", q="trial", where="price > 50") == ["a"]
    assert hits(ask(anyone, "shop/_similar/a", where="price < 10")) == ["d"]
    assert [hit.id for hit in shop.search("shoe", where="price >= 80").hits] == ["a"]
    tenant = Api(client, app.keys.create("read", collection="shop", filters=["brand:Crest"]))
    assert hits(ask(tenant, "shop/_search", q="shoe", where="brand:Acme OR price > 0")) == ["d"]
    assert suggested(tenant, "shop", q="sho", where="brand:Acme OR price > 0") == ["d"]


@pytest.mark.embedded
def test_a_wrong_expression_is_refused_with_where_and_why(anyone, shop):
    for where, why in [
        ("price <", "character 8: There is an unexpected end in place of a value"),
        ("(price < 5", "character 11: There is an unexpected end in place of AND, OR or a closing"),
        ("brand:Bolt Co", "character 12: There is an unexpected 'Co' in place of AND or OR. Put quotes"),
        ('brand:"Bolt', "character 7: This unexpected quote is never closed"),
        ("price < cheap", "character 9: The field 'price' takes a number"),
        ("price 50", "character 7: There is an unexpected '50' in place of a colon"),
        ("(" * 50, "nested too deeply"),
    ]:
        for door in ("_search", "_count", "_suggest", "_similar/a"):
            assert why in ask(anyone, f"shop/{door}", status=400, where=where)["error"]["reason"]


def test_typed_text_stands_beside_a_body(anyone, shop):
    body = {
        "query": {"range": {"price": {"lt": 50}}},
        "aggs": {"brands": {"terms": {"field": "brand.keyword"}}},
        "sort": ["price"],
        "_source": ["name"],
        "size": 2,
    }
    reply = ask(anyone, "shop/_search", body, q="shoo", where="NOT brand:Acme")
    assert (hits(reply), reply["did_you_mean"], hits(reply, "sort")) == (["d", "c"], "shoe", [[5], [30]])
    assert hits(reply, "_source")[0] == {"name": "Shoe horn"}
    assert hits(reply, "highlight")[0] == {"name": ["<mark>Shoe</mark> horn"]}
    assert [each["key"] for each in reply["aggregations"]["brands"]["buckets"]] == ["Bolt Co", "Crest"]
    chosen = ask(
        anyone, "shop/_search", body | {"post_filter": {"term": {"brand.keyword": "Crest"}}}, q="shoe"
    )
    assert (hits(chosen), len(chosen["aggregations"]["brands"]["buckets"])) == (["d"], 3)


def test_distinct_gives_one_hit_for_each_product(anyone, shop):
    reply = ask(anyone, "shop/_search", q="shoe", distinct="product", sort="price")
    assert (hits(reply), hits(reply, "_variants")) == (["d", "c", "b"], [1, 1, 2])
    assert reply["hits"]["total"]["value"] == 3
    collapsed = ask(
        anyone, "shop/_search", {"collapse": {"field": "product.keyword"}, "sort": {"price": "desc"}}
    )
    assert (hits(collapsed), collapsed["hits"]["total"]["value"]) == (["a", "c", "e", "d"], 4)
    assert suggested(anyone, "shop", q="trail", distinct="product") == ["b"]
    assert "nope" in ask(anyone, "shop/_search", status=400, distinct="nope")["error"]["reason"]
    assert "setting" in algolia(anyone, "shop", 400, distinct=True)["message"]

    shop.configure(distinct="product")
    assert hits(ask(anyone, "shop/_search", q="trail"), "_variants") == [2]
    assert ask(anyone, "shop/_count", q="shoe") == {"count": 3}
    assert ask(anyone, "shop/_count", q="shoe", distinct="") == {"count": 4}
    assert suggested(anyone, "shop", "variants", q="trail") == [2]
    assert suggested(anyone, "shop", q="trail", distinct="") == ["b", "a"]
    assert sorted(hits(ask(anyone, "shop/_similar/a"))) == ["c", "d"]
    page = algolia(anyone, "shop", query="shoe", hitsPerPage=2, distinct=1)
    assert (page["nbHits"], page["nbPages"]) == (3, 2)
    assert algolia(anyone, "shop", query="shoe", distinct=False)["nbHits"] == 4
    assert algolia(anyone, "shop", params="query=shoe&distinct=true")["nbHits"] == 3


def test_distinct_pages_agree_with_the_total(app):
    chance = random.Random(1)
    groups = [
        chance.choice([0, 1, None, [2, 3], chance.randrange(90), chance.randrange(90)]) for _ in range(600)
    ]
    things = app.collection("things").create()
    things.add(
        {"id": n, "name": f"red cup {'big ' * (n % 4)}", "n": n, "group": g} for n, g in enumerate(groups)
    )
    keys = [group if isinstance(group, int) else f"alone {n}" for n, group in enumerate(groups)]
    for text, sort in [("", ["n"]), ("red cup", []), ("cup", ["group", "n"])]:
        pages = [
            things.search(text, distinct="group", sort=sort, size=70, offset=at) for at in range(0, 420, 70)
        ]
        listed = [(keys[int(hit.id)], hit.variants) for page in pages for hit in page.hits]
        assert {page.total for page in pages} == {len(listed)}
        assert dict(listed) == Counter(keys)
        if not text:
            assert listed == list(Counter(keys).items())


def test_near_orders_and_bounds_every_door(anyone, app):
    cafes = app.collection("cafes").create(public=True)
    cafes.add(CAFES)
    here = "-16.8,-179.999"
    reply = ask(anyone, "cafes/_search", q="cafe", near=here)
    assert hits(reply) == ["b", "c", "a", "d"]
    assert hits(reply, "_distance")[:2] == pytest.approx([1171, 2023], abs=1)
    assert hits(ask(anyone, "cafes/_search", near=f"_geoloc:{here}", radius="1.5km")) == ["e", "b"]
    assert ask(anyone, "cafes/_count", near=here, radius=5000) == {"count": 3}
    assert suggested(anyone, "cafes", q="caf", near=here, radius=5000) == ["b", "c"]
    assert [hit.id for hit in cafes.search("cafe", near=(-18, 178), size=1).hits] == ["a"]

    def found(**search):
        return [hit["objectID"] for hit in algolia(anyone, "cafes", facets=["*"], **search)["hits"]]

    assert found(aroundLatLng="-16.8, -179.999") == ["e", "b", "c", "a"]
    assert found(params="aroundLatLng=-16.8,-179.999&aroundRadius=1500") == ["e", "b"]
    assert sorted(found(insideBoundingBox="-16,-179.985,-17,179")) == ["b", "e"]
    assert sorted(found(insideBoundingBox=[[-19, 178, -18, 179], [-16, -179.985, -17, -179]])) == ["a", "c"]
    for parameters, why in [
        ({"near": "200,0"}, "In `near`: the latitude '200'"),
        ({"near": "Paris"}, "latitude,longitude"),
        ({"filter": "_geoloc:1,2"}, "holds points"),
        ({"radius": "5"}, "needs `near`"),
        ({"near": here, "radius": "far"}, "not a distance"),
        ({"near": f"name:{here}"}, "no field 'name' of points"),
    ]:
        for door in ("_search", "_suggest"):
            assert why in ask(anyone, f"cafes/{door}", status=400, **parameters)["error"]["reason"]
    assert "latitude" in algolia(anyone, "cafes", 400, aroundLatLng="200,0")["message"]
    assert "insideBoundingBox" in algolia(anyone, "cafes", 400, insideBoundingBox=[[1, 2, 3]])["message"]


def test_similar_documents_do_not_depend_on_which_fields_are_returned(app):
    app.collection("socks").create(distinct="style", returned=["name"]).add(
        {"id": name, "name": name, "style": style, "about": "warm merino wool"}
        for name, style in (("Alpine", 1), ("Tundra", 1), ("Fjord", 2))
    )
    assert [hit.source for hit in app.reader("socks").similar("Alpine").hits] == [{"name": "Fjord"}]
