import json
import threading

import pytest
from msgspec.structs import replace

from tests.support import free_port, publish


def findings(cli, **options):
    return {
        each["part"]: (each["state"], each["detail"])
        for each in json.loads(cli("check", "--json", **options).stdout)
    }


def test_a_healthy_site(app, cli, setup):
    publish(app, "One")
    found = findings(cli)
    assert {state for part, (state, _) in found.items() if part != "disk"} == {"ok"}
    assert found["search index of articles"][1] == "1 documents, up to date"
    assert ("search server" in found and "redis" in found) == (setup == "services")
    assert "database" in cli("check").stdout


def test_an_index_that_is_behind_is_a_warning(app, cli):
    publish(app, "One")
    publish(app, "Two", wait=False)
    state, detail = findings(cli)["suggest index of articles"]
    assert (state, detail[:16]) == ("warning", "1 changes behind")


def test_an_index_that_lost_a_document_fails_until_reindexed(app, cli):
    article = publish(app, "One")
    definition = app.collections.get("articles")
    index = app.search_engine.index(definition.uid)
    index.apply(definition, [(article.id, None)], index.position(definition))
    assert "holds 0 documents, not 1" in cli("check", status=1).stdout
    cli("reindex")
    cli("check")


@pytest.mark.embedded
@pytest.mark.parametrize(
    ("name", "scheme", "part"),
    [
        ("database_url", "postgresql", "database"),
        ("redis_url", "redis", "redis"),
        ("search_url", "http", "search server"),
    ],
)
def test_an_unreachable_service_is_named_without_its_password(cli, settings, name, scheme, part):
    broken = replace(settings, **{name: f"{scheme}://ink:hunter2@127.0.0.1:{free_port()}/0"})
    state, detail = findings(cli, settings=broken, status=1)[part]
    assert state == "failed"
    assert "unavailable" in detail
    assert "hunter2" not in cli("check", settings=broken, status=1).output


@pytest.mark.embedded
def test_a_damaged_database_file(cli, settings):
    cli("reindex")
    with (settings.data / "inkseek.db").open("r+b") as file:
        file.seek(-8192, 2)
        file.write(b"\xff" * 8192)
    assert findings(cli, status=1)["database"][0] == "failed"


def test_reindexing_loses_no_write_and_refuses_no_search(app, cli):
    notes = app.collection("notes").create()
    notes.add([{"id": f"old{number}", "title": f"note {number}"} for number in range(1200)])
    written, totals, done = [], [], threading.Event()

    def write_and_search():
        while not done.wait(0.01):
            written.extend(notes.add({"title": "meanwhile"}, wait=False))
            totals.append(notes.search("note").total)

    writer = threading.Thread(target=write_and_search)
    writer.start()
    try:
        before = notes.definition.build
        cli("reindex", "notes")
        assert writer.is_alive()
    finally:
        done.set()
        writer.join()
    notes.wait()
    assert notes.definition.build != before
    assert set(totals) == {1200}
    assert notes.search("meanwhile").total == len(written) > 0
    assert "no collection called" in cli("reindex", "nothing", status=1).stderr
