"""What is particular to Elasticsearch and OpenSearch. tests/search runs its behaviour on them too."""

import os
import secrets
import ssl
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import closing
from urllib.request import urlopen

import pytest
import requests
from msgspec.structs import replace

from inkseek.errors import BadInput, IndexNotReady, Unavailable
from inkseek.schema.definition import CollectionSettings, Definition
from inkseek.search import open_engine
from inkseek.search.certificates import tls_context
from inkseek.search.engine import Plan
from inkseek.search.query import EVERYTHING, Term
from inkseek.settings import Settings
from tests.operations.gateway import forward, gateway, private_authority
from tests.support import environment_of, eventually, free_port, publish

pytestmark = pytest.mark.services

NOTES = Definition("notes", "notes", "first", {"title": "text"}, CollectionSettings())


def notes(*ids):
    return [(id, {"title": f"note {id}"}) for id in ids]


def ids_in(index):
    return sorted(
        match.id for match in index.searcher().search(Plan(EVERYTHING, size=100, fields=())).matches
    )


def index_names(settings):
    return sorted(requests.get(f"{settings.search_url}/{settings.namespace}*/_alias").json())


@pytest.fixture
def index_at(settings):
    return lambda **changes: open_engine(replace(settings, **changes)).index("notes")


@pytest.fixture
def index(index_at):
    index = index_at()
    index.rebuild(NOTES, notes("a", "b"), 1)
    return index


def test_a_rebuild_switches_at_its_end_and_leaves_one_index(index, settings):
    def documents():
        yield from notes("c")
        assert ids_in(index) == ["a", "b"]

    index.rebuild(replace(NOTES, build="second"), documents(), 5)
    assert ids_in(index) == ["c"]
    assert (index.position(NOTES), index.position(replace(NOTES, build="second"))) == (None, 5)
    assert len(index_names(settings)) == 1


def test_a_failed_rebuild_leaves_the_live_index(index, settings):
    def documents():
        yield from notes("c")
        raise Unavailable("The store went away")

    with pytest.raises(Unavailable, match="went away"):
        index.rebuild(NOTES, documents(), 5)
    assert (ids_in(index), index.position(NOTES)) == (["a", "b"], 1)
    assert len(index_names(settings)) == 1


def test_an_indexer_that_was_replaced_undoes_nothing(index):
    index.apply(NOTES, [("a", None), ("b", {"title": "new"})], 9)
    index.apply(NOTES, notes("a", "b"), 4)
    assert [match.source for match in index.searcher().search(Plan(EVERYTHING)).matches] == [{"title": "new"}]


@pytest.mark.parametrize("change", [("c", {"title": "late"}), ("a", None)])
def test_a_write_to_a_deleted_index_does_not_pass_for_the_whole(index, settings, change):
    requests.delete(f"{settings.search_url}/{index_names(settings)[0]}").raise_for_status()
    with pytest.raises(IndexNotReady):
        index.apply(NOTES, [change], 2)
    assert index.position(NOTES) is None
    with pytest.raises(IndexNotReady):
        ids_in(index)
    index.rebuild(NOTES, notes("b"), 2)
    assert ids_in(index) == ["b"]


def test_indexes_that_only_share_the_prefix_are_left_alone(index, settings):
    stranger = f"{settings.namespace}.notes.2031"
    requests.put(f"{settings.search_url}/{stranger}").raise_for_status()
    index.drop()
    assert index_names(settings) == [stranger]
    with closing(open_engine(settings)) as engine:
        assert engine.uids() == set()


def test_long_ids_and_odd_field_names_come_back_unchanged(index_at):
    fields = {"a": "long", "a.b": "text", "_id": "text", "x*^ y": "double", "document": "text"}
    source = {"a": 2**62 + 1, "a.b": "dotted", "_id": "mine", "x*^ y": 0.1, "document": "\x00", "e": {}}
    index = index_at()
    index.rebuild(replace(NOTES, fields=fields), [("编" * 512, source)], 1)
    [match] = index.searcher().search(Plan(Term("long:a", 2**62 + 1))).matches
    assert (match.id, match.source) == ("编" * 512, source)


def test_shards_and_replicas_are_as_set_and_change_no_score(index_at, settings):
    documents = [(str(n), {"title": "tea " + "leaf " * n if n % 3 else "coffee"}) for n in range(30)]
    scores = []
    for index in (index_at(), index_at(search_shards=3, search_replicas=1)):
        index.rebuild(NOTES, documents, 1)
        scores.append(
            {
                m.id: m.score
                for m in index.searcher().search(Plan(Term("tokens:title", "tea"), size=30)).matches
            }
        )
    assert len(scores[0]) == 20
    assert scores[1] == pytest.approx(scores[0])
    [about] = requests.get(f"{settings.search_url}/{settings.namespace}.notes/_settings").json().values()
    assert [about["settings"]["index"][f"number_of_{each}"] for each in ("shards", "replicas")] == ["3", "1"]


def test_only_the_refused_items_of_a_bulk_write_are_sent_again(index, index_at):
    sizes = []

    def overloaded(method, path, body):
        if "_bulk" not in path:
            return forward(method, path, body)
        lines = body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        refusal = {
            "status": 429,
            "error": {"type": "rejected_execution_exception", "reason": "queue is full"},
        }
        if len(sizes) == 1:
            return 429, refusal
        _, reply = forward(method, path, b"".join(lines[:2]))
        refused = [{"index": refusal}] * (sizes[-1] - 1)
        return 200, {"errors": bool(refused), "items": reply["items"] + refused}

    with gateway(overloaded) as address:
        index_at(search_url=f"http://{address}").apply(NOTES, notes("c", "d", "e"), 2)
    assert sizes == [3, 3, 2, 1]
    assert ids_in(index) == ["a", "b", "c", "d", "e"]


def test_a_request_that_is_too_large_is_split_and_then_compressed(index, index_at):
    def strict(method, path, body):
        return (413, "Too large") if len(body) > 20_000 else forward(method, path, body)

    many = [(f"m{number}", {"title": "tea " * 300}) for number in range(40)]
    with gateway(strict) as address:
        through = index_at(search_url=f"http://{address}")
        through.apply(NOTES, [*many, ("long", {"title": "潮汐与月亮。" * 5000})], 2)
        with pytest.raises(Unavailable, match="document 'huge'"):
            through.apply(NOTES, [("huge", {"title": secrets.token_hex(50_000)})], 3)
    assert (len(ids_in(index)), index.position(NOTES)) == (43, 2)


def test_a_lost_shard_is_reported_and_then_rebuilt(app, client, cli, settings, monkeypatch):
    publish(app, "Walrus facts")
    url, alias = settings.search_url, f"{settings.namespace}.articles"
    [(live, about)] = requests.get(f"{url}/{alias}/_mapping").json().items()
    # The same index, as the cluster knows it once the node that held its shard is gone.
    nowhere = {"routing.allocation.require._name": "gone"}
    lost = about | {"settings": nowhere, "aliases": {alias: {}}}
    requests.delete(f"{url}/{live}").raise_for_status()
    requests.put(f"{url}/{live}?wait_for_active_shards=0", json=lost).raise_for_status()

    eventually(lambda: "search server" in client.get("/healthz").json["failing"])
    assert "503" in cli("check", status=1).stdout
    monkeypatch.setattr("inkseek.search.engines.elasticsearch.index.LOST_AFTER_SECONDS", 0)
    eventually(lambda: "Walrus" in client.get("/api/articles/_search?q=walrus").text)
    eventually(lambda: client.get("/healthz").json["failing"] == [])


def test_by_default_a_second_node_would_get_a_replica(index, settings):
    [about] = requests.get(f"{settings.search_url}/{settings.namespace}.notes/_settings").json().values()
    assert about["settings"]["index"]["auto_expand_replicas"] == "0-1"


def test_a_failed_item_stops_the_position_from_moving_on(index, settings):
    requests.put(f"{settings.search_url}/{settings.namespace}.notes/_settings", json={"blocks.write": True})
    with pytest.raises(Unavailable, match="blocked"):
        index.apply(NOTES, notes("c"), 2)
    assert index.position(NOTES) == 1


def test_tls_with_a_private_authority_and_a_login(index, index_at, tmp_path):
    authority, certificate = private_authority(tmp_path)
    login = "Basic " + b64encode(b"ink:s@cret").decode()
    with gateway(authorization=login, certificate=certificate) as address:
        trusting = {"search_ca_file": str(authority)}
        assert ids_in(index_at(search_url=f"https://ink:s%40cret@{address}", **trusting)) == ["a", "b"]
        with pytest.raises(Unavailable, match="set search_ca_file") as untrusted:
            ids_in(index_at(search_url=f"https://ink:s%40cret@{address}"))
        with pytest.raises(Unavailable, match="refused the login") as refused:
            ids_in(index_at(search_url=f"https://ink:wrong-cret@{address}", **trusting))
    assert "cret" not in f"{untrusted.value} {refused.value}"


def test_an_authority_that_strict_checking_refuses_is_trusted(tmp_path):
    authority, certificate = private_authority(tmp_path)
    strict = ssl.create_default_context(cafile=authority)
    strict.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13 on
    with gateway(lambda *_: (200, "hello"), certificate=certificate) as address:
        with pytest.raises(OSError, match="key usage"):
            urlopen(f"https://{address}", context=strict)
        ours = tls_context(Settings(data=tmp_path, search_ca_file=authority.name))
        assert urlopen(f"https://{address}", context=ours).read() == b'"hello"'


def test_an_api_key(index, index_at):
    with gateway(authorization="ApiKey a2V5") as address:
        assert ids_in(index_at(search_url=f"http://{address}", search_api_key="a2V5")) == ["a", "b"]


def test_a_dead_node_among_several_goes_unnoticed(index, index_at, settings):
    several = index_at(search_url=f"http://127.0.0.1:{free_port()}, {settings.search_url}")
    for _ in range(6):
        assert ids_in(several) == ["a", "b"]


def test_a_slow_query_is_not_taken_for_an_outage(index, index_at):
    def slow(method, path, body):
        time.sleep(2 if "_search" in path else 0)
        return forward(method, path, body)

    with gateway(slow) as address:
        assert ids_in(index_at(search_url=f"http://{address}")) == ["a", "b"]


@pytest.mark.parametrize(
    ("about", "named"),
    [
        ({"version": {"number": "7.17.9"}}, "Elasticsearch 7.17.9"),
        ({"version": {"number": "1.3.2", "distribution": "opensearch"}}, "OpenSearch 1.3.2"),
        ({"version": {"number": "8.11.0", "build_flavor": "serverless"}}, "Elastic Serverless"),
        (["something", "else"], "neither Elasticsearch nor OpenSearch"),
    ],
)
def test_an_unsupported_server_is_refused_by_name(settings, about, named):
    with gateway(lambda *_: (200, about)) as address:
        unsupported = replace(settings, search_url=f"http://{address}")
        with pytest.raises(BadInput, match=named):
            open_engine(unsupported).uids()


def test_a_node_does_not_start_on_an_unsupported_server(settings):
    with gateway(lambda *_: (200, {"version": {"number": "6.8.0"}})) as address:
        environment = os.environ | environment_of(replace(settings, search_url=f"http://{address}"))
        command = [sys.executable, "-m", "inkseek", "serve", "--port", "0"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=90)
    assert result.returncode == 1
    assert "Elasticsearch 6.8.0. Inkseek needs Elasticsearch 8 or 9, or OpenSearch 2 or 3" in result.stderr
