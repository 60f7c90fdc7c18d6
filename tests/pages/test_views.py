from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event, update

from inkseek.errors import Unavailable
from inkseek.store.tables.views import daily_views
from tests.pages.reading import publish_notes
from tests.support import eventually, publish

BROWSER = "Mozilla/5.0 (Linux; Android 10; CUBOT X30) AppleWebKit/537.36 Chrome/120.0 Mobile Safari/537.36"
CRAWLERS = [
    "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
    "Mozilla/5.0 (compatible; Baiduspider/2.0)",
    "facebookexternalhit/1.1",
    "GPTBot/1.2",
]


def views_of(app, article):
    app.views.flush()
    return app.articles.get(article.id).views


def test_readers_count_but_crawlers_and_head_requests_do_not(app, client):
    [note] = publish_notes(app, 1)
    for agent in (BROWSER, BROWSER, *CRAWLERS):
        assert client.get(note.url, headers={"User-Agent": agent}).status_code == 200
    assert client.head(note.url, headers={"User-Agent": BROWSER}).status_code == 200
    assert views_of(app, note) == 2


def test_views_add_up_by_day_and_outlast_an_edit(app):
    often, rarely, deleted = publish_notes(app, 3)
    for _ in range(2):
        for article in (often, often, often, rarely, deleted):
            app.views.count(article.id)
        app.articles.delete(deleted.id)
        app.views.flush()
    publish(app, "Edited", id=often.id, wait=False)
    assert (views_of(app, often), views_of(app, rarely)) == (6, 2)
    assert app.views.top(7, 10) == [(often.id, 6), (rarely.id, 2)]
    days = app.views.by_day(3)
    assert (len(days), days[0][1], sum(views for _, views in days)) == (3, 0, 8)


def test_views_that_could_not_be_saved_wait_for_the_next_flush(app):
    [note] = publish_notes(app, 1)

    def fail(_connection, _cursor, statement, *_):
        if "daily_views" in statement:
            raise Unavailable("The database is away")

    event.listen(app.store.engine, "before_cursor_execute", fail)
    app.views.count(note.id)
    with pytest.raises(Unavailable):
        app.views.flush()
    app.views.count(note.id)
    event.remove(app.store.engine, "before_cursor_execute", fail)
    assert views_of(app, note) == 2


def test_recommendations_show_the_views_as_they_grow(app, client):
    reader, read = publish_notes(app, 2)
    client.get(reader.url)
    for _ in range(4321):
        app.views.count(read.id)
    eventually(lambda: "4,321" in client.get(reader.url).text)


def test_popular_ranks_by_recent_views_and_leaves_out_what_is_withdrawn(app):
    old_hit, first, second, withdrawn, unread = publish_notes(app, 5)
    [chinese] = publish_notes(app, 1, "zh")

    def view(article, times):
        for _ in range(times):
            app.views.count(article.id)
        app.views.flush()

    view(old_hit, 100)
    with app.store.write() as tx:
        tx.execute(update(daily_views).values(day=datetime.now(UTC).date() - timedelta(days=30)))
    for article, times in ((first, 3), (second, 2), (withdrawn, 9), (chinese, 5)):
        view(article, times)
    app.articles.set_status(withdrawn.id, "draft")

    def popular(lang, count):
        return [card.id for card in app.recommender.popular(lang, count)]

    assert popular("en", 2) == [first.id, second.id]
    assert not {old_hit.id, unread.id} & set(popular("en", 10))
    assert popular(None, 2) == [chinese.id, first.id]
    view(second, 2)
    eventually(lambda: popular("en", 2) == [second.id, first.id])
