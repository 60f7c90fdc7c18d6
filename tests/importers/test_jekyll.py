from datetime import UTC, datetime

import pytest

from tests.importers.blogs import picture, post

pytestmark = pytest.mark.embedded

SCOPED = """defaults:
- {scope: {path: _posts/sub}, values: {permalink: "/sub/:title/"}}
- {scope: {path: "", type: posts}, values: {permalink: "/all/:title/"}}"""
LATE = {"date": "2020-03-05 23:30:00 -0500"}


# The addresses are those that Jekyll 4 gives.
@pytest.mark.parametrize(
    ("config", "file", "fields", "path"),
    [
        (
            "",
            "_posts/2020-1-2-Hello World?.md",
            {"categories": "Dev Ops"},
            "/dev/ops/2020/01/02/Hello-World.html",
        ),
        ("permalink: pretty", "blog/_posts/sub/2020-03-04-中文，标题.md", {}, "/blog/2020/03/04/中文-标题/"),
        ("permalink: ordinal", "_posts/2020-03-04-a.md", {"slug": "My Slug"}, "/2020/064/My-Slug.html"),
        ("permalink: /:short_year/:i_month/:slug", "_posts/2020-03-04-A_b.md", {}, "/20/3/a-b"),
        ("permalink: pretty\ntimezone: Asia/Shanghai", "_posts/2020-03-04-a.md", LATE, "/2020/03/06/a/"),
        ("permalink: none\nbaseurl: /blog", "_posts/2020-03-04-a.md", {}, "/blog/a.html"),
        (SCOPED, "_posts/sub/2020-03-04-a.md", {}, "/sub/a/"),
        (SCOPED, "_posts/2020-03-04-a.md", {}, "/all/a/"),
        ("permalink: pretty\ncollections: {notes: {output: true}}", "_notes/x/a.md", {}, "/notes/x/a/"),
        ("", "docs/about.md", {}, "/docs/about.html"),
    ],
)
def test_addresses_follow_jekylls_rules(move_in, reader, config, file, fields, path):
    move_in({"_config.yml": config, file: post(title="T", **fields)})
    assert reader.article("T").path == path
    assert reader.title(path) == "T"


def test_a_file_saved_on_windows(move_in, reader):
    move_in({"_posts/2020-08-09-lamps.md": "\ufeff---\r\ntitle: 灯笼\r\ntags: [节日]\r\n---\r\n正文。\r\n"})
    article = reader.article("灯笼")
    assert (article.tags, article.body, article.lang) == (["节日"], "正文。\n", "zh")
    assert article.publish_at == datetime(2020, 8, 9, tzinfo=UTC)


def test_states_redirects_and_lists(move_in, reader):
    report = move_in({
        "_config.yml": "paginate: 1\ncollections: [secrets]\n"
        "defaults: [{scope: {path: _posts/own}, values: {published: false}}]",
        "_posts/2020-01-01-a.md": post(title="public", tags="x y", redirect_from=["/old/a/"]),
        "_posts/2020-01-02-b.md": post(title="off", published=False),
        "_posts/2020-01-03-c.md": post(title="hidden", hidden=True),
        "_posts/own/2020-01-04-d.md": post(title="scoped"),
        "_posts/2999-01-01-e.md": post(title="future"),
        "_posts/undated.md": post(title="undated"),
        "_drafts/f.md": post(title="draft"),
        "_secrets/g.md": post(title="no output"),
        "archive.html": post("{% for post in site.posts %}{{ post.title }}{% endfor %}"),
    })  # fmt: skip
    drafts = dict.fromkeys(("off", "scoped", "draft", "no output"), "draft")
    assert reader.states() == {"public": "published", "hidden": "unlisted", "future": "scheduled"} | drafts
    assert reader.title("/old/a") == reader.title("/2020/01/01/a") == "public"
    assert reader.article("public").tags == ["x", "y"]
    assert [reader.lands(old) for old in ("/page2/", "/tags/x/", "/archive.html")] == [
        "/",
        "/en/tags/x/",
        "/en/archive/",
    ]
    assert "_posts/undated.md" in [remark.source for remark in report.skipped]


def test_liquid_and_kramdown(move_in, reader):
    body = """* Contents
{:toc}

[B]({{ site.baseurl }}{% post_url 2020-01-02-b %}){:target="_blank"}
[C]({% link about.md %}) by {{ site.author }}

![]({{ "/img/cup.png" | relative_url }}) ![]({{ site.url }}{{ site.baseurl }}/img/cup.png)

{% highlight ruby linenos %}
puts 1
{% endhighlight %}

{% raw %}`{{ kept }}`{% endraw %}{% comment %}Note to self{% endcomment %}

{% capture text %}{% include part.md who="Ada" %}{% endcapture %}
{{ text | markdownify }}

{% include figure.html image_path="/img/cup.png" caption="A cup" %}
"""
    report = move_in({
        "_config.yml": "url: https://old.example\nbaseurl: /blog\nauthor: Bo",
        "_posts/2020-01-01-a.md": post(body, title="A"),
        "_posts/2020-01-02-b.md": post(title="B"),
        "_includes/part.md": "Hello, *{{ include.who }}*.",
        "about.md": post(title="About"),
        "img/cup.png": picture(),
    })  # fmt: skip
    assert reader.texts("A", "//a/@href") == ["/blog/2020/01/02/b.html", "/blog/about.html"]
    assert reader.article("A").text.replace("\n", " ").startswith("B C by Bo puts 1 {{ kept }} Hello, Ada.")
    assert reader.texts("A", "//figcaption") == ["A cup"]
    assert [url[:7] for url in reader.texts("A", "//img/@src")] == ["/media/"] * 3
    assert report.broken_links == report.missing_images == report.not_converted == []


def test_an_include_that_includes_itself_is_reported(move_in):
    report = move_in(
        {"_posts/2020-01-01-a.md": post("{% include a.md %}"), "_includes/a.md": "{% include a.md %}"}
    )
    assert "includes itself" in report.skipped[0].detail


def test_a_theme_with_picture_folders_galleries_and_authors(move_in, reader):
    gallery = [{"image_path": "/img/a/cup.png", "title": "A cup"}]
    body = "![](/cup.png) ![](far.png)\n\n{% include gallery %}"
    move_in({
        "_config.yml": "url: old.example/blog\nbaseurl: /blog\ncdn: https://cdn.example\nx: !ruby/regexp /a/",
        "_data/authors.yml": "ada: {name: Ada L.}",
        "_posts/2020-01-01-a.md": post(body, title="A", author="ada", img_path="/img/a", gallery=gallery),
        "_posts/2020-01-02-b.md": "---\ntitle: !binary 6Iy2\n---\nText",
        "img/a/cup.png": picture(),
    })  # fmt: skip
    assert (reader.title("/blog/2020/01/02/b.html"), reader.article("A").author) == ("茶", "Ada L.")
    near, far, listed = reader.texts("A", "//img/@src")
    assert (reader.get(near).data, far, listed) == (picture(), "https://cdn.example/img/a/far.png", near)
    assert reader.texts("A", "//figcaption") == ["A cup"]


@pytest.mark.parametrize(
    ("body", "xpath", "expected"),
    [
        ("{% if page.no %}a{% elsif page.title == 'A' %}b{% else %}c{% endif %}", "//p", ["b"]),
        ('{% unless jekyll.environment == "production" %}Hush{% endunless %}Open', "//p", ["Open"]),
        ("{% if site.posts.size > 1 %}a {% else %}b{% endif %}", "//p", ["a b"]),
        ("## Tea\n{: .wide #cha}", "//h2/@id", ["cha"]),
        ("So $$ a $$ is\n\n$$ b $$", "//math[not(@display)] | //math/@display", ["a", "block"]),
        ("| a | b |\n| c | d |\n|===\n| e | f |", "//td", list("abcdef")),
        ("| a | b |\n|-|-|\n| `x|y` | z |", "//td", ["x|y", "z"]),
        ("| a | b |\n|---+---|\n| c | d |", "//th", ["a", "b"]),
    ],
)
def test_conditions_and_kramdowns_own_syntax(move_in, reader, body, xpath, expected):
    move_in({"_posts/2020-01-01-a.md": post(body, title="A")})
    assert reader.texts("A", xpath) == expected
