"""Pages with a Redis of the test's own, which it may watch, empty, freeze and turn back."""

import os
import signal
import threading
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from inkseek.app import Inkseek
from inkseek.recommend import pool
from inkseek.recommend.related import Related
from inkseek.web.factory import create_app
from tests.pages.reading import publish_notes, shown
from tests.support import eventually, publish


@pytest.fixture
def settings(make_settings, redis_server, redis_client):
    return make_settings("embedded", redis_url=redis_server.url)


@contextmanager
def another_process(settings):
    with Inkseek(settings) as app:
        _ = app.catalog, app.site, app.redirects, app.discussions  # as a worker has at its start
        yield app, create_app(app, index=False).test_client()


def batches(redis_client):
    return list(redis_client.scan_iter("inkseek:cache:batch:*"))


def test_a_page_in_redis_costs_two_round_trips_no_search_and_no_sql(
    app, client, settings, redis_client, monkeypatch
):
    reader, *_ = publish_notes(app, 100, body="Tides and currents.")
    app.indexer.catch_up()
    client.get(reader.url)
    [key] = redis_client.scan_iter(f"inkseek:cache:page:{reader.id}:*")
    eventually(
        lambda: client.get(reader.url) and b"Tides and currents." in redis_client.get(key)
    )  # related cards

    statements, searches = [], []
    monkeypatch.setattr(Related, "find", lambda _self, id: searches.append(id) or ([], False))
    monkeypatch.setattr(pool.Pool, "renew", lambda _self: None)  # no part of a request
    app.close()
    with another_process(settings) as (other, other_client):
        event.listen(
            other.store.engine, "before_cursor_execute", lambda *_: statements.append(threading.get_ident())
        )
        other.cache.get("so that it is connected")
        redis_client.config_resetstat()
        pages = [shown(other_client.get(reader.url)) for _ in range(20)]
        commands = {name: each["calls"] for name, each in redis_client.info("commandstats").items()}
        assert threading.get_ident() not in statements  # others follow the change log and save the views
    assert all(len(set(page.links)) == 16 for page in pages)
    assert commands == {"cmdstat_config|resetstat": 1, "cmdstat_mget": 2}
    assert not searches


def test_batches_last_an_hour_and_are_replaced_before_that(app, client, redis_client, monkeypatch):
    monkeypatch.setattr(pool, "SHARE_EVERY_SECONDS", 0)
    monkeypatch.setattr(pool, "IDLE_RENEWAL_SECONDS", 0)
    client.get(publish_notes(app, 150)[0].url)
    eventually(lambda: len(batches(redis_client)) == 3)
    assert all(3000 < redis_client.ttl(key) <= 3600 for key in batches(redis_client))
    for key in batches(redis_client):
        redis_client.expire(key, 100)
    eventually(lambda: all(redis_client.ttl(key) > 3000 for key in batches(redis_client)))  # with no request
    redis_client.flushall()
    eventually(lambda: len(batches(redis_client)) == 3)


def test_an_old_snapshot_brings_back_nothing_stale(app, client, settings, redis_client):
    reader, withdrawn, deleted, *_ = publish_notes(app, 6)
    edited = publish(app, "Old title")
    for article in (reader, withdrawn, deleted, edited):
        client.get(article.url)
    snapshot = {key: redis_client.dump(key) for key in redis_client.scan_iter("inkseek:cache:*")}
    app.articles.set_status(withdrawn.id, "draft")
    app.articles.delete(deleted.id)
    publish(app, "New title", id=edited.id)
    for key, value in snapshot.items():
        redis_client.restore(key, 0, value, replace=True)

    with another_process(settings) as (_, other_client):
        assert shown(other_client.get(edited.url)).title == "New title"
        assert [other_client.get(gone.url).status_code for gone in (withdrawn, deleted)] == [404, 404]
        page = shown(other_client.get(reader.url))
    assert len(page.links) == 4
    assert not {withdrawn.url, deleted.url} & set(page.links)
    assert "Old title" not in page.html


def test_pages_are_whole_and_fresh_while_redis_is_frozen(app, client, redis_server):
    notes = publish_notes(app, 30)
    client.get(notes[0].url)
    os.kill(redis_server.pid, signal.SIGSTOP)
    try:
        publish(app, "Changed meanwhile", id=notes[0].id, wait=False)
        assert shown(client.get(notes[0].url)).title == "Changed meanwhile"
        assert all(len(set(shown(client.get(note.url)).links)) == 16 for note in notes)
        health = eventually(lambda: "redis" in (reply := client.get("/healthz")).json["failing"] and reply)
        assert (health.status_code, health.json["status"]) == (200, "degraded")
    finally:
        os.kill(redis_server.pid, signal.SIGCONT)
    eventually(lambda: client.get("/healthz").json["status"] == "ok")


def test_what_cannot_be_read_counts_as_missing(app, client, settings, redis_client):
    first, second = publish_notes(app, 2)
    client.get(first.url)
    for key in redis_client.scan_iter("inkseek:cache:*"):
        redis_client.set(key, b"\xc1 from another release")
    with another_process(settings) as (_, other_client):
        assert shown(other_client.get(first.url)).links == [second.url]
