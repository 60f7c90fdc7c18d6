import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from inkseek.app import Inkseek
from inkseek.articles.drafts import Basis
from inkseek.articles.model import ArticleInput
from inkseek.articles.writer import Write
from inkseek.errors import BadInput, Conflict, InkseekError, TooLarge
from inkseek.schema.definition import ARTICLES
from inkseek.store.tables.articles import article_texts, articles
from tests.support import eventually, publish


def test_of_several_writers_with_one_version_exactly_one_wins(app):
    article = publish(app, "Shared", wait=False)

    def edit(number):
        try:
            return app.articles.save(ArticleInput(title=f"Edit {number}"), article.id, article.version).title
        except Conflict:
            return None

    with ThreadPoolExecutor(6) as threads:
        winners = list(filter(None, threads.map(edit, range(6))))
    assert winners == [app.articles.get(article.id).title]


def test_the_publishing_time_stays_through_edits_and_a_withdrawal(app):
    first = publish(app, "Dated", wait=False)
    publish(app, "Dated", id=first.id, status="draft", wait=False)
    assert publish(app, "Dated again", id=first.id, wait=False).publish_at == first.publish_at


def test_a_scheduled_article_comes_out_by_itself(app, client):
    soon = datetime.now(UTC) + timedelta(seconds=1)
    article = publish(app, "Comet", tags=["sky"], publish_at=soon, wait=False)
    assert article.state == "scheduled" or datetime.now(UTC) > soon
    eventually(lambda: client.get(article.url).status_code == 200)
    assert datetime.now(UTC) > soon
    assert app.listings.page("en", term=("tags", "Sky")).total == 1
    assert app.articles.get(article.id).version == article.version


def test_years_follow_the_sites_time_zone(app):
    app.site.update(timezone="Asia/Shanghai")
    publish(app, "New year", publish_at=datetime(2021, 12, 31, 16, 20, tzinfo=UTC), wait=False)
    publish(app, "Long ago", publish_at=datetime(1965, 6, 1, tzinfo=UTC), wait=False)
    assert app.listings.years("en") == {2022: 1, 1965: 1}
    assert [card.title for card in app.listings.page("en", year=2022).cards] == ["New year"]


def test_tags_that_differ_by_case_are_one_and_those_that_differ_by_a_sign_are_not(app):
    publish(app, "One", tags=["Go", "go", "C++", "C#"], wait=False)
    publish(app, "Two", tags=["GO"], wait=False)
    publish(app, "Hidden", tags=["Go", "secret"], status="unlisted", wait=False)
    assert [(tag.key, tag.count) for tag in app.listings.terms("en", "tags")] == [
        ("go", 2),
        ("c#", 1),
        ("c++", 1),
    ]


@pytest.mark.parametrize(
    ("fields", "error", "says"),
    [
        ({"lang": "english"}, BadInput, "language code"),
        ({"link": "javascript:void(0)"}, BadInput, "link"),
        ({"translation_of": "a" * 20}, BadInput, "no article"),
        ({"body": "\ud800"}, BadInput, "surrogate"),
        ({"body": "x" * 5_000_000}, TooLarge, "4 MB"),
        ({"publish_at": datetime(1, 1, 1, tzinfo=UTC)}, BadInput, "out of range"),
    ],
)
@pytest.mark.embedded
def test_bad_input_names_its_cause(app, fields, error, says):
    with pytest.raises(error, match=says):
        app.articles.save(ArticleInput(title="Bad", **fields))
    assert not list(app.articles.all())


def test_a_catalog_that_follows_changes_equals_one_loaded_afresh(app):
    def view(catalog):
        return (
            catalog.entries,
            {lang: sorted(catalog.pool(lang)) for lang in ("en", "zh", "fr")},
            [catalog.resolve(f"/p{number}") for number in range(6)],
            [catalog.translations(id) for id in ids],
        )

    draw, ids, following = random.Random(1), [letter * 20 for letter in "abcdefgh"], app.catalog
    for step in range(120):
        try:
            if draw.random() < 0.15:
                app.articles.delete(draw.choice(ids))
            else:
                given = ArticleInput(
                    title="Note",
                    lang=draw.choice(["en", "zh", "fr"]),
                    status=draw.choice(["published", "published", "unlisted", "draft", "trashed"]),
                    kind=draw.choice(["post", "post", "page"]),
                    path=draw.choice(["", f"/p{draw.randrange(6)}/"]),
                    translation_of=draw.choice([None, *ids]),
                )
                app.articles.save(given, draw.choice(ids))
        except InkseekError:
            continue
        if step % 10 == 0:
            with Inkseek(app.settings) as other:
                assert view(following) == view(other.catalog)
    assert following.entries


def test_articles_that_an_older_release_rendered_get_the_new_rendering(app, client):
    article = publish(app, "Code", "```go title=main.go\nx\n```")
    app.drafts.save(article.id, replace(article.as_input(), body="Waiting"), Basis(article.version))
    with app.store.write() as transaction:
        transaction.execute(article_texts.update().values(html="<p>Old</p>"))
        transaction.execute(articles.update().values(markup_version=0))
        transaction.log(ARTICLES, article.id)
    assert "<p>Old" in client.get(article.url).text
    app.articles.render_outdated()
    assert app.articles.get(article.id) == article
    assert not app.drafts.open(article.id).is_outdated
    assert "main.go" in client.get(article.url).text


def test_changing_a_public_text_dates_the_change(app):
    def save(**changes):
        given = replace(app.articles.get(article.id).as_input(), **changes)
        return app.articles.save(given, article.id).revised_at

    article = publish(app, "Tea", "One", status="draft", wait=False)
    chosen = datetime(2020, 1, 1, tzinfo=UTC)
    assert [save(body="Two", status="published"), save(pinned=True)] == [None, None]
    assert save(body="Three", revised_at=chosen) == save(tags=["a"]) == chosen
    assert save(body="Four") > article.updated_at
    assert save(revised_at=None) is None


def test_translations_that_an_import_left_in_one_language_can_be_edited(app):
    twin = ArticleInput(title="茶", lang="zh", translation_of=publish(app, "Tea", wait=False).id)
    saved = app.articles.save_many([Write(input=twin, origin=name) for name in ("one", "two")])
    for each in saved:
        assert app.articles.save(replace(twin, body="淡。"), each.article.id).body == "淡。"
