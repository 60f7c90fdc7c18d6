"""Walks every public surface, on every worker, through every change of state."""

from datetime import UTC, datetime, timedelta

import requests

from inkseek.articles.model import new_id
from tests.admin.author import NAME, PASSWORD
from tests.support import eventually, publish

ID, PATH, TITLE, TAG = new_id(), "/hidden-path/", "Quokka sightings", "marsupialia"
SECRETS = (ID, PATH, "Quokka", "quokka", TAG, "Nocturnal")
FIELDS = {"title": TITLE, "body": "Nocturnal island notes.", "tags": TAG, "path": PATH, "lang": "en"}
TAG_COUNTS = {"size": 0, "aggs": {"tags": {"terms": {"field": "tags.keyword"}}}}
ALGOLIA = {"requests": [{"indexName": "articles", "query": "", "facets": ["tags"]}]}

LISTS = {
    "home": "/",
    "language home": "/en/",
    "archive": "/en/archive/",
    "tags": "/en/tags/",
    "feed": "/feed.xml",
    "language feed": "/en/feed.xml",
    "sitemap": "/sitemap.xml",
    "recommendations": "/neighbour/",
    "translation link": "/original/",
    "search page": "/search?q=island",
    "did you mean": "/search?q=quokak",
    "suggestion": "/api/articles/_suggest?q=quo",
    "suggestion with a typo": "/api/articles/_suggest?q=quokak",
    "typed search": "/api/articles/_search?q=island",
    "exact search": ("/api/articles/_search", {"query": {"match_all": {}}}),
    "facet counts": ("/api/articles/_search", TAG_COUNTS),
    "document": f"/api/articles/_doc/{ID}",
    "algolia": ("/api/1/indexes/*/queries", ALGOLIA),
}
ADDRESSES = {"page": PATH, "permanent link": f"/result/{ID}"}
EVERYWHERE = {*LISTS, *ADDRESSES, "tag page"}


def surfaces_showing(url, secrets):
    def shows(request):
        path, body = request if isinstance(request, tuple) else (request, None)
        response = requests.request("POST" if body else "GET", url + path, json=body)
        assert response.status_code < 500, path
        return response.ok and any(secret in response.text for secret in secrets)

    surfaces = LISTS | ADDRESSES | {"tag page": f"/en/tags/{TAG}/"}
    return {name for name, request in surfaces.items() if shows(request)}


def test_nothing_unpublished_shows_anywhere(app, serve, visitor):
    app.users.add(NAME, PASSWORD)
    visitor.log_in()
    original = publish(app, "岛上见闻", "原文", lang="zh", path="/original/")
    publish(app, "Neighbour", "Other island notes.", path="/neighbour/")
    # Two servers stand for two workers that can each be asked by name, and this process is a third.
    urls = [serve().url, serve().url]

    def expect(surfaces, secrets=SECRETS):
        def on_every_worker():
            for url in urls:
                assert surfaces_showing(url, secrets) == surfaces
            return True

        eventually(on_every_worker)

    def press(action, **changes):
        visitor.edit(ID).press(action, **changes)
        app.indexer.catch_up()

    publish(app, "", status="draft", translation_of=original.id, id=ID)
    press("share", **FIELDS)
    expect(set())

    press("publish", publish_at="2999-01-01T00:00")
    expect(set())

    soon = datetime.now(UTC) + timedelta(seconds=1)
    press("publish", publish_at=soon.isoformat())
    expect(EVERYWHERE)

    press("save", title="Wombat sightings", body="Wombat island.", tags="wombat", path="/wombat/")
    expect(set(), secrets=("Wombat", "wombat"))
    press("discard")
    expect(EVERYWHERE)

    for action, left in (("unlist", set(ADDRESSES)), ("unpublish", set()), ("trash", set())):
        press(action)
        expect(left)
        if action == "trash":
            press("restore")
            expect(set())
        press("list")
        expect(EVERYWHERE)

    press("trash")
    visitor.post("/admin/articles", action="delete", id=ID)
    assert app.articles.find([ID]) == {}
    expect(set())
