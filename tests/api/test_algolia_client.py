"""Algolia's own Python client, unchanged, against a real server."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from algoliasearch.http.exceptions import RequestException
from algoliasearch.http.hosts import Host, HostsCollection
from algoliasearch.search.client import SearchClientSync
from algoliasearch.search.config import SearchConfig

from inkseek.errors import NotFound

SHOP = [
    {
        "objectID": "a/1",
        "name": "Oak table",
        "note": "seats six",
        "sales": 5,
        "cost": 9,
        "size": {"w": 2, "h": 1},
    },
    {"objectID": "椅子 2", "name": "Oak chair", "note": "suits a table", "sales": 90, "cost": 3},
    {"objectID": 3, "name": "Lamp", "note": "brass", "sales": 20, "cost": 1, "maker": "Oak and Sons"},
]


@pytest.fixture
def connect(app, serve):
    writer = app.keys.create("write")
    host = serve().url.removeprefix("http://")

    def connect(key=writer):
        config = SearchConfig("inkseek", key)
        config.hosts = HostsCollection([Host(f"{host}/api", scheme="http")])
        config.write_timeout = config.read_timeout = config.connect_timeout = 60_000
        return SearchClientSync.create_with_config(config)

    return connect


@pytest.fixture
def algolia(connect):
    return connect()


def found(client, query="", index="shop", **parameters):
    return [hit.object_id for hit in client.search_single_index(index, {"query": query, **parameters}).hits]


def browsed(client, **parameters):
    pages = []
    client.browse_objects("shop", lambda page: pages.append([hit.object_id for hit in page.hits]), parameters)
    return pages


def refusal(status, call, *arguments):
    with pytest.raises(RequestException) as raised:
        call(*arguments)
    assert raised.value.status_code == status, raised.value
    return str(raised.value)


def test_objects_are_saved_fetched_changed_and_deleted(algolia):
    assert not algolia.index_exists("shop")
    algolia.delete_object("shop", "nothing")
    [saved] = algolia.save_objects("shop", SHOP, wait_for_tasks=True)
    assert saved.object_ids == ["a/1", "椅子 2", "3"]
    assert found(algolia, "lamp") == found(algolia, filters="objectID:3") == ["3"]
    assert algolia.get_object("shop", "a/1") == SHOP[0]
    assert algolia.get_object("shop", "椅子 2", ["sales", "cost"]) == {
        "objectID": "椅子 2",
        "sales": 90,
        "cost": 3,
    }
    wanted = [{"indexName": "shop", "objectID": id, "attributesToRetrieve": ["name"]} for id in ("3", "4")]
    assert algolia.get_objects({"requests": wanted}).results == [{"objectID": "3", "name": "Lamp"}, None]

    made = algolia.save_object("shop", {"name": "Stool"})
    algolia.wait_for_task("shop", made.task_id)
    assert found(algolia, "stool") == [made.object_id]
    algolia.add_or_update_object("shop", "3", {"name": "Torch"})
    assert algolia.get_object("shop", "3") == {"objectID": "3", "name": "Torch"}

    algolia.partial_update_object("shop", "a/1", {"size": {"w": 3}})
    assert algolia.get_object("shop", "a/1") == SHOP[0] | {"size": {"w": 3}}
    algolia.partial_update_objects("shop", [{"objectID": "4", "name": "Rug"}])
    algolia.partial_update_object("shop", "4", {"name": "Rug"}, create_if_not_exists=False)
    refusal(404, algolia.get_object, "shop", "4")
    algolia.partial_update_objects("shop", [{"objectID": "4", "name": "Rug"}], create_if_not_exists=True)

    algolia.delete_object("shop", made.object_id)
    algolia.delete_objects("shop", ["a/1", "nothing"])
    algolia.wait_for_task("shop", algolia.delete_by("shop", {"filters": "sales > 50"}).task_id)
    assert sorted(found(algolia)) == ["3", "4"]
    assert "needs a filter" in refusal(400, algolia.delete_by, "shop", {"filters": " "})
    algolia.wait_for_task("shop", algolia.delete_index("shop").task_id)
    assert not algolia.index_exists("shop")


def test_operations_change_a_value_in_one_step(algolia, connect):
    def change(client=algolia, **operations):
        changes = {name: {"_operation": verb, "value": value} for name, (verb, value) in operations.items()}
        client.partial_update_object("shop", "1", changes)
        return client.get_object("shop", "1")

    assert change(sales=("Increment", 2), tags=("Add", "a")) == {"objectID": "1", "sales": 2, "tags": ["a"]}
    assert change(tags=("AddUnique", "a"))["tags"] == ["a"]
    assert change(tags=("Remove", "a"), version=("IncrementFrom", 0))["tags"] == []
    assert change(sales=("Decrement", 1), version=("IncrementFrom", 0))["sales"] == 2
    assert change(sales=("Decrement", 1), version=("IncrementSet", 5))["sales"] == 1
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: change(connect(), sales=("Increment", 1)), range(12)))
    assert algolia.get_object("shop", "1")["sales"] == 13
    assert "numbers" in refusal(400, lambda: change(tags=("Increment", 1)))


def test_browsing_gives_each_match_once(algolia):
    objects = [{"objectID": f"{n:03}", "name": "even" if n % 2 == 0 else "odd", "n": n} for n in range(25)]
    algolia.save_objects("shop", objects, wait_for_tasks=True)
    ids = [each["objectID"] for each in objects]
    assert browsed(algolia) == [ids]
    assert browsed(algolia, hitsPerPage=10) == [ids[:10], ids[10:20], ids[20:]]
    assert browsed(algolia, hitsPerPage=2, query="even", filters="n < 8") == [ids[0:4:2], ids[4:8:2]]
    assert "cursor" in refusal(400, algolia.browse, "shop", {"cursor": "junk"})


def test_settings_apply_even_when_they_come_before_the_objects(app, algolia, connect):
    settings = {
        "searchableAttributes": ["name", "unordered(note)"],
        "attributesForFaceting": ["filterOnly(cost)"],
        "customRanking": ["desc(sales)"],
        "unretrievableAttributes": ["cost"],
        "highlightPreTag": "<b>",
        "hitsPerPage": 2,
        "typoTolerance": True,
    }
    algolia.wait_for_task("shop", algolia.set_settings("shop", settings).task_id)
    algolia.save_objects("shop", SHOP, wait_for_tasks=True)
    assert algolia.get_settings("shop").to_dict() == settings | {"distinct": False}
    assert found(algolia, "oak", hitsPerPage=5) == ["椅子 2", "a/1"]
    assert found(algolia, "table") == ["a/1", "椅子 2"]
    assert found(algolia) == ["椅子 2", "3"]
    reader = connect(app.keys.create("read"))
    [hit] = reader.search_single_index("shop", {"query": "lamp"}).to_dict()["hits"]
    assert hit["_highlightResult"]["name"]["value"] == "<b>Lamp</em>"
    assert "cost" not in hit | reader.get_object("shop", "3") | reader.browse("shop").to_dict()["hits"][0]
    assert "cost" not in str(app.reader("shop").describe())
    refusal(403, reader.get_settings, "shop")
    refusal(403, reader.save_object, "shop", {})

    for name, value in {
        "typoTolerance": False,
        "customRanking": ["asc(sales)"],
        "replicas": ["shop_by_price"],
        "optionalWords": ["the"],
        "distinct": 3,
        "searchableAttributes": ["sales"],
        "hitsPerPage": 10**6,
    }.items():
        assert name in refusal(400, algolia.set_settings, "shop", {name: value})
    assert algolia.get_settings("shop").to_dict() == settings | {"distinct": False}
    algolia.wait_for_task("shop", algolia.set_settings("shop", {"searchableAttributes": []}).task_id)
    assert found(algolia, "sons") == ["3"]


def test_all_objects_are_replaced_or_cleared_and_the_settings_stay(app, algolia):
    algolia.replace_all_objects("shop", SHOP[:1])
    algolia.set_settings("shop", {"customRanking": ["desc(sales)"], "unretrievableAttributes": ["cost"]})
    app.collection("shop").configure(public=True)
    algolia.replace_all_objects("shop", SHOP[1:])
    assert found(algolia) == ["椅子 2", "3"]
    algolia.wait_for_task("shop", algolia.clear_objects("shop").task_id)
    assert found(algolia) == []
    app.follower.poll()
    settings = app.collection("shop").definition.settings
    assert (settings.public, settings.weight, settings.hidden) == (True, "sales", ("cost",))
    assert [each.name for each in app.collections.live()] == ["articles", "shop"]


@pytest.mark.embedded
def test_a_source_that_is_dropped_halfway_replaces_nothing(app):
    """The client drops its temporary index when a move outlasts its patience."""
    source, shop = app.collection("temporary"), app.collection("shop")
    source.add({"n": n} for n in range(100))
    shop.add([{"n": 0}])

    def interrupted():
        yield next(records := source.records())
        source.drop()
        yield from records

    with pytest.raises(NotFound):
        shop.load(interrupted(), mode="replace")
    assert shop.count() == 1


@pytest.mark.embedded
def test_what_cannot_be_written_is_named(algolia):
    message = refusal(400, algolia.save_objects, "shop", [SHOP[0], {"objectID": "x", "sales": "many"}])
    assert "'x'" in message
    assert "1 of 2 were refused" in message
    assert "objectID" in refusal(400, algolia.partial_update_objects, "shop", [{"name": "Rug"}])
    synonym = {"objectID": "s", "type": "synonym", "synonyms": ["a", "b"]}
    assert "synonyms" in refusal(400, algolia.save_synonym, "shop", "s", synonym)
    assert "rules" in refusal(400, algolia.clear_rules, "shop")
    writes = [{"action": "addObject", "indexName": name, "body": {"objectID": "1"}} for name in ("a", "b")]
    assert algolia.multiple_batch({"requests": writes}).task_id.keys() == {"a", "b"}


@pytest.mark.embedded
def test_a_key_is_added_narrowed_and_deleted(algolia, connect):
    algolia.save_objects("shop", SHOP, wait_for_tasks=True)
    wanted = {
        "acl": ["search"],
        "indexes": ["shop"],
        "queryParameters": "filters=sales%3E10",
        "validity": 600,
    }
    key = algolia.add_api_key(wanted).key
    assert algolia.wait_for_api_key(key, "add").validity == 600
    assert sorted(found(connect(key))) == ["3", "椅子 2"]
    assert found(connect(algolia.generate_secured_api_key(key, {"filters": "sales < 50"}))) == ["3"]
    assert "addObject" in refusal(400, algolia.add_api_key, {"acl": ["addObject"]})
    assert "referers" in refusal(400, algolia.add_api_key, {"acl": ["search"], "referers": ["a.example"]})
    algolia.delete_api_key(key)
    assert algolia.wait_for_api_key(key, "delete") is None
    refusal(401, found, connect(key))


def test_a_search_can_turn_distinct_on_and_leave_attributes_out(algolia):
    algolia.set_settings("shop", {"attributeForDistinct": "product"})
    algolia.wait_for_task("shop", 0)
    assert found(algolia, distinct=True) == []
    variants = [{"objectID": id, "product": "table", "note": "long"} for id in "ab"]
    algolia.save_objects("shop", variants, wait_for_tasks=True)
    assert (len(found(algolia)), len(found(algolia, distinct=True))) == (2, 1)
    wanted, expected = ["*", "-note"], {"objectID": "a", "product": "table"}
    search = {"filters": "objectID:a", "attributesToRetrieve": wanted, "attributesToHighlight": []}
    [hit] = algolia.search_single_index("shop", search).hits
    assert hit.to_dict() == expected | {"_highlightResult": {}}
    assert algolia.get_object("shop", "a", wanted) == expected


def test_the_client_reads_a_hits_distance(algolia):
    algolia.save_objects("cafes", [{"objectID": "a", "_geoloc": {"lat": 1, "lng": 0}}], wait_for_tasks=True)
    [hit] = algolia.search_single_index("cafes", {"aroundLatLng": "0, 0", "getRankingInfo": True}).hits
    assert hit.ranking_info.geo_distance == hit.ranking_info.matched_geo_location.distance == 111_195
