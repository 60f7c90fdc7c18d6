from datetime import UTC, datetime

import pytest

from tests.importers.blogs import picture, post

pytestmark = pytest.mark.embedded

BILINGUAL = """
baseURL = "https://old.example/"
title = "Notes"
[languages.en]
weight = 1
[languages.zh]
title = "笔记"
"""
DATE = "2021-03-04T23:30:00-05:00"


# The addresses are those that Hugo 0.168 gives.
@pytest.mark.parametrize(
    ("config", "file", "fields", "path"),
    [
        ("", "posts/Hello World.md", {}, "/posts/hello-world/"),
        ("", "posts/中文，标题！.md", {}, "/posts/中文标题/"),
        ("", "posts/One/index.md", {"slug": "My Slug"}, "/posts/my-slug/"),
        ("", "posts/a.md", {"url": "/Custom/Path"}, "/Custom/Path/"),
        ("uglyURLs = true", "posts/a.md", {}, "/posts/a.html"),
        ("disablePathToLower = true\nremovePathAccents = true", "Posts/Café.md", {}, "/Posts/Cafe/"),
        ("defaultContentLanguageInSubdir = true", "posts/a.md", {}, "/en/posts/a/"),
        ('baseURL = "https://old.example/blog/"', "posts/a.md", {}, "/blog/posts/a/"),
        ('permalinks.posts = "/:year/:month/:day/:slug/"', "posts/a.md", {}, "/2021/03/04/tea-c-io/"),
        ('permalinks.page.posts = "/:06/:1/:sections/:filename"', "posts/x/a.md", {}, "/21/3/posts/a/"),
        ('frontmatter.date = [":filename"]', "posts/2020-01-02-a.md", {}, "/posts/a/"),
        (
            '[[permalinks]]\npattern = "/x/:contentbasename/"\ntarget.path = "/posts/**"',
            "posts/a.md",
            {},
            "/x/a/",
        ),
    ],
)
def test_addresses_follow_hugos_rules(move_in, reader, config, file, fields, path):
    move_in({"hugo.toml": config, f"content/{file}": post(title="Tea, C++ & IO!", date=DATE, **fields)})
    assert reader.article("Tea, C++ & IO!").path == path
    assert reader.title(path) == "Tea, C++ & IO!"


def test_an_address_by_older_rules_works_too(move_in, reader):
    move_in({"hugo.toml": 'permalinks.posts = "/:title/"', "content/posts/a.md": post(title="CI/CD")})
    assert reader.lands("/ci/cd/") == "/ci-cd/"


def test_three_kinds_of_front_matter_and_the_time_zone(move_in, reader):
    move_in({
        "config.yaml": "timeZone: Asia/Shanghai",
        "content/p/t.md": '+++\ntitle = "T"\ndate = 2022-01-01T00:20:00\n[params]\nauthor = "Ada"\n+++\nText',
        "content/p/j.md": '{\n"title": "J", "date": "2022-01-01", "tags": ["a", "b"]\n}\nText',
        "content/p/y.md": "---\nTitle: 12:30\ntags: [no, 1.10]\ncover:\n  image: https://x.example/c.png\n---\nText",
    })  # fmt: skip
    assert reader.article("T").publish_at == datetime(2021, 12, 31, 16, 20, tzinfo=UTC)
    assert reader.article("T").author == "Ada"
    assert (reader.article("J").tags, reader.article("J").body) == (["a", "b"], "Text")
    assert reader.article("12:30").tags == ["no", "1.10"]
    assert reader.article("12:30").cover == "https://x.example/c.png"


def test_languages_by_suffix_with_translations_and_site_settings(app, move_in, reader):
    move_in({
        "hugo.toml": BILINGUAL,
        "content/posts/tea/index.md": post("![](cup.png)", title="Tea"),
        "content/posts/tea/index.zh.md": post("![](cup.png)", title="茶", aliases=["/cha"]),
        "content/posts/tea/cup.png": picture(),
        "content/posts/rice.md": post(title="Rice", translationKey="rice"),
        "content/posts/fan.zh.md": post(title="饭", translationKey="rice"),
    })  # fmt: skip
    assert reader.title("/zh/posts/tea/") == reader.title("/zh/cha") == reader.title("/cha") == "茶"
    assert reader.article("茶").family == reader.article("Tea").id
    assert reader.article("饭").family == reader.article("Rice").id
    assert reader.get(reader.texts("茶", "//img/@src")[0]).data == reader.get("/posts/tea/cup.png").data
    site = app.site.current
    assert (site.languages, site.titles) == (("en", "zh"), {"en": "Notes", "zh": "笔记"})
    assert (site.base_url, site.mixed_languages) == ("https://old.example", False)


def test_a_configuration_folder_with_a_file_for_each_language(app, move_in, reader):
    move_in({
        "config/_default/hugo.toml": 'defaultContentLanguage = "zh-cn"',
        "config/_default/languages.zh-cn.toml": 'title = "笔记"\ncontentDir = "content"',
        "config/_default/languages.en.toml": 'title = "Notes"\ncontentDir = "content/english"',
        "config/_default/permalinks.yaml": "posts: /p/:slug/",
        "config/production/hugo.toml": 'baseURL = "https://live.example"',
        "content/posts/a.md": post(title="甲", slug="a"),
        "content/english/posts/a.md": post(title="A"),
    })  # fmt: skip
    assert (reader.title("/p/a/"), reader.title("/en/p/a/")) == ("甲", "A")
    assert (app.site.current.languages, app.site.current.base_url) == (("zh", "en"), "https://live.example")


def test_what_hugo_held_back_stays_back(move_in, reader):
    move_in({
        "hugo.toml": 'disableLanguages = ["zh"]\nmodule.hugoVersion.min = "0.123"' + BILINGUAL,
        "content/p/draft/index.md": post(title="draft", draft=True),
        "content/p/draft/secret.png": picture(),
        "content/p/future.md": post(title="future", date="2001-01-01", publishDate="2999-01-01"),
        "content/p/expired.md": post(title="expired", expiryDate="2001-01-01"),
        "content/p/headless/index.md": post(title="headless", headless=True),
        "content/p/unlisted.md": post(title="unlisted", build={"list": "never"}),
        "content/p/disabled.zh.md": post(title="disabled"),
        "content/ideas/_index.md": post("", cascade={"draft": True}),
        "content/ideas/a.md": post(title="cascaded"),
        "content/ideas/b.md": post(title="released", draft=False),
    })  # fmt: skip
    drafts = dict.fromkeys(("draft", "expired", "headless", "disabled", "cascaded"), "draft")
    assert reader.states() == drafts | {
        "future": "scheduled",
        "unlisted": "unlisted",
        "released": "published",
    }
    assert reader.misses("/p/draft/")
    assert reader.misses("/p/draft/secret.png")


def test_old_lists_feeds_and_files(move_in, reader):
    report = move_in({
        "hugo.toml": BILINGUAL,
        "content/posts/_index.md": post("", title="Posts", aliases=["/writing/"]),
        "content/posts/2021/a.md": post(title="A", date=DATE, tags=["Go Lang"]),
        "content/posts/2021/a.zh.md": post(title="甲", date=DATE, categories=["随笔"]),
        "content/archives.md": post("", title="Archive", layout="archives"),
        "content/about/_index.md": post("Who I am.", title="About"),
        "content/posts/notes.adoc": "= Notes",
        "static/files/plan.pdf": b"%PDF-1.4",
    })  # fmt: skip
    for old, new in {
        "/posts/": "/",
        "/writing/": "/",
        "/posts/page/3/": "/",
        "/zh/posts/": "/zh/",
        "/posts/2021/": "/en/archive/2021/",
        "/archives/": "/en/archive/",
        "/tags/go-lang/page/2/": "/en/tags/go-lang/",
        "/zh/categories/随笔/": "/zh/categories/随笔/",
        "/index.xml": "/feed.xml",
        "/zh/posts/index.xml": "/zh/feed.xml",
    }.items():
        assert reader.lands(old) == new
    assert reader.article("About").kind == "page"
    assert reader.get("/files/plan.pdf").data == b"%PDF-1.4"
    assert "content/posts/notes.adoc" in [remark.source for remark in report.skipped]


def test_references_between_posts(move_in, reader):
    links = '[1]({{< ref "b.md#Top" >}}) [2]({{< relref "/notes/c" >}}) [3](b.md) [4]({{< ref "gone" >}})'
    report = move_in({
        "hugo.toml": 'permalinks.posts = "/p/:slug/"',
        "content/posts/a.md": post(links, title="A"),
        "content/posts/b.md": post(title="B"),
        "content/notes/c/index.md": post(title="C"),
    })  # fmt: skip
    assert reader.texts("A", "//a/@href")[:3] == ["/p/b/#Top", "/notes/c/", "/p/b/"]
    assert [remark.detail for remark in report.broken_links] == ["gone"]


def test_a_theme_with_its_own_pages_covers_and_paging(app, move_in, reader):
    featured = [{"name": "featured-image", "src": "cup.png"}]
    report = move_in({
        "hugo.yaml": "baseurl: old.example\ntheme: stack\npagination: {path: p, pagerSize: 1}\n"
        "permalinks: {page: '/:slug/'}\noutputFormats: {Atom: {baseName: atom}}",
        "content/_index.md": post("Welcome.", title="Home"),
        "content/page/about/index.md": post(title="About", date=DATE),
        "content/page/archives/index.md": post("", title="Archives", layout="archives"),
        "content/post/a/index.md": post("![](/logo.png)", title="A", resources=featured, summary="A **cup**"),
        "content/post/a/cup.png": picture(),
        "content/post/b/index.md": post(title="B", tags=["tea", "word " * 50]),
        "content/post/b/feature.png": picture(),
        "content/post/c.md": post("![](/media/gone.png) ![](gone.png)", title="C", cover="gone.png"),
        "themes/stack/static/logo.png": picture("blue"),
    })  # fmt: skip
    assert (reader.title("/about/"), reader.article("About").kind) == ("About", "page")
    assert app.site.current.base_url == "https://old.example"
    old = ("/archives/", "/post/p/2/", "/tags/tea/p/1/", "/atom.xml")
    assert [reader.lands(url) for url in old] == ["/en/archive/", "/", "/en/tags/tea/", "/feed.xml"]
    assert [reader.get(reader.article(title).cover).data for title in "AB"] == [picture()] * 2
    assert reader.get(reader.texts("A", "//img/@src")[0]).data == picture("blue")
    assert (reader.article("A").intro, reader.article("B").tags, reader.article("C").picture) == (
        "A cup",
        ["tea"],
        "",
    )
    assert "its own text is not imported" in report.skipped[0].detail


@pytest.mark.parametrize(
    ("config", "body", "xpath", "expected"),
    [
        ("", "## Tea {.wide #cha}", "//h2[@id='cha']", ["Tea"]),
        ("markup.goldmark.parser.attribute.block = true", "Tea\n{.lead}", "//p", ["Tea"]),
        ("enableEmoji = true", ":tea: `:tea:` 1:2:3 :no_such:", "//p", ["🍵 :tea: 1:2:3 :no_such:"]),
        (
            "markup.goldmark.extensions.passthrough.enable = true",
            r"\(a*b\) \[c*d\]",
            "//math",
            ["a*b", "c*d"],
        ),
        ("params.math = true", r"\\(a\_1\\)", "//msub", ["a1"]),
        ("", r"\[1\] \(a\)", "//p", ["[1] (a)"]),
        ("", "[TOC]\n\n> [!danger]- Hot\n> Mind it.", "//p", ["Hot", "Mind it."]),
        ("", "![](https://x.example/a.png =90x)", "//img/@src", ["https://x.example/a.png"]),
    ],
)
def test_what_its_renderer_adds_to_markdown(move_in, reader, config, body, xpath, expected):
    move_in({"hugo.toml": config, "content/p/a.md": post(body, title="A")})
    assert [text.replace("∗", "*") for text in reader.texts("A", xpath)] == expected


def test_tag_addresses_that_only_look_like_ours(move_in, reader):
    move_in({
        "hugo.toml": BILINGUAL,
        "content/posts/a.md": post(title="A", tags=["tea"]),
        "content/posts/a.zh.md": post("[1](/zh/tags/qa/)", title="甲", tags=["Q&A", "随笔（一）"]),
        "content/tags/tea/_index.md": post("", url="/topics/tea/"),
    })  # fmt: skip
    assert reader.title("/zh/tags/qa/") == reader.title("/zh/tags/qa/page/1/") == "Q&A"
    assert reader.title(reader.texts("甲", "//a/@href")[0]) == "Q&A"
    assert (reader.title("/zh/tags/随笔一/"), reader.title("/topics/tea/")) == ("随笔（一）", "tea")


def test_a_leftover_language_code_and_a_programming_language_are_not_believed(move_in, reader):
    move_in({
        "hugo.toml": 'languageCode = "en-us"\ndefaultContentLanguage = "zh"',
        "content/p/a.md": post(title="A", language="go"),
        "content/p/b.md": post(title="B", lang="de"),
    })  # fmt: skip
    assert (reader.article("A").lang, reader.article("B").lang) == ("zh", "de")
