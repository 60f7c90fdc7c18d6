import shutil
import threading

import psutil
import pytest

from inkseek import idle_cache
from inkseek.app import Inkseek, collection_access
from inkseek.indexing import updater
from tests.support import eventually

COUNT = 24


@pytest.fixture
def boats(app, monkeypatch):
    monkeypatch.setattr(idle_cache, "IDLE_SECONDS", 0.2)
    boats = [app.collection(f"boats{number}") for number in range(COUNT)]
    for each in boats:
        each.add({"name": "Sloop"}, wait=False)
    return boats


@pytest.mark.embedded
def test_idle_collections_keep_no_thread_or_file_and_still_answer(app, boats):
    process = psutil.Process()
    before = process.num_threads()
    app.indexer.catch_up()
    for _ in range(2):
        assert all(each.search("sloop").total == len(each.suggest("slo")) == 1 for each in boats)
        eventually(lambda: process.num_threads() - before < COUNT / 2)
        eventually(lambda: sum(file.path.endswith(".db") for file in process.open_files()) < COUNT / 2)


@pytest.mark.embedded
def test_a_write_makes_the_indexer_look_at_that_collection_alone(app, boats, monkeypatch):
    monkeypatch.setattr(updater, "PATROLLED", 0)
    search, looked_at = app.indexer.updaters["search"], set()
    open_index = search.engine.index

    def spy(uid):
        if threading.current_thread().name == "indexer":
            looked_at.add(uid)
        return open_index(uid)

    with app.indexer.offering():
        app.indexer.catch_up()
        boats[0].add({"name": "Yawl"})  # by its end, the step that built them all is over
        boats[0].add({"name": "Skiff"})
        monkeypatch.setattr(search.engine, "index", spy)
        boats[3].add({"name": "Ketch"})
    assert looked_at - {"articles", boats[0].definition.uid} == {boats[3].definition.uid}


@pytest.mark.embedded
def test_the_lost_index_of_an_idle_collection_is_rebuilt(app, boats, monkeypatch):
    monkeypatch.setattr(updater, "PATROL_SECONDS", 0.05)
    with app.indexer.offering():
        app.indexer.catch_up()
        folder = app.settings.data / "indexes" / "search" / boats[-1].definition.uid
        shutil.rmtree(folder)
        eventually((folder / "state.json").exists)
    assert boats[-1].search("sloop").total == 1


@pytest.mark.parametrize("engine", ["search", "suggest"])
def test_a_reader_who_finds_an_index_lost_does_not_wait_for_the_patrol(app, monkeypatch, engine):
    monkeypatch.setattr(updater, "PATROLLED", 0)
    monkeypatch.setattr(collection_access, "PATIENCE_SECONDS", 30)
    with app.indexer.offering():
        boats = app.collection("boats")
        boats.add({"name": "Sloop"})
        app.collection("carts").add({"name": "Dray"})  # by its end, the indexer has done with the boats
        app.indexer.updaters[engine].engine.index(boats.definition.uid).drop()
        with Inkseek(app.settings) as worker:
            reader = worker.reader("boats")
            assert reader.search("sloop").total == len(reader.suggest("slo")) == 1
