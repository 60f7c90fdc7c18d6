"""Hexo's built-in tag plugins, and those that most of its themes share."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from textwrap import dedent

from inkseek.importers import markdown
from inkseek.importers.files.folder import Folder
from inkseek.importers.records import reference
from inkseek.importers.shortcodes import liquid, shapes
from inkseek.importers.shortcodes.tags import Block, Tag, Token

TAB_MARK = re.compile(r"<!-- ?(?:(?:tab|timeline)\b([^@>]{0,200})[^>]{0,50}|end(?:tab|timeline) ?)-->")
COMMENT = re.compile(r"\{#\s(?:(?!\{#|#\}).)*+#\}", re.S)


def tokens(text: str) -> Iterator[Token]:
    """Hexo shows code as typed, except that `raw` works inside a code span too."""
    for piece, fenced in markdown.split_fences(text):
        for part, raw in [(piece, True)] if fenced else liquid.split_raw(piece):
            for chunk, code in [(part, True)] if raw else markdown.split_code(part):
                yield from [chunk] if code else liquid.tags(COMMENT.sub("", chunk), outputs=False)


@dataclass
class Builtins:
    folder: Folder
    code_folder: str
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
            case "gi" | "grouppicture" | "gp":
                return Block(tag.body)
            case "pullquote":
                return Block(markdown.quotation(tag.body))
            case "label":
                words = " ".join(word for word in tag.args if word not in shapes.LOOKS)
                return f"<mark>{tag.source.partition('@')[2].strip() or words or first}</mark>"
            case "hideInline":  # the text, then its button's label and colours
                return tag.source.partition(",")[0]
            case "cb" | "checkbox":
                text, _, options = tag.source.partition(",")
                return f"{'☑' if re.match(r' *(true|checked)', options) else '☐'} {text}"
            case "note" if tag.children is None:  # some themes take the text as an argument
                return Block(markdown.callout("NOTE", "", rest if first in shapes.STYLES else tag.source))
            case "tabs" | "subtabs" | "timeline" if tag.children is not None:
                parts = TAB_MARK.sub(lambda mark: "\n" + shapes.titled(mark[1] or "", ""), tag.body)
                return Block(shapes.titled(tag.source.partition(",")[0] * (tag.name == "timeline"), parts))
        return None

    def _included_code(self, tag: Tag) -> str | None:
        *options, file = tag.args or [""]
        if not self.folder.file(name := posixpath.join(self.code_folder, file)) or ".." in file:
            return None
        span = dict(re.findall(r"\b(from|to):(\d+)", tag.source))
        lines = self.folder.read(name).rstrip().split("\n")
        code = "\n".join(lines[max(int(span.get("from", 1)) - 1, 0) : int(span.get("to", len(lines)))])
        return _code(" ".join(options), dedent(code), posixpath.splitext(file)[1][1:])


def _code(arguments: str, code: str, language: str) -> str:
    named = re.search(r"\blang:(\S+)", arguments)
    caption = " ".join(re.sub(r"(?<!\S)[a-z_]+:(?!//)\S+", "", arguments).split())
    return Block(shapes.titled(caption, markdown.code_block(code, named[1] if named else language)))


def _image(tag: Tag) -> str | None:
    """[classes] address [width] [height] [title [alt]]"""
    at = next((n for n, value in enumerate(tag.args) if re.search(r"[./]", value)), None)
    if at is None:
        return None
    words = " ".join(value for value in tag.args[at + 1 :] if not value.isdecimal())
    title, alt, *_ = (*(re.findall(r"""["']([^"']+)["']""", words) or [words]), "")
    picture = markdown.image(tag.args[at], alt or title)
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
