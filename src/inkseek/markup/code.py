"""Syntax highlighting by Pygments, which is loaded only when a block names a language."""

import re
from functools import cache, lru_cache
from html import escape, unescape
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer
    from pygments.token import _TokenType

BLOCK = re.compile(r'<pre[^>]*><code(?: class="language-([^"]*)")?>([^<]*)</code></pre>')
LANGUAGE = re.compile(r"[\w+#-]+")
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
    named = LANGUAGE.search(block[1] or "")
    if not named:
        return f'<pre class="highlight" tabindex="0"><code>{block[2]}</code></pre>'
    language, code = named[0].lower(), block[2]
    ordinary = len(code) <= LONGEST_BLOCK and max(map(len, code.split("\n"))) <= LONGEST_LINE
    if ordinary and (lexer := _lexer(language)):
        code = _colour(unescape(code), lexer)
    return (
        f'<pre class="highlight" tabindex="0" data-lang="{language}">'
        f'<code class="language-{language}">{code}</code></pre>'
    )


def _colour(code: str, lexer: "Lexer") -> str:
    tokens = [(_class_of(token), text) for token, text in lexer.get_tokens(code)]
    # A few lexers drop what they cannot read, and the author's code matters more than its colours.
    if "".join([text for _, text in tokens]) != code:
        return escape(code, quote=False)
    parts = []
    for name, run in groupby(tokens, itemgetter(0)):
        text = escape("".join([text for _, text in run]), quote=False)
        parts.append(f'<span class="{name}">{text}</span>' if name else text)
    return "".join(parts)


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
