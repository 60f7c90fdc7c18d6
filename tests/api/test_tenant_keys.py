"""Keys that a back end makes: through the API, and offline with Algolia's own client."""

import hashlib
import hmac
import time
from base64 import b64decode, b64encode
from datetime import UTC, datetime, timedelta

import pytest
from algoliasearch.search.client import SearchClientSync
from sqlalchemy import select, update

from inkseek.store.api_keys import TOPIC
from inkseek.store.tables.keys import api_keys
from tests.api.support import Api

EXPRESSION = "(studio:north OR year >= 2018) AND NOT genres:Comedy AND votes:70 TO 100"  # films 1 and 3


def secured(parent, **restrictions):
    return SearchClientSync("inkseek", "unused").generate_secured_api_key(parent, restrictions)


def by_algolia(client, key, status=200, index="films"):
    reply = client.post(f"/api/1/indexes/{index}/query", json={}, headers={"x-algolia-api-key": key})
    assert reply.status_code == status, reply.text
    return sorted(hit["objectID"] for hit in reply.json["hits"]) if status == 200 else reply.json["message"]


@pytest.fixture
def private(films):
    films.configure(public=False)
    return films


@pytest.mark.parametrize("kind", ["stored", "secured"])
def test_an_expression_holds_at_every_door(app, client, private, writer, kind):
    if kind == "stored":
        key = writer("POST", "_keys", {"collection": "films", "where": EXPRESSION})["key"]
    else:
        key = secured(app.keys.create("read"), filters=EXPRESSION)
    tenant = Api(client, key)
    assert by_algolia(client, key) == sorted(tenant.ids("films/_search")) == ["1", "3"]
    assert tenant.ids("films/_search", {"query": {"ids": {"values": ["1", "2"]}}}) == ["1"]
    assert tenant("GET", "films")["count"] == tenant("GET", "films/_count")["count"] == 2
    buckets = tenant("GET", "films/_search?facets=genres")["aggregations"]["genres"]["buckets"]
    assert buckets == [{"key": "Drama", "doc_count": 2}]
    assert tenant.texts("films/_suggest?q=the+ti") == ["The Tin Harbour", "The Timber Planet"]
    for text in ("tide", "tabel", "table+tide", "chongqing", "重"):
        assert tenant.texts(f"films/_suggest?q={text}") == []
    assert "table" not in tenant.open("GET", "films/_search?q=tabel").text.lower()
    assert [tenant.open("GET", f"films/_doc/{id}").status_code for id in "1234"] == [200, 404, 200, 404]

    algolia = {"x-algolia-api-key": key}
    assert client.get("/api/1/indexes/films/2", headers=algolia).status_code == 404
    wanted = {"requests": [{"indexName": "films", "objectID": id} for id in "12"]}
    fetched = client.post("/api/1/indexes/*/objects", json=wanted, headers=algolia).json["results"]
    assert [each and each["objectID"] for each in fetched] == ["1", None]
    assert client.post("/api/1/indexes/films/browse", json={}, headers=algolia).json["nbHits"] == 2


def test_a_made_key_keeps_within_its_parent_and_ends_with_it(app, client, private):
    app.users.add("mei", "a long password")
    secret = app.keys.create("write", "films", expires_in=600, maker="mei")
    parent = Api(client, secret)
    made = parent("POST", "_keys", {"scope": "write", "expires_in": 9000, "label": "north"})
    assert made["collection"] == "films"
    assert datetime.fromisoformat(made["expires_at"]) == app.keys.get(secret).expires_at
    assert "only the collection films" in parent.refusal("POST", "_keys", {"collection": "other"}, 403)
    grandchild = Api(client, made["key"])("POST", "_keys", {"signs": True})["key"]
    assert app.keys.get(grandchild).maker == "mei"
    Api(client, grandchild).refusal("POST", "_keys", {}, 403)
    assert parent("GET", "_keys")["keys"] == [{name: made[name] for name in made.keys() - {"key"}}]
    Api(client, made["key"]).refusal("DELETE", f"_keys/{secret[:12]}", status=404)

    spare = parent("POST", "_keys", {})
    parent("DELETE", f"_keys/{spare['id']}")
    Api(client, spare["key"]).refusal("GET", "films", status=401)

    assert len(by_algolia(client, secured(grandchild))) == 4
    app.keys.revoke(secret)
    assert app.keys.all() == []
    assert "revoked" in by_algolia(client, secured(grandchild), 401)


@pytest.mark.embedded
def test_a_wrong_request_for_a_key_names_its_cause(app, private, writer, anyone):
    anyone.refusal("POST", "_keys", {}, 401)
    for body, cause in [
        ({"filter": "a:b"}, "where"),
        ({"where": "(studio:north"}, "end"),
        ({"where": "NOT studioo:north", "collection": "films"}, "studioo"),
        ({"where": "year > soon", "collection": "films"}, "number"),
        ({"where": "year > 1", "scope": "write"}, "read key"),
        ({"expires_in": 0}, "expires_in"),
        ({"collection": "a b"}, "cannot name"),
    ]:
        assert cause in writer.refusal("POST", "_keys", body), body
    assert len(app.keys.all()) == 1


def test_a_secured_key_keeps_within_its_parent(app, client, private):
    app.collection("notes").add([{"title": "A note", "studio": "north"}])
    north = app.keys.create("read", "films", ["studio:north"], where="year > 2000")
    assert by_algolia(client, secured(north, filters="studio:south OR votes > 0")) == ["2"]
    by_algolia(client, secured(north, restrictIndices=["notes"]), 403, "notes")
    general = app.keys.create("read")
    assert len(by_algolia(client, secured(general, restrictIndices=["fil*", "x"], userToken="7"))) == 4
    by_algolia(client, secured(general, restrictIndices=["fil*", "x"]), 403, "notes")
    by_algolia(client, secured(secured(general)), 401)

    assert "does not sign" in by_algolia(client, secured(app.keys.create("write")), 401)
    from_writer = Api(client, secured(app.keys.create("write", signs=True)))
    assert from_writer("GET", "films")["count"] == 4
    from_writer.refusal("DELETE", "films/_doc/1", status=403)

    private.drop()
    private.add([{"studio": "north", "year": 2020}])
    by_algolia(client, secured(north), 401)


def test_only_a_write_key_can_fix_a_filter_on_a_hidden_field(app, client, private, writer):
    private.configure(hidden=["studio"])
    assert by_algolia(client, writer("POST", "_keys", {"where": "studio:north"})["key"]) == ["1", "2"]
    signer = app.keys.create("write", signs=True)
    assert by_algolia(client, secured(signer, filters="studio:north")) == ["1", "2"]
    for text in ("studio:north", "NOT studio:north", "NOT studio.keyword:north"):
        assert "studio" in by_algolia(client, secured(app.keys.create("read"), filters=text), 403)


@pytest.mark.embedded
def test_a_secured_key_that_cannot_be_honoured_is_refused(app, client, films):
    parent = app.keys.create("read")
    altered = b64encode(b64decode(secured(parent, filters="studio:north")).replace(b"north", b"south"))
    assert "altered" in by_algolia(client, altered.decode(), 401)
    for restrictions, cause in [
        ({"restrictSources": "192.0.2.0/24"}, "restrictSources"),
        ({"searchParams": {"facetFilters": ["studio:north"]}}, "facetFilters"),
        ({"valid_until": 5}, "valid_until"),
        ({"validUntil": int(time.time() * 1000)}, "seconds"),
        ({"filters": " OR ".join(["title > a"] * 40)}, "ranges of text"),
        ({"filters": "studio:north OR"}, "end"),
        ({"filters": " OR ".join(["studio:north"] * 600)}, "at most"),
    ]:
        assert cause in by_algolia(client, secured(parent, **restrictions), 400), restrictions


@pytest.mark.embedded
def test_an_expired_key_is_told_so(app, client, films):
    parent = app.keys.create("read", expires_in=3600)
    assert by_algolia(client, secured(parent, validUntil=int(time.time()) + 3600))
    assert "expired at 2001-09-09" in by_algolia(client, secured(parent, validUntil=10**9), 401)

    def expire(ago):
        with app.store.write() as tx:
            tx.execute(update(api_keys).values(expires_at=datetime.now(UTC) - ago))
            tx.log(TOPIC)

    expire(timedelta(seconds=1))
    for key in (parent, secured(parent, validUntil=int(time.time()) + 3600)):
        assert "expired" in by_algolia(client, key, 401)
        assert Api(client, key)("GET", "films/_suggest?q=t", status=401)["error"]["type"] == "key_expired"
    expire(timedelta(days=8))
    newer = app.keys.create("read")
    assert [key.id for key in app.keys.all()] == [newer[:12]]


@pytest.mark.embedded
def test_a_stolen_digest_opens_nothing_unless_its_key_signs(app, client, private):
    app.keys.create("write")
    app.keys.create("read", signs=False)
    with app.store.read() as connection:
        digests = connection.scalars(select(api_keys.c.digest)).all()
    for digest in digests:
        signature = hmac.new(bytes.fromhex(digest), b"", hashlib.sha256).hexdigest()
        for attempt in (digest, secured(digest), b64encode(signature.encode()).decode()):
            by_algolia(client, attempt, 401)


@pytest.mark.embedded
def test_many_keys_are_all_known(app, cli):
    secrets = [app.keys.create("read", "planned", where=f"tenant:{number}") for number in range(30)]
    assert [app.keys.get(secret).expression for secret in secrets] == [f"tenant:{n}" for n in range(30)]
    cli("key", "create", "--scope", "read", "--where", "lang != en", "--expires-in", 60, "--no-signs")
    last = cli("key", "list").stdout.splitlines()[-1].split("\t")
    assert last[3] == "lang != en"
    assert datetime.fromisoformat(last[-1]) > datetime.fromisoformat(last[4]).replace(tzinfo=UTC)
