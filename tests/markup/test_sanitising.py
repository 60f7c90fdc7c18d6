import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html as lxml_html

from inkseek.errors import TooLarge
from inkseek.markup import render


def test_active_content_is_removed_and_reported():
    rendered = render(
        "<script>run()</script>\n\n"
        '<p title="a<b" onclick="run()" style="position:fixed;color:red">Text</p>\n\n'
        '[link](javascript:run()) <a href=" DATA:text/html,x">data</a>\n\n<form><input name="card"></form>'
    )
    assert "run()" not in rendered.html
    assert '<p title="a&lt;b" style="color:red">Text</p>' in rendered.html
    assert "<a>link</a> <a>data</a>" in rendered.html
    assert {
        "<script>",
        "<form>",
        "<input>",
        "onclick attribute",
        "javascript: address",
        "data: address",
    } <= set(rendered.removed)


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden><div>secret</div><br>secret</div>",
        '<div class="lock" STYLE="color: red; DISPLAY : none">\n\n## secret\n\n- secret\n\n</div>',
        "<section hidden='hidden'><p hidden>secret<p>secret</section>",
        '<span style="visibility:hidden">secret</span>',
        '<img src="/secret.png" style="display:none">',
        "<footer hidden><footer>secret</footer><p>secret</footer>",
        '<nav style="display:none">\n\n## secret\n\n</nav>',
        '<div hidden><iframe src="https://example.org/secret"></div>secret</iframe>secret</div>',
    ],
)
def test_what_its_author_hid_is_in_neither_the_page_nor_the_text(hidden):
    rendered = render(f"Before\n\n{hidden}\n\nAfter")
    assert "secret" not in rendered.html + rendered.intro
    assert (rendered.text, rendered.toc, rendered.removed) == ("Before\nAfter", [], ["hidden elements"])


@pytest.mark.parametrize("tag", ["label", "form", "textarea", "my-note", "o:p", "Header"])
def test_a_tag_that_is_itself_removed_takes_its_hidden_text_along(tag):
    rendered = render(f"<div><{tag}>One</{tag}> <{tag} hidden>secret</{tag}> Two</div>")
    assert " ".join(rendered.html.split()) == "<div>One Two</div>"


def test_what_only_resembles_a_hidden_element_is_shown():
    rendered = render(
        '<p aria-hidden="true" title="is hidden" style="overflow: hidden">One</p>\n\n'
        '<div hidden="until-found">Two</div>\n\n`<b hidden>`'
    )
    assert (rendered.text, rendered.removed) == ("One\nTwo\n<b hidden>", [])
    assert " hidden=" not in rendered.html


def test_plain_markdown_reports_nothing():
    assert (
        render(
            "# A\n\n- [ ] b[^1] $x$\n\n| c |\n|:-:|\n\n```math\ny\n```\n\n3. ![d](e 'f')\n\n[^1]: g"
        ).removed
        == []
    )


def test_video_and_https_frames_are_kept():
    rendered = render(
        '<iframe src="//player.example.org/v?a=1&b=2" srcdoc="x" sandbox="allow-top-navigation"/>\n\n'
        '<video src="https://example.org/v.mp4"></video>\n\n<iframe src="http://example.org/old"></iframe>\n\nEnd'
    )
    page = lxml_html.fragment_fromstring(rendered.html, create_parent="div")
    (frame,) = page.xpath("//iframe")
    assert frame.get("src") == "https://player.example.org/v?a=1&b=2"
    assert frame.get("sandbox") == "allow-scripts allow-same-origin allow-popups allow-presentation"
    assert frame.get("srcdoc") is None
    assert page.xpath("//video[@controls]/@src") == ["https://example.org/v.mp4"]
    assert page.xpath("//a/@href") == ["http://example.org/old"]
    assert rendered.removed == ["<iframe> without https"]
    assert rendered.text.endswith("End")


def test_an_unclosed_frame_swallows_nothing():
    assert render('<iframe src="https://example.org">\n\nStill here').text == "Still here"


@pytest.mark.parametrize("markdown", ["<div>" * 50_000, "> " * 5_000 + "<b>" * 5_000, ">" * 500_000], ids=len)
def test_endless_nesting_is_refused(markdown):
    with pytest.raises(TooLarge, match="nests more than"):
        render(markdown)


def test_an_endless_definition_list_is_refused():
    with pytest.raises(TooLarge, match="definitions"):
        render("term\n: meaning\n\n" * 6000)


PIECES = [
    *[
        "<",
        ">",
        '"',
        "'",
        "`",
        "$",
        "$$\n",
        "\n",
        "\n\n",
        " ",
        "=",
        "&",
        "&lt;",
        "中",
        "。",
        "## ",
        "{#",
        "}",
        "```js\n",
    ],
    *[
        "<iframe src=https://example.org>",
        "</iframe>",
        "<script>",
        "</script>",
        "<math>",
        "<svg>",
        "<mtext>",
        "<table>",
    ],
    *[
        "<img src=/a title=",
        "<p title=",
        "<h2 id=",
        "</h2>",
        "<pre><code>",
        "</code></pre>",
        " onload=x ",
        "<a href=",
    ],
    *[
        "javascript:x",
        "https://example.org/",
        "![a](/b ",
        ")",
        "\\text{",
        "\\href{",
        "\\tag{",
        "\\label{",
        "\\eqref{",
        "\\operatorname{",
        "```mermaid\n",
        "{: ",
        "<div class=tabs>",
        "<details>",
        "</div>",
        "<!--more-->",
        "<input ",
        "[^a]",
    ],
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_mix_of_markup_lets_a_script_through(markdown):
    for element in lxml_html.fragment_fromstring(render(markdown).html, create_parent="div").iter():
        assert element.tag not in ("script", "svg", "style", "h1")
        assert not any(name.startswith("on") for name in element.attrib)
        assert not element.get("href", "").startswith("javascript:")
        assert element.tag != "iframe" or (element.get("sandbox") and not element.text)
