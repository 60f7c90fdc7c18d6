"""Attributes in braces after a picture or a code fence: `{width=300 .dark}`, or kramdown's `{: … }`."""

import re
from html import escape, unescape

from inkseek.markup.sanitising import attributes_html, attributes_of

AFTER_PICTURE = re.compile(r"<img([^>]*)>(</a>)?((?:\{[^{}<>\n]*\}|\n\{:[^{}<>\n]*\})+)")
AFTER_FENCE = re.compile(
    r'<pre><code( class="[^"]*")?(?: data-meta="([^"]*)")?(>[^<]*</code></pre>\n)'
    r"<p>\{:([^{}<>\n]*)\}(</p>|\n)"
)
ATTRIBUTE = re.compile(r"""([.#])([\w-]+)|([\w-]+)=("[^"]*"|'[^']*'|[^\s{}]+)""")
LENGTH = re.compile(r"(\d{1,5})(?:px|(%))?")
SIZES = {"width": "width", "w": "width", "height": "height", "h": "height"}
CLASSES = {
    "light": "light",
    "dark": "dark",
    **{
        prefix + side: f"align{side}"
        for side in ("left", "right", "center")
        for prefix in ("", "align", "align-")
    },
}


def apply(html: str) -> str:
    if "{" not in html:
        return html
    return AFTER_FENCE.sub(_into_fence, AFTER_PICTURE.sub(_into_picture, html))


def _into_fence(found: re.Match[str]) -> str:
    language, info, code, listed, end = found.groups("")
    info += escape(f" {{{unescape(listed)}}}")
    return f'<pre><code{language} data-meta="{info}"{code}' + ("" if end == "</p>" else "<p>")


def _into_picture(found: re.Match[str]) -> str:
    listed = unescape(found[3])
    if ATTRIBUTE.sub("", listed).strip("{}:, \n"):
        return found[0]  # prose in braces
    attributes = attributes_of(found[1])
    for mark, word, name, value in ATTRIBUTE.findall(listed):
        if mark == "." and word in CLASSES:
            attributes["class"] = f"{attributes.get('class', '')} {CLASSES[word]}".strip()
        elif name in SIZES and (length := LENGTH.fullmatch(value.strip("\"',"))):
            attributes[SIZES[name]] = length[1] + (length[2] or "")
    return f"<img{attributes_html(attributes)}>{found[2] or ''}"
