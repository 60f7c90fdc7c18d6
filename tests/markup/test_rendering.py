import re

import pytest
from lxml import html as lxml_html

from inkseek.markup import Heading, ImageInfo, render


def tree(markdown, **options):
    return lxml_html.fragment_fromstring(render(markdown, **options).html, create_parent="div")


def texts(markdown, selector):
    return [element.text_content() for element in tree(markdown).xpath(selector)]


def test_emphasis_may_end_in_chinese_punctuation():
    markdown = "**提醒：**记得保存。\n\n她写了**《围城》**书评。\n\n`**不变：**文字`"
    assert texts(markdown, "//strong") == ["提醒：", "《围城》"]
    assert texts(markdown, "//p") == ["提醒：记得保存。", "她写了《围城》书评。", "**不变：**文字"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_line_break_is_a_space_only_where_the_script_uses_spaces(newline):
    markdown = "天亮了，\n**我们**走\n吧！\nOK\n\nthe sun\nrose\n\n안녕\n하세요\n\n```\n一\n二\n```".replace(
        "\n", newline
    )
    assert texts(markdown, "//p") == ["天亮了，我们走吧！OK", "the sun\nrose", "안녕\n하세요"]
    assert texts(markdown, "//pre") == ["一\n二\n"]


def test_reading_time_counts_characters_in_chinese_and_words_in_english():
    assert render("河边的柳树已经发了新芽" * 280).minutes == 9
    assert render("one word after another " * 330).minutes == 6
    assert render("").minutes == 1


@pytest.mark.parametrize(
    "prose",
    [
        "价格$5和$6",
        "一个5$，另一个6$。",
        "from $5 to $10",
        "$HOME/$USER",
        "3~5天，7~9天",
        "List<String> and <title> too",
    ],
)
def test_prose_that_looks_like_markup_stays_as_typed(prose):
    assert texts(prose, "//p") == [prose]
    assert render(prose).text == prose
    assert not tree(prose).xpath("//p/*")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_goes_on_after_a_line_with_a_lone_tag(newline):
    markdown = 'One\n\n<br>\n**Two**\n\n<img src="/a.png">\n## Three\n\n```\n\n<br>\n*four*\n```'
    assert texts(markdown.replace("\n", newline), "//strong | //h2 | //pre") == [
        "Two",
        "Three",
        "\n<br>\n*four*\n",
    ]


def test_formulas_become_mathml():
    page = tree("So $a<b$ and $\\text{x<y}$.\n\n$$\nx\n=\n- \\frac12\n$$\n\n```\n$$\nkept\n$$\n```")
    assert [(m.get("display", "inline"), m.text_content()) for m in page.xpath("//math")] == [
        ("inline", "a<b"),
        ("inline", "x<y"),
        ("block", "x=−12"),
    ]
    assert page.xpath("//pre")[0].text_content() == "$$\nkept\n$$\n"


@pytest.mark.parametrize(
    "markdown",
    [
        "$`a=b`$",
        "\\begin{align}\na\n=b\n\\end{align}",
        "$$\n\\begin{equation}\na=b\n\\end{equation}\n$$",
        "So $$\n\\begin{align}\na=b\n\\end{align}\n$$",
    ],
)
def test_other_ways_to_mark_a_formula(markdown):
    assert [text.removesuffix("(1)") for text in texts(f"{markdown}\n\n$$\nc\n$$", "//math | //pre")] == [
        "a=b",
        "c",
    ]


def test_a_broken_formula_shows_its_source():
    assert texts("$x^^2 \\left($", "//code") == ["x^^2 \\left("]


@pytest.mark.parametrize(
    ("markdown", "links"),
    [
        ("见https://example.org/a。后面**粗**", ["https://example.org/a"]),
        (
            "访问https://example.org查看，或www.example.org/b（备用）",
            ["https://example.org", "https://www.example.org/b"],
        ),
        ("https://example.org/wiki/中文 next", ["https://example.org/wiki/中文"]),
        ("(https://example.org/_a_/b_(c)?d=1&e=2).", ["https://example.org/_a_/b_(c)?d=1&e=2"]),
        ("`https://example.org` [https://example.org/a](/~b)", ["/~b"]),
        ("[![a](/a.png) `x` https://example.org/a](/b)", ["/b"]),
        ("_see https://example.org/a_", ["https://example.org/a"]),
    ],
)
def test_bare_addresses_become_links(markdown, links):
    assert tree(markdown).xpath("//a/@href") == links


def test_headings_get_unique_anchors_and_make_the_table_of_contents():
    rendered = render("## Set-up, *again*\n## 安装 Inkseek\n### Set-up, again\n## Chosen {#my.id}")
    assert rendered.toc == [
        Heading(2, "set-up-again", "Set-up, again"),
        Heading(2, "安装-inkseek", "安装 Inkseek"),
        Heading(3, "set-up-again-1", "Set-up, again"),
        Heading(2, "my.id", "Chosen"),
    ]
    assert re.findall(r'<h\d id="(.*?)"', rendered.html) == [heading.id for heading in rendered.toc]


def test_the_title_stays_the_only_first_level_heading():
    assert [(h.level, h.text) for h in render("# One\n## Two").toc] == [(2, "One"), (3, "Two")]
    assert [(h.level, h.text) for h in render("# One\n## Two", title="One").toc] == [(2, "Two")]


def test_authors_ids_and_classes_cannot_be_the_themes():
    page = tree('## More\n\n[go](#more)\n\n<aside id="recommended" class="card alignleft">x</aside>')
    assert page.xpath("//@id") == ["user-more", "user-recommended"]
    assert page.xpath("//p/a/@href") == ["#user-more"]
    assert page.xpath("//aside/@class") == ["user-card alignleft"]


def test_code_is_highlighted_and_keeps_every_character():
    code = '\n\tif a < b: print("<&>")  # 注释\n'
    page = tree(f"```Python title=x\n{code}```\n\n```nosuchlanguage\n{code}```")
    assert [pre.text_content() for pre in page.xpath("//pre")] == [code, code]
    assert [span.text for span in page.xpath("//span[@class='k' or @class='c']")] == ["if", "# 注释"]


def test_tables_footnotes_lists_callouts_and_details():
    page = tree(
        "| a | b |\n|:-|-:|\n| 1 | ~~2~~ |\n\nterm\n: meaning[^n]\n\n- [x] done\n- [ ] open\n\n"
        "> [!WARNING]\n> Hot\n\n<details><summary>More</summary>\n\n*inside*\n\n</details>\n\n[^n]: A note",
        lang="zh",
    )
    assert page.xpath("//td[@align='right']/del/text()") == ["2"]
    assert page.xpath("//dt/text()") == ["term"]
    assert [box.checked for box in page.xpath("//input[@disabled]")] == [True, False]
    assert page.xpath("//div[@class='callout callout-warning']/p/text()") == ["警告", "Hot"]
    assert page.xpath("//details//em/text()") == ["inside"]
    assert page.get_element_by_id(page.xpath("//dd//a/@href")[0][1:]).text_content().split()[:2] == [
        "A",
        "note",
    ]


def test_pictures_get_captions_and_sizes():
    known = {"/a.png": ImageInfo(800, 600, "/small.webp 640w")}
    markdown = '<img src="/icon.png" width="16"> hi\n\n![Alt](/a.png "A <caption>")\n\n![](https://example.org/b.png)'
    page = tree(markdown, images=known.get)
    _, ours, remote = page.xpath("//img")
    assert page.xpath("//figure/figcaption/text()") == ["A <caption>"]
    assert (ours.get("width"), ours.get("height"), ours.get("srcset")) == ("800", "600", "/small.webp 640w")
    assert (remote.get("src"), remote.get("loading")) == ("https://example.org/b.png", "lazy")
    assert render(markdown, images=known.get).first_image == "/a.png"
    assert render(markdown).first_image == "https://example.org/b.png"  # ours is missing
    assert "A <caption>" in render(markdown).text


def test_the_introduction_is_the_opening_prose():
    assert (
        render("## Head\n\n```\ncode\n```\n\nFirst & *best*.[^1]\n\n<!--more-->\n\nRest\n\n[^1]: x").intro
        == "First & best."
    )
    assert render("word " * 100).intro == ("word " * 44).strip() + "…"
    assert render("字" * 300).intro == "字" * 110 + "…"
    assert render("- only\n- a list").intro == "only a list"
