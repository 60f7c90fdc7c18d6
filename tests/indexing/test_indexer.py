import shutil

import pytest

from inkseek.app import Inkseek
from inkseek.errors import Conflict, Unavailable
from inkseek.indexing.updater import INLINE_DOCUMENTS
from tests.support import eventually, publish, running_server


def titles(app, text):
    articles = app.collection("articles")
    return [hit.source["title"] for hit in articles.search(text).hits], [
        s.text for s in articles.suggest(text)
    ]


@pytest.mark.embedded
def test_deleted_indexes_are_rebuilt(settings):
    with Inkseek(settings) as app:
        publish(app, "Walrus facts")
    shutil.rmtree(settings.data / "indexes")
    with Inkseek(settings) as app:
        app.indexer.catch_up()
        assert titles(app, "walrus") == (["Walrus facts"], ["Walrus facts"])


def test_a_write_made_during_a_large_build_is_not_lost(app):
    words = app.collection("words")
    words.add({"id": str(number), "text": f"word{number}"} for number in range(INLINE_DOCUMENTS + 200))
    with app.indexer.offering():
        app.collections.rebuild("words")
        words.put("late", {"text": "latecomer"})
        words.delete("7")
        app.indexer.catch_up()
    assert words.search("").total == INLINE_DOCUMENTS + 200
    assert [suggestion.id for suggestion in words.suggest("latec")] == ["late"]


def test_another_process_takes_over_when_the_indexer_stops(settings):
    with Inkseek(settings) as second:
        with Inkseek(settings) as first, first.indexer.offering():
            publish(first, "Before")
            second.on_close.enter_context(second.indexer.offering())
        publish(second, "After", wait=False)
        eventually(lambda: titles(second, "after") == (["After"], ["After"]))


@pytest.mark.embedded
def test_waiting_for_a_server_of_another_release_says_so(app, settings, monkeypatch):
    with running_server(settings):
        eventually(lambda: app.indexer.lag(app.collections.get("articles"), "suggest") == 0)
        monkeypatch.setattr("inkseek.suggest.state.FORMAT", 0)
        monkeypatch.setattr("inkseek.indexing.indexer.FORMATS", "newer")
        with pytest.raises(Unavailable, match="Another release"):
            publish(app, "After the upgrade")


@pytest.mark.embedded
def test_waiting_for_an_index_that_cannot_be_written_says_why(app):
    (app.settings.data / "indexes").write_text("a file, where a folder should be")
    with pytest.raises((Unavailable, OSError), match="irectory"):
        publish(app, "Saved all the same")
    assert [article.title for article in app.articles.all()] == ["Saved all the same"]


@pytest.mark.services
@pytest.mark.parametrize(
    "services",
    [
        ["database_url"],
        ["redis_url"],
        ["search_url"],
        ["database_url", "redis_url"],
        ["redis_url", "search_url"],
    ],
    ids="+".join,
)
def test_a_second_node_needs_all_three_services(settings, make_settings, services):
    some = {name: getattr(settings, name) for name in (*services, "namespace")}
    with Inkseek(make_settings("embedded", **some)) as second:
        with Inkseek(make_settings("embedded", **some)) as first, first.indexer.offering():
            publish(first, "Walrus facts")
            assert titles(first, "walrus") == (["Walrus facts"], ["Walrus facts"])
            with pytest.raises(Conflict, match="Several nodes need"):
                second.leases.renew()
        second.leases.renew()
