"""Blocks of code. Pygments colours them, and is loaded only when a block names a language."""

import re
from functools import cache, lru_cache
from html import escape, unescape
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from inkseek.markup.fences import Fence, read_fence

if TYPE_CHECKING:
    from pygments.lexer import Lexer
    from pygments.token import _TokenType

Run = tuple[str, str]  # a class, and text of that colour

BLOCK = re.compile(
    r'<pre[^>]*><code(?: class="language-([^"]*)")?(?: data-meta="([^"]*)")?>([^<]*)</code></pre>'
)
ALIASES = {"yml": "yaml", "jsonc": "json", "json5": "json", "cmd": "batch", "htm": "html", "svg": "xml"}
UNHIGHLIGHTED = {"", "text", "raw"}

# Some lexers take quadratic time. A block past these is generated data, and is shown in one colour.
LONGEST_BLOCK = 50_000
LONGEST_LINE = 2_000

# Pygments' own class names, so that its style sheets fit, but only those worth a colour: pages stay small.
CLASSES = {
    "Comment": "c",
    "Generic.Deleted": "gd",
    "Generic.Heading": "gh",
    "Generic.Inserted": "gi",
    "Generic.Prompt": "gp",
    "Generic.Subheading": "gh",
    "Keyword": "k",
    "Literal.Number": "m",
    "Literal.String": "s",
    "Name.Attribute": "na",
    "Name.Builtin": "nb",
    "Name.Class": "nf",
    "Name.Decorator": "nf",
    "Name.Function": "nf",
    "Name.Tag": "nt",
    "Name.Variable": "nv",
    "Operator.Word": "k",
}


def highlight(html: str) -> str:
    return BLOCK.sub(_block, html)


def _block(block: re.Match[str]) -> str:
    fence = read_fence(unescape(f"{block[1] or ''} {block[2] or ''}")[:LONGEST_LINE])
    runs = _runs(unescape(block[3]), fence.language)
    code = _in_lines(runs, fence) if fence.marks or fence.first_number is not None else _spans(runs)
    title = escape(fence.title)
    if title and fence.link:
        title = f'<a href="{escape(fence.link)}">{title}</a>'
    label = f' data-lang="{fence.language}"' if fence.language else ""
    named = f' class="language-{fence.language}"' if fence.language else ""
    numbers = ""
    if fence.first_number is not None:
        digits = len(str(fence.first_number + block[3].count("\n")))
        numbers = f' data-numbered style="counter-reset: line {fence.first_number - 1}; --digits: {digits}"'
    return (
        f'<div class="code-block"{label}>'
        + (f'<div class="code-title">{title}</div>' if title else "")
        + f'<pre class="highlight" tabindex="0"{label}{numbers}><code{named}>{code}</code></pre></div>'
    )


def _runs(code: str, language: str) -> list[Run]:
    ordinary = len(code) <= LONGEST_BLOCK and max(map(len, code.split("\n"))) <= LONGEST_LINE
    if not ordinary or not (lexer := _lexer(language)):
        return [("", code)]
    tokens = [(_class_of(token), text) for token, text in lexer.get_tokens(code)]
    runs = [(name, "".join([text for _, text in run])) for name, run in groupby(tokens, itemgetter(0))]
    # A few lexers drop what they cannot read, and the author's code matters more than its colours.
    return runs if "".join([text for _, text in runs]) == code else [("", code)]


def _spans(runs: list[Run]) -> str:
    escaped = ((name, escape(text, quote=False)) for name, text in runs if text)
    return "".join([f'<span class="{name}">{text}</span>' if name else text for name, text in escaped])


def _in_lines(runs: list[Run], fence: Fence) -> str:
    """Each line in an element of its own. The theme draws the numbers, so that they are never copied."""
    lines: list[list[Run]] = [[]]
    for name, text in runs:
        *ended, rest = text.split("\n")
        for piece in ended:
            lines[-1] += [(name, piece), ("", "\n")]
            lines.append([])
        lines[-1].append((name, rest))
    is_marked = bytearray(len(lines) + 1)
    for marks in fence.marks:
        start, stop = max(marks.start, 0), min(max(marks.stop, 0), len(is_marked))
        is_marked[start:stop] = b"\1" * (stop - start)
    return "".join(
        f'<span class="line{" marked" * is_marked[number]}">{html}</span>'
        for number, line in enumerate(lines, 1)
        if (html := _spans(line))
    )


@cache
def _class_of(token: "_TokenType") -> str:
    return CLASSES.get(".".join(token)) or (_class_of(token.parent) if token.parent else "")


@lru_cache(maxsize=200)
def _lexer(language: str) -> "Lexer | None":
    if language in UNHIGHLIGHTED:
        return None
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    language = ALIASES.get(language, language)
    # Asking for an unknown name would make Pygments search every installed package for plugins.
    if not any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False)):
        return None
    return get_lexer_by_name(language, stripnl=False, ensurenl=False, startinline=True)
