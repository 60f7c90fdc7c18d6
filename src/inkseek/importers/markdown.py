"""Writing Markdown, and changing it without touching its code."""

import re
from collections.abc import Callable, Iterator
from html import escape
from urllib.parse import quote

from inkseek.markup import render
from inkseek.markup.attribute_lists import LENGTH
from inkseek.markup.fences import read_fence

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


def without_comments(text: str, comment: re.Pattern[str]) -> str:
    """Removes what the pattern's first group matches. It may hold code, but cannot start or end in code."""
    masked = "".join("\0" * len(piece) if code else piece for piece, code in split_code(text))
    spans = (found.span(1) for found in comment.finditer(masked) if found[1])
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def unknown_fence_options(text: str) -> list[str]:
    openings = (FENCE.match(piece) for piece, fenced in split_fences(text) if fenced)
    return [f"``` {name}" for opening in openings if opening for name in read_fence(opening[2]).unknown]


def as_text(text: str) -> str:
    """For a summary, which is plain text here. A lone * or _ is likelier to be meant as typed."""
    return " ".join(render(text).text.split()) if MARKUP.search(text) else text


def literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>$]", r"\\\g<0>", " ".join(text.split()))


def destination(url: str) -> str:
    return re.sub(r'[\s()<>"]', lambda match: quote(match[0]), url.strip())


def link(text: str, url: str) -> str:
    return f"[{text or literal(url)}]({destination(url)})"


def image(url: str, alt: str = "", attributes: str = "") -> str:
    return f"![{literal(alt)}]({destination(url)})" + f"{{{attributes}}}" * bool(attributes)


def size(width: str = "", height: str = "") -> str:
    """A picture's attributes, for lengths in pixels or per cent."""
    sides = {"width": width, "height": height}
    return " ".join(f"{side}={length}" for side, length in sides.items() if LENGTH.fullmatch(length))


def figure(picture: str, caption: str) -> str:
    """Both parts are Markdown. A plain caption can be the picture's title, which is easier to edit."""
    if picture.startswith("!") and not re.search(r'[\\"`*_\[<\n$]', caption):
        start, _, attributes = picture.rpartition(")")
        return f'{start} "{caption}"){attributes}'
    return f"<figure>\n\n{picture}\n\n<figcaption>\n\n{caption}\n\n</figcaption>\n</figure>"


def gallery(pictures: str) -> str:
    apart = re.sub(r"\s*\n\s*(?=\[?!\[)", "\n\n", pictures.strip())  # or line breaks could come between them
    return f'<div class="gallery">\n\n{apart}\n\n</div>'


def code_block(
    code: str, language: str = "", *, title: str = "", first_line: int | None = None, marked: str = ""
) -> str:
    """Its lines are numbered if it has a `first_line`. `marked` counts from the top, as in "2 4-6"."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    title = " ".join(re.sub('["`]', "'", title).split())
    marked = " ".join(re.findall(r"\d+(?:-\d+)?", marked))
    options = f' title="{title}"' * bool(title) + f' hl_lines="{marked}"' * bool(marked)
    if first_line is not None:
        options += " linenos" + f" start={first_line}" * (first_line != 1)
    language = re.split(r"[^\w+#.-]", language)[0] or "text" * bool(options)
    return f"{fence}{language}{options}\n{code}\n{fence}"


def html_block(html: str) -> str:
    return re.sub(r"\n(?=[ \t]*+\n)", "&#10;", html)  # a blank line would end it


def quotation(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def callout(kind: str, title: str, text: str) -> str:
    return quotation(f"[!{kind}] {title}".rstrip() + f"\n{text}")


def details(summary: str, text: str, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}>\n<summary>{escape(summary)}</summary>\n\n{text}\n\n</details>"


def tabs(folds: str) -> str:
    """Each of the `details` becomes a tab."""
    return f'<div class="tabs">\n{folds.strip()}\n</div>'


def frame(url: str, title: str = "") -> str:
    url = "https:" + url if url.startswith("//") else url
    return f'<iframe src="{escape(url)}" title="{escape(title or url)}" allowfullscreen></iframe>'


def player(tag: str, url: str, poster: str = "") -> str:
    """A `video` or `audio` element."""
    still = f' poster="{escape(poster)}"' if poster else ""
    return f'<{tag} controls src="{escape(url)}"{still}></{tag}>'
