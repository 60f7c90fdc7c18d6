"""Inkseek under a path prefix, inside someone's own Flask site."""

import threading

import pytest
from flask import Flask
from playwright.sync_api import expect
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

from inkseek.articles.site import MenuItem
from inkseek.web.factory import create_app
from tests.site.pages import png, publish_notes, read
from tests.support import publish

pytestmark = pytest.mark.embedded


@pytest.fixture
def host(app):
    picture = app.media.add("leaf.png", png((1800, 900))).url
    cover = app.media.add("cover.png", png((1800, 600))).url
    tea = publish(
        app, "Tea", f"![leaf]({picture}) and [notes](/en/archive/)", path="/tea/", cover=cover, tags=["Drink"]
    )
    publish(app, "茶", lang="zh", translation_of=tea.id)
    publish_notes(app, 13)
    app.site.update(menu=[MenuItem("Tea", "/tea")], footers={"en": "[Tags](/en/tags/)"})
    host = Flask("host")
    host.wsgi_app = DispatcherMiddleware(host.wsgi_app, {"/blog": create_app(app)})
    return host


def test_every_address_keeps_the_prefix_and_answers(host):
    client = host.test_client()
    waiting, seen = ["/blog/", "/blog/search?q=note", "/blog/sitemap.xml"], set()
    while waiting:
        if (url := waiting.pop().removeprefix("http://localhost")) in seen or url.startswith("#"):
            continue
        seen.add(url)
        assert url.startswith("/blog/")
        response = client.get(url, follow_redirects=True)
        assert response.status_code == 200, url
        if response.mimetype == "text/html":
            page = read(client, url, follow_redirects=True)
            waiting += page.xpath("//@href | //@src | //@action")
            waiting += [each.split()[0] for srcset in page.xpath("//@srcset") for each in srcset.split(",")]
        elif "xml" in response.mimetype and "svg" not in response.mimetype:
            assert (
                response.text.count("http://localhost/") == response.text.count("http://localhost/blog/") > 0
            )
    assert {"/blog/?page=2", "/blog/zh/feed.xml", "/blog/en/tags/drink/"} < seen


def test_the_search_box_works_under_the_prefix(host, page, elsewhere):
    server = make_server("127.0.0.1", 0, host, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.port}/blog"
    try:
        page.goto(f"{url}/")
        page.get_by_role("combobox").fill("tea")
        page.get_by_role("option").click()
        expect(page).to_have_url(f"{url}/tea/")
        elsewhere(f'<script src="{url}/_inkseek/search.js" data-collection="articles"></script>')
        page.get_by_role("combobox").fill("tea")
        expect(page.get_by_role("option")).to_have_attribute("href", f"{url}/tea/")
    finally:
        server.shutdown()
