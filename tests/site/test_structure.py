"""Categories, series, pins, neighbours and links, and what other programs are told."""

import json
from datetime import UTC, datetime

import feedparser
import pytest
from msgspec.structs import replace

from inkseek.articles.site import Friend, MenuItem
from tests.site.pages import attributes, publish_notes, read, texts
from tests.support import publish


def change(app, article, **fields):
    return app.articles.save(replace(app.articles.get(article.id).as_input(), **fields), article.id)


def test_categories_and_series_have_pages_and_feeds_apart_from_tags(app, client):
    first, _ = publish_notes(
        app, 2, categories=["Tea 茶"], series=["Tea 茶"], tags=["Green"], author="Ada, Bo"
    )
    publish(app, "Draft", categories=["Secret"], status="draft")
    assert texts(read(client, "/"), "#ink-menu a") == ["Archive", "Categories", "Series", "Tags"]
    assert texts(read(client, "/en/categories/"), "main li") == ["Tea 茶 2 articles"]
    assert texts(read(client, "/en/tags/"), "main li") == ["Green 2"]
    page = read(client, first.url)
    for selector, titles in {
        ".categories a": ["Note 2", "Note 1"],
        ".series > a": ["Note 1", "Note 2"],
        "[rel=tag]": ["Note 2", "Note 1"],
        "[rel=author]": ["Note 2", "Note 1"],
    }.items():
        listed = read(client, attributes(page, selector)[0])
        assert texts(listed, ".entry h2") == titles
        feed = feedparser.parse(client.get(attributes(listed, ".heading .meta a")[0]).data)
        assert [entry.title for entry in feed.entries] == ["Note 2", "Note 1"]
    assert client.get("/en/tags/tea-茶/").location == "/en/categories/tea-%E8%8C%B6/"
    for url in ("/en/categories/secret/", "/en/categories/secret/feed.xml", "/en/links/"):
        assert client.get(url).status_code == 404


def test_an_older_article_or_redirect_keeps_an_address_that_lists_now_use(app, client):
    publish(app, "My friends", path="/en/links/", kind="page")
    app.forwarding.add("/en/categories/", "/en/tags/")
    app.site.update(friends=[Friend("Bo", "https://bo.example")])
    assert texts(read(client, "/en/links/"), "h1") == ["My friends"]
    assert client.get("/en/categories/").location == "/en/tags/"
    assert texts(read(client, "/en/series/"), "h1") == ["Series"]


@pytest.mark.parametrize("pins", [(2,), range(1, 14)])
def test_pinned_posts_come_first_at_home_and_only_once(app, client, pins):
    notes = publish_notes(app, 15)
    publish(app, "Withheld", pinned=True, status="draft")
    for number in pins:
        change(app, notes[number - 1], pinned=True)
    order = sorted(range(1, 16), key=lambda number: (number not in pins, -number))
    pages = [read(client, url) for url in ("/", "/?page=2")]
    assert [title for page in pages for title in texts(page, ".entry h2")] == [f"Note {n}" for n in order]
    assert len(pages[0].cssselect(".pin")) == min(len(pins), 12)
    assert feedparser.parse(client.get("/feed.xml").data).entries[0].title == "Note 15"


def test_a_cached_page_follows_its_neighbours_and_its_series(app, client):
    def around():
        page = read(client, two.url)
        return texts(page, ".neighbours a"), texts(page, ".series summary, .series li")

    one, two, three, four = publish_notes(app, 4, series=["Tea"])
    publish(app, "中文", lang="zh", publish_at=two.publish_at)
    assert around() == (
        ["Previous post Note 1", "Next post Note 3"],
        ["Part 2 of 4 in Tea", "Note 1", "Note 2", "Note 3", "Note 4"],
    )
    change(app, four, title="Renamed")
    assert around()[1][-1] == "Renamed"
    change(app, three, status="unlisted")
    app.articles.delete(one.id)
    assert around() == (["Next post Renamed"], ["Part 1 of 2 in Tea", "Note 2", "Renamed"])
    change(app, four, publish_at=datetime(2019, 1, 1, tzinfo=UTC), series=[], categories=["New"])
    assert around() == (["Previous post Renamed"], ["Part 1 of 1 in Tea", "Note 2"])
    assert "Categories" in texts(read(client, two.url), "#ink-menu a")
    assert not read(client, three.url).cssselect(".neighbours, .series")


def test_search_engines_get_a_picture_structured_data_and_the_authors_wishes(app, client):
    app.site.update(base_url="https://blog.example")
    published, revised = datetime(2020, 1, 2, tzinfo=UTC), datetime(2021, 3, 4, tzinfo=UTC)
    plain = publish(
        app, "</script>茶", author="Ada", publish_at=published, revised_at=revised, feed_id="tag:old,1"
    )
    guest = publish(app, "Guest", canonical="https://magazine.example/a", cover="https://cdn.example/a.png")
    hidden = publish(app, "Hidden", noindex=True)
    page = read(client, plain.url)
    [picture] = attributes(page, "[property='og:image']", "content")
    assert client.get(picture.removeprefix("https://blog.example")).mimetype == "image/png"
    data = json.loads(page.cssselect("[type='application/ld+json']")[0].text)
    assert (data["headline"], data["author"]["name"], data["image"]) == ("</script>茶", "Ada", picture)
    assert data["dateModified"] == revised.isoformat()
    assert "Updated March 4, 2021" in texts(page, ".heading .meta span")
    page = read(client, guest.url)
    assert attributes(page, "[rel=canonical]") == [guest.canonical]
    assert attributes(page, "[property='og:image']", "content") == [guest.cover]
    assert attributes(read(client, hidden.url), "[name=robots]", "content") == ["noindex"]
    assert [each.url in client.get("/sitemap.xml").text for each in (plain, guest, hidden)] == [
        True,
        False,
        False,
    ]
    assert feedparser.parse(client.get("/feed.xml").data).entries[-1].id == "tag:old,1"


@pytest.mark.embedded
def test_the_owners_root_files_are_served_and_run_nothing(app, client):
    files = {"/robots.txt": "User-agent: *\nDisallow: /a&b", "/google1.html": "proof", "/sw.js": "run()"}
    app.site.update(root_files=files | {".well-known/matrix/client": "{}"})
    assert (
        client.get("/robots.txt").text == files["/robots.txt"] + "\n\nSitemap: http://localhost/sitemap.xml\n"
    )
    for path, type in {
        "/google1.html": "text/html",
        "/sw.js": "text/plain",
        "/.well-known/matrix/client": "application/json",
    }.items():
        response = client.get(path)
        assert (response.text, response.mimetype) == (files.get(path, "{}"), type)
        assert response.headers["Content-Security-Policy"].startswith("sandbox;")


@pytest.mark.embedded
def test_the_slots_are_under_posts_only_and_in_the_head(app, client):
    app.site.update(
        post_snippet='<script src="https://talk.example/a.js"></script>', head_snippet='<meta name="own">'
    )
    post, about = publish(app, "Post"), publish(app, "About", kind="page")
    pages = [read(client, url) for url in (post.url, about.url, "/")]
    assert [len(page.cssselect("main script")) for page in pages] == [1, 0, 0]
    assert all(page.cssselect("head [name=own]") for page in pages)
    assert "https://talk.example" in client.get(post.url).headers["Content-Security-Policy"]


@pytest.mark.embedded
def test_friends_are_grouped_and_no_picture_comes_from_their_hosts(app, client):
    friends = [
        Friend("Bo", "https://bo.example", "Boats", "https://bo.example/bo.png", "Sailors"),
        Friend("Cy", "https://cy.example", avatar="/cy.png"),
    ]
    app.site.update(friends=friends, menu=[MenuItem("Friends", "/en/links/"), MenuItem("Archive", "/old/")])
    page = read(client, "/en/links/")
    assert texts(page, "main h2, main li") == ["Cy https://cy.example", "Sailors", "Bo Boats"]
    assert attributes(page, "img", "src") == ["/cy.png"]
    assert texts(page, "#ink-menu a") == ["Friends", "Archive", "Tags"]


def test_nothing_is_called_popular_or_viewed_before_it_is(app, client):
    note, _ = publish_notes(app, 2)
    for url, status in (("/", 200), ("/en/tags/", 200), (note.url, 200), ("/gone/", 404)):
        text = read(client, url, status).text_content()
        assert "Popular" not in text
        assert "0 views" not in text


def test_the_first_language_that_has_posts_is_at_the_root(app, client):
    article = publish(app, "茶", lang="zh")
    home = read(client, "/")
    assert (home.get("lang"), texts(home, ".entry h2")) == ("zh", ["茶"])
    assert attributes(home, "#ink-menu [hreflang]") == ["/en/"]
    assert "茶" in client.get("/feed.xml").text
    assert attributes(read(client, article.url), ".brand") == ["/"]
    publish(app, "Tea")
    assert texts(read(client, "/"), ".entry h2") == ["Tea"]
    assert attributes(read(client, article.url), ".brand") == ["/zh/"]


def test_links_and_offers_keep_to_the_readers_language_and_place(app, client):
    app.site.update(mixed_languages=True)
    [note] = publish_notes(app, 1, tags=["Istio", "Own"])
    publish(app, "Note 中文", lang="zh", tags=["istio"])
    for url, other in {
        "/en/tags/istio/": "/zh/tags/istio/",
        "/en/tags/own/": "/zh/tags/#ink-untranslated",
        "/en/archive/": "/zh/archive/",
        "/en/archive/2020/": "/zh/archive/#ink-untranslated",
        "/search?q=note": "/search?q=note&hl=zh",
        note.url: "/zh/#ink-untranslated",
    }.items():
        assert attributes(read(client, url), "#ink-menu [hreflang]") == [other]
    feeds = [attributes(read(client, url), ".colophon a")[-1] for url in ("/", "/en/")]
    assert feeds == ["/feed.xml", "/en/feed.xml"]
    assert texts(read(client, "/zh/note/", 404), ".titles a") == ["Note 中文"]


@pytest.mark.embedded
@pytest.mark.parametrize("name", ["/gone.png", "-640.webp"])
def test_a_dead_media_address_gets_the_sites_own_page(client, name):
    assert texts(read(client, f"/media/{'0' * 20}{name}", 404), "h1") == ["Page not found"]


def test_a_collections_page_says_that_a_long_list_goes_on(app, client):
    app.collection("films").create(public=True).add(
        [{"title": "Crowd", "cast": [f"A{n}" for n in range(15)]}]
    )
    assert texts(read(client, "/_inkseek/collections/films"), ".rest") == ["and 3 moreA12, A13, A14"]


def test_search_finds_and_filters_by_category_and_series(app, client):
    publish(app, "Oolong", categories=["Drinks"], series=["Leaves"])
    publish(app, "Cake", categories=["Food"])
    for query in ("q=drinks", "q=leaves", "filter=categories:Drinks"):
        hits = client.get(f"/api/articles/_search?{query}").json["hits"]["hits"]
        assert [hit["_source"]["title"] for hit in hits] == ["Oolong"]


@pytest.mark.parametrize(
    ("cover", "shared"),
    [
        ("leaf.png", "https://blog.example/tea/leaf.png"),
        ("//cdn.example/leaf.png", "https://cdn.example/leaf.png"),
        ("data:image/png;base64,AAAA", "https://blog.example/card.png"),
        ("/icons.svg#leaf", "https://blog.example/card.png"),
    ],
)
def test_social_networks_get_a_whole_address_and_each_author(app, client, cover, shared):
    app.site.update(base_url="https://blog.example", sharing_picture="/card.png")
    page = read(client, publish(app, "Tea", path="/tea/", cover=cover, author="Ada, 林").url)
    assert attributes(page, "[property='og:image']", "content") == [shared]
    data = json.loads(page.cssselect("[type='application/ld+json']")[0].text)
    assert [each["name"] for each in data["author"]] == ["Ada", "林"]
