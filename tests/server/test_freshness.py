"""Changes made by another process, as two workers show them."""

from datetime import UTC, datetime, timedelta

import requests

from tests.pages.reading import publish_notes, shown
from tests.server.sockets import with_workers
from tests.support import eventually, publish

TRIES = 12  # each on a new connection, so that both workers get some


def mentions(server, paths, text):
    """For each path, what the tries found."""
    return {path: {text in requests.get(server.url + path).text for _ in range(TRIES)} for path in paths}


def wait_until(server, paths, text, is_shown):
    eventually(lambda: mentions(server, paths, text) == {path: {is_shown} for path in paths}, 60)


def test_a_deleted_article_is_gone_from_every_worker(app, serve):
    watching, facts = publish(app, "Walrus watching"), publish(app, "Walrus facts")
    server = with_workers(serve, 2)
    paths = [facts.url, "/", "/feed.xml", "/sitemap.xml", "/search?q=walrus"]
    paths += ["/api/articles/_search?q=walrus", "/api/articles/_suggest?q=walrus"]
    wait_until(server, paths, watching.id, is_shown=True)
    assert shown(requests.get(server.url + watching.url)).links == [facts.url]
    app.articles.delete(watching.id)
    wait_until(server, paths, watching.id, is_shown=False)
    assert {requests.get(server.url + watching.url).status_code for _ in range(TRIES)} == {404}


def test_a_scheduled_article_appears_everywhere_with_no_further_write(app, serve):
    [note] = publish_notes(app, 1)
    server = with_workers(serve, 2)
    paths = [note.url, "/", "/feed.xml", "/sitemap.xml", "/search?q=comet"]
    moment = datetime.now(UTC) + timedelta(seconds=3)
    comet = publish(app, "Comet tonight", publish_at=moment, wait=False)
    for path in paths * 4:
        assert comet.id not in requests.get(server.url + path).text or datetime.now(UTC) >= moment
    wait_until(server, paths, comet.id, is_shown=True)
    assert shown(requests.get(server.url + comet.url)).title == "Comet tonight"
