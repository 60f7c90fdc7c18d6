"""A block of an index's file turns to zeros, as after a failing disk or a power cut."""

import os

import pytest
import requests

from inkseek.app import Inkseek
from inkseek.app.health import current_problems
from inkseek.errors import IndexNotReady
from inkseek.indexing.faults import faults
from tests.support import eventually

pytestmark = pytest.mark.embedded

COUNT = 600


@pytest.fixture
def uid(settings):
    with Inkseek(settings) as app:
        notes = app.collection("notes").create(public=True)
        notes.add(
            {"id": n, "title": f"Note n{n}", "text": f"common word{n}", "n": n} for n in range(COUNT + 1)
        )
        notes.delete(COUNT)
        app.indexer.catch_up()
        return notes.definition.uid


def spoil(settings, pattern, keep_date=True):
    file = max((settings.data / "indexes").glob(pattern), key=lambda each: each.stat().st_size)
    before = file.stat()
    with file.open("r+b") as stream:
        stream.seek(start := before.st_size // 8192 * 4096)
        stream.write(bytes(min(4096, before.st_size - start)))
    if keep_date:
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "name", ["*.idx", "*.term", "*.pos", "*.store", "*.fast", "*.fieldnorm", "*.del", "meta.json"]
)
def test_a_damaged_search_index_never_answers_and_is_rebuilt(settings, uid, cli, name):
    spoil(settings, f"search/{uid}/*/{name}")
    with Inkseek(settings) as app:
        with pytest.raises(IndexNotReady, match="damaged"):
            app.search_engine.index(uid).searcher()
        for _ in range(2):
            assert "damaged" in cli("check", status=1).stdout
        app.indexer.catch_up()
        assert app.collection("notes").search("common").total == COUNT
    cli("check")


def test_check_finds_a_damaged_suggestion_index(settings, uid, cli):
    spoil(settings, f"suggest/{uid}/*.db")
    assert "suggestion index is damaged" in cli("check", status=1).stdout
    with Inkseek(settings) as app:
        app.indexer.catch_up()
        assert app.collection("notes").suggest("note n599")[0].id == "599"
    cli("check")


def test_a_running_server_rebuilds_by_itself(settings, uid, serve):
    server = serve()

    def total():
        return requests.get(f"{server.url}/api/notes/_count?q=common").json().get("count")

    assert total() == COUNT
    [damaged] = (settings.data / "indexes" / "search" / uid).glob("*/")
    spoil(settings, f"search/{uid}/*/*.idx", keep_date=False)
    eventually(lambda: not damaged.exists() and total() == COUNT)
    assert "damaged" in server.log.read_text()
    eventually(lambda: requests.get(f"{server.url}/healthz").json()["status"] == "ok")


def test_health_is_degraded_until_a_damaged_index_is_rebuilt(settings, uid, app, monkeypatch):
    spoil(settings, f"search/{uid}/*/*.idx")
    with monkeypatch.context() as patch:  # the build goes to a child process, and so takes a while
        patch.setattr("inkseek.indexing.updater.INLINE_DOCUMENTS", 1)
        with app.indexer.offering():
            eventually(lambda: "damaged" in current_problems(app).get("indexer", ""))
            eventually(lambda: not faults(app.store))
    assert app.collection("notes").search("common").total == COUNT
