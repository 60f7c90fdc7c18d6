import time
from datetime import UTC, datetime

import pytest

from tests.importers.blogs import picture, post

pytestmark = pytest.mark.embedded

DATE = "2021-03-04 23:30:00"


@pytest.fixture(params=["UTC", "America/Los_Angeles"])
def machine_zone(request, monkeypatch):
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_dates_ignore_the_machines_time_zone(machine_zone, move_in, reader):
    move_in({
        "_config.yml": "timezone: Asia/Shanghai\npermalink: :year/:month/:day/:title/",
        "source/_posts/dawn.md": "---\ntitle: Dawn\ndate: 2022-01-01 00:20:00\n---\nEarly.",
    })  # fmt: skip
    assert reader.article("Dawn").publish_at == datetime(2021, 12, 31, 16, 20, tzinfo=UTC)
    assert reader.title("/2022/01/01/dawn/") == "Dawn"


# The addresses are those that Hexo 8 gives.
@pytest.mark.parametrize(
    ("config", "file", "fields", "path"),
    [
        ("", "sub/Hello World.md", {}, "/2021/03/04/sub/Hello World/"),
        ("permalink: posts/:abbrlink/", "a.md", {"abbrlink": "0012"}, "/posts/0012/"),
        ("permalink: :k/:name\npermalink_defaults: {k: d}", "sub/a.md", {}, "/d/a"),
        (
            "permalink: :category/:post_title.html",
            "a.md",
            {"categories": ["A b", "C"]},
            "/A-b/C/hello-world.html",
        ),
        (
            "permalink: :i_month/:title/\nnew_post_name: :year-:month-:day-:title.md",
            "2019-05-06-a.md",
            {},
            "/3/a/",
        ),
        ("permalink: :title.html\npretty_urls: {trailing_html: false}", "a.md", {}, "/a"),
        ("url: https://old.example/blog", "a.md", {"permalink": "my/own/"}, "/blog/my/own/"),
    ],
)
def test_addresses_follow_hexos_rules(move_in, reader, config, file, fields, path):
    move_in(
        {"_config.yml": config, f"source/_posts/{file}": post(title="Héllo, World!", date=DATE, **fields)}
    )
    assert reader.article("Héllo, World!").path == path
    assert reader.title(path) == "Héllo, World!"


def test_drafts_locked_posts_pages_and_lists(move_in, reader):
    files = {
        "_config.yml": "tag_map: {C#: csharp}\nfeed: {path: rss/all.xml}\nencrypt: {tags: [{name: diary}]}",
        "source/_posts/a.md": f"title: Bare\ndate: {DATE}\ntags:\n\t- C#\ncategories: [Dev, Web]\n---\nText",
        "source/_posts/b.md": post(title="Locked", date=DATE, password="x"),
        "source/_posts/c.md": post(title="Diary", date=DATE, tags=["diary"]),
        "source/_posts/f.md": post(title="Ciphered", date=DATE, encrypt=True),
        "source/_posts/_d.md": post(title="Left out"),
        "source/_drafts/e.md": post(title="Draft"),
        "source/_drafts/a.md": post(title="Rewrite"),
        "source/about/index.md": post(title="About"),
        "source/tags/index.md": post("", title="Tags", type="tags"),
    }
    move_in(files)
    drafts = dict.fromkeys(("Locked", "Diary", "Ciphered", "Draft", "Rewrite"), "draft")
    assert reader.states() == {"Bare": "published", "About": "published"} | drafts
    assert reader.title("/about/index.html") == "About"
    assert reader.lands("/tags/csharp/") == "/en/tags/c#/"
    assert reader.lands("/categories/Dev/Web/") == "/en/categories/web/"
    assert reader.lands("/archives/2021/03/page/2/") == "/en/archive/2021/"
    assert reader.lands("/rss/all.xml") == "/feed.xml"
    assert reader.lands("/tags/") == "/en/tags/"


def test_tag_plugins_and_asset_folders(move_in, reader):
    body = """First line
second line.
<!-- more -->
{% asset_img cup.png A cup %}

{% post_link b %} {% link Elsewhere https://x.example/ %}

{% codeblock Demo lang:js %}
let a = 1
{% endcodeblock %}

{% include_code lang:py from:2 hello.py %}

{% blockquote Ada %}
Said once.
{% endblockquote %}

{% strange 3 %}
Kept ![](a/cup.png)
{% endstrange %}

<details>
<summary>Folded</summary>
```
{% note %}
```
</details>

`{% img %}` {% raw %}{% raw text %}{% endraw %}
"""
    report = move_in({
        "_config.yml": "permalink: :title/\npost_asset_folder: true",
        "source/_posts/a.md": post(body, title="A", date=DATE),
        "source/_posts/a/cup.png": picture(),
        "source/_posts/b.md": post(title="The second", date=DATE),
        "source/downloads/code/hello.py": "one\ntwo\n",
    })  # fmt: skip
    assert reader.article("A").intro == "First line second line."
    assert len(reader.body("A").xpath("//p[1]/br")) == 1
    assert reader.texts("A", "//pre") == ["let a = 1", "two", "{% note %}"]
    assert reader.texts("A", "//a[@href='/b/'] | //a[@href='https://x.example/']") == [
        "The second",
        "Elsewhere",
    ]
    assert reader.texts("A", "//blockquote/p") == ["Said once.", "— Ada"]
    assert [reader.get(url).data for url in reader.texts("A", "//img/@src")] == [
        reader.get("/a/cup.png").data
    ] * 2
    assert reader.texts("A", "/div/p[last()]") == ["{% img %} {% raw text %}"]
    assert report.unknown_shortcodes == {"strange": 1}


def test_addresses_from_the_cache_and_from_either_time_zone(move_in, reader):
    move_in({
        "_config.yml": "permalink: :year/:id/",
        "db.json": '{"models": {"Post": [{"source": "_posts/a.md", "_id": "ck1"}]}}',
        "source/_posts/a.md": post(title="A", date="2020-01-01T00:30:00+08:00"),
    })  # fmt: skip
    assert reader.lands("/2019/ck1/") == "/2020/ck1/"


@pytest.mark.parametrize(
    ("body", "xpath", "expected"),
    [
        (
            "{% btn 'https://x.example/',Go on,far fa-hand,blue %}",
            "//a[@href='https://x.example/']",
            ["Go on"],
        ),
        ("{% link Well, then https://x.example/ %}", "//a[@href='https://x.example/']", ["Well, then"]),
        ("{% label two words blue %} {% hideInline an answer,Show %}", "//p", ["two words an answer"]),
        ("{% note blue 'fas fa-bell' %}\nText\n{% endnote %}", "//p", ["Note", "Text"]),
        (
            "{% timeline 2022 %}\n<!-- timeline May -->\nTea\n<!-- endtimeline -->\n{% endtimeline %}",
            "//p",
            ["2022", "May", "Tea"],
        ),
        ("Open{# to self #} `{# code #}`", "//p", ["Open {# code #}"]),
        (r"![](..\img\cup.png)", "//img[starts-with(@src, '/media/')]/@alt", [""]),
    ],
)
def test_what_themes_and_editors_add(move_in, reader, body, xpath, expected):
    move_in({"source/_posts/a.md": post(body, title="A", date=DATE), "source/img/cup.png": picture()})
    assert reader.texts("A", xpath) == expected


def test_exclude_applies_within_an_asset_folder(move_in, reader):
    move_in({
        "_config.yml": "permalink: :title/\npost_asset_folder: true\nexclude: ['private*']",
        "source/_posts/a.md": post(title="A", date=DATE),
        "source/_posts/a/cup.png": picture(),
        "source/_posts/a/private.png": picture("blue"),
    })  # fmt: skip
    assert (reader.get("/a/cup.png").data, reader.misses("/a/private.png")) == (picture(), True)
