"""Hexo's built-in tag plugins."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from textwrap import dedent

from inkseek.importers import markdown
from inkseek.importers.model import reference
from inkseek.importers.post_fields import count
from inkseek.importers.shortcodes import liquid, shapes
from inkseek.importers.shortcodes.tags import Block, Tag, Token
from inkseek.importers.sources.hexo import theme_tags

CODE_OPTION = re.compile(r"(?<!\S)([a-z_]+):(?!//)(\S+)")
# Not a heading's {#id}, and nothing that stands after `raw`.
COMMENT = re.compile(
    r"\{%-?\s*+raw\s*+-?%\}(?:(?!\{%-?\s*+endraw).)*+|(\{#(?![\w-]++\})(?:(?!\{#|#\}).)*+#\})", re.S
)


def tokens(text: str) -> Iterator[Token]:
    """Hexo shows code as typed, except that `raw` works inside a code span too."""
    text = markdown.without_comments(text, COMMENT) if "{#" in text else text
    for piece, fenced in markdown.split_fences(text):
        for part, raw in [(piece, True)] if fenced else liquid.split_raw(piece):
            for chunk, code in [(part, True)] if raw else markdown.split_code(part):
                yield from [chunk] if code else liquid.tags(chunk, outputs=False)


@dataclass
class HexoTags:
    read_code: Callable[[str], str | None]  # a file in the site's folder of code, if it is public
    title_of: Callable[[str], str]

    def __call__(self, tag: Tag) -> str | None:
        first, rest = tag.get(0), " ".join(tag.args[1:]).removesuffix("false").removesuffix("true").strip()
        match tag.name:
            case "post_link":
                name, _, fragment = first.partition("#")
                return markdown.link(rest or markdown.literal(self.title_of(name)), reference(name, fragment))
            case "post_path":
                return reference(first)
            case "asset_path" | "full_url_for" | "url_for" if not rest:
                return markdown.destination(first)
            case "url_for" | "full_url_for":
                return markdown.link(first, tag.get(1))
            case "asset_link":
                return markdown.link(rest or first, first)
            case "img" | "asset_img":
                return _image(tag)
            case "link" | "btn" | "button":
                return _link(tag)
            case "code" | "codeblock" if tag.children is not None:
                return _code(tag.source, tag.body, "")
            case "include_code":
                return self._included_code(tag)
            case "blockquote" | "quote" if tag.children is not None:
                return Block(markdown.quotation(tag.body + (f"\n\n— {tag.source}" if tag.source else "")))
            case "if" if tag.source == "false":  # what follows an `else` was shown
                return tag.body.partition(shapes.unknown(Tag("else")))[2]
            case "pullquote":
                return Block(markdown.quotation(tag.body))
        return theme_tags.convert(tag)

    def _included_code(self, tag: Tag) -> str | None:
        *options, file = tag.args or [""]
        if (text := self.read_code(file)) is None:
            return None
        span = dict(re.findall(r"\b(from|to):(\d+)", tag.source))
        lines = text.rstrip().split("\n")
        code = "\n".join(lines[max(int(span.get("from", 1)) - 1, 0) : int(span.get("to", len(lines)))])
        title = [] if any(":" not in option for option in options) else [posixpath.basename(file)]
        return _code(" ".join((*title, *options)), dedent(code), posixpath.splitext(file)[1][1:])


def _code(arguments: str, code: str, language: str) -> str:
    """[title] [option:value...] [address [its text]]. Marks go by the numbers that the lines show."""
    options = dict(CODE_OPTION.findall(arguments))
    title, url, label, *_ = (*re.split(r"(https?://\S+)", CODE_OPTION.sub("", arguments), maxsplit=1), "", "")
    first = count(options.get("first_line")) or 1
    marked = re.sub(r"\d{1,9}", lambda line: str(max(int(line[0]) - first + 1, 0)), options.get("mark", ""))
    numbered = options.get("line_number", str(first > 1).lower()) == "true"
    block = markdown.code_block(
        code,
        options.get("lang", language),
        title=title,
        first_line=first if numbered else None,
        marked=marked,
    )
    return Block(f"{block}\n\n{markdown.link(label.strip(), url)}" if url else block)


def _image(tag: Tag) -> str | None:
    """[classes] address [width] [height] [title [alt]]"""
    at = next((n for n, value in enumerate(tag.args) if re.search(r"[./]", value)), None)
    if at is None:
        return None
    pixels = list(takewhile(str.isdecimal, tag.args[at + 1 : at + 3]))
    words = " ".join(tag.args[at + 1 + len(pixels) :])
    title, alt, *_ = (*(re.findall(r"""["']([^"']+)["']""", words) or [words]), "")
    picture = markdown.image(tag.args[at], alt or title, markdown.size(*pixels))
    return Block(markdown.figure(picture, title)) if title else picture


def _link(tag: Tag) -> str | None:
    """Hexo's `text url`, or a theme's `url, text` or `text, url`."""
    values = [value.strip(" '\"") for value in tag.source.split(",")]
    if tag.name == "link" and not any(map(shapes.ADDRESS.fullmatch, values)):
        values = tag.args
    at = next((n for n, value in enumerate(values) if shapes.ADDRESS.fullmatch(value)), None)
    if at is None:
        return " ".join(values[1:2]) if tag.name != "link" and values[1:] else None
    return markdown.link(" ".join(values[:at] or values[1:2]), values[at])
