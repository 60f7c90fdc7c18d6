"""Finds the links and pictures in a Markdown body, outside its code."""

import re
from collections.abc import Callable
from html import escape, unescape

from inkseek.importers import markdown
from inkseek.importers.pipeline.assets import is_media

Move = Callable[[str], str | None]  # an address -> its replacement, if it needs one

ANGLED = r"<[^<>\n]*+>"
SPACED = r"""[^\s()"'<]++(?: [^\s()"']++){1,8}+(?=\))"""  # no CommonMark, but many renderers allow it
BARE = r"(?:[^\s()]++|\([^\s()]*+\))++"
INLINE = re.compile(rf"(\]\([ \t]*+)({ANGLED}|{SPACED}|{BARE})")
DEFINITION = re.compile(
    rf"""(^ {{0,3}}\[[^\]^\n][^\]\n]{{0,200}}+\]:[ \t]*+)"""
    rf"""({ANGLED}|\S++)(?=[ \t]*+(?:$|["'(]))""",
    re.M,
)
ELEMENT = re.compile(r"<(?:a|img|video|audio|source|track)\s[^<>]*+>", re.I)
VALUE = r""" ?= ?("[^"]*+"|'[^']*+'|[^\s>]++)"""
ATTRIBUTE = re.compile(rf"(?<=\s)(src|href|poster){VALUE}", re.I)
OTHER_SIZES = re.compile(rf"\s(?:srcset|sizes){VALUE}", re.I)


def move_links(body: str, move: Move) -> str:
    def in_markdown(link: re.Match[str]) -> str:
        before, written = link.groups()
        url = unescape(re.sub(r"\\([^\w\s])", r"\1", written.strip("<>")))
        spaced = " " in written and not written.startswith("<")
        if spaced and not is_media(url):
            return link[0]
        moved = move(url) or (url if spaced else None)
        return before + markdown.destination(moved) if moved else link[0]

    def in_attribute(attribute: re.Match[str]) -> str:
        moved = move(unescape(attribute[2].strip("\"'")).strip())
        return f'{attribute[1]}="{escape(moved)}"' if moved else attribute[0]

    def in_element(element: re.Match[str]) -> str:
        changed = ATTRIBUTE.sub(in_attribute, element[0])
        return changed if changed == element[0] else OTHER_SIZES.sub("", changed)  # we make our own sizes

    def in_prose(text: str) -> str:
        text = DEFINITION.sub(in_markdown, text) if "]:" in text else text
        return ELEMENT.sub(in_element, INLINE.sub(in_markdown, text))

    return markdown.outside_code(body, in_prose)
