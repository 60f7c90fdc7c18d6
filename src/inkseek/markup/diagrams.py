"""Mermaid diagrams as pictures.

In an `<img>`, an SVG can run no script and load no file, and its styles and ids cannot reach the page.
"""

import re
from functools import lru_cache
from html import escape, unescape
from urllib.parse import quote

from inkseek.errors import BadInput
from inkseek.markup.plain_text import TAG, shorten
from inkseek.markup.typesetter import TYPESETTER
from inkseek.messages import Message

FENCED = re.compile(r'<pre><code class="language-mermaid"[^>]*>([^<]*)</code></pre>', re.IGNORECASE)
OPENING_TAG = re.compile(r"<svg\b[^>]*>")
VIEW_BOX = re.compile(r'viewBox="[-\d.]+ [-\d.]+ ([\d.]+) ([\d.]+)"')
SIZE_AND_BACKGROUND = re.compile(r' (?:width|height|style)="[^"]*"')
LABEL = re.compile(r"<(title|desc|text)\b[^>]*>(.*?)</\1>", re.DOTALL)
CONFIGURATION = re.compile(r"\A---\n.*?\n---|%%\{[^%]*\}%%", re.DOTALL)
DARK_THEME = re.compile(r"""(\btheme["']?\s*:\s*["']?)(?:\w+-)?dark[\w-]*""")
UNQUOTED = " !$()*+,/:;=@[]{}"  # safe in a data: address and in an attribute, and a third of the size


class TooComplex(Exception):
    pass


def draw(html: str, warnings: list[Message]) -> str:
    """One that cannot be drawn stays a block of code."""
    has_given_up = False

    def picture(block: re.Match[str]) -> str:
        nonlocal has_given_up
        source = unescape(block[1]).strip()
        reason: str = Message("It is too complex to draw, or follows a diagram that is.")
        try:
            if not has_given_up:
                return _picture(source)
        except TooComplex:
            has_given_up = True  # so that a text of many such takes no longer than one
        except BadInput as error:
            reason = error.args[0]
        start = shorten(source.partition("\n")[0])
        warnings.append(
            Message("The diagram {start}… is shown as typed: {reason}", start=start, reason=reason)
        )
        return block[0]

    return FENCED.sub(picture, html)


def _to_svg(source: str) -> str:
    import mmdr

    # A dark theme's pale lines would vanish on a light page, and again when dark mode inverts them.
    source = CONFIGURATION.sub(lambda found: DARK_THEME.sub(r"\1default", found[0]), source)
    try:
        return mmdr.render(source).svg()
    except ValueError as error:
        raise BadInput(shorten(str(error))) from None


@lru_cache(maxsize=16)  # the preview asks again at every pause in typing
def _picture(source: str) -> str:
    if (svg := TYPESETTER.run(_to_svg, source)) is None:
        raise TooComplex
    if not (opening := OPENING_TAG.match(svg)) or not (box := VIEW_BOX.search(opening[0])):
        raise BadInput(Message("It draws nothing."))
    width, height = (round(float(length)) for length in box.groups())
    size = f'width="{width}" height="{height}"'
    svg = f"{SIZE_AND_BACKGROUND.sub('', opening[0])[:-1]} {size}>{svg[opening.end() :]}"
    labels = (unescape(TAG.sub(" ", label)).strip() for _, label in LABEL.findall(svg))
    description = escape(shorten(", ".join(dict.fromkeys(filter(None, labels)))))
    address = f"data:image/svg+xml,{quote(svg, safe=UNQUOTED)}"
    return (
        f'<figure class="diagram" tabindex="0" style="--width: {width}px">'
        f'<img src="{address}" alt="{description}" {size}></figure>'
    )
