import shutil
import sqlite3
from contextlib import closing

import pytest
import requests

from inkseek.app import Inkseek
from tests.api.support import Api, ndjson
from tests.store.test_released_data import FILES as RELEASED
from tests.support import eventually

READS = ["", "/_mapping", "/_doc/1", "/_search", "/_search?q=the", "/_count", "/_suggest?q=the"]
WRITES = [
    ("PUT", "", {}),
    ("DELETE", "", None),
    ("PUT", "/_settings", {"public": True}),
    ("POST", "/_doc", {}),
    ("POST", "/film/", {}),
    ("PUT", "/_doc/1", {}),
    ("POST", "/_update/1", {"doc": {}}),
    ("DELETE", "/_doc/1", None),
    ("POST", "/_bulk", ndjson({"delete": {"_id": "1"}})),
]


def test_each_key_opens_just_what_it_should(app, client, films, anyone):
    reader, stranger = Api(client, app.keys.create("read")), Api(client, app.keys.create("write", "other"))
    for method, path, body in WRITES:
        anyone.refusal(method, f"films{path}", body, 401)
        reader.refusal(method, f"films{path}", body, 403)
        stranger.refusal(method, f"films{path}", body, 403)
    [item] = stranger("POST", "other/_bulk", ndjson({"delete": {"_index": "films", "_id": "1"}}))["items"]
    assert item["delete"]["status"] == 403
    assert anyone("GET", "films")["count"] == 4

    films.configure(public=False)
    for path in READS:
        reader("GET", f"films{path}")
        anyone.refusal("GET", f"films{path}", status=401)
        stranger.refusal("GET", f"films{path}", status=403)
        Api(client, "isk_wrong").refusal("GET", f"films{path}", status=401)


def test_nothing_escapes_a_keys_filter(app, client, films):
    films.configure(public=False)
    north = Api(client, app.keys.create("read", "films", ["studio:north"]))
    everything = {"bool": {"should": [{"match_all": {}}, {"term": {"studio.keyword": "south"}}]}}
    counts = {"studios": {"terms": {"field": "studio.keyword"}}, "years": {"stats": {"field": "year"}}}

    reply = north("POST", "films/_search", {"query": everything, "aggs": counts})
    assert reply["hits"]["total"]["value"] == 2
    assert reply["aggregations"]["studios"]["buckets"] == [{"key": "north", "doc_count": 2}]
    assert reply["aggregations"]["years"]["max"] == 2004
    assert north.ids("films/_search", {"query": {"ids": {"values": ["1", "3"]}}}) == ["1"]
    assert north.ids("films/_search?filter=studio:south") == []
    assert (
        north("GET", "films/_search?facets=studio")["aggregations"]["studio"]["buckets"][0]["doc_count"] == 2
    )
    assert "planet" not in north.open("GET", "films/_search?q=planat").text.lower()
    assert north.texts("films/_suggest?q=the+ti") == ["The Tin Harbour", "The Tide Table"]
    for query in ["q=the&filter=studio:south", "q=planat", "q=chongqing"]:
        assert north.texts(f"films/_suggest?{query}") == []
    assert north("GET", "films")["count"] == north("GET", "films/_count")["count"] == 2
    assert north("GET", "films/_doc/1")["found"]
    north.refusal("GET", "films/_doc/3", status=404)

    app.collection("other").add([{"studioo": "north"}])
    misspelt = Api(client, app.keys.create("read", None, ["studioo:north"]))
    for path in READS[2:]:
        assert "The T" not in misspelt.open("GET", f"films{path}").text


@pytest.mark.embedded
def test_other_sites_may_read_but_never_write(app, client, films, anyone, writer):
    def allowed(api, method, path, **headers):
        reply = api.open(method, path, headers={"Origin": "https://elsewhere.example"} | headers)
        assert "Access-Control-Allow-Credentials" not in reply.headers
        return reply.headers.get("Access-Control-Allow-Origin") == "*"

    def may_ask(method, path):
        return allowed(anyone, "OPTIONS", path, **{"Access-Control-Request-Method": method})

    assert allowed(anyone, "GET", "films/_suggest?q=t")
    assert allowed(anyone, "GET", "films/_search?size=x")
    assert may_ask("POST", "films/_search")
    assert may_ask("POST", "1/indexes/*/queries")
    assert not may_ask("POST", "films/_doc")
    assert not may_ask("DELETE", "films")
    assert not allowed(writer, "GET", "films/_search")
    films.configure(public=False)
    for caller in (anyone, Api(client, "isk_revoked"), Api(client, app.keys.create("read", "other"))):
        assert allowed(caller, "GET", "films/_search")  # the refusal, so that a developer can read it
        assert caller.open("GET", "films/_search").status_code in (401, 403)
    assert allowed(Api(client, app.keys.create("read")), "GET", "films/_search")


@pytest.mark.embedded
def test_a_key_is_printed_once_and_never_stored(cli, settings):
    secret = cli("key", "create", "--scope", "read", "--collection", "films", "--label", "shop").output
    assert secret.split() == [secret[:-1]]
    id, scope, collection, *_, label, user, _ = cli("key", "list").stdout.strip().split("\t")
    assert (id, scope, collection, label, user) == (secret[:12], "read", "films", "shop", "-")
    for file in settings.data.rglob("*"):
        assert file.is_dir() or secret[12:-1].encode() not in file.read_bytes()
    assert "read key" in cli("key", "create", "--scope", "write", "--filter", "a:b", status=1).stderr
    assert "field:value" in cli("key", "create", "--scope", "read", "--filter", "a", status=1).stderr
    assert "No key" in cli("key", "revoke", "nonsense", status=1).stderr


def test_a_running_server_follows_what_commands_do(cli, serve, tmp_path):
    url = f"{serve(workers=2).url}/api/words/_suggest?q=a"
    words = tmp_path / "words.txt"

    def texts(**headers):
        return [each["text"] for each in requests.get(url, headers=headers).json()["suggestions"]]

    words.write_text("apple\n")
    cli("load", "words", words)
    key = cli("key", "create", "--scope", "read").stdout.strip()
    assert [texts(Authorization=f"Bearer {key}") for _ in range(6)] == [["apple"]] * 6
    assert requests.get(url).status_code == 401

    words.write_text("apricot\n")
    cli("load", "words", words, "--replace", "--public")
    assert eventually(lambda: requests.get(url).ok and texts()) == ["apricot"]

    cli("key", "revoke", key[:12])
    eventually(lambda: requests.get(url, headers={"Authorization": f"Bearer {key}"}).status_code == 401)


def test_a_key_ends_with_its_collection_but_outlasts_a_reload(app, client, films):
    own, general = (Api(client, app.keys.create("read", name)) for name in ("films", None))
    films.load([(1, None, {"title": "Again"})], options={"public": False}, mode="replace")
    assert own("GET", "films")["count"] == 1
    films.drop()
    films.add([{"title": "Someone else's"}])
    own.refusal("GET", "films/_search", status=401)
    assert general("GET", "films")["count"] == 1


def test_a_key_names_its_maker_and_ends_with_them(app, cli, client):
    for name in ("mei", "lin"):
        app.users.add(name, "a long password")
    mei, lin = (
        cli("key", "create", "--scope", "write", "--user", name).stdout.strip() for name in ("Mei", "lin")
    )
    assert [line.split("\t")[-2] for line in cli("key", "list").stdout.splitlines()] == ["mei", "lin"]
    assert "no user called" in cli("key", "create", "--scope", "read", "--user", "bo", status=1).stderr
    app.users.remove("lin")
    app.users.add("lin", "another person's")
    Api(client, lin).refusal("PUT", "notes", {}, 401)
    Api(client, mei)("PUT", "notes", {})


@pytest.mark.embedded
def test_a_filter_that_cannot_match_is_refused(cli, films):
    for text, reason in {"studioo:north": "no document has", "year:abc": "takes a number"}.items():
        for scope in (["--collection", "films"], []):
            assert (
                reason in cli("key", "create", "--scope", "read", *scope, "--filter", text, status=1).stderr
            )
    assert cli("key", "list").stdout == ""


@pytest.mark.embedded
def test_an_upgrade_ends_only_the_keys_of_dropped_collections(settings):
    shutil.unpack_archive(RELEASED / "data.zip", settings.data)
    with closing(sqlite3.connect(settings.data / "inkseek.db")) as released, released:
        released.execute("DELETE FROM generations WHERE name = 'vault'")  # as a drop did
        released.execute("INSERT INTO api_keys VALUES ('isk_ahead', 'x', 'write', 'planned', '[]', '', 0)")
    with Inkseek(settings) as app:
        assert [(key.collection, key.maker) for key in app.keys.all()] == [("planned", None), (None, None)]
