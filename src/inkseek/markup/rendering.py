"""The steps from Markdown to a page's HTML.

Everything after the sanitiser works on its canonical output, where `<` only ever starts a tag and
every attribute is double-quoted. That is what makes regular expressions enough, and they are several
times faster than building a tree.
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from inkseek.markup import attribute_lists, code, diagrams, figures, headings, maths, plain_text, prose, tabs
from inkseek.markup.figures import Images
from inkseek.markup.headings import Heading
from inkseek.markup.parsing import parse
from inkseek.markup.sanitising import sanitise
from inkseek.messages import Message

MARKUP_VERSION = 2  # raise it when the same Markdown gives other HTML, and stored articles are rendered again
MORE = re.compile(r"<!--\s*more\s*-->", re.IGNORECASE)


class Rendered(Struct, frozen=True):
    html: str
    toc: list[Heading]
    text: str
    intro: str
    first_image: str | None
    minutes: int
    removed: list[str]  # what the sanitiser took out, each kind once
    warnings: list[Message]  # the formulas and diagrams that could not be drawn


def render(markdown: str, *, images: Images | None = None, title: str = "", lang: str = "") -> Rendered:
    """Render a body. An opening heading that only repeats `title` is left out."""
    return with_pictures(render_text(markdown, title, lang), images)


def render_text(markdown: str, title: str, lang: str) -> Rendered:
    """All the steps that need nothing from the store."""
    raw = parse(markdown)
    html, removed = sanitise(raw)
    html = prose.polish(maths.restore_prices(attribute_lists.apply(html)), lang)
    html, toc = headings.anchor(figures.add_captions(html), title)
    text = plain_text.text_of(html)
    more = MORE.search(raw)
    opening = prose.polish(attribute_lists.apply(sanitise(raw[: more.start()])[0]), lang) if more else ""
    intro = plain_text.introduction(opening) or plain_text.introduction(html) or plain_text.shorten(text)
    warnings: list[Message] = []
    html = headings.add_links(figures.wrap_tables(tabs.group(html)))
    html = code.highlight(diagrams.draw(maths.typeset(html, warnings), warnings))
    return Rendered(
        html, toc, text, intro, None, plain_text.reading_minutes(text), removed, list(dict.fromkeys(warnings))
    )


def with_pictures(rendered: Rendered, images: Images | None) -> Rendered:
    html, first_image = figures.enrich_pictures(rendered.html, images)
    return replace(rendered, html=html, first_image=first_image)
