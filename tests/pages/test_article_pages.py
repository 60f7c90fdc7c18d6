import gzip
import random

import pytest
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.test import Client

from inkseek.app import Inkseek
from inkseek.web.factory import create_app
from inkseek.web.page_cache.flask_views import caches_of
from tests.pages.reading import publish_notes, shown
from tests.support import publish

GZIP = {"Accept-Encoding": "gzip, br"}


@pytest.mark.embedded
@pytest.mark.parametrize("words", [0, 50, 30_000])
def test_the_joined_parts_are_one_valid_gzip_stream(app, client, words):
    publish_notes(app, 20)
    text = " ".join(map(str, random.Random(1).choices(range(10**6), k=words)))
    article = publish(app, "缓存 & <cache>", text, wait=False)
    for _ in range(10):
        response = client.get(article.url, headers=GZIP)
        assert (response.content_encoding, response.vary.as_set()) == ("gzip", {"accept-encoding"})
        html = gzip.decompress(response.data).decode()  # which checks the length and the checksum
        assert text in html
        assert html.rstrip().endswith("</html>")


@pytest.mark.embedded
@pytest.mark.parametrize("accepted", ["", "identity", "br", "gzip;q=0", "gzip;q=0, *"])
def test_a_client_that_takes_no_gzip_gets_plain_text(app, client, accepted):
    [note] = publish_notes(app, 1)
    response = client.get(note.url, headers={"Accept-Encoding": accepted})
    assert response.content_encoding is None
    assert shown(response).title == "Note 1"


def test_a_page_follows_its_article_its_translations_and_the_site(app, client):
    article = publish(app, "First title", wait=False)
    assert shown(client.get(article.url)).title == "First title"
    publish(app, "Second title", id=article.id, wait=False)
    assert shown(client.get(article.url)).title == "Second title"

    translation = publish(app, "译文", lang="zh", translation_of=article.id, wait=False)
    assert translation.url in client.get(article.url).text
    app.articles.set_status(translation.id, "draft")
    assert translation.url not in client.get(article.url).text

    app.site.update(titles={"en": "Tide tables"})
    assert "Tide tables" in client.get(article.url).text
    app.articles.set_status(article.id, "draft")
    assert client.get(article.url).status_code == 404


@pytest.mark.embedded
def test_a_mounted_site_keeps_its_links_below_its_prefix(app):
    first, second = publish_notes(app, 2)
    site = create_app(app, index=False)
    client = Client(DispatcherMiddleware(site, {"/blog": site}))
    for root in ("", "/blog", ""):
        assert shown(client.get(root + first.url)).links == [root + second.url]
        assert f'href="{root}{second.url}"' in client.get(root + "/").text


def test_the_cache_stays_within_its_budget(make_settings):
    with Inkseek(make_settings("embedded", cache_mb=1)) as app:
        site = create_app(app, index=False)
        client = site.test_client()
        for number, note in enumerate(publish_notes(app, 150) * 2):
            assert shown(client.get(note.url)).title == note.title
            assert client.get(f"/nowhere/{number}").status_code == 404
        caches = caches_of(site)
        assert 500_000 < caches.page_memory.size + caches.replies.memory.size <= 1024 * 1024


@pytest.mark.parametrize("path", ["/", "/feed.xml", "/sitemap.xml"])
def test_a_kept_reply_is_validated_and_gives_way_to_a_change(app, client, path):
    first, *_ = publish_notes(app, 5)
    plain, packed = client.get(path), client.get(path, headers=GZIP)
    assert first.url in plain.text
    assert first.url in gzip.decompress(packed.data).decode()
    condition = {"If-None-Match": packed.headers["ETag"]}
    assert client.get(path, headers=condition).status_code == 304
    second = publish(app, "Second", wait=False)
    assert second.url in client.get(path, headers=condition).text


def test_a_kept_404_gives_way_to_an_article_at_its_address(app, client):
    assert [client.get("/soon/").status_code for _ in range(2)] == [404, 404]
    publish(app, "Here now", path="/soon/", wait=False)
    assert shown(client.get("/soon/")).title == "Here now"


@pytest.mark.embedded
def test_a_forged_host_does_not_reach_other_readers(app, client):
    publish_notes(app, 1)
    client.get("/feed.xml", headers={"Host": "forged.example"})
    assert "forged.example" not in client.get("/feed.xml").text
