"""Replacing tags by Markdown, indented to fit the list or quotation they stand in."""

import re
from collections.abc import Callable, Iterable, Mapping
from textwrap import dedent

from inkseek import limits
from inkseek.errors import TooLarge
from inkseek.importers import markdown
from inkseek.importers.report import Report
from inkseek.importers.shortcodes import shapes
from inkseek.importers.shortcodes.tags import Block, Tag, Token, check_depth, pair
from inkseek.messages import Message

Rule = Callable[[Tag], str | None]  # None leaves the tag to the next rule

PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
# A comment that starts a line spans blank lines. Any other ends at the first.
COMMENT_MARK = re.compile(r"\n {0,3}<!--|<!--|-->|\n[ \t]*+(?=\n)")
LINE_START = re.compile(
    r"(?P<quotes>(?: {0,8}> ?){0,8})(?P<indent>[ \t]*)(?P<marker>(?:[-*+]|\d{1,9}[.)]) {1,4})?"
)


class Expander:
    """Tries the user's template, then the source's own rule, then the general ones."""

    def __init__(self, templates: Mapping[str, str], report: Report) -> None:
        self._templates = templates
        self._report = report
        self._unknown = report.unknown_shortcodes

    def expand(self, tokens: Iterable[Token], builtin: Rule) -> str:
        return self._render(pair(tokens), builtin, 0)

    def _render(self, nodes: list[str | Tag], builtin: Rule, depth: int) -> str:
        check_depth(depth)
        if len(nodes) == 1 and isinstance(nodes[0], str):  # most posts have no tags
            return nodes[0]
        page = Layout()
        for node in nodes:
            if isinstance(node, str):
                page.write(node)
                continue
            if node.children is not None:
                inner = self._render(_dedented(node.children), builtin, depth + 1)
                node.multiline = "\n" in inner
                node.body = (
                    re.sub(r"\A(?:[ \t]*+\n)+", "", inner).rstrip() if node.multiline else inner.strip()
                )
            result = self.convert(node, builtin)
            (page.write_block if isinstance(result, Block) else page.write)(result)
        return page.text()

    def convert(self, tag: Tag, builtin: Rule) -> str:
        result = self._converted(tag, builtin)
        self._report.count_unused("attributes", *shapes.left_out(tag, result))
        return result

    def _converted(self, tag: Tag, builtin: Rule) -> str:
        if tag.name in self._templates:
            return fill(self._templates[tag.name], tag)
        for rule in (builtin, shapes.recognise):
            if (result := rule(tag)) is not None:
                return result
        self.count_unknown(tag)
        return shapes.unknown(tag)

    def count_unknown(self, tag: Tag) -> None:
        self._unknown[tag.name] = self._unknown.get(tag.name, 0) + 1


def fill(template: str, tag: Tag) -> str:
    def value(match: re.Match[str]) -> str:
        key = match[1].lower()
        return tag.body if key == "body" else tag.get(int(key) if key.isdecimal() else key)

    text = PLACEHOLDER.sub(value, template)
    return Block(text.strip("\n")) if "\n" in text else text


class Layout:
    """Collects Markdown, knowing how far the list item being written is indented."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._line: list[str] = []  # the unfinished one, in pieces
        self._margins = [0]
        self._after_block: str | None = None
        self._size = 0
        self._in_comment = False  # an HTML one, opened within a line of the paragraph being written

    def write(self, text: str) -> None:
        if self._after_block is not None:
            text = text.lstrip(" \t")
            if not text:
                return
            margin, self._after_block = self._after_block, None
            self._lines.append(margin.rstrip())
            text = re.sub(r"\A\n(?:[ \t]*\n)?", "", text) if text[0] == "\n" else margin + text
        self._grow(len(text))
        if self._in_comment or "<!--" in text:
            prose = "".join(piece for piece, code in markdown.split_code(text) if not code)
            for mark in COMMENT_MARK.findall(prose):
                self._in_comment = mark == "<!--"
        *finished, rest = text.split("\n")
        for piece in finished:
            self._lines.append(self._take_line(piece))
        self._line.append(rest)

    def write_block(self, block: str) -> None:
        if self._in_comment:  # a blank line would end the paragraph, and bring the comment into view
            self.write(" ".join(block.replace("-->", "--&gt;").split()))
            return
        line = self._take_line(self._after_block or "", before_block=True)
        start = LINE_START.match(line)
        assert start
        width = len(start["indent"].expandtabs(4)) + len(start["marker"] or "")
        if width >= self._margins[-1] + 4:
            width = self._margins[-1]  # any deeper, and the block would be read as indented code
        margin = start["quotes"] + " " * width
        first, *others = block.split("\n")
        self._grow(len(block) + len(margin) * len(others))
        if line[start.end() :].strip():
            self._lines += [line.rstrip(), margin.rstrip(), margin + first]
        elif start["marker"]:
            self._lines.append(line + first)
        else:
            self._lines += [margin.rstrip()] * any(last.strip("> ") for last in self._lines[-1:])
            self._lines.append(margin + first)
        self._lines += [margin + other if other else margin.rstrip() for other in others]
        self._after_block = margin

    def text(self) -> str:
        return "\n".join([*self._lines, "".join(self._line)])

    def _take_line(self, end: str, before_block: bool = False) -> str:
        line = "".join(self._line) + end
        self._line = []
        if (before_block or line.strip()) and (start := LINE_START.match(line)):
            indent = len(start["indent"].expandtabs(4))
            while indent < self._margins[-1]:
                self._margins.pop()
            if start["marker"]:
                self._margins.append(indent + len(start["marker"]))
        return line

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > limits.DOCUMENT_BYTES:
            raise TooLarge(
                Message("its tags expand to more than {size} MB", size=limits.DOCUMENT_BYTES // limits.MB)
            )


def _dedented(nodes: list[str | Tag]) -> list[str | Tag]:
    """The nodes without the indentation that their lines share."""
    # NUL, which no source text holds, stands in for each tag. The first line is the opening tag's own.
    joined = "".join(node.replace("\0", "") if isinstance(node, str) else "\0" for node in nodes)
    first, newline, rest = joined.partition("\n")
    start, *pieces = (first + newline + dedent(rest)).split("\0")
    tags = (node for node in nodes if isinstance(node, Tag))
    return [start, *(node for both in zip(tags, pieces, strict=True) for node in both)]
