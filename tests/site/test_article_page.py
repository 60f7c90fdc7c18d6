from datetime import UTC, datetime

import pytest

from inkseek.articles.site import MenuItem
from tests.site.pages import attributes, png, publish_notes, read, texts
from tests.support import publish

pytestmark = pytest.mark.embedded

HOSTILE = '<select> & "quotes" </title><script>x</script><!--recommendations-->'


def test_an_article_has_its_title_language_tags_and_contents(app, client):
    article = publish(
        app, "茶叶储存", "## 避光\n\n一\n\n## 防潮\n\n二", lang="zh", tags=["茶", "How To"], author="编者"
    )
    page = read(client, article.url)
    assert page.get("lang") == "zh"
    assert texts(page, "h1") == ["茶叶储存"]
    assert attributes(page, "a[rel=tag]") == ["/zh/tags/%E8%8C%B6/", "/zh/tags/how-to/"]
    assert attributes(page, ".toc a") == [f"#{id}" for id in attributes(page, ".prose h2", "id")]
    assert texts(page, ".toc summary") == ["目录"]
    assert "编者" in texts(page, ".heading .meta")[0]


def test_recommendations_show_title_date_views_and_a_picture_or_a_stand_in(app, client):
    cover = app.media.add("leaf.png", png((1600, 900))).url
    first, *others = publish_notes(app, 9) + publish_notes(app, 9, cover=cover)
    for note in others:
        app.views.count(note.id)
    app.views.flush()
    page = read(client, first.url)
    assert len(page.cssselect("aside#recommended li")) == 10
    assert len(page.cssselect("section#more article")) == len(page.cssselect("#more .picture")) == 6
    assert all(
        "2020" in facts and "1 view" in facts for facts in texts(page, "#recommended .meta, #more .meta")
    )
    for thumbnail in attributes(page, "#more img", "src"):
        assert thumbnail != cover
        assert client.get(thumbnail).status_code == 200


def test_the_language_switch_and_hreflang_lead_to_the_translation(app, client):
    app.site.update(base_url="https://site.example", languages=["en", "zh", "fr"])
    original = publish(app, "Tea", "Leaves in water.", path="/tea/", cover="/leaf.png")
    publish(app, "茶", lang="zh", path="/zh/茶/", translation_of=original.id)
    publish(app, "Thé", lang="fr", status="draft", translation_of=original.id)
    page = read(client, "/tea/")
    assert attributes(page, "nav a[hreflang]") == ["/zh/%E8%8C%B6/", "/fr/#ink-untranslated"]
    assert {link.get("hreflang"): link.get("href") for link in page.cssselect("link[hreflang]")} == {
        "en": "https://site.example/tea/",
        "zh": "https://site.example/zh/%E8%8C%B6/",
    }
    assert attributes(page, "link[rel=canonical]") == ["https://site.example/tea/"]
    graph = {meta.get("property"): meta.get("content") for meta in page.cssselect("meta[property]")}
    assert graph.items() >= {
        ("og:title", "Tea"),
        ("og:type", "article"),
        ("og:description", "Leaves in water."),
        ("og:url", "https://site.example/tea/"),
        ("og:image", "https://site.example/leaf.png"),
    }


@pytest.mark.parametrize(
    "spelling", ["/notes/茶", "/notes/%e8%8c%b6/index.html", "/result/{id}", "/result/{id}/"]
)
def test_other_spellings_reach_the_canonical_address_in_one_step(app, client, spelling):
    article = publish(app, "Tea", path="/notes/茶/")
    response = client.get(spelling.format(id=article.id))
    assert (response.status_code, response.location) == (301, "/notes/%E8%8C%B6/")
    assert texts(read(client, response.location), "h1") == ["Tea"]


def test_a_redirect_keeps_the_query(app, client):
    publish(app, "Tea", path="/tea/")
    assert client.get("/tea?utm_source=letter").location == "/tea/?utm_source=letter"


def test_old_addresses_are_forwarded_even_on_the_home_page(app, client):
    article = publish(app, "Tea", path="/en/2020/tea/")
    app.redirects.add_many(to_articles={"/?p=4": article.id, "/en/tags/gone/": article.id})
    assert client.get("/?p=4").location == client.get("/en/tags/gone/").location == "/en/2020/tea/"
    assert texts(read(client, "/?utm_source=letter"), ".entry h2") == ["Tea"]


def test_an_unlisted_article_asks_not_to_be_indexed(app, client):
    unlisted, listed = publish(app, "Quiet", status="unlisted"), publish(app, "Loud")
    assert attributes(read(client, unlisted.url), "meta[name=robots]", "content") == ["noindex"]
    assert not read(client, listed.url).cssselect("meta[name=robots]")


def test_a_standalone_page_has_no_date_and_can_be_in_the_menu(app, client):
    publish(app, "About", kind="page", path="/about/")
    app.site.update(
        menu=[MenuItem("About", "/about/"), MenuItem("关于", "/zh/about/", "zh")], footers={"en": "*Mine*"}
    )
    page = read(client, "/about/")
    assert not page.cssselect(".story time")
    assert texts(page, "nav [aria-current]") == ["About"]
    assert "关于" not in texts(page, "nav a")
    assert texts(page, "footer em") == ["Mine"]


def test_a_link_post_shows_its_summary_and_where_it_points(app, client):
    article = publish(app, "Elsewhere", summary="Worth reading.", link="https://other.example/essay")
    page = read(client, article.url)
    assert texts(page, ".story .prose") == ["Worth reading."]
    assert attributes(page, ".story .notice a") == ["https://other.example/essay"]


def test_dates_are_in_the_site_time_zone_and_the_page_language(app, client):
    app.site.update(timezone="Asia/Shanghai")
    article = publish(app, "除夕", lang="zh", publish_at=datetime(2020, 12, 31, 20, tzinfo=UTC))
    assert texts(read(client, article.url), ".heading time") == ["2021年1月1日"]
    assert texts(read(client, "/zh/archive/2021/"), ".dated li") == ["1月1日除夕"]


def test_authors_text_stays_text_on_every_page(app, client):
    app.site.update(
        titles={"en": HOSTILE}, descriptions={"en": HOSTILE}, menu=[MenuItem(HOSTILE, '/"><select>')]
    )
    fields = dict.fromkeys(("subtitle", "summary", "author"), HOSTILE)
    article, _ = (publish(app, HOSTILE, f"`{HOSTILE}`", tags=[HOSTILE], **fields) for _ in range(2))
    [tag_url] = attributes(read(client, article.url), "a[rel=tag]")
    for url in (article.url, "/", tag_url, "/en/tags/", "/en/archive/", "/search?q=select"):
        page = read(client, url)
        assert not page.cssselect("select, body script"), url
        assert HOSTILE in page.cssselect("main")[0].text_content(), url
    assert len(read(client, article.url).cssselect("#recommended li, #more article")) == 1
