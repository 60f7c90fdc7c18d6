"""What a caller without a write key may ask for. The catalogue is large enough for work to show."""

import json
import random
import resource
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
import requests
from werkzeug.test import Client

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.errors import OverBudget
from inkseek.settings import load_settings
from inkseek.web.factory import create_app
from tests.api.hostile import COMMON, Hostile
from tests.api.support import FILMS, Api, forwarding_to
from tests.server.sockets import begin_request, status_of
from tests.support import running_server

ALGOLIA = "1/indexes/*/queries"
PHRASE = {"match_phrase": {"summary": {"query": "the a is film", "slop": 50}}}


def phrases(count):
    return {"query": {"bool": {"should": [PHRASE] * count}}}


def batch(count, **search):
    return {"requests": [search] * count}


def documents(count, words):
    choose = random.Random(count)
    vocabulary = COMMON * 100 + [f"w{number:x}e" for number in range(3000)]
    for id in range(count):
        yield {
            "id": id,
            "title": " ".join(choose.choices(vocabulary, k=3)),
            "summary": " ".join(choose.choices(vocabulary, k=choose.randint(1, 2 * words))),
            "cast": choose.choices(vocabulary[-3000:], k=4),
            "genres": choose.sample(["Drama", "Comedy", "Western", "Silent"], 2),
            "year": choose.randint(1900, 2023),
            "_geo": [choose.uniform(-180, 180), choose.uniform(-90, 90)],
        }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = load_settings(tmp_path_factory.mktemp("data"), trusted_proxies=("127.0.0.1",))
    with Inkseek(settings) as app:
        app.collection("films").create(public=True).add(documents(12_000, words=50))
        app.collection("essays").create(public=True).add(documents(250, words=2000))
        with running_server(settings) as server:
            yield SimpleNamespace(app=app, server=server, url=server.url)
            assert "Traceback" not in server.log.read_text()


@pytest.fixture(params=["create_app", "serve"])
def door(request, site):
    served = request.param == "serve"
    return Client(forwarding_to(site.url) if served else create_app(site.app, index=False))


@pytest.mark.parametrize(
    ("path", "body", "advice"),
    [
        ("films/_search", phrases(1000), "fewer clauses"),
        (
            "films/_search",
            {"query": {"range": {"title.keyword": {"gt": "一" * 250, "lt": "龥" * 250}}}},
            "clauses",
        ),
        (
            "films/_search",
            {"query": {"bool": {"should": [{"fuzzy": {"title": "一二三" * 80}}] * 32}}},
            "clauses",
        ),
        ("films/_count", phrases(1000), "fewer clauses"),
        ("films/_search", {"sort": ["_score", *["title"] * 15]}, "fewer keys"),
        (
            "films/_search",
            {"aggs": {f"a{n}": {"terms": {"field": "summary", "size": 10_000}} for n in range(32)}},
            "fewer facets",
        ),
        (ALGOLIA, batch(50, indexName="essays", hitsPerPage=200), "fewer hits"),
        (
            ALGOLIA,
            batch(50, indexName="films:genres:asc,cast:desc,title:asc", offset=9990, length=1),
            "fewer keys",
        ),
    ],
)
def test_too_much_work_is_refused_with_the_limit_and_advice(door, path, body, advice):
    error = Api(door)("POST", path, body, 400)["error"]
    assert error["type"] == "over_budget"
    assert f"{limits.REQUEST_MILLISECONDS} ms" in error["reason"]
    assert advice in error["reason"]


def test_only_a_write_key_has_no_budget(site, door):
    for key in (None, site.app.keys.create("read")):
        assert "at most" in Api(door, key).refusal("POST", "films/_search", phrases(300))
    assert Api(door, site.app.keys.create("write"))("POST", "films/_search", phrases(300))["hits"]["hits"]


def test_a_deep_page_of_large_groups_stops_when_its_work_is_spent(app, monkeypatch):
    app.collection("shirts").create().add({"id": n, "style": n // 40} for n in range(400))
    monkeypatch.setattr(limits, "REQUEST_MILLISECONDS", 0)
    page = {"distinct": "style", "sort": "style", "offset": 9}
    with pytest.raises(OverBudget, match="many variants"):
        app.reader("shirts").search(**page)
    assert [hit.variants for hit in app.collection("shirts").search(**page).hits] == [40]


@pytest.mark.embedded
def test_a_hidden_field_counts_as_work_since_it_is_fetched(app, monkeypatch):
    scans = app.collection("scans").create(public=True, hidden=["raw"])
    scans.add({"id": n, "raw": "-" * 100_000} for n in range(100))
    monkeypatch.setattr(limits, "REQUEST_MILLISECONDS", 200)
    anyone = Api(create_app(app).test_client())
    assert "fewer hits" in anyone.refusal("POST", "scans/_search", {"size": 100})
    assert anyone.ids("scans/_search", {"size": 1})


def test_many_large_aggregations_are_answered(site, door):
    body = {"size": 0, "aggs": {f"a{n}": {"terms": {"field": "id", "size": 10_000}} for n in range(7)}}
    found = Api(door, site.app.keys.create("write"))("POST", "films/_search", body)["aggregations"]
    assert [len(each["buckets"]) for each in found.values()] == [10_000] * 7


def test_everyday_requests_take_a_small_part_of_the_budget(site, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_MILLISECONDS", limits.REQUEST_MILLISECONDS // 4)
    anyone = Api(create_app(site.app, index=False).test_client())
    for name in ("films", "essays"):
        tags = {"highlightPreTag": "__ais-highlight__", "highlightPostTag": "__/ais-highlight__"}
        search = {"indexName": name, "query": "the film", "maxValuesPerFacet": 20, **tags}
        facets = ["genres", "cast", "year"]
        hits = search | {
            "facets": facets,
            "facetFilters": [["genres:Drama"]],
            "attributesToSnippet": ["summary"],
        }
        counts = [search | {"hitsPerPage": 0, "facets": facet} for facet in facets]
        assert anyone("POST", ALGOLIA, {"requests": [hits, *counts]})["results"][0]["hits"]
        assert anyone.ids(f"{name}/_search?q=the+film&facets=genres,cast&sort=year:desc,title&from=100")
        assert anyone.ids(
            f"{name}/_search", {"query": {"match": {"title": "w1e w2e a"}}, "sort": ["_score", "_id"]}
        )


def test_a_long_body_is_refused_in_algolias_protocol_too(door):
    reply = Api(door).open("POST", ALGOLIA, json.dumps(batch(1, indexName="films")).ljust(2 * limits.MB))
    assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (413, "*")
    assert "at most 1 MB" in reply.json["message"]


@pytest.mark.embedded
def test_a_few_large_documents_among_small_ones_cannot_make_a_large_reply(app, client):
    large = [{"id": f"large{n}", "kind": "large", "text": "-" * 3 * limits.MB} for n in range(6)]
    app.collection("mixed").create(public=True).add(
        [*({"id": n, "kind": "small"} for n in range(2000)), *large]
    )
    anyone = Api(client)
    assert "at most" in anyone.refusal("GET", "mixed/_search?filter=kind:large")
    assert "at most" in anyone.refusal(
        "POST", ALGOLIA, batch(50, indexName="mixed", filters="kind:large", length=1)
    )
    assert len(anyone.ids("mixed/_search?filter=kind:large&size=2")) == 2


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("films/_search", {"query": {"regexp": {"title.keyword": ".*e.*"}}}),
        ("films/_search", {"aggs": {"a": {"terms": {"field": "genres"}}}}),
        ("films/_search", {"from": "9000"}),
        ("films/_search?facets=genres", None),
        (ALGOLIA, batch(1, indexName="films", facets=["genres"])),
    ],
)
def test_only_costly_requests_are_throttled(make_settings, path, body):
    with Inkseek(make_settings("embedded", costly_queries_per_minute=2)) as app:
        app.collection("films").create(public=True).add(FILMS)
        anyone = Api(create_app(app).test_client())
        replies = [anyone.open("POST", path, body) for _ in range(3)]
        assert [reply.status_code for reply in replies] == [200, 200, 429]
        assert int(replies[-1].headers["Retry-After"]) > 0
        assert anyone.ids("films/_search?q=harbour") == ["1"]
        assert anyone.ids("films/_search", {"query": {"match": {"title": "regexp harbour"}}}) == ["1"]
        assert anyone.texts("films/_suggest?q=cq") == ["重庆的夏天"]
        assert anyone("POST", ALGOLIA, batch(3, indexName="films", query="tin"))


def test_slow_requests_hold_up_nobody_and_are_dropped_when_their_clients_go(site):
    slow = json.dumps(phrases(80)).encode()
    worker = psutil.Process(site.server.process.pid)

    def cpu_seconds():
        return sum(worker.cpu_times()[:2])

    def send_slow(address):
        line = "POST /api/films/_search"
        connection = begin_request(site.server, line, length=len(slow), x_forwarded_for=address)
        connection.sendall(slow)
        return connection

    def wait_for_slow(address):
        with send_slow(address) as connection:
            assert status_of(connection) == 200

    before = cpu_seconds()
    for _ in range(3):
        wait_for_slow("198.51.100.1")
    one, before = (cpu_seconds() - before) / 3, cpu_seconds()
    with ExitStack() as crowd:
        for _ in range(300):
            crowd.enter_context(send_slow("198.51.100.1"))
        wait_for_slow("198.51.100.2")
        assert requests.get(
            f"{site.url}/api/films/_search?q=w1e", headers={"X-Forwarded-For": "198.51.100.1"}
        ).ok
    wait_for_slow("198.51.100.1")  # it is behind all that are still queued
    assert cpu_seconds() - before < 100 * one


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process")
@pytest.mark.parametrize("collection", ["films", "essays"])
def test_hostile_requests_are_harmless_under_a_cap(site, collection):
    """The kernel ends the server if a request takes over two seconds of CPU, and denies it more memory."""
    hostile, statuses = Hostile(1, collection, ["summary", "cast", "title", "genres"], "year", "_geo"), []
    with running_server(site.app.settings) as server:
        worker = psutil.Process(server.process.pid)
        worker.rlimit(resource.RLIMIT_DATA, (worker.memory_info().data + 300 * limits.MB,) * 2)
        for _ in range(150):
            method, path, body = hostile.request()
            worker.rlimit(resource.RLIMIT_CPU, (int(sum(worker.cpu_times()[:2])) + 2, resource.RLIM_INFINITY))
            reply = requests.request(method, server.url + path, data=body)
            assert reply.status_code < 500, (path, body)
            assert len(reply.content) <= limits.REPLY_BYTES
            statuses.append("over_budget" if b"over_budget" in reply.content[:50] else reply.status_code)
    assert statuses.count(200) > 50
    assert statuses.count("over_budget") > 10
