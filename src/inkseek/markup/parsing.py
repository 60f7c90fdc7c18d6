"""Markdown to raw HTML, by comrak, steered around the places where it misreads ordinary prose."""

import re
from urllib.parse import quote

import comrak

from inkseek import limits
from inkseek.errors import TooLarge
from inkseek.markup import bracketed
from inkseek.markup.prose import BARE_URL
from inkseek.messages import Message

EXTENSIONS = comrak.ExtensionOptions()
EXTENSIONS.alerts = True
EXTENSIONS.cjk_friendly_emphasis = True
EXTENSIONS.description_lists = True
EXTENSIONS.footnotes = True
EXTENSIONS.math_code = True
EXTENSIONS.math_dollars = True
EXTENSIONS.strikethrough = True
EXTENSIONS.table = True
EXTENSIONS.tasklist = True
OUTPUT = comrak.RenderOptions()
OUTPUT.unsafe_ = True  # the sanitiser decides
OUTPUT.full_info_string = True  # what follows a fence's language arrives as `data-meta`

# Unicode's noncharacters stand in for marks that the parser must take as text.
MASKS = {"~": "\ufdd0", "_": "\ufdd1", "$": "\ufdd2", "": "\ufdd3"}
LONE_TILDE = re.compile(r"~(?<![~\\]~)(?!~)")  # 3~5天，7~9天 is two ranges, not a deletion
MARK_IN_URL = re.compile(r"(?<=[/=-])_+(?=[^\W_])|\$(?=[a-z])")
KRAMDOWN_ATTRIBUTES = re.compile(r"\{:[^{}\n]*\}")  # {: file="__init__.py" } holds no emphasis
# CommonMark would take the whole paragraph after such a line for HTML, and show its Markdown as typed.
LONE_TAG = re.compile(r"\n\n(?=<(?:br|img)\b[^<>\n]*>[ \t]*\n[^<\s])", re.IGNORECASE)

DEFINITION = re.compile(r"\n[ \t>]*+:[ \t]")
FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?!.*`)|~{3,})(.*)")
FORMULA_EDGE = re.compile(
    r"([ \t>]*)(\$\$|\\[\[\]]|\\(?:begin|end)\{(?:equation|align|gather|eqnarray|multline)\*?\})[ \t]*"
)
QUOTED_FORMULA = re.compile(r'<code( data-math-style="inline">[^<]*)</code>')  # written as $`x`$
INFO_FIRST = re.compile(r'<code( data-meta="[^"]*")( class="[^"]*")>')  # comrak's order of the two is random


def parse(markdown: str) -> str:
    source = markdown.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if len(DEFINITION.findall(source)) > limits.DEFINITION_COUNT:  # comrak's time for them is quadratic
        raise TooLarge(
            Message(
                "A text may hold {most} definitions (lines that start with ':').",
                most=limits.DEFINITION_COUNT,
            )
        )
    if ">" * limits.HTML_DEPTH in source:  # its time for nested quotations is quadratic too
        raise TooLarge(Message("The text nests more than {most} quotations.", most=limits.HTML_DEPTH))
    if "$$" in source or "\\[\n" in source or "\\begin{" in source:
        source = _fence_formulas(source)
    source = LONE_TILDE.sub(MASKS["~"], bracketed.hide(source))
    source = LONE_TAG.sub("\n\n" + MASKS[""], source)
    source = BARE_URL.sub(_mask_url, source)
    source = KRAMDOWN_ATTRIBUTES.sub(lambda listed: listed[0].replace("_", MASKS["_"]), source)
    html = comrak.render_markdown(source, EXTENSIONS, None, OUTPUT)
    html = QUOTED_FORMULA.sub(r"<span\1</span>", html)
    html = INFO_FIRST.sub(r"<code\2\1>", html)
    for mark, mask in MASKS.items():
        if mask in source:
            html = html.replace(mask, mark).replace(quote(mask), mark)
    return bracketed.reveal(html) if bracketed.START in source else html


def _mask_url(url: re.Match[str]) -> str:
    return MARK_IN_URL.sub(lambda marks: MASKS[marks[0][0]] * len(marks[0]), url[0])


def _fence_formulas(source: str) -> str:
    """Turn formulas on lines of their own into code fences, or a line like `=` in one makes a heading."""
    lines = source.split("\n")
    fence, in_dollars = "", False
    opened: tuple[int, re.Match[str]] | None = None
    for number, line in enumerate(lines):
        if mark := FENCE.match(line):
            opened = None
            if not fence:
                fence = mark[1]
            elif mark[1].startswith(fence) and not mark[2].strip():
                fence = ""
        elif fence or (in_dollars and "$$" not in line and line.strip()):
            continue
        elif not in_dollars and (edge := FORMULA_EDGE.fullmatch(line)):
            if opened and opened[1][2].replace("[", "]").replace("begin", "end") == edge[2]:
                start, indent = opened[0], opened[1][1]
                if _may_start_block(lines, start, indent):
                    kept = "{" in edge[2]  # an environment's own lines are part of the formula
                    lines[start] = f"{indent}```math" + f"\n{lines[start]}" * kept
                    lines[number] = f"{line}\n" * kept + f"{indent}```"
                opened = None
            elif edge[2] in ("$$", "\\[") or ("begin" in edge[2] and not opened):
                opened = number, edge
        elif "$$" in line or in_dollars:  # a formula that shares its first line is the parser's own
            opened, in_dollars = None, not (in_dollars or opened) and line.count("$$") % 2 == 1
    return "\n".join(lines)


def _may_start_block(lines: list[str], start: int, indent: str) -> bool:
    """Not in indented code, nor straight after an HTML tag, where a fence would show as typed."""
    return len(indent.expandtabs(4)) < 4 and not (start and lines[start - 1].lstrip().startswith("<"))
