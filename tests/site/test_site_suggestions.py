"""The list that the site's search box asks for."""

from datetime import UTC, datetime

import pytest

from tests.support import publish


@pytest.fixture
def ask(client):
    def ask(text, **parameters):
        reply = client.get("/api/articles/_suggest", query_string={"q": text, "search": "fill", **parameters})
        assert reply.status_code == 200, reply.text
        return reply.json["suggestions"]

    return ask


def each(name, suggestions):
    return [suggestion.get(name) for suggestion in suggestions]


def test_the_readers_language_comes_first(app, ask):
    for number in range(4):
        publish(app, f"Istio {number}", lang="zh", wait=False)
    publish(app, "A long look at Istio")
    assert each("lang", ask("ist", lang="en-GB", size=3)) == ["en", "zh", "zh"]
    assert each("lang", ask("ist", lang="zh_CN")) == ["zh"] * 4 + ["en"]
    assert each("lang", ask("ist", lang="en", filter="lang:zh", size=2)) == ["zh"] * 2
    assert each("lang", ask("ist", lang="en", where="NOT lang:en", size=2)) == ["zh"] * 2
    assert len(ask("ist", lang="fr")) == 5


def test_equal_titles_stay_apart(app, ask):
    for year in (2020, 2021):
        publish(app, "The year in review", publish_at=datetime(year, 12, 30, tzinfo=UTC))
    assert sorted(each("date", ask("the ye"))) == ["2020-12-30", "2021-12-30"]


def test_matches_in_bodies_follow_only_a_few_titles(app, ask):
    guide = publish(app, "Guide", "Hello.\n\n## Water\n\nUse a <b>kettle</b> & wait.")
    publish(app, "Unfinished", "A kettle.", status="draft")
    publish(app, "Kettles")
    title, body = ask("kett")
    assert (title["text"], title.get("snippet")) == ("Kettles", None)
    assert (body["url"], body["section"]) == (f"{guide.url}#water", "Water")
    assert "<mark>kettle</mark> &amp; wait" in body["snippet"]
    assert ask("kettle unfinished") == []
    for number in range(3):
        publish(app, f"Kettle {number}")
    assert "Guide" not in each("text", ask("kett"))
    assert "Guide" in each("text", ask("kettle", search="only"))


def test_a_word_in_a_body_beats_a_corrected_title(app, ask):
    publish(app, "Mango salad")
    assert each("did_you_mean", ask("tango")) == ["mango"]
    publish(app, "Dances", "The tango.")
    assert each("text", ask("tango")) == ["Dances"]


def test_a_result_has_its_link_whatever_is_returned(app, ask):
    article = publish(app, "Maple syrup", "Boiled sap.")
    app.collection("articles").configure(returned=["tags"])
    [found] = ask("boiled", search="only")
    assert (found["text"], found["url"]) == ("Maple syrup", article.url)


def test_other_collections_refuse_the_sites_parameters(app, client):
    app.collection("teas").create(public=True).add([{"name": "Oolong"}])
    assert "articles" in client.get("/api/teas/_suggest?q=oo&lang=en").json["error"]["reason"]
