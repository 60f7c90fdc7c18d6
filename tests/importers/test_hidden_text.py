"""Text that stood in a post's source, and that the old site's readers never saw."""

import pytest

from tests.importers.blogs import item, post, wxr

pytestmark = pytest.mark.embedded

SITES = {
    "hugo": ({"hugo.toml": ""}, "content/posts/a.md"),
    "hexo": ({"_config.yml": "source_dir: source"}, "source/_posts/a.md"),
    "jekyll": ({"_config.yml": "beta: false\nlevel: 2"}, "_posts/2024-01-02-a.md"),
    "vault": ({".obsidian/app.json": "{}"}, "a.md"),
    "folder": ({}, "a.md"),
}


@pytest.fixture
def seen(move_in, reader):
    def see(site, body, files=()):
        others, name = SITES[site]
        text = post(body, title="A", date="2024-01-02", tags=["tea"])
        see.report = move_in({**others, **dict(files), name: text})
        return " ".join(reader.body("A").text_content().split())

    return see


@pytest.mark.parametrize(
    ("site", "body", "expected"),
    [
        ("vault", "a %% x `y` z %% b", "a b"),
        ("vault", "a\n\n%%\nx\n```\ny\n```\n%%\n\nb", "a b"),
        ("vault", "a `%%` b\n\n%% never closed\n\nx", "a %% b"),
        ("folder", "a %% x %% b, 100%% or 50%%", "a b, 100%% or 50%%"),
        ("hexo", "a {#x y#} b {# x `y` z #} c", "a b c"),
        ("hexo", "a\n\n{#\nx\n```js\ny\n```\n#}\n\nb", "a b"),
        ("hexo", "`{# a #}` {% raw %}{# b #}{% endraw %} {# x #}", "{# a #} {# b #}"),
        ("hexo", "a {% if false %}x{% endif %} {% if false %}x{% else %}b{% endif %}", "a b"),
        (
            "hexo",
            "{% linkgrid %}\nA | https://a.example | b | /a.png\n% X | /x | y\n{% endlinkgrid %}",
            "A b",
        ),
        ("jekyll", "a\n\n{::comment}\nx `y`\n{: .note}\n{:/comment}\n\nb", "a b"),
        ("hugo", "a <!-- {{< note >}}x{{< /note >}} --> b", "a b"),
        ("hugo", "a <!-- x\n{{< mermaid >}}\nx --> y\n{{< /mermaid >}}\n--> b", "a b"),
        ("hugo", "a\n\n<!--\n{{< note >}}x{{< /note >}}\n-->\n\nb", "a b"),
        (
            "hugo",
            '{{< lock password="x" >}}y{{< /lock >}} {{< private >}}x{{< /private >}}',
            "[lock] [private]",
        ),
    ],
)
def test_comments_and_locked_text_stay_out_of_sight(seen, site, body, expected):
    assert seen(site, body) == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ if .Inner }}{{ end }}", "a b"),
        ("{{/* For notes. */}}{{- $_ := .Inner -}}", "a b"),
        ("<!-- {{ .Inner }} -->", "a b"),
        ("{{ if hugo.IsServer }}<b>{{ .Inner }}</b>{{ end }}", "a b"),
        ("{{ if not hugo.IsProduction }}{{ .Inner }}{{ end }}", "a b"),
        ("{{ with .Inner }}{{ . }}{{ end }}", "a x b"),
        ("{{ if hugo.IsServer }}!{{ else }}{{ .Inner }}{{ end }}", "a x b"),
        ('{{ $_ := .Page.Store.Set "later" .Inner }}', "a x b"),
    ],
)
def test_a_hugo_shortcode_that_prints_nothing_hides_its_body(seen, template, expected):
    files = {"layouts/shortcodes/todo.html": template}
    assert seen("hugo", "a {{< todo >}}x{{< /todo >}} b", files) == expected
    assert bool(seen.report.not_converted) == (expected == "a b")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("jekyll.environment != 'production' and page.title", "no"),
        ("site.beta or page.missing", "no"),
        ("site.beta or page.title == 'A'", "yes"),
        ("site.beta and site.posts", "no"),
        ("true or false and false", "yes"),
        ("false and false or true", "no"),
        ("page.tags contains 'te'", "no"),
        ("page.tags contains 'tea'", "yes"),
        ("page.title == 'A or B'", "no"),
        ("site.level>10", "no"),
        ("site.level >= 2", "yes"),
    ],
)
def test_liquid_conditions_are_judged_as_jekyll_judges_them(seen, condition, expected):
    assert seen("jekyll", f"{{% if {condition} %}}yes{{% else %}}no{{% endif %}}") == expected


@pytest.mark.parametrize(("values", "expected"), [("1", "other"), ("1, 2", "hit"), ("2 or 3", "hit")])
def test_a_liquid_case_shows_one_branch(seen, values, expected):
    body = (
        f"{{% case site.level %}}{{% when 0 %}}zero{{% when {values} %}}hit{{% else %}}other{{% endcase %}}"
    )
    assert seen("jekyll", body) == expected


def test_more_spellings_of_a_withheld_post_make_drafts(move_in, reader):
    signs = {"isDraft": True, "public": False, "dg-publish": False, "password": 0}
    move_in({f"{name}.md": post(title=name, **{name: value}) for name, value in signs.items()})
    assert reader.states() == dict.fromkeys(signs, "draft")


def test_wordpress_shortcodes_that_lock_text_are_known_in_any_spelling(move_in, reader):
    locks = ["回复可见", "loginview", "vipshow", "emaillocker", "ismember", "admin_only", "wxpay", "gzh2v"]
    locks += ['wechat key="1"', "if logged_in"]
    body = (
        " ".join(f"[{lock}]SECRET[/{lock.split()[0]}]" for lock in locks) + "<pre>[hide]SECRET[/hide]</pre>"
    )
    body += " ".join(f"[{name}]open[/{name}]" for name in ("mobile_only", "team_member", "blocker", "提示"))
    move_in({"export.xml": wxr(item(1, "A", body))})
    assert "SECRET" not in reader.article("A").body
    assert reader.article("A").body.count("open") == 4


def test_reusable_blocks_within_reusable_blocks_are_filled_in(move_in, reader):
    def reused(id):
        return f'<!-- wp:block {{"ref":{id}}} /-->'

    hidden = '<!-- wp:paragraph {"metadata":{"blockVisibility":false}} --><p>x</p><!-- /wp:paragraph -->'
    blocks = {2: f"<p>a</p>{reused(3)}", 3: f"<p>b</p>{hidden}", 4: reused(4) * 2}
    items = (item(id, "Block", text, post_type="wp_block") for id, text in blocks.items())
    move_in({"export.xml": wxr(item(1, "A", reused(2)), item(5, "Loop", reused(4)), *items)})
    assert reader.texts("A", "//p") == ["a", "b"]
    assert reader.states()["Loop"] == "published"
