"""An index follows its collection: new fields, new types, losses, and readers in other processes."""

import shutil

import pytest

from inkseek.errors import IndexNotReady, Unavailable
from inkseek.search import open_engine
from inkseek.search.engine import Plan
from inkseek.search.query import EVERYTHING, Phrase
from tests.search.support import ids


def test_fields_may_keep_coming_and_numbers_may_widen(collect):
    things = collect({"title": "first", "size": 7})
    for number in range(0, 30, 5):
        things.put("b", {f"field{number + n}": f"word{number + n}" for n in range(5)})
        assert ids(things.query({"query": {"match": {f"field{number}": f"word{number}"}}})) == "b"
    things.put("c", {"size": 7.9})
    assert ids(things.query({"query": {"range": {"size": {"gte": 7}}}, "sort": {"size": "desc"}})) == "ca"


def test_another_reader_sees_each_write_and_each_rebuild(app, settings, collect):
    things = collect("one")
    index = open_engine(settings).index(things.definition.uid)
    assert index.searcher().count([EVERYTHING]) == [1]
    things.put("b", {"title": "two"})
    things.delete("a")
    assert [match.id for match in index.searcher().search(Plan(EVERYTHING)).matches] == ["b"]
    app.search_engine.index(things.definition.uid).rebuild(things.definition, [("z", {"title": "new"})], 99)
    assert [match.id for match in index.searcher().search(Plan(EVERYTHING)).matches] == ["z"]


def test_a_failed_rebuild_leaves_the_live_index(app, collect):
    things = collect("one")

    def documents():
        yield "z", {"title": "new"}
        raise KeyError("the source broke")

    with pytest.raises(KeyError):
        app.search_engine.index(things.definition.uid).rebuild(things.definition, documents(), 99)
    assert ids(things.search("")) == "a"


@pytest.mark.embedded
@pytest.mark.parametrize("lost", ["*", "state.json", "*/meta.json", "*/*.idx"])
def test_lost_files_are_noticed_and_rebuilt(app, settings, collect, lost):
    things = collect("one")
    uid = things.definition.uid
    for path in list((settings.data / "indexes" / "search" / uid).glob(lost)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    with pytest.raises(IndexNotReady):
        open_engine(settings).index(uid).searcher().search(Plan(EVERYTHING))
    app.indexer.catch_up()
    assert open_engine(settings).index(uid).searcher().count([EVERYTHING]) == [1]


@pytest.mark.embedded
def test_a_panic_is_an_ordinary_error(app, collect):
    index = app.search_engine.index(collect("one").definition.uid)
    with pytest.raises(Unavailable, match="search index failed"):
        index.searcher().search(Plan(Phrase("tokens:title", ["one"])))


def test_related_documents_share_text_or_tags(app, collect):
    baking = {
        "title": "Sourdough bread",
        "body": "Flour, water and a starter",
        "tags": ["weekend"],
        "lang": "en",
    }
    things = collect(
        baking,
        {"title": "Feeding a starter", "body": "Sourdough needs flour", "tags": ["weekend"], "lang": "en"},
        {"title": "Hiking", "body": "Boots", "tags": ["weekend"], "lang": "en"},
        {"title": "Sourdough 面包", "lang": "zh"},
        {"title": "Tax and a form", "lang": "en"},
        mappings={"properties": {"lang": {"type": "keyword"}}},
    )
    assert ids(things.similar("a", filters=["lang:en"])) == "bc"
    things.put("f", {"title": "全麦面包"})
    assert ids(things.similar("f")) == "d"
