r"""Formulas between KaTeX's own marks, `\(…\)` and `\[…\]`, which CommonMark takes for escaped brackets.

Each passes the parser in hexadecimal, between two noncharacters. Only then is it known which are in code.
"""

import re
from html import escape
from urllib.parse import quote

FORMULA = re.compile(
    r"(?<![\\A-Za-z0-9_/])\\\((?:[^\\\n`]|\\[^()\n])++\\\)"
    r"|(?<![^\n> ])\\\[(?!\d+\\\])(?:[^\\\n`]|\\[^\[\]\n])++\\\](?=[ \t]*$)",  # \[1\] is a citation
    re.MULTILINE,
)
TEX_SIGN = re.compile(r"(?<!\\)\\[a-zA-Z]{2}|[\w)}|]\^|\b[a-zA-Z]_[{\w]")
START, END = "\ufdd4", "\ufdd5"
HIDDEN = re.compile(f"{START}((?:[0-9a-f]{{2}})+){END}")
HIDDEN_IN_URL = re.compile(f"{quote(START)}((?:[0-9a-f]{{2}})+){quote(END)}")
LITERAL = re.compile(r"(<(?:code|pre|span data-math)[^<>]*>[^<]*|<[^<>]*>)")


def hide(source: str) -> str:
    """Some editors escape every bracket of prose, so one pair in the text must look like TeX."""
    if ("\\(" in source or "\\[" in source) and any(map(TEX_SIGN.search, FORMULA.findall(source))):
        return FORMULA.sub(lambda formula: START + formula[0].encode(errors="replace").hex() + END, source)
    return source


def reveal(html: str) -> str:
    parts = LITERAL.split(HIDDEN_IN_URL.sub(lambda hidden: escape(_typed(hidden).replace("\\", "")), html))
    parts[::2] = (HIDDEN.sub(_as_formula, part) for part in parts[::2])
    return HIDDEN.sub(lambda hidden: escape(_typed(hidden)), "".join(parts))


def _typed(hidden: re.Match[str]) -> str:
    return bytes.fromhex(hidden[1]).decode(errors="replace")


def _as_formula(hidden: re.Match[str]) -> str:
    typed = _typed(hidden)
    style = "inline" if typed.startswith("\\(") else "display"
    return f'<span data-math-style="{style}">{escape(typed[2:-2])}</span>'
