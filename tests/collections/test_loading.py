import json

import pytest
import requests
from sqlalchemy import func, select

from inkseek.collections import loading
from inkseek.errors import Conflict, NotFound
from inkseek.store.tables.collections import documents


@pytest.fixture
def file(tmp_path):
    def write(*sources):
        path = tmp_path / "birds.jsonl"
        path.write_text("".join(f"{json.dumps(source)}\n" for source in sources))
        return path

    return write


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(loading, "BATCH_ROWS", 2)


def birds(app):
    app.follower.poll()
    return app.collection("birds")


def names(app):
    return sorted(hit.source["name"] for hit in birds(app).search().hits)


def stored_rows(app):
    with app.store.read() as connection:
        return connection.scalar(select(func.count()).select_from(documents))


def records(*names):
    return [(number, name, {"name": name}) for number, name in enumerate(names, 1)]


def test_what_is_loaded_is_searchable_at_once(app, cli, file):
    wren = {"id": 1, "name": "Wren", "also": ["Jenny", "鹪鹩"], "seen": 3}
    path = file(wren, {"id": "b", "name": "Jay", "seen": 7.5})
    result = cli("load", "birds", path, "--suggest", "name", "--suggest", "also", "--weight", "seen")
    assert result.stdout == "Loaded 2 documents into birds, which is private.\n"
    assert birds(app).get("1") == wren
    assert [(each.text, each.weight) for each in birds(app).suggest("j")][:2] == [("Jay", 7.5), ("Jenny", 3)]
    assert "--replace or --append" in cli("load", "birds", path, status=1).stderr


@pytest.mark.parametrize("logged_rows", [0, 100])
def test_appending_adds_and_replaces_by_id(app, cli, file, monkeypatch, logged_rows):
    monkeypatch.setattr(loading, "LOGGED_ROWS", logged_rows)
    cli("load", "birds", file({"id": 1, "name": "Wren", "cm": 9}, {"name": "Jay"}), "--append")
    cli("load", "birds", file({"id": 1, "name": "Robin", "cm": 14.5}, {"name": "Kite"}), "--append")
    assert names(app) == ["Jay", "Kite", "Robin"]
    assert birds(app).count() == stored_rows(app) == 3
    assert birds(app).query({"query": {"range": {"cm": {"gt": 14.2}}}}).total == 1


def test_replacing_keeps_the_settings_that_still_apply(app, cli, file):
    cli("load", "birds", file({"name": "Wren", "cm": 9, "seen": 1}), "--weight", "seen", "--public")
    birds(app).configure(synonyms=["hawk, kite"])
    cli("load", "birds", file({"name": "Kite", "cm": "large"}), "--replace")
    assert names(app) == ["Kite"]
    settings = birds(app).definition.settings
    assert (settings.public, settings.weight, birds(app).search("hawk").total) == (True, None, 1)
    assert stored_rows(app) == 1


@pytest.mark.parametrize("mode", ["--replace", "--append"])
def test_a_failed_load_leaves_the_collection_as_it_was(app, cli, file, mode):
    cli("load", "birds", file({"id": 1, "name": "Wren"}))
    before = birds(app).describe()
    good = [{"id": n, "name": "Jay", "cm": n} for n in range(1, 6)]
    for bad, options, said in [
        ({"id": "odd", "cm": "tall"}, [], ["Line 6", "'odd'", "'cm'"]),
        ({"id": 2, "name": "Kite"}, [], ["Line 6", "'2'", "--id"]),
        ({"id": [1]}, [], ["Line 6", "id"]),
        ({}, ["--suggest", "nmae"], ["'nmae'", "name, cm"]),
        ({}, ["--weight", "name"], ["'name'", "numbers"]),
    ]:
        message = cli("load", "birds", file(*good, bad), mode, "--public", *options, status=1).stderr
        assert all(words in message for words in said), message
    assert (birds(app).describe(), names(app), stored_rows(app)) == (before, ["Wren"], 1)


@pytest.mark.embedded
def test_a_failed_first_load_leaves_no_collection(app, cli, file, tmp_path):
    cli("load", "birds", file({"n": 1}, {"n": 2}, {"n": "x"}), status=1)
    assert "Cannot read" in cli("load", "birds", tmp_path / "absent.csv", status=1).stderr
    assert "inkseek import" in cli("load", "articles", file({"title": "x"}), "--replace", status=1).stderr
    with pytest.raises(NotFound):
        birds(app).count()
    assert stored_rows(app) == 0


@pytest.mark.embedded
def test_ids_can_come_from_another_field_or_be_made_up(app, cli, file):
    path = file({"id": 1, "name": "Wren"}, {"id": 1, "name": "Wren"}, {"id": 1, "name": "Jay"})
    assert "2 documents" in cli("load", "birds", path, "--id", "name").stdout
    assert birds(app).get("Jay")["id"] == 1
    assert "3 documents" in cli("load", "birds", path, "--id", "", "--replace").stdout


def test_the_old_documents_answer_and_stay_private_until_the_switch(app, client):
    birds(app).load(records("Secret"))

    def watched():
        for record in records("Jay", "Kite", "Lark"):
            yield record
            assert names(app) == ["Secret"]
            assert client.get("/api/birds/_search").status_code == 401

    birds(app).load(watched(), options={"public": True}, mode="replace")
    assert client.get("/api/birds/_search").json["hits"]["total"]["value"] == 3
    assert client.get("/api/birds/_suggest?q=secret").json == {"suggestions": []}


def test_a_write_made_during_an_append_is_kept(app):
    birds(app).load(records("Wren"))

    def interrupted():
        yield from records("Jay", "Kite", "Lark")
        birds(app).put("x", {"name": "Owl", "nocturnal": True})

    birds(app).load(interrupted(), mode="append")
    assert names(app) == ["Jay", "Kite", "Lark", "Owl", "Wren"]
    assert birds(app).search(filters=["nocturnal:true"]).total == 1


def test_a_later_load_takes_over_from_an_unfinished_one(app):
    def overtaken():
        yield from records("Jay", "Kite", "Lark")
        birds(app).load(records("Owl"))
        assert stored_rows(app) == 1

    with pytest.raises(Conflict, match="took over"):
        birds(app).load(overtaken())
    assert (names(app), stored_rows(app)) == (["Owl"], 1)


@pytest.mark.services
def test_an_index_is_loaded_from_its_url_past_the_result_window(app, cli, settings, monkeypatch):
    monkeypatch.setattr(loading, "BATCH_ROWS", 5000)
    url = f"{settings.search_url}/{settings.namespace}-source"
    mappings = {"properties": {"code": {"type": "keyword"}}}
    requests.put(url, json={"mappings": mappings}).raise_for_status()
    try:
        lines = (
            f'{{"index": {{"_id": "b{n}"}}}}\n{{"name": "Bird {n}", "code": {n}}}\n' for n in range(10_050)
        )
        headers = {"Content-Type": "application/x-ndjson"}
        requests.post(f"{url}/_bulk?refresh=true", "".join(lines), headers=headers).raise_for_status()
        assert "10,050 documents" in cli("load", "birds", url).stdout
    finally:
        requests.delete(url)
    assert birds(app).get("b10049") == {"name": "Bird 10049", "code": 10049}
    assert birds(app).definition.fields["code"] == "keyword"
    message = cli("load", "gone", url.replace("://", "://reader:hunter2@"), status=1).stderr
    assert "404" in message
    assert "hunter2" not in message


@pytest.mark.embedded
def test_a_copy_keeps_its_types_whatever_the_order_of_its_documents(app):
    original = birds(app).create(suggest=["call"], weight="not_there_yet")
    original.add([{"id": "b", "call": "caw"}, {"id": "a", "call": 7}])
    copied = ((1, id, source) for id, source in app.collections.scan(original.definition))
    app.collection("copy").load(copied, options=original.options())
    assert app.collection("copy").describe() == original.describe() | {"name": "copy"}


@pytest.mark.embedded
def test_a_number_can_be_a_title_or_be_kept_as_text(app, cli, file):
    path = file({"title": 1984, "code": 7}, {"title": "Dune", "code": "7b"})
    assert "'code'" in cli("load", "birds", path, status=1).stderr
    cli("load", "birds", path, "--text", "code")
    assert [each.text for each in birds(app).suggest("19")] == ["1984"]
    assert birds(app).search(filters=["code:7"]).total == 1
