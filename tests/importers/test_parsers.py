"""Whatever a file holds, it is imported or refused for a reason that its author can act on."""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from inkseek.errors import BadInput
from inkseek.importers import html, markdown
from inkseek.importers.dates import parse_date
from inkseek.importers.files import frontmatter
from inkseek.markup import render
from tests.importers.blogs import ghost, item, wxr

MARKS = r"""
    {{< >}} {{% %}} {{</* */>}} {% %} {{ }} {: {# #} {.a / end = " ' | |- , [code] [/code] figure ref img
    link include include_code post_link assign gallery caption if else page.title == x <p> </p> <pre>
    <!-- --> < > [ ] ]( ) ![ [!tip] // # ` ``` $$ $latex \ \( \) % ? .. a.png &#8; 茶 ² 1"""
PIECES = (*MARKS.split(), "<a href=", "<img src=", " ", " ", "\n", "\n\n", "    ", "- ", "> ")
PIECES += ("{{< tip >}}", "{{< /tip >}}", "{% note %}", "{% endnote %}", "{% raw %}", "{% endraw %}")
KEYS = ("title", "date", "tags", "categories", "slug", "url", "permalink", "aliases", "cover", "lang")
KEYS += ("build", "params", "math", "resources", "photos")
VALUES = ("", "~", "x", "[]", "{}", "[[a], {b: c}]", "{a: [1]}", "true", "0", "../..", "//x", "http://[")
VALUES += ("%00", "a:b")
VALUES += ("2020-13-01", "0001-01-02", "9999-12-31 23:59 -1200", "!!binary eA==", '"\\0"', '"\\ud800"')

soup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
heads = st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), max_size=3)
seeded = settings(
    derandomize=True,
    deadline=None,
    max_examples=int(os.environ.get("TEST_FUZZ_EXAMPLES", "25")),
    suppress_health_check=list(HealthCheck),
)


@pytest.mark.embedded
@pytest.mark.parametrize(
    "file", ["content/p/a.md", "source/_posts/a.md", "_posts/2020-01-01-a.md", "a.md", "a.xml", "a.json"]
)
@seeded
@given(head=heads, body=soup)
def test_any_post_is_accounted_for(move_in, file, head, body):
    text = "---\n" + "".join(f"{key}: {value}\n" for key, value in head.items()) + f"---\n{body}"
    exports = {
        "a.xml": wxr(item(1, "A", body.replace("]]>", ""))),
        "a.json": ghost({"slug": "a", "html": body}),
    }
    config = {"hugo.toml": ""} if file.startswith("content") else {}
    report = move_in({file: exports.get(file, text), **config}, dry_run=True)
    assert report.created + len(report.skipped) == 1
    assert not [remark for remark in report.skipped if remark.detail.startswith("malformed")]


@seeded
@given(
    st.lists(
        st.sampled_from((*PIECES, "---\n", "+++\n", ";;;\n", "a: ", "&a ", "*a", '{"a"')), max_size=12
    ).map("".join)
)
def test_front_matter_leaves_the_rest_as_the_body(text):
    with suppress(BadInput):
        assert text.endswith(frontmatter.split(text)[1])


@seeded
@given(soup)
def test_splitting_off_code_loses_nothing(text):
    assert "".join(piece for piece, _ in markdown.split_code(text)) == text


@seeded
@given(
    st.lists(st.sampled_from([*"*_`#[]()!$~|\\-+=.&1 a茶", "&lt;", "&gt;"]), min_size=1, max_size=20).map(
        "".join
    )
)
def test_text_in_html_stays_the_same_text(text):
    assert render(html.to_markdown(f"<p>{text}</p>")).text.split() == html.to_text(text).split()


@pytest.mark.parametrize(
    "text",
    [
        "2021-03-04T16:05:00Z",
        "2021-03-04 11:05:00 -0500",
        "2021-03-05 00:05:00 +0800 CST",
        "2021/3/5 0:05",
        "2021年3月5日 00:05",
        "2021-03-05 12:05 am",
        "Thu, 04 Mar 2021 16:05:00 +0000",
        "1614873900",
        "Thu Mar  4 16:05:00 UTC 2021",
        "2021-03-04 08:05:00 PST",
        "March 5th, 2021 12:05 AM",
        "4 March 2021, 4:05 pm UTC",
        "Fri Mar 05 2021 00:05:00 GMT+0800 (China Standard Time)",
    ],
)
def test_dates_as_people_write_them(text):
    assert parse_date(text, timezone(timedelta(hours=8))) == datetime(2021, 3, 4, 16, 5, tzinfo=UTC)


def test_control_characters_in_html_cost_no_post():
    assert html.to_markdown("茶\b&#8;叶<p>a</p>&#x1f;b&#10;c") == "茶叶\n\na\n\nb\nc\n"


inline_html = st.recursive(
    st.sampled_from(["a", "b:", "(c)", "*", "茶：", "&lt;", "<br>"]),
    lambda inner: st.builds(
        "<{0}>{1}{2}</{0}>".format, st.sampled_from(["b", "em", "del", "code"]), inner, inner
    ),
    max_leaves=5,
)


@seeded
@example(["<b>Note:</b>", "x"])
@given(st.lists(inline_html, min_size=1, max_size=3))
def test_emphasis_in_html_leaves_no_marks_in_the_text(pieces):
    paragraph = f"<p>x{''.join(pieces)}</p>"
    converted = html.to_markdown(f"<p><b>Plain</b></p>{paragraph}")
    assert converted.startswith("**Plain**")
    assert "".join(render(converted).text.split()) == "Plain" + html.to_text(paragraph).replace(" ", "")


@pytest.mark.parametrize(
    "hidden",
    ["<div hidden><p>secret</p></div>", "<p hidden>secret</p>", '<pre style="display:none">secret</pre>'],
)
def test_hidden_html_stays_hidden_as_markdown(hidden):
    assert render(html.to_markdown(f"{hidden}<p>Shown</p>")).text == "Shown"
