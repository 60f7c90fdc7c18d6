import pytest

from tests.importers.blogs import picture, post

pytestmark = pytest.mark.embedded


@pytest.fixture
def shown(move_in, reader):
    def show(body, xpath, files=(), **options):
        page = {
            "content/p/a/index.md": post(body, title="A", mood="calm"),
            "content/p/a/my pic.png": picture(),
        }
        show.report = move_in({"hugo.toml": "", **page, **dict(files)}, **options)
        return reader.texts("A", xpath)

    return show


@pytest.mark.parametrize(
    ("body", "xpath", "expected"),
    [
        (
            '{{< highlight go "linenos=table" >}}\na := 1\n{{< /highlight >}}',
            "//pre[@data-lang='go']",
            ["a := 1"],
        ),
        ('{{< figure src="my pic.png" title="T" caption="A *cup*" >}}', "//figcaption//em", ["cup"]),
        ("{{< youtube abc >}}", "//iframe/@src", ["https://www.youtube-nocookie.com/embed/abc"]),
        ('{{< x user="me" id="12" >}}', "//a/@href", ["https://x.com/me/status/12"]),
        ("{{< gist me 1a2b >}}", "//a/@href", ["https://gist.github.com/me/1a2b"]),
        ('{{< details summary="More" >}}\n**Hi**\n{{< /details >}}', "//details/*", ["More", "Hi"]),
        ("Be {{< param mood >}}.{{% comment %}}Note to self{{% /comment %}}", "//p", ["Be calm."]),
        ("`{{</* figure */>}}`", "//code", ["{{< figure >}}"]),
        ("{{< listing yaml >}}\n# a: *b*\n```\n{{< / listing >}}", "//pre", ["# a: *b*\n```"]),
        (
            '{{< pic\n  link="./my pic.png"\n  caption="Cup" >}}',
            "//img[contains(@src, '/media/')]/@alt",
            [""],
        ),
        ('{{< admonition warning "Hot" >}}\nMind it.\n{{< /admonition >}}', "//div/p", ["Hot", "Mind it."]),
        (
            "{{< quote author=Ada >}}\nOne.\n\nTwo.\n{{< /quote >}}",
            "//blockquote/p",
            ["One.", "Two.", "— Ada"],
        ),
        (
            '{{< tabs >}}\n{{< tab name="Go" >}}\nText\n{{< /tab >}}\n{{< /tabs >}}',
            "//*[@class='tabs']//summary | //*[@class='tabs']//p",
            ["Go", "Text"],
        ),
        (
            '{{< button href="https://x.example/" >}}Go{{< /button >}}',
            "//a[@href='https://x.example/']",
            ["Go"],
        ),
        ("An {{<gloss>}}old{{</gloss>}} word {{< star />}}", "//p", ["An old word [star]"]),
        ('{{< badge text="New here" size=3 >}}', "//p", ["[badge] New here"]),
        ("{{% expand Python %}}\nA *snake*.\n{{% /expand %}}", "//details//em", ["snake"]),
        ('{{% hugo-encryptor "pass word" %}}\nHush\n{{% /hugo-encryptor %}}', "//p", ["[hugo-encryptor]"]),
        ("{{< spoiler he was 42 >}}", "//p", ["[spoiler] he was 42"]),
        ("{{< rawhtml >}}\n<p>\n    a\n\n    <b>b</b>\n</p>\n{{< /rawhtml >}}", "//p/b | //pre", ["b"]),
        ("An unclosed {{< mark", "//p", ["An unclosed {{< mark"]),
    ],
)
def test_shortcodes_leave_a_readable_page(shown, body, xpath, expected):
    assert shown(body, xpath) == expected


@pytest.mark.parametrize(
    ("body", "xpath"),
    [
        (
            "1. Run:\n\n    {{< text bash >}}\n    if x:\n      y\n    {{< /text >}}\n\n1. Done",
            "//ol/li[1]/div/pre",
        ),
        ("- Run: {{< text bash >}}\nif x:\n  y\n{{< /text >}} and go\n- Done", "//ul/li[1]/div/pre"),
        ("Run:\n\n      {{< text bash >}}\n      if x:\n        y\n      {{< /text >}}", "/div/div/pre"),
        (
            "- a\n\n  {{< tip >}}\n  {{< text bash >}}\n  if x:\n    y\n  {{< /text >}}\n  {{< /tip >}}",
            "//li/div/div/pre",
        ),
    ],
)
def test_code_keeps_its_place_and_indentation(shown, body, xpath):
    assert shown(body, xpath) == ["if x:\n  y"]


def test_unknown_ones_are_counted_and_can_be_mapped(shown):
    body = "{{< repo >}} and {{< repo >}}, {{< ruby 漢字 note=kanji >}}"
    assert shown(body, "//p")[0].startswith("[repo] and [repo], [ruby] 漢字")
    assert shown.report.unknown_shortcodes == {"repo": 2, "ruby": 1}
    assert "[shortcodes]" in "\n".join(shown.report.lines())
    templates = {"repo": "*here*", "ruby": "{0} ({note})"}
    assert shown(body, "//p", shortcodes=templates) == ["here and here, 漢字 (kanji)"]
    assert (shown.report.updated, shown.report.unknown_shortcodes) == (1, {})


def test_a_simple_template_of_the_sites_own_is_used(shown):
    files = {"layouts/shortcodes/key.html": "<kbd>{{ .Get 0 }}</kbd> {{ .Inner | markdownify }}"}
    assert shown("Press {{< key Esc >}}twice{{< /key >}}", "//p | //kbd", files) == ["Press Esc twice", "Esc"]


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ("warning An important note on the red light", "An important note on the red light"),
        ("info no-icon Save 50% today", "Save 50% today"),
        ('question "Why?" false', "Why?"),
        ('"Take care" warning', "Take care"),
    ],
)
def test_a_title_keeps_the_words_that_are_also_names_of_styles(shown, arguments, title):
    assert shown(f"{{{{< admonition {arguments} >}}}}\nText\n{{{{< /admonition >}}}}", "//p") == [
        title,
        "Text",
    ]


def test_a_button_keeps_its_address_when_its_label_has_a_line_of_its_own(shown):
    body = '{{< button href="https://a.example/" >}}\nGo\n{{< /button >}}'
    assert shown(body, "//a[.='Go']/@href") == ["https://a.example/"]


def test_a_switch_in_the_front_matter_is_not_taken_for_text(move_in, reader):
    move_in({"a.md": post(title="A", excerpt=False, intro="Short.", author=True, tags=False, series=False)})
    article = reader.article("A")
    assert (article.summary, article.author, list(article.tags)) == ("Short.", "", [])
