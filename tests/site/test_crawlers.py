import feedparser
import lxml.html
import pytest
from lxml import etree

from inkseek.web.site import crawlers
from tests.site.pages import png, publish_notes
from tests.support import publish

pytestmark = pytest.mark.embedded


def feed_at(client, url):
    response = client.get(url)
    assert response.mimetype == "application/atom+xml"
    feed = feedparser.parse(response.data, resolve_relative_uris=False, sanitize_html=False)
    assert not feed.bozo
    return feed


def locations(client, url):
    return [element.text for element in etree.fromstring(client.get(url).data).iter("{*}loc")]


def test_each_language_has_a_feed_of_its_newest_posts(app, client):
    publish_notes(app, 22)
    publish(app, "茶 & <水>", "含\x0b有控制字符", lang="zh", tags=["茶"], author="编者")
    publish(app, "Draft", status="draft")
    assert [entry.title for entry in feed_at(client, "/feed.xml").entries] == [
        f"Note {n}" for n in range(22, 2, -1)
    ]
    [entry] = feed_at(client, "/zh/feed.xml").entries
    assert (entry.title, entry.author, entry.tags[0].term) == ("茶 & <水>", "编者", "茶")
    assert entry.link.startswith("http://localhost/result/")


def test_an_imported_post_has_only_absolute_addresses_in_the_feed(cli, client, app, tmp_path):
    bundle = tmp_path / "content/posts/ferns"
    bundle.mkdir(parents=True)
    (tmp_path / "hugo.toml").write_text('baseURL = "https://site.example"')
    (bundle / "leaf.png").write_bytes(png((1800, 900)))
    (bundle / "index.md").write_text(
        "---\ntitle: Ferns\ndate: 2022-06-01\n---\n![leaf](leaf.png) See [about](/about/), [below](#end) "
        'and `<a href="/code">`.\n'
    )
    cli("import", tmp_path)
    app.follower.poll()
    [entry] = feed_at(client, "/feed.xml").entries
    body = lxml.html.fromstring(entry.content[0].value)
    assert body.xpath("//@href") == ["https://site.example/about/", "https://site.example/posts/ferns/#end"]
    assert '<a href="/code">' in body.text_content()
    pictures = body.xpath("//@src") + [each.split()[0] for each in body.xpath("//@srcset")[0].split(",")]
    for url in pictures:
        assert url.startswith("https://site.example/")
        assert client.get(url.removeprefix("https://site.example")).status_code == 200


def test_the_sitemap_has_what_is_listed_and_robots_names_it(app, client):
    app.site.update(base_url="https://site.example")
    publish(app, "Tea", path="/tea&cake/")
    publish(app, "关于", kind="page", lang="zh", path="/关于/")
    publish(app, "Quiet", status="unlisted")
    publish(app, "Draft", status="draft")
    paths = ["/", "/zh/", "/tea%26cake/", "/%E5%85%B3%E4%BA%8E/"]
    assert locations(client, "/sitemap.xml") == [f"https://site.example{path}" for path in paths]
    assert "Sitemap: https://site.example/sitemap.xml\n" in client.get("/robots.txt").text


def test_a_large_sitemap_is_an_index_of_parts(app, client, monkeypatch):
    monkeypatch.setattr(crawlers, "SITEMAP_URLS", 4)
    notes = publish_notes(app, 7)
    parts = [locations(client, url) for url in locations(client, "/sitemap.xml")]
    assert [len(part) for part in parts] == [4, 3, 1]
    assert sorted(url for part in parts for url in part) == sorted(
        f"http://localhost{url}" for url in ["/", *(note.url for note in notes)]
    )
    assert client.get("/sitemap-4.xml").status_code == 404
