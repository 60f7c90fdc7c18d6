from datetime import UTC, datetime, timedelta

import pytest
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.test import Client

from inkseek.web.factory import create_app
from tests.api.support import Api, ndjson
from tests.support import publish

POST = {"title": "Otter notes", "body": "Seen **twice**.", "lang": "en", "status": "published"}


def test_an_article_is_written_found_changed_and_deleted(client, writer, anyone):
    written = POST | {"tags": ["river"], "path": "/otters/", "publish_at": "2024-05-01"}
    id = writer("POST", "articles/_doc?refresh=wait_for", written, 201)["_id"]
    assert "<strong>twice</strong>" in client.get("/otters/").text

    source = anyone("GET", f"articles/_doc/{id}")["_source"]
    assert source == written | {
        "publish_at": "2024-05-01T00:00:00Z",
        "kind": "post",
        "url": "/otters/",
        "views": 0,
    }
    [hit] = anyone("GET", "articles/_search?q=twice")["hits"]["hits"]
    assert (hit["_source"], hit["highlight"]["body"]) == (source, ["Seen <mark>twice</mark>."])
    assert anyone("POST", "articles/_search", {"_source": ["views"]})["hits"]["hits"][0]["_source"] == {
        "views": 0
    }
    [suggestion] = anyone("GET", "articles/_suggest?q=ott")["suggestions"]
    assert (suggestion["id"], suggestion["url"]) == (id, "/otters/")

    writer("PUT", f"articles/_doc/{id}", source | {"title": "Beaver notes"}, 200)
    writer("POST", f"articles/_update/{id}?refresh=wait_for", {"doc": {"tags": ["dam"]}})
    assert anyone.texts("articles/_suggest?q=notes&filter=tags:dam") == ["Beaver notes"]
    writer("DELETE", f"articles/_doc/{id}")
    assert client.get("/otters/").status_code == 404


def test_an_article_has_one_translation_for_each_language(app, writer):
    def put(id, lang, status, **fields):
        return writer("PUT", f"articles/_doc/{id * 20}", POST | {"lang": lang} | fields, status)

    of_a = {"translation_of": "a" * 20}
    put("a", "en", 201)
    put("b", "zh", 201, **of_a, title="水獭")
    assert "水獭" in put("c", "zh", 409, **of_a)["error"]["reason"]
    put("c", "en", 409, translation_of="b" * 20)
    put("a", "zh", 409)
    put("b", "zh", 200, **of_a)

    put("c", "fr", 201)
    put("d", "zh", 201, translation_of="c" * 20)
    put("c", "fr", 409, **of_a)  # it would bring its Chinese along
    put("d", "de", 200, translation_of="c" * 20)
    put("c", "fr", 200, **of_a)

    twice = [{"index": {}}, POST | of_a | {"lang": "ja"}] * 2
    items = writer("POST", "articles/_bulk", ndjson(*twice))["items"]
    assert [item["index"]["status"] for item in items] == [201, 409]
    relatives = app.articles.translations(app.articles.get("a" * 20))
    assert sorted(each.lang for each in relatives) == ["de", "fr", "ja", "zh"]


def test_only_a_write_key_sees_what_is_not_listed(app, client, writer, anyone):
    later = datetime.now(UTC) + timedelta(days=1)
    hidden = [
        publish(app, "Otter secret", tags=["secret"], **fields)
        for fields in [{"status": "draft"}, {"status": "unlisted"}, {"publish_at": later}]
    ]
    shown = publish(app, "Otter 水獭", lang="zh", translation_of=hidden[0].id)
    for api in (anyone, Api(client, app.keys.create("read"))):
        for article in hidden:
            api.refusal("GET", f"articles/_doc/{article.id}", status=404)
            assert writer("GET", f"articles/_doc/{article.id}")["_source"]["title"] == "Otter secret"
        assert api("GET", "articles")["count"] == 1
        for path in ["_search?q=otter&facets=tags", "_suggest?q=otter&fields=*", f"_doc/{shown.id}"]:
            text = api.open("GET", f"articles/{path}").text
            assert shown.id in text
            assert "secret" not in text
            assert hidden[0].id not in text


def test_a_withdrawn_article_is_neither_shown_nor_counted_while_the_index_lags(app):
    kept, gone = publish(app, "Walrus facts", tags=["kept"]), publish(app, "Walrus watching", tags=["gone"])
    anyone = Api(create_app(app, index=False).test_client())
    assert len(anyone.ids("articles/_search?q=walrus")) == 2

    app.articles.set_status(gone.id, "draft")
    counted = anyone("GET", "articles/_search?size=0&facets=tags")
    assert counted["hits"]["total"]["value"] == 1
    assert counted["aggregations"]["tags"]["buckets"] == [{"key": "kept", "doc_count": 1}]
    assert anyone.ids("articles/_search?q=walrus") == [kept.id]
    assert "watching" not in anyone.open("GET", "articles/_search?q=watchinq").text
    for text in ("walrus", "walrus+w"):
        assert "Walrus watching" not in anyone.texts(f"articles/_suggest?q={text}")
    assert anyone.texts("articles/_suggest?q=walrus&size=1") == ["Walrus facts"]


@pytest.mark.embedded
def test_the_site_refuses_what_would_break_it(writer):
    for changes, named in [
        ({"status": "live"}, "status"),
        ({"colour": 1}, "colour"),
        ({"publish_at": "x"}, "date"),
    ]:
        assert named in writer.refusal("POST", "articles/_doc", POST | changes)
    assert "20" in writer.refusal("PUT", "articles/_doc/short", POST)
    writer.refusal("DELETE", "articles")
    writer.refusal("PUT", "articles/_settings", {"public": False})
    reply = writer(
        "POST", "articles/_bulk", ndjson({"index": {}}, POST, {"index": {}}, {}, {"create": {}}, POST)
    )
    assert [item["status"] for each in reply["items"] for item in each.values()] == [201, 400, 201]


@pytest.mark.embedded
def test_addresses_carry_the_prefix_of_a_mounted_site(app):
    publish(app, "Otter notes", path="/otters/")
    client = Client(DispatcherMiddleware(None, {"/blog": create_app(app)}))
    assert client.get("/blog/api/articles/_suggest?q=o").json["suggestions"][0]["url"] == "/blog/otters/"
    assert (
        client.get("/blog/api/articles/_search").json["hits"]["hits"][0]["_source"]["url"] == "/blog/otters/"
    )
    assert client.get("/blog/api/openapi.json").json["servers"] == [{"url": "/blog/api"}]
