"""Writing Markdown, and changing it without touching its code."""

import re
from collections.abc import Callable, Iterator
from html import escape
from urllib.parse import quote

from inkseek.markup import render

FENCE = re.compile(r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?![^\n`]*`)|~{3,}+)(.*)$", re.M)
FENCE_MARK = re.compile(r"```.*|~~~.*")  # far quicker to search for than the start of a line
CODE_SPAN = re.compile(r"(`(?<![`\\]`)`{0,7}+)(?!`)(?:[^`\n]++|(?!\1(?!`))`++){1,50}+\1")
MARKUP = re.compile(r"\]\(|\*\*\w|`|</\w+>|<(?:br|p|div|img)\b")


def split_fences(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is a fenced code block."""
    start, opening = 0, ""
    lines = (text.rfind("\n", 0, mark.start()) + 1 for mark in FENCE_MARK.finditer(text))
    for fence in filter(None, (FENCE.match(text, line) for line in lines)):
        if not opening:
            yield text[start : fence.start()], False
            start, opening = fence.start(), fence[1]
        elif fence[1].startswith(opening) and not fence[2].strip():
            yield text[start : fence.end()], True
            start, opening = fence.end(), ""
    yield text[start:], bool(opening)


def split_code(text: str) -> Iterator[tuple[str, bool]]:
    """The same, with `code spans` as code too."""
    for piece, fenced in split_fences(text):
        start = 0
        for span in () if fenced else CODE_SPAN.finditer(piece):
            yield piece[start : span.start()], False
            yield span[0], True
            start = span.end()
        yield piece[start:], fenced


def outside_fences(text: str, change: Callable[[str], str]) -> str:
    return "".join(piece if fenced else change(piece) for piece, fenced in split_fences(text))


def outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(piece if code else change(piece) for piece, code in split_code(text))


def as_text(text: str) -> str:
    """For a summary, which is plain text here. A lone * or _ is likelier to be meant as typed."""
    return " ".join(render(text).text.split()) if MARKUP.search(text) else text


def literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>$]", r"\\\g<0>", " ".join(text.split()))


def destination(url: str) -> str:
    return re.sub(r'[\s()<>"]', lambda match: quote(match[0]), url.strip())


def link(text: str, url: str) -> str:
    return f"[{text or literal(url)}]({destination(url)})"


def image(url: str, alt: str = "") -> str:
    return f"![{literal(alt)}]({destination(url)})"


def figure(picture: str, caption: str) -> str:
    """Both parts are Markdown. A plain caption can be the picture's title, which is easier to edit."""
    if picture.startswith("!") and not re.search(r'[\\"`*_\[<\n$]', caption):
        return f'{picture[:-1]} "{caption}")'
    return f"<figure>\n\n{picture}\n\n<figcaption>\n\n{caption}\n\n</figcaption>\n</figure>"


def code_block(code: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    language = re.split(r"[^\w+#.-]", language)[0]
    return f"{fence}{language}\n{code}\n{fence}"


def html_block(html: str) -> str:
    return re.sub(r"\n(?=[ \t]*+\n)", "&#10;", html)  # a blank line would end it


def quotation(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def callout(kind: str, title: str, text: str) -> str:
    return quotation(f"[!{kind}] {title}".rstrip() + f"\n{text}")


def details(summary: str, text: str) -> str:
    return f"<details>\n<summary>{escape(summary)}</summary>\n\n{text}\n\n</details>"


def frame(url: str, title: str = "") -> str:
    url = "https:" + url if url.startswith("//") else url
    return f'<iframe src="{escape(url)}" title="{escape(title or url)}" allowfullscreen></iframe>'


def player(tag: str, url: str, poster: str = "") -> str:
    """A `video` or `audio` element."""
    still = f' poster="{escape(poster)}"' if poster else ""
    return f'<{tag} controls src="{escape(url)}"{still}></{tag}>'
