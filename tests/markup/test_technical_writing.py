"""Code blocks, formulas, diagrams, tabs and pictures' attributes."""

import subprocess
import sys
from urllib.parse import unquote

import pytest
from lxml import etree

from inkseek.markup import ImageInfo, render
from inkseek.markup.typesetter import TYPESETTER
from tests.markup.test_rendering import tree

CODE = 'one = """a\nb"""\n\nfour = 4 < 5\n'


@pytest.mark.parametrize(
    ("info", "after", "title", "first", "marked"),
    [
        ("py", "", "", None, []),
        ('py title="a b.py" linenos start=10 hl_lines="1 3-4"', "", "a b.py", 10, [1, 3, 4]),
        ('py {title="a.py",linenos=table,hl_lines=[1,"3-4"],linenostart=10}', "", "a.py", 10, [1, 3, 4]),
        ('py{linenos=false, hl_lines="2", linenostart=5, style=emacs .wide}', "", "", None, [2]),
        ("py a.py mark:10,12-13 first_line:10 line_number:true", "", "a.py", 10, [1, 3, 4]),
        ("py 我的 文件 https://example.org/a.py Download", "", "我的 文件", None, []),
        ('py linenos mark_lines="2 4"', "", "", 1, [2, 4]),
        ("py", "{: file='a/__init__.py' }", "a/__init__.py", None, []),
        ("py linenos", '{: .nolineno file="a&b.py" }', "a&b.py", None, []),
        ("py:a.py", "", "a.py", None, []),
        ("py:line-numbers {2,4} [a.py]", "", "a.py", 1, [2, 4]),
        ("{.py showLineNumbers}", "", "", 1, []),
        ("{.py .numberLines}", "", "", 1, []),
        ("py,no_run,ignore a.py", "", "a.py", None, []),
        ('py title="<b>x</b>" hl_lines="4-999999999"', "", "<b>x</b>", None, [4]),
    ],
)
def test_a_fence_gives_a_title_numbers_and_marks(info, after, title, first, marked):
    page = tree(f"```{info}\n{CODE}```\n{after}\nNext")
    [pre] = page.cssselect(".code-block[data-lang=py] > pre")
    assert pre.text_content() == CODE
    assert pre.cssselect(".s")
    assert "".join(each.text_content() for each in page.cssselect(".code-title")) == title
    assert pre.get("style", "").partition(";")[0] == (f"counter-reset: line {first - 1}" if first else "")
    lines = pre.cssselect(".line")
    assert len(lines) == (4 if first or marked else 0)
    assert [number for number, line in enumerate(lines, 1) if "marked" in line.classes] == marked
    assert [each.text for each in page.cssselect("p")] == ["Next"]


def rows(tex):
    [math] = tree(f"$$\n{tex}\n$$").cssselect("math")
    innermost = math.xpath(".//mtr[not(.//mtr)]") or [math]
    return ["".join(row.text_content().replace("\u2061", "").split()) for row in innermost]


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"a = 1 \\ b = 2 % why", ["a=1", "b=2"]),
        (r"\begin{split}a&=1\\&=2\end{split}", ["a=1", "=2"]),
        (r"\begin{eqnarray}a&=&1\nonumber\\b&=&2\end{eqnarray}", ["a=1", "b=2"]),
        (r"\begin{alignat*}{2}a&=1\end{alignat*}", ["a=1"]),
        (r"\begin{aligned}a&=1\tag{1}\\b&=2\tag{2}\end{aligned}", ["a=1(1)", "b=2(2)"]),
        (r"\\{0, 1\\}^{\*}", ["{0,1}∗"]),
        (r"\boldsymbol{x}\bm{y}\R\Q", ["𝒙𝒚ℝℚ"]),
        (r"\newcommand{\R}[1]{#1#1}\renewcommand\new{b}\R a\new", ["aab"]),
        (r"\DeclareMathOperator{\sgn}{sgn}\sgn x", ["sgnx"]),
        (r"\mathop{\arg\min}\limits_{x} \color{#f00}y", ["argminxy"]),
        (r"\text{if $x<1$ then}\Large y", ["ifx<1theny"]),
        (r"\ce{2H2 + O2 -> 2H2O}", ["2H2+O2⟶2H2O"]),
        (r"\ce{SO4^2- + Na+}", ["SO42−+Na+"]),
    ],
)
def test_formulas_are_drawn_as_in_katex(tex, expected):
    assert rows(tex) == expected


def test_aligned_boxed_and_cancelled_formulas_have_their_shape():
    page = tree(r"$$\begin{aligned}a&=\boxed{1}\\b&=\cancel{2}\end{aligned}$$")
    assert [cell.get("style").split(";")[0] for cell in page.cssselect("mtr:first-child > mtd")] == [
        "text-align: right",
        "text-align: left",
    ]
    assert page.xpath("//menclose/@notation") == ["box", "updiagonalstrike"]


def test_a_tag_stands_apart_and_can_be_referred_to_beforehand():
    page = tree(r"See $\eqref{e}$. $$\tag{7} x=1 \label{e}$$")
    [link] = page.cssselect("math a")
    assert link.text == page.get_element_by_id(link.get("href")[1:]).text_content() == "(7)"
    assert [cell.text_content() for cell in page.cssselect("mtd")] == ["", "x=1", "(7)"]


@pytest.mark.parametrize(
    "tex", [r"\nosuch{<b>}", r"\eqref{none}", r"\ce{A ->[heat] B}", "x" * 10_001], ids=len
)
def test_a_formula_that_cannot_be_drawn_is_shown_as_typed_and_reported(tex):
    markdown = f"${tex}$ and $y$"
    page = tree(markdown)
    assert [each.text_content() for each in page.cssselect(".math-error, math")] == [tex, "y"]
    [warning] = render(markdown).warnings
    assert tex[:50] in warning


def test_a_macro_that_grows_without_end_harms_no_other_article():
    rendered = render(r"$\def\a#1{\a{#1#1}}\a x$")
    assert ("math-error" in rendered.html, len(rendered.warnings)) == (True, 1)
    assert tree("$y$").cssselect("math")


def test_drawing_goes_on_after_its_process_has_ended():
    render("$x$")
    TYPESETTER._child.stop()
    assert tree("$y$").cssselect("math")


def test_a_diagram_is_a_picture_and_a_broken_one_stays_code():
    markdown = "```mermaid\nflowchart LR\nA[开始]-->|a & b|B{End}\n```\n\n```mermaid\nnonsense\n```"
    page, rendered = tree(markdown), render(markdown)
    [picture] = page.cssselect(".diagram > img")
    svg = etree.fromstring(unquote(picture.get("src").removeprefix("data:image/svg+xml,")))
    assert {"开始", "a & b", "End"} <= set(svg.itertext())
    assert set(picture.get("alt").split(", ")) == {"开始", "a & b", "End"}
    assert picture.get("width") == svg.get("width")
    assert [pre.text_content() for pre in page.cssselect("pre")] == ["nonsense\n"]
    assert ["nonsense" in warning for warning in rendered.warnings] == [True]
    assert rendered.first_image is None


def test_the_process_that_renders_loads_no_drawing_library():
    program = (
        "import sys; from inkseek.markup import render;"
        "html = render('$x$\\n```mermaid\\npie\\n\"a\": 1\\n```').html;"
        "print('<math' in html, '<img' in html, {'mmdr', 'math_core'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True True set()\n"


def test_one_tab_of_each_group_is_open():
    def tabs(*bodies):
        inside = "".join(
            f"<details{flag}><summary>T</summary>\n\n{body}\n\n</details>\n" for flag, body in bodies
        )
        return f'<div class="tabs">\n{inside}</div>'

    inner = tabs(("", "a"), (" open", "b"), (" open", "c"))
    page = tree(tabs(("", inner), ("", "<details><summary>Folded</summary>x</details>")))
    assert [(each.get("name"), "open" in each.attrib) for each in page.cssselect("details")] == [
        ("ink-tabs-1", True),
        ("ink-tabs-2", False),
        ("ink-tabs-2", True),
        ("ink-tabs-2", False),
        ("ink-tabs-1", False),
        (None, False),
    ]


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("{width=300 .light}", ("300", "150", "light")),
        ('{: width="300" .dark .shadow }', ("300", "150", "dark")),
        ('{: h="100px" }{: .left onload="x" }', ("200", "100", "alignleft")),
        ("{width=50%}", ("50%", None, None)),
    ],
)
def test_a_picture_takes_a_size_and_a_colour_scheme(listed, expected):
    page = tree(f'![a](/a.png "Caption"){listed}', images={"/a.png": ImageInfo(800, 400)}.get)
    [picture] = page.cssselect("figure > img")
    assert tuple(map(picture.get, ("width", "height", "class"))) == expected
    assert (page.text_content().strip(), picture.get("onload")) == ("Caption", None)


def test_prose_in_braces_after_a_picture_stays():
    assert render("![a](/a.png){see below}").text == "{see below}"


@pytest.mark.parametrize(
    ("source", "text", "formulas"),
    [
        (r"设\(a_1<b_2\)和\( n \)2", "设a1<b2和n2", [None, None]),
        (r"$5和\(x^2\)，`\(x^2\)`", r"$5和x2，\(x^2\)", [None]),
        ("\\[ \\alpha \\]\n\n```sh\nsed 's/ \\(<a\\)//'\n```", r"α sed 's/ \(<a\)//'", ["block"]),
        ("| \\(|x|^2\\) |\n|-|", "|x|2", [None]),
        (r"Docker \(optional\) \(a\_b\) \[my_code\]", "Docker (optional) (a_b) [my_code]", []),
        (r"file\(s\) of \(x^2\) \[1\]", "file(s) of x2 [1]", [None]),
    ],
)
def test_katexs_brackets_make_formulas_except_in_code_and_prose(source, text, formulas):
    page = tree(source)
    assert " ".join(page.text_content().split()) == text
    assert [each.get("display") for each in page.cssselect("math")] == formulas


def test_brackets_in_an_address_or_a_label_are_no_formula():
    page = tree(r"[a](/b-\(c_d\)) ![\(y^2\)](e.png)")
    assert page.xpath("//@href | //@alt") == ["/b-(c_d)", r"\(y^2\)"]


@pytest.mark.parametrize(
    ("tex", "coloured"),
    [
        (r"\textcolor{#00f}{a}b", [("#0000FF", "a")]),
        (r"a\color{darkgreen}b", [("#006400", "b")]),
        (r"\textcolor{green}{a\textcolor{#123456}b}c", [("#008000", "ab"), ("#123456", "b")]),
    ],
)
def test_formulas_take_the_colours_of_css(tex, coloured):
    found = tree(f"${tex}$").cssselect("[style^=color]")
    assert [(each.get("style")[6:13], each.text_content()) for each in found] == coloured


@pytest.mark.parametrize("opening", ["%%{init: {'theme': 'NAME'}}%%", "---\nconfig:\n  theme: NAME\n---"])
def test_a_diagram_with_a_dark_theme_is_drawn_for_the_page(opening):
    dark, default = (
        tree(f"```mermaid\n{opening.replace('NAME', name)}\ngraph LR\nA[theme: dark]-->B\n```").find(".//img")
        for name in ("dark", "default")
    )
    assert dark.get("src") == default.get("src")
    assert "theme: dark" in dark.get("alt")
