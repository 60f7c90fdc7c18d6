"""What Hugo's, Hexo's and Jekyll's themes add to posts and sites, and the report of what is left over."""

import io
import zipfile

import pytest
from PIL import Image

from inkseek.importers.run import run_import
from tests.importers.blogs import picture, post

pytestmark = pytest.mark.embedded

DATE = "2021-03-04 10:00:00"
POSTS = {
    "hugo": ("hugo.yaml", "content/posts/a.md", "static/"),
    "hexo": ("_config.yml", "source/_posts/a.md", "source/"),
    "jekyll": ("_config.yml", "_posts/2021-03-04-a.md", ""),
}
FRIENDS = "- class_name: Pals\n  link_list:\n  - {name: Ada, link: 'https://ada.example/', descr: Engines}"


@pytest.fixture
def blog(move_in):
    """Imports a site with one post, A, and a picture at /cup.png."""

    def run(generator, body="Text.", config="", files=(), **fields):
        settings, name, static = POSTS[generator]
        own = {name: post(body, title="A", date=DATE, **fields), f"{static}cup.png": picture()}
        return move_in({settings: config, **own, **dict(files)})

    return run


@pytest.mark.parametrize(
    ("generator", "fields", "expected"),
    [
        ("hugo", {"canonicalURL": "https://else.example/a"}, {"canonical": "https://else.example/a"}),
        ("hugo", {"params": {"robotsNoIndex": True}}, {"noindex": True}),
        ("hugo", {"series": ["Tea, hot"], "categories": ["Food"]}, {"series": ["Tea, hot"], "tags": []}),
        (
            "hexo",
            {"sticky": 100, "categories": [["A", "B"], "C"]},
            {"pinned": True, "categories": list("ABC")},
        ),
        ("hexo", {"top": True, "robots": "noindex, follow"}, {"pinned": True, "noindex": True}),
        ("hexo", {"sticky": 0, "noindex": False}, {"pinned": False, "noindex": False}),
        ("jekyll", {"pin": True, "canonical_url": "/b/"}, {"pinned": True, "canonical": "/b/"}),
        ("jekyll", {"categories": "x y", "tags": "z"}, {"categories": ["x", "y"], "tags": ["z"]}),
    ],
)
def test_front_matter_that_has_a_place_here(blog, reader, generator, fields, expected):
    report = blog(generator, **fields)
    assert {name: getattr(reader.article("A"), name) for name in expected} == expected
    assert report.unused == {}


@pytest.mark.parametrize(
    ("generator", "config", "left_over"),
    [
        (
            "hugo",
            "title: T\ndisqusShortname: x\nparams: {description: D, ShowToc: true}",
            ["disqusShortname", "params.ShowToc"],
        ),
        (
            "hexo",
            "title: T\ndeploy: {type: git, token: hush}\nkeywords:\nfeed: {path: a.xml, limit: 5}",
            ["deploy", "feed.limit"],
        ),
        ("jekyll", "title: T\nga_id: 1\nmotto: Shown", ["ga_id"]),
    ],
)
def test_whatever_is_not_used_is_counted(blog, generator, config, left_over):
    keys = {"myKey": 1, "summary": "S", "description": "Not the summary", "canonical": "none", "blank": ""}
    report = blog(generator, "{{ site.motto }}\n\n```go {tabWidth=2}\na\n```", config, **keys)
    assert report.unused == {
        "keys": {"myKey": 1, "description": 1, "canonical": 1},
        "attributes": {"``` tabWidth": 1},
        "settings": dict.fromkeys(left_over, 1),
    }
    assert "hush" not in "".join(report.lines())


@pytest.mark.parametrize(
    ("generator", "body", "markdown", "unused"),
    [
        (
            "hugo",
            '{{< highlight go "linenos=table,hl_lines=2 4-5,linenostart=9,style=vim" >}}'
            "\na\n{{< /highlight >}}",
            '```go hl_lines="2 4-5" linenos start=9\na\n```',
            ["highlight style"],
        ),
        (
            "hugo",
            '{{< figure src="//x.example/a.png" width="50%" class="w" >}}',
            "![](//x.example/a.png){width=50%}",
            ["figure class"],
        ),
        ("hugo", "## Tea {.wide #v1.2}", "## Tea {#v1.2}", [".wide"]),
        ("hugo", "{{< mermaid >}}\ngraph LR\n{{< /mermaid >}}", "```mermaid\ngraph LR\n```", []),
        (
            "jekyll",
            '{% highlight c linenos mark_lines="1 2" %}\na\n{% endhighlight %}',
            '```c hl_lines="1 2" linenos\na\n```',
            [],
        ),
        (
            "jekyll",
            '![a](//x.example/a.png){: w="300" .dark .shadow }',
            "![a](//x.example/a.png){width=300 .dark}",
            [".shadow"],
        ),
        ("jekyll", "> Mind `it`.\n{: .prompt-warning }", "> [!WARNING]\n> Mind `it`.", []),
        ("jekyll", "{: .notice--info .big}\nOne\ntwo", "> [!NOTE]\n> One\n> two", [".big"]),
        (
            "jekyll",
            '```sh\na\n```\n{: file="x.sh" .wide }\n\nText',
            '```sh\na\n```\n{: file="x.sh" }\n\nText',
            [".wide"],
        ),
        (
            "jekyll",
            '`a`{: .filepath} [b](//x.example/){:target="_blank"} `{: .c}`',
            "`a` [b](//x.example/) `{: .c}`",
            [".filepath", "target"],
        ),
        ("jekyll", "- a\n- b\n{: .tight}\n\nText", "- a\n- b\n\nText", [".tight"]),
        (
            "hexo",
            "{% codeblock app.js lang:js first_line:10 mark:11-12 %}\na\n{% endcodeblock %}",
            '```js title="app.js" hl_lines="2-3" linenos start=10\na\n```',
            [],
        ),
        ("hexo", "{% checkbox red, buy milk %}", "☐ buy milk", ["checkbox red"]),
        ("hexo", "{% checkbox checked, tea, then milk %}", "☑ tea, then milk", []),
        ("hexo", "{% cb tea, then milk, true, false %}", "☑ tea, then milk", []),
        (
            "hexo",
            "{% kbd Ctrl %} {% span red, warm, kind words %}",
            "<kbd>Ctrl</kbd> warm, kind words",
            ["span red"],
        ),
        ("hexo", "{% note warning, Hot, very %}", "> [!WARNING]\n> Hot, very", []),
        (
            "hexo",
            "{% folding blue open, Notes %}\nText\n{% endfolding %}",
            "<details open>\n<summary>Notes</summary>\n\nText\n\n</details>",
            ["folding blue"],
        ),
        (
            "hexo",
            "{% img //x.example/a.png 300 200 In 2020 %}",
            '![In 2020](//x.example/a.png "In 2020"){width=300 height=200}',
            [],
        ),
    ],
)
def test_options_are_kept_or_counted(blog, reader, generator, body, markdown, unused):
    report = blog(generator, body)
    assert reader.article("A").body.replace("  \n", "\n").strip() == markdown
    assert list(report.unused.get("attributes", ())) == unused


@pytest.mark.parametrize(
    ("generator", "body"),
    [
        (
            "hexo",
            "{% tabs Step, 2 %}\n<!-- tab Go@fab fa-go -->\nOne\n<!-- endtab -->\n"
            "<!-- tab -->\n```py\ntwo\n```\n<!-- endtab -->\n{% endtabs %}\n"
            "{% gi 2 2 %}\n  ![](/cup.png)\n  ![](/cup.png)\n{% endgi %}",
        ),
        (
            "hugo",
            '{{< tabpane >}}\n{{% tab header="Go" %}}One{{% /tab %}}\n'
            '{{< tab header="Step 2" lang="py" selected=true >}}\ntwo\n{{< /tab >}}\n{{< /tabpane >}}\n'
            '{{< gallery >}}\n{{< figure src="/cup.png" >}}\n{{< figure src="/cup.png" >}}\n{{< /gallery >}}',
        ),
    ],
)
def test_tabs_and_galleries(blog, reader, generator, body):
    blog(generator, body)
    assert reader.texts("A", "//*[@class='tabs']/details/summary") == ["Go", "Step 2"]
    assert reader.texts("A", "//details[@open]//pre") == ["two"]
    assert len(reader.texts("A", "//*[@class='gallery']//img[starts-with(@src, '/media/')]")) == 2


def test_a_picture_keeps_its_width(move_in, reader):
    Image.new("RGB", (600, 400)).save(file := io.BytesIO(), "PNG")
    body = '* contents\n{:toc}\n\n![joint](/joint.png){: width="200" }'
    move_in({"_posts/2023-03-04-a.md": post(body, title="A"), "joint.png": file.getvalue()})
    assert (reader.texts("A", "//img/@width"), reader.article("A").text.strip()) == (["200"], "")


def test_obsidians_sizes_and_links_to_headings(move_in, reader):
    body = "![[cup.png|60]] ![A cup|60x40](cup.png) [[B#Second Part]] [[#Top|up]] [[B#^x1]] ![[B]]"
    report = move_in({"a.md": post(body, title="A"), "B.md": "## Second Part", "cup.png": picture()})
    assert (reader.texts("A", "//img/@width"), reader.texts("A", "//img/@alt")) == (["60"] * 2, ["", "A cup"])
    assert reader.texts("A", "//a/@href") == ["/B/#second-part", "/a/#top", "/B/", "/B/"]
    assert report.unused == {"attributes": {"#^block": 1}}
    assert "![[B]]" in report.not_converted[0].detail


@pytest.mark.parametrize(
    ("generator", "config", "files"),
    [
        (
            "hugo",
            "copyright: © Bo\nmenus: {main: [{name: Elsewhere, url: 'https://x.example/', weight: 2}]}\n"
            "params: {assets: {favicon: /cup.png}, socialIcons: [{name: GitHub, url: 'https://github.com/bo'}]}",
            {
                "content/about.md": post(title="About", menu={"main": {"weight": 1}}),
                "content/links.md": post(
                    "", title="L", links=[{"title": "Ada", "website": "https://ada.example/"}]
                ),
            },
        ),
        (
            "hexo",
            "theme: butterfly",
            {
                "_config.butterfly.yml": "menu:\n  about: /about/ || fas fa-heart\n  More||fas fa-list:\n"
                "    Elsewhere: https://x.example/ || fas fa-link\nfavicon: /cup.png\n"
                "social: {fab fa-github: 'https://github.com/bo || GitHub || #000'}\n"
                "footer: {copyright: true, custom_text: © Bo}",
                "source/about/index.md": post(title="About"),
                "source/links/index.md": post("", title="L", type="link"),
                "source/_data/link.yml": FRIENDS,
            },
        ),
        (
            "hexo",
            "theme: fluid\ntheme_config:\n  favicon: /cup.png\n  footer: {content: © Bo}\n"
            "  about: {icons: [{class: iconfont, link: 'https://github.com/bo', tip: GitHub}]}\n"
            "  links: {enable: true, items: [{title: Ada, link: 'https://ada.example/'}]}\n"
            "  navbar: {menu: [{key: about, link: /about/},\n"
            "    {key: more, submenu: [{key: x, name: Elsewhere, link: 'https://x.example/'}]}]}",
            {"source/about/index.md": post(title="About")},
        ),
        (
            "jekyll",
            "copyright: © Bo\nfavicon: cup.png\ngithub_username: bo",
            {
                "_data/navigation.yml": "main: [{title: About, url: /about/},"
                " {title: Elsewhere, url: 'https://x.example/'}]",
                "_data/friends.yml": "- {name: Ada, url: 'https://ada.example/'}",
                "links/index.md": post("{% for f in site.data.friends %}{{ f.name }}{% endfor %}", title="L"),
                "about/index.md": post(title="About"),
            },
        ),
    ],
)
def test_menus_icon_copyright_and_links(app, blog, reader, generator, config, files):
    blog(generator, config=config, files=files)
    site = app.site.current
    assert [(item.label, item.url) for item in site.menu] == [
        ("About", "/about/"),
        ("Elsewhere", "https://x.example/"),
    ]
    assert (reader.get(site.favicon).data, site.footer("en")) == (picture(), "© Bo")
    assert [(link.label, link.url) for link in site.social_links] == [("GitHub", "https://github.com/bo")]
    assert [(friend.name, friend.url) for friend in site.friends] == [("Ada", "https://ada.example/")]
    assert "https://ada.example/" in reader.get("/links/").text


@pytest.mark.parametrize(("fields", "friends"), [({}, ["Ada"]), ({"published": False}, [])])
def test_a_page_of_links_keeps_its_text_and_a_draft_one_shows_no_friends(app, blog, reader, fields, friends):
    page = post("Write to me.", title="Links", type="link", **fields)
    blog("hexo", files={"source/link/index.md": page, "source/_data/link.yml": FRIENDS})
    assert reader.texts("Links", "//h2 | //li | //p") == ["Pals", "Ada Engines", "Write to me."]
    assert [friend.name for friend in app.site.current.friends] == friends


@pytest.mark.parametrize(
    ("generator", "config", "robots"),
    [
        ("hugo", "", {"static/robots.txt": "Disallow: /x/\n"}),
        (
            "hugo",
            "enableRobotsTXT: true",
            {"layouts/robots.txt": "Disallow: /x/\nSitemap: {{ .Site.BaseURL }}"},
        ),
        ("hexo", "include: ['.well-known/*']", {"source/robots.txt": "Disallow: /x/\n"}),
        (
            "jekyll",
            "include: [.well-known]\nhide: /x/",
            {"robots.txt": "---\n---\nDisallow: {{ site.hide }}\n"},
        ),
    ],
)
def test_robots_and_verification_files_answer_with_no_redirect(blog, client, generator, config, robots):
    texts = {"google1a.html": "google-site-verification: 1a", ".well-known/nostr.json": "{}", "ads.txt": "x"}
    blog(generator, config=config, files=robots | {POSTS[generator][2] + name: texts[name] for name in texts})
    assert {name: client.get(f"/{name}").text for name in texts} == texts
    assert client.get("/robots.txt").text.startswith("Disallow: /x/\n")


@pytest.mark.parametrize(
    ("generator", "fields", "old", "new"),
    [
        ("hugo", {"series": ["Big Tea"]}, "/series/big-tea/", "/en/series/big-tea/"),
        ("hugo", {"categories": ["Food"]}, "/categories/", "/en/categories/"),
        ("jekyll", {"categories": ["Food"]}, "/category/food/", "/en/categories/food/"),
    ],
)
def test_old_addresses_of_categories_and_series(blog, reader, generator, fields, old, new):
    blog(generator, config="taxonomies: {a: series, b: categories}", **fields)
    assert reader.lands(old) == new


def test_a_jekyll_feed_of_the_sites_own_decides_the_ids(blog, reader):
    feed = '---\n---\n<guid isPermaLink="true">{{ post.url | prepend: site.url }}</guid>'
    blog("jekyll", config="url: https://old.example", files={"feed.xml": feed})
    assert "<id>https://old.example/2021/03/04/a.html</id>" in reader.get("/feed.xml").text


@pytest.mark.parametrize("top", ["source/", ""])
def test_a_zip_of_only_hexos_source(app, blog, reader, tmp_path, top):
    with zipfile.ZipFile(tmp_path / "blog.zip", "w") as packed:
        packed.writestr(f"{top}_posts/a.md", post("{% kbd Esc %} ![](/cup.png)", title="A", date=DATE))
        packed.writestr(f"{top}cup.png", picture())
    report = run_import(app, tmp_path / "blog.zip")
    assert (report.format, reader.title("/2021/03/04/a/"), report.missing_images) == ("Hexo", "A", [])
    assert "addresses follow Hexo's defaults" in report.notes[0].detail
    blog("hexo", config="url: https://old.example\npermalink: p/:title/")
    assert reader.title("/p/a/") == reader.article("A").title  # still one article


@pytest.mark.parametrize(
    ("config", "fields"),
    [
        ("module: {mounts: [{source: content, target: content, excludeFiles: 'posts/**'}]}", {}),
        ("module: {mounts: [{source: content, target: content, includeFiles: ['open/**']}]}", {}),
        ("disableKinds: [page]", {}),
        ("roles: {guest: {}, member: {}}", {"sites": {"matrix": {"roles": ["member"]}}}),
    ],
)
def test_rarer_ways_in_which_hugo_withholds_a_post(blog, reader, config, fields):
    blog("hugo", config=config, **fields)
    assert reader.states().get("A", "draft") == "draft"


@pytest.mark.parametrize(
    ("config", "state"),
    [
        ("", "draft"),
        ("module.hugoVersion.min = '0.99.1'", "draft"),
        ("module.hugoVersion.min = 'v0.123.0'", "published"),
        ("pagination.pagerSize = 5", "published"),
    ],
)
def test_a_draft_section_hides_its_posts_if_hugo_may_have_been_old(move_in, reader, config, state):
    section = {"content/s/_index.md": post("", draft=True), "content/s/cup.png": picture()}
    report = move_in({"hugo.toml": config, "content/s/a.md": post(title="A"), **section})
    assert (reader.states(), reader.misses("/s/cup.png")) == ({"A": state}, True)
    assert "the section is withheld" in report.notes[0].detail


@pytest.mark.parametrize(
    ("generator", "config", "page"),
    [
        (
            "hugo",
            "menus: {main: [{name: Plan, pageRef: /plan}, {name: Old, url: /plan/}]}",
            "content/plan.md",
        ),
        ("jekyll", "header_pages: [plan.md]", "plan.md"),
    ],
)
def test_a_menu_does_not_name_a_draft(app, blog, generator, config, page):
    blog(generator, config=config, files={page: post(title="Plan", draft=True)})
    assert app.site.current.menu == ()
