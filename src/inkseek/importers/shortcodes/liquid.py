"""The `{% tag %}` syntax, which Jekyll's Liquid and Hexo's Nunjucks share."""

import re
from collections.abc import Iterator

from inkseek.importers.shortcodes.tags import Closer, Tag, Token, delimited, name_and_rest

OUTPUT = "{{"  # the name of the tag that stands for {{ an expression }}
CLOSINGS = {"{%": "%}", "{{": "}}"}
RAW = re.compile(r"\{%-?\s*+(end)?raw\s*+-?%\}")


def split_raw(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it stood between `raw` and `endraw`."""
    start, raw = 0, False
    for mark in RAW.finditer(text):
        if bool(mark[1]) == raw:
            yield text[start : mark.start()], raw
            start, raw = mark.end(), not raw
    yield text[start:], raw


def tags(text: str, outputs: bool) -> Iterator[Token]:
    for mark, inside in delimited(text, re.compile(r"\{[%{]" if outputs else r"\{%"), CLOSINGS):
        name, rest = name_and_rest(inside.strip("-")) if mark else ("", "")
        if not mark:
            yield inside
        elif mark == OUTPUT:
            yield Tag(OUTPUT, inside, single=True)
        elif not re.fullmatch(r"[\w#-]+", name):
            yield f"{mark}{inside}%}}"
        else:
            yield Closer(name[3:].lstrip("_")) if name.startswith("end") else Tag(name, rest)
