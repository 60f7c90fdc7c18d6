"""A program written for Elasticsearch. Run it with a client's name, the API's address and a write key."""

import sys
from datetime import datetime

import pytest

CLIENT, URL, KEY = sys.argv[1:]

if CLIENT == "opensearch":
    import opensearchpy as dsl
    import opensearchpy as package
    from opensearchpy import helpers

    client = package.OpenSearch(URL, headers={"Authorization": f"Bearer {KEY}"}, http_compress=True)
else:
    import elasticsearch as package
    from elasticsearch import dsl, helpers

    assert f"elasticsearch{package.__version__[0]}" == CLIENT
    client = package.Elasticsearch(URL, api_key=KEY)
dsl.connections.add_connection("default", client)


def the_plain_client():
    assert client.ping()
    assert client.info()["name"] == "Inkseek"
    assert not client.indices.exists(index="birds")
    name = {
        "type": "text",
        "analyzer": "english",
        "fields": {"keyword": {"type": "keyword", "ignore_above": 256}},
    }
    settings = {"number_of_shards": 1, "index": {"number_of_replicas": 0, "refresh_interval": "1s"}}
    client.indices.create(
        index="birds", body={"settings": settings, "mappings": {"properties": {"name": name}}}
    )
    assert client.indices.exists(index="birds")
    client.indices.put_mapping(index="birds", body={"properties": {"kind": {"type": "keyword"}}})
    client.indices.put_settings(index="birds", body={"index": {"refresh_interval": "-1"}})
    assert client.indices.get_mapping(index="birds")["birds"]["mappings"]["properties"]["kind"] == {
        "type": "keyword"
    }

    assert client.index(index="birds", id="a/1", body={"name": "Wren", "cm": 10})["result"] == "created"
    made_up = client.index(index="birds", body={"name": "Robin", "cm": 14})["_id"]
    gulls = (
        {"_index": "birds", "_id": n, "name": f"Gull {n}", "kind": "sea", "cm": 40 + n} for n in range(30)
    )
    assert helpers.bulk(client, gulls, chunk_size=20) == (30, [])
    client.update(index="birds", id="a/1", body={"doc": {"cm": 9}})
    assert client.get(index="birds", id="a/1")["_source"] == {"name": "Wren", "cm": 9}
    assert client.delete(index="birds", id=made_up)["result"] == "deleted"
    assert not client.exists(index="birds", id=made_up)
    with pytest.raises(package.NotFoundError):
        client.get(index="birds", id=made_up)
    client.indices.refresh(index="birds")

    at_sea = {"query": {"term": {"kind": "sea"}}}
    found = client.search(
        index="birds", body=at_sea | {"size": 2, "sort": [{"cm": "desc"}], "track_total_hits": True}
    )
    assert [hit["_id"] for hit in found["hits"]["hits"]] == ["29", "28"]
    assert client.count(index="birds")["count"] == 31
    scanned = [int(hit["_id"]) for hit in helpers.scan(client, at_sea, index="birds", size=7)]
    assert sorted(scanned) == list(range(30))
    in_order = helpers.scan(
        client, at_sea | {"sort": [{"cm": "desc"}]}, index="birds", size=7, preserve_order=True
    )
    assert [int(hit["_id"]) for hit in in_order] == list(reversed(range(30)))

    documents = client.mget(index="birds", body={"ids": ["3", "none"]}, _source_includes="cm")["docs"]
    assert [(each["found"], each.get("_source")) for each in documents] == [(True, {"cm": 43}), (False, None)]
    good, bad = client.msearch(body=[{"index": "birds"}, at_sea, {"index": "bats"}, {}])["responses"]
    assert (good["hits"]["total"]["value"], good["status"], bad["status"]) == (30, 200, 404)

    large = {"query": {"range": {"cm": {"gte": 50}}}}
    assert client.delete_by_query(index="birds", body=large, refresh=True)["deleted"] == 20
    assert client.count(index="birds")["count"] == 11
    with pytest.raises(package.RequestError, match="more_like_this"):
        client.search(index="birds", body={"query": {"more_like_this": {}}})
    client.indices.delete(index="birds")


def ignoring(status, call, **arguments):
    if CLIENT == "opensearch":
        return call(client)(**arguments, ignore=status)
    return call(client.options(ignore_status=status))(**arguments)


def the_idioms_of_tutorials():
    client.indices.delete(index="bats", ignore_unavailable=True)
    kind = {"type": "keyword", "ignore_above": 1024, "norms": False}
    fields = {"kind": kind, "name": {"type": "text", "fields": {"raw": kind}}}
    client.indices.create(index="bats", body={"mappings": {"properties": fields}}, wait_for_active_shards=1)
    again = ignoring(400, lambda it: it.indices.create, index="bats")
    assert again["error"]["type"] == "resource_already_exists_exception"
    assert ignoring(404, lambda it: it.get, index="bats", id="1")["found"] is False
    assert ignoring(404, lambda it: it.delete, index="bats", id="1")["result"] == "not_found"

    client.index(index="bats", id="1", body={"cm": [4, 9]}, op_type="create", refresh=True)
    with pytest.raises(package.ConflictError):
        client.index(index="bats", id="1", body={}, op_type="create")
    body = {"sort": [{"cm": {"order": "desc", "mode": "max"}}], "timeout": "5s"}
    [hit] = client.search(index="bats", body=body, preference="ada", request_cache=True)["hits"]["hits"]
    assert hit["sort"] == [9]
    with pytest.raises(package.RequestError, match="mode"):
        client.search(index="bats", body={"sort": [{"cm": {"mode": "max"}}]})
    with pytest.raises(package.RequestError, match="ignore_above"):
        client.indices.put_mapping(index="bats", body={"properties": {"a": kind | {"ignore_above": 5}}})


class Post(dsl.Document):
    title = dsl.Text(analyzer="snowball", fields={"raw": dsl.Keyword()})
    tags = dsl.Keyword(multi=True)
    published = dsl.Date()
    lines = dsl.Integer()
    typed = dsl.SearchAsYouType(max_shingle_size=3)
    suggest = dsl.Completion()

    class Index:
        name = "posts"
        settings = {"number_of_shards": 2}  # noqa: RUF012


class PostSearch(dsl.FacetedSearch):
    index = "posts"
    doc_types = (Post,)
    fields = ("title^2", "tags")
    facets = {  # noqa: RUF012
        "tags": dsl.TermsFacet(field="tags"),
        "length": dsl.RangeFacet(field="lines", ranges=[("short", (None, 50)), ("long", (50, None))]),
        "lines": dsl.HistogramFacet(field="lines", interval=50),
        "month": dsl.DateHistogramFacet(field="published", calendar_interval="month"),
    }


def the_dsl():
    Post.init()
    Post.init()  # a program does so each time that it starts
    posts = [
        ("Tide tables", ["sea"], 1, 20),
        ("Tide pools", ["sea", "life"], 3, 70),
        ("Tidy sheds", ["home"], 3, 9),
    ]
    for id, (title, tags, month, lines) in enumerate(posts):
        suggest = {"input": [title], "weight": lines}
        published = datetime.fromisoformat(f"2024-0{month}-05T10:00:00")
        post = Post(title=title, typed=title, tags=tags, published=published, lines=lines, suggest=suggest)
        post.meta.id = str(id)
        post.save()
    Post.get("0").update(lines=30, refresh=True)
    assert [post and post.lines for post in Post.mget(["0", "9"])] == [30, None]
    assert [post.title for post in Post.search().sort("-title.raw")[:2]] == ["Tidy sheds", "Tide tables"]
    assert Post.search().filter("term", tags="sea").count() == 2
    assert sorted(post.meta.id for post in Post.search().scan()) == ["0", "1", "2"]

    found = PostSearch("tide", {"tags": ["life"]}).execute()
    assert found.success()
    assert [list(hit.meta.highlight.title) for hit in found] == [["<em>Tide</em> pools"]]
    assert list(found.facets.tags) == [("sea", 2, False), ("life", 1, True)]
    assert list(found.facets.length) == [("short", 0, False), ("long", 1, False)]
    assert list(found.facets.lines) == [(50, 1, False)]
    assert [(month.month, count) for month, count, _ in PostSearch().execute().facets.month] == [
        (1, 1),
        (2, 0),
        (3, 2),
    ]

    typing = Post.search().query(
        "multi_match", query="tide po", type="bool_prefix", fields=["typed", "typed._2gram"]
    )
    completing = Post.search().suggest("titles", "tid", completion={"field": "suggest"})
    typed, completed = dsl.MultiSearch().add(typing).add(completing).execute()
    assert [post.title for post in typed] == ["Tide pools", "Tide tables"]
    assert [option.text for option in completed.suggest.titles[0].options] == [
        "Tide pools",
        "Tide tables",
        "Tidy sheds",
    ]
    assert Post.search().filter("term", tags="home").delete().deleted == 1
    Post.get("1").delete()


the_plain_client()
the_idioms_of_tutorials()
the_dsl()
