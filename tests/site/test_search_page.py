import pytest

from tests.site.pages import attributes, publish_notes, read, texts
from tests.support import publish


def test_results_mark_the_match_in_the_title_and_in_a_snippet(app, client):
    filler = "Nothing to see. " * 60
    article = publish(app, "Brewing <tea>", f"{filler}Steep the teas for a minute. {filler}")
    publish(app, "Coffee")
    page = read(client, "/search?q=tea")
    assert attributes(page, ".entry h2 a") == [article.url]
    assert texts(page, ".entry mark") == ["tea", "teas"]
    [snippet] = texts(page, ".entry .intro")
    assert "Steep the teas" in snippet
    assert len(snippet) < 250


def test_chinese_is_found_by_traditional_characters_and_by_pinyin(app, client):
    publish(app, "茶叶储存", "避光，防潮。", lang="zh")
    for typed in ("茶葉", "chaye"):
        page = read(client, "/search", query_string={"q": typed, "hl": "zh"})
        assert texts(page, ".entry h2 mark") == ["茶叶"]
        assert texts(page, ".heading .meta span:first-child") == ["1 条结果"]


def test_a_typo_gets_results_and_the_correction(app, client):
    publish(app, "Walrus watching")
    page = read(client, "/search?q=walrsu")
    assert texts(page, ".entry h2") == ["Walrus watching"]
    assert attributes(page, ".correction a") == ["/search?q=walrus"]


def test_filters_narrow_and_survive_paging(app, client):
    publish_notes(app, 12, tags=["daily"])
    publish(app, "Note on tea", tags=["tea"])
    publish(app, "Note 茶", lang="zh", tags=["Daily"])

    def follow(page, label):
        [url] = [
            link.get("href")
            for link in page.cssselect("main a, aside a")
            if (link.text or "").strip() == label
        ][-1:]
        return read(client, url)

    page = read(client, "/search?q=note")
    assert texts(page, ".heading .meta span:first-child") == ["14 results"]
    assert texts(follow(page, "中文"), ".entry h2") == ["Note 茶"]
    assert texts(page, ".facets .tags:last-child a") == ["All", "daily 13", "tea 1"]
    assert texts(follow(page, "daily"), ".heading .meta span:first-child") == ["13 results"]
    first = follow(follow(page, "daily"), "English")
    titles = texts(first, ".entry h2") + texts(follow(first, "Next"), ".entry h2")
    assert sorted(titles) == sorted(f"Note {n}" for n in range(1, 13))


def test_the_readers_language_comes_first_and_another_is_named(app, client):
    publish(app, "Istio", lang="zh")
    publish(app, "Notes", "A word on Istio.")
    page = read(client, "/search?q=istio")
    assert texts(page, ".entry h2") == ["Notes", "Istio"]
    assert texts(page, ".entry .language") == ["中文"]
    assert texts(read(client, "/search?q=istio&hl=zh"), ".entry h2") == ["Istio", "Notes"]


@pytest.mark.parametrize(
    ("typed", "anchor", "marked"),
    [
        ("kettle", "", ["kettle"]),
        ("leaves", "#leaves", ["Leaves"]),  # a heading beats an earlier mention
        ("kettle whistles", "#water", ["kettle", "whistles"]),
        ("防潮", "#%E5%82%A8%E5%AD%98", ["防潮"]),
        ("brewing", "", []),
    ],
)
def test_a_result_leads_to_the_section_that_matched(app, client, typed, anchor, marked):
    filler = "Nothing’s here.\n\n" * 150
    body = f"A kettle. {filler}Buy leaves. {filler}## Water\n\n{filler}The kettle whistles.\n\n{filler}"
    article = publish(app, "Brewing", f"{body}## Leaves\n\n{filler}## 储存\n\n避光，防潮。")
    page = read(client, "/search", query_string={"q": typed})
    assert attributes(page, ".entry h2 a") == [article.url + anchor]
    assert texts(page, ".entry .intro mark") == marked


def test_a_match_with_only_some_words_is_marked(app, client):
    publish(app, "Walrus watching")
    assert texts(read(client, "/search?q=walrus+watching"), ".loose") == []
    assert texts(read(client, "/search?q=walrus+photography"), ".loose") == ["Close match"]


def test_a_tag_never_filters_unseen(app, client):
    publish(app, "Oolong", tags=["tea"])
    publish(app, "Espresso")
    page = read(client, "/search?q=espresso&tag=tea")
    assert texts(page, ".chosen a") == ["tea ✕"]
    assert attributes(page, ".chosen a") == attributes(page, ".empty a") == ["/search?q=espresso"]
    assert page.cssselect("form [name=tag]") == []


@pytest.mark.parametrize("url", ["/search", "/_inkseek/collections/articles"])
def test_a_page_past_the_end_is_the_last_one(app, client, url):
    publish_notes(app, 12)
    page = read(client, f"{url}?q=note&page=999")
    assert len(page.cssselect(".entry")) == 2
    assert texts(page, ".pages [aria-current]") == ["2"]


def test_an_overlong_search_is_refused_with_the_reason(client):
    assert "at most" in texts(read(client, "/search?q=" + "a" * 1001, 400), ".lead")[0]


def test_only_a_public_collection_has_a_page(app, client):
    teas = [{"name": f"Tea <{n}>", "kind": "green" if n % 3 else "black"} for n in range(9)]
    app.collection("teas").create(public=True).add(teas)
    app.collection("diary").create().add([{"name": "Secret"}])
    assert client.get("/_inkseek/collections/diary").status_code == 404
    page = read(client, "/_inkseek/collections/teas?q=tea")
    assert texts(page, ".facets .tags a") == ["green 6", "black 3"]
    black = read(client, attributes(page, ".facets .tags a")[1])
    assert sorted(texts(black, ".entry h2")) == ["Tea <0>", "Tea <3>", "Tea <6>"]
