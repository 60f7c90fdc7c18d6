"""The Liquid that posts use: values, links, includes and highlighting. Conditions and loops are not run."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from inkseek.errors import TooLarge
from inkseek.importers import markdown
from inkseek.importers.fields import texts
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.records import reference
from inkseek.importers.report import Report
from inkseek.importers.shortcodes import liquid, shapes
from inkseek.importers.shortcodes.expansion import Expander
from inkseek.importers.shortcodes.tags import Block, Tag, Token
from inkseek.importers.sources.source import MARKDOWN

MOST_INCLUDES = 100  # in one post
CONTROL = {"if", "unless", "for", "case", "tablerow", "else", "elsif", "when", "break", "continue"}
NO_EFFECT = {"escape", "strip", "markdownify", "smartify", "xml_escape", "uri_escape", "strip_newlines"}
# kramdown's attribute lists, and the list item that it replaces by a table of contents.
CONTENTS = re.compile(r"^(?:[-*]|1\.) [^\n]*\n\{:\s?toc\s?\}[ \t]*$", re.M)
ATTRIBUTES = re.compile(r"^[ \t]*+\{:[^{}\n]*+\}[ \t]*+\n|\{:[^{}\n]*+\}", re.M)
MARKDOWN_INSIDE = re.compile(
    r"""(<(?:div|details|section|aside|blockquote)\b[^<>]{0,200}) markdown=["']?(?:1|block)["']?([^<>]*+>)"""
)


def tokens(text: str) -> Iterator[Token]:
    for piece, raw in liquid.split_raw(text):
        yield from [piece] if raw else liquid.tags(piece, outputs=True)


def without_kramdown(text: str) -> str:
    def plain(prose: str) -> str:
        prose = re.sub(r"\{::comment\}(?:(?!\{:)[\s\S])*+\{:/(?:comment)?\}", "", prose)
        return MARKDOWN_INSIDE.sub(r"\1\2\n\n", ATTRIBUTES.sub("", CONTENTS.sub("", prose)))

    return markdown.with_loose_html(markdown.outside_code(text, plain))


class Template:
    """One post's Liquid."""

    def __init__(
        self, name: str, variables: Table, root: str, folder: Folder, expander: Expander, report: Report
    ) -> None:
        self._name = name
        self._variables = variables
        self._root = root
        self._folder = folder
        self._expander = expander
        self._report = report
        self._includes = 0

    def render(self, text: str) -> str:
        return self._expander.expand(tokens(text), self._rule)

    def _rule(self, tag: Tag) -> str | None:
        match tag.name:
            case liquid.OUTPUT:
                value = self._evaluate(tag.source.strip("-"))
                if value is None:
                    self._report.unconverted(
                        self._name, f"{{{{{tag.source}}}}} has no value, and stays as typed"
                    )
                    return f"{{{{{tag.source}}}}}"
                return Block(value.strip("\n")) if "\n" in value.strip() else value
            case "highlight":
                return shapes.code(tag, tag.get(0))
            case "post_url" | "link":
                return self._link(tag)
            case "capture":
                self._variables[tag.get(0)] = tag.body
            case "assign":
                name, _, expression = tag.source.partition("=")
                self._variables[name.strip()] = self._evaluate(expression)
            case "include" | "include_relative":
                return self._include(tag)
            case name if name in CONTROL:
                if tag.children is not None:
                    self._report.unconverted(
                        self._name, f"{{% {name} %}} is not run; all its text is shown once"
                    )
                return tag.body
            case name if name not in ("comment", "#"):
                return None
        return ""

    def _link(self, tag: Tag) -> str:
        target = tag.source.strip("\"'/")
        if tag.name == "post_url" or target.lower().endswith((*MARKDOWN, ".html")):
            return reference(target)
        return markdown.destination(f"/{target}")

    def _include(self, tag: Tag) -> str | None:
        """A file with no logic is copied in. Any other is taken as a shortcode of its name."""
        base = posixpath.dirname(self._name) if tag.name == "include_relative" else f"{self._root}/_includes"
        name = posixpath.normpath(posixpath.join(base, tag.get(0)))
        call = Tag(posixpath.splitext(posixpath.basename(name))[0], single=True)
        call.named = {
            key: self._evaluate(value) or "" if f"{key}={value}" in tag.source else self.render(value)
            for key, value in tag.named.items()
        }
        return self._expander.convert(call, lambda _: None if ".." in tag.get(0) else self._copy(name, call))

    def _copy(self, name: str, call: Tag) -> str | None:
        self._includes += 1
        if self._includes > MOST_INCLUDES:
            raise TooLarge(f"it includes more than {MOST_INCLUDES} files, or one that includes itself")
        text = self._folder.read(name) if self._folder.file(name) else None
        if text is None or (not name.endswith(MARKDOWN) and re.search(r"\{%|<script", text)):
            return None
        outer, self._variables["include"] = self._variables.get("include"), call.named
        result = self.render(text).strip()
        self._variables["include"] = outer
        return Block(result) if "\n" in result else result

    def _evaluate(self, expression: str) -> str | None:
        first, *filters = re.findall(r"""(?:"[^"]*+"|'[^']*+'|[^|])++""", expression) or [""]
        value = self._value(first)
        for name, _, argument in (step.strip().partition(":") for step in filters):
            other = self._value(argument)
            if name == "default":
                value = value or other
            elif value is None:
                return None
            elif name in ("relative_url", "absolute_url"):
                value = value if "://" in value else f"{self._value('site.baseurl')}/{value.lstrip('/')}"
            elif name in ("prepend", "append"):
                value = (other or "") + value if name == "prepend" else value + (other or "")
            elif name not in NO_EFFECT:
                self._report.unconverted(self._name, f"the Liquid filter {name} is not applied")
        return value

    def _value(self, term: str) -> str | None:
        term = term.strip()
        if term[:1] in ("'", '"'):
            return term[1:-1]
        value: Any = self._variables
        for step in term.split("."):
            value = value.get(step) if isinstance(value, dict) else None
        if value is None:  # an include's parameters are optional
            return term if term.isdecimal() else "" if term.startswith("include.") else None
        return "".join(texts(value)) if not isinstance(value, str) else value
