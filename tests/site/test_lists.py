from datetime import UTC, datetime

import pytest

from tests.site.pages import attributes, publish_notes, read, texts
from tests.support import publish


def test_paging_shows_every_post_once_newest_first(app, client):
    publish_notes(app, 30, tags=["Daily Life"])
    for url in ("/", "/en/tags/daily-life/"):
        titles, following = [], [url]
        while following:
            page = read(client, following[0])
            titles += texts(page, ".entry h2")
            assert attributes(page, "link[rel=canonical]") == [f"http://localhost{following[0]}"]
            following = attributes(page, "a[rel=next]")
        assert titles == [f"Note {n}" for n in range(30, 0, -1)]
        assert client.get(f"{url}?page=4").status_code == 404


def test_the_home_page_lists_the_default_language_or_all(app, client):
    publish(app, "Tea")
    app.views.count(publish(app, "茶", lang="zh").id)
    app.views.flush()
    publish(app, "About", kind="page")
    assert texts(read(client, "/"), ".entry h2") == ["Tea"]
    assert texts(read(client, "/zh/"), ".entry h2") == ["茶"]
    assert texts(read(client, "/zh/"), "#popular h2") == ["热门文章"]
    app.site.update(mixed_languages=True)
    everything = read(client, "/")
    assert texts(everything, ".entry h2") == ["茶", "Tea"]
    assert attributes(everything, "nav a[hreflang]") == ["/en/", "/zh/"]
    assert texts(read(client, "/en/"), ".entry h2") == ["Tea"]


@pytest.mark.parametrize(
    "tag", ["C++", "C#", "a/b", "50%", "what?", "..", "机器 学习", "Straße", "index.html"]
)
def test_any_tag_has_a_page(app, client, tag):
    article = publish(app, "Tagged", tags=[tag], wait=False)
    [url] = attributes(read(client, article.url), "a[rel=tag]")
    assert attributes(read(client, "/en/tags/"), "main .tags a") == [url]
    page = read(client, url)
    assert (texts(page, "h1"), texts(page, ".entry h2")) == ([tag], ["Tagged"])


def test_the_archive_groups_by_year(app, client):
    for title, year in (("Old", 2019), ("New", 2021), ("Newer", 2022)):
        publish(app, title, publish_at=datetime(year, 5, 1, tzinfo=UTC), wait=False)
    assert texts(read(client, "/en/archive/"), ".year, .dated a") == [
        "2022",
        "Newer",
        "2021",
        "New",
        "2019",
        "Old",
    ]
    assert texts(read(client, "/en/archive/2021/"), ".dated a") == ["New"]
    assert client.get("/en/archive/2020/").status_code == 404


@pytest.mark.embedded
def test_lists_have_one_spelling(app, client):
    publish(app, "Tagged", tags=["Go"])
    for url, canonical in {
        "/en": "/en/",
        "/index.html": "/",
        "/en/tags/GO": "/en/tags/go/",
        "/en/archive?page=1": "/en/archive/?page=1",
        "/en/feed.xml/": "/en/feed.xml",
        "/search/?q=go": "/search?q=go",
    }.items():
        assert client.get(url).location == canonical


@pytest.mark.embedded
def test_a_new_site_has_all_its_pages(client):
    for url in ("/", "/en/", "/en/tags/", "/en/archive/", "/search?q=x", "/feed.xml", "/sitemap.xml"):
        assert client.get(url).status_code == 200, url


@pytest.mark.embedded
def test_a_missing_page_offers_what_its_address_suggests(app, client):
    article = publish(app, "存放茶叶", lang="zh")
    publish(app, "Secret 茶叶", lang="zh", status="draft")
    page = read(client, "/zh/old/茶叶.html", 404)
    assert texts(page, "h1") == ["找不到这个页面"]
    assert attributes(page, "main input[name=q]", "value") == ["茶叶"]
    assert attributes(page, ".titles a") == [article.url]


def test_odd_addresses_are_refused_cleanly(app, client):
    publish(app, "Tagged", tags=["go"])
    odd = [
        "%00",
        "%ff%fe",
        "%0a",
        "a%0d%0ab",
        "-1",
        "0000",
        "9" * 5000,
        "٢٠٢٠",
        "²",
        "..",
        "%5Cevil.example",
        "'\"<",
    ]
    shapes = ["/{}", "/en/{}", "/en/tags/{}/", "/en/archive/{}/", "/?page={}", "/en?{}", "/result/{}"]
    shapes += ["/search?q={0}&tag={0}&lang={0}&page={0}&hl={0}", "/sitemap-{}.xml", "/_inkseek/{}"]
    shapes += ["/_inkseek/collections/{}", "/_inkseek/collections/articles?filter={0}&q={0}", "/search/?{}"]
    for url in (shape.format(text) for shape in shapes for text in odd):
        response = client.get(url)
        assert response.status_code in (200, 301, 308, 400, 404), url
        assert not (response.location or "").startswith(("//", "/\\")), url


def test_an_empty_home_page_leads_to_the_languages_that_have_posts(app, client):
    app.site.update(languages=["en", "fr"])
    publish(app, "第一篇", lang="zh")
    assert attributes(read(client, "/en/"), "main a") == ["/"]
