"""A real Redis that has reached its maxmemory."""

import random
import string
from datetime import UTC, datetime, timedelta

import pytest
import requests

from inkseek.app import Inkseek
from tests.support import eventually, publish


@pytest.fixture
def settings(make_settings, redis_server, redis_client):
    yield make_settings("embedded", redis_url=redis_server.url)
    redis_client.config_set("maxmemory", 0, "maxmemory-policy", "noeviction")


def used(redis_client):
    return redis_client.info("memory")["used_memory"]


def test_a_server_starts_publishes_and_says_so_then_recovers(settings, redis_client, serve, cli):
    with Inkseek(settings) as app:
        publish(app, "Walrus facts")
        soon = datetime.now(UTC) + timedelta(seconds=1)
        publish(app, "Walrus news", path="/news/", publish_at=soon, wait=False)
    redis_client.config_set("maxmemory", 1)
    server = serve()

    def found(endpoint):
        return requests.get(f"{server.url}/api/articles/{endpoint}?q=walrus").text

    eventually(lambda: requests.get(f"{server.url}/news/").ok and "news" in found("_search"))
    assert "facts" in found("_suggest")
    health = requests.get(f"{server.url}/healthz").json()
    assert (health["status"], "redis" in health["failing"]) == ("degraded", True)
    assert "out of memory" in cli("check", status=1).stdout

    redis_client.config_set("maxmemory", 0)
    eventually(lambda: "news" in found("_suggest"))
    eventually(lambda: requests.get(f"{server.url}/healthz").json()["status"] == "ok")
    assert "started again" not in server.log.read_text()


@pytest.mark.parametrize("policy", ["volatile-lru", "noeviction"])
def test_a_rebuild_without_room_says_why_and_keeps_the_live_index(app, redis_client, cli, policy):
    draw, before = random.Random(2), used(redis_client)
    names = ["".join(draw.choices(string.ascii_lowercase, k=12)) for _ in range(8000)]
    words = app.collection("words")
    words.add({"name": name} for name in names)
    needed = used(redis_client) - before
    redis_client.config_set("maxmemory", used(redis_client) + needed // 2, "maxmemory-policy", policy)

    assert "out of memory" in cli("reindex", "words", status=1).stderr
    assert words.suggest(names[0])[0].text == names[0]

    redis_client.config_set("maxmemory", 0)
    cli("reindex", "words")
    assert redis_client.keys("*draft*") == []


def test_dropping_a_collection_makes_room(app, redis_client):
    app.collection("words").add({"name": "Walrus"})
    uid = app.collections.get("words").uid
    redis_client.config_set("maxmemory", 1)
    app.collection("words").drop()
    with app.indexer.offering():
        eventually(lambda: not redis_client.keys(f"*{uid}*"))
