"""Heading levels, anchors and the table of contents."""

import re
from collections import Counter
from html import escape

from msgspec import Struct

from inkseek.markup.plain_text import line_of
from inkseek.markup.sanitising import attributes_html, attributes_of, safe_id

HEADING = re.compile(r"<h([1-6])([^>]*)>(.*?)</h\1>", re.DOTALL)
ANCHORED = re.compile(r'<h([2-6]) id="([^"]*)"([^>]*)>(.*?)</h\1>', re.DOTALL)
CHOSEN_ID = re.compile(r"\{:? ?#([^\s{}<>\"&]+)[^{}<>]*\}\s*$")
NOT_IN_SLUG = re.compile(r"[^\w\s-]")
ID = re.compile(r' id="([^"]*)"')


class Heading(Struct, frozen=True):
    level: int
    id: str
    text: str


def anchor(html: str, title: str) -> tuple[str, list[Heading]]:
    """Give every heading an id, spelled as GitHub and Hugo spell it so that old links keep working."""
    first = HEADING.match(html)
    if first and first[1] == "1" and line_of(CHOSEN_ID.sub("", first[3])) == title.strip():
        html = html[first.end() :].lstrip()
    shift = int("<h1" in html)  # the title is the page's only first-level heading
    taken = set(ID.findall(html))
    repeats: Counter[str] = Counter()
    toc = []

    def rewrite(heading: re.Match[str]) -> str:
        level, attributes, inside = min(int(heading[1]) + shift, 6), attributes_of(heading[2]), heading[3]
        if chosen := CHOSEN_ID.search(inside):
            inside = inside[: chosen.start()].rstrip()
        text = line_of(inside)
        own = attributes.pop("id", "")
        name = stem = safe_id(chosen[1] if chosen else own or slug(text))
        while name in taken and name != own:
            repeats[stem] += 1
            name = f"{stem}-{repeats[stem]}"
        taken.add(name)
        if text:
            toc.append(Heading(level, name, text))
        return f'<h{level} id="{escape(name)}"{attributes_html(attributes)}>{inside}</h{level}>'

    return HEADING.sub(rewrite, html), toc


def add_links(html: str) -> str:
    """The link is empty, and the theme draws it, so that a heading's text stays its own."""
    link = r'<a class="anchor" href="#\2" aria-hidden="true" tabindex="-1"></a>'
    return ANCHORED.sub(rf'<h\1 id="\2"\3>\4{link}</h\1>', html)


def slug(text: str) -> str:
    return NOT_IN_SLUG.sub("", text.lower()).replace(" ", "-") or "section"
