"""The Liquid that posts use: values, conditions, links, includes and highlighting. Loops are not run."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from inkseek import limits
from inkseek.errors import TooLarge
from inkseek.importers import markdown
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.model import reference
from inkseek.importers.post_fields import Fields
from inkseek.importers.report import Report
from inkseek.importers.shortcodes import liquid, shapes
from inkseek.importers.shortcodes.expansion import Expander
from inkseek.importers.shortcodes.tags import Block, Tag, Token
from inkseek.importers.sources.jekyll.scope import TERM, Scope
from inkseek.importers.sources.source import MARKDOWN
from inkseek.messages import Message

MOST_INCLUDES = 100  # in one post
NOT_RUN = {"for", "tablerow", "break", "continue"}
# Stands for `else` or `elsif` until the `if` is reached: whether its condition holds, or ? if unknown.
MARKS = {True: "1", False: "0", None: "?"}
BRANCH = re.compile("\ufdd5([01?])")
# Stands for `when`, with its values, until the `case` is reached.
WHEN = re.compile("\ufdd6([^\ufdd6]*)\ufdd6")


def tokens(text: str) -> Iterator[Token]:
    for piece, raw in liquid.split_raw(text):
        yield from [piece] if raw else liquid.tags(piece, outputs=True)


class Template:
    """One post's Liquid."""

    def __init__(
        self, name: str, variables: Table, root: str, folder: Folder, expander: Expander, report: Report
    ) -> None:
        self._name = name
        self._unconverted = partial(report.unconverted, name)
        self._scope = Scope(variables, self._unconverted)
        self._root = root
        self._folder = folder
        self._expander = expander
        self._includes = self._depth = 0

    def render(self, text: str) -> str:
        return BRANCH.sub("", WHEN.sub("", self._expander.expand(tokens(text), self._rule)))

    def _rule(self, tag: Tag) -> str | None:
        if tag.name != "highlight":
            tag.used.update(tag.named)  # in an expression, `a = b` is no option
        match tag.name:
            case liquid.OUTPUT:
                value = self._scope.evaluate(tag.source.strip("-"))
                if value is None:
                    typed = f"{{{{{tag.source}}}}}"
                    self._unconverted(Message("{tag} has no value, and stays as typed", tag=typed))
                    return typed
                return Block(value.strip("\n")) if "\n" in value.strip() else value
            case "highlight":
                return shapes.code(tag, tag.get(0))
            case "post_url" | "link":
                return self._link(tag)
            case "capture":
                self._scope.variables[tag.get(0)] = tag.body
            case "assign":
                name, _, expression = tag.source.partition("=")
                self._scope.variables[name.strip()] = self._scope.evaluate(expression)
            case "include" | "include_relative":
                return self._include(tag)
            case "else" | "elsif":
                return "\ufdd5" + MARKS[self._scope.holds(tag.source or "true")]
            case "if" | "unless":
                holds = self._scope.holds(tag.source)
                holds = not holds if tag.name == "unless" and holds is not None else holds
                return self._chosen(tag, holds, tag.body)
            case "when":
                return f"\ufdd6{tag.source}\ufdd6"
            case "case":
                return self._chosen(tag, False, WHEN.sub(partial(self._when, tag.source), tag.body))
            case name if name in NOT_RUN:
                if tag.children is not None:
                    self._unconverted(
                        Message("{tag} is not run; all its text is shown once", tag=_written(tag))
                    )
                return BRANCH.sub("", tag.body)
            case name if name not in ("comment", "#"):
                return None
        return ""

    def _when(self, subject: str, when: re.Match[str]) -> str:
        values = (value for value in TERM.findall(when[1]) if value != "or")
        return "\ufdd5" + MARKS[self._scope.holds(" or ".join(f"{subject} == {value}" for value in values))]

    def _chosen(self, tag: Tag, first: bool | None, body: str) -> str:
        parts = [MARKS[first], *BRANCH.split(body)]
        shown = []
        for holds, text in zip(parts[::2], parts[1::2], strict=True):
            shown += [text] * (holds != "0")
            if holds == "1":
                break
            if holds == "?":
                self._unconverted(Message("{tag} is taken to hold", tag=_written(tag)))
        return "".join(shown)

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
            key: self._scope.evaluate(value) or "" if f"{key}={value}" in tag.source else self.render(value)
            for key, value in tag.named.items()
        }
        if call.name == "gallery" and (shown := self._gallery(call)):
            return shown
        return self._expander.convert(call, lambda _: None if ".." in tag.get(0) else self._copy(name, call))

    def _gallery(self, call: Tag) -> str | None:
        """Minimal Mistakes and its relatives list the pictures in the front matter."""
        items = self._scope.look_up(f"page.{call.get('id') or 'gallery'}")
        pictures = [
            shapes.picture(Tag("image"), url, item.text("title"))
            for item in (Fields(each) for each in items or () if isinstance(each, dict))
            if (url := item.text("image_path"))
        ]
        gallery = markdown.gallery("\n\n".join(pictures))
        return Block(f"{gallery}\n\n{call.get('caption')}".strip()) if pictures else None

    def _copy(self, name: str, call: Tag) -> str | None:
        self._includes += 1
        if self._includes > MOST_INCLUDES or self._depth > limits.SHORTCODE_DEPTH:
            raise TooLarge(
                Message("it includes more than {most} files, or one that includes itself", most=MOST_INCLUDES)
            )
        text = self._folder.read(name) if self._folder.file(name) else None
        if text is None:
            return None
        shows_by_logic = re.search(r"\{%|<script", text) and re.search(r"\{\{|<", text)
        if shows_by_logic and not name.endswith(MARKDOWN):
            return None
        call.used.update(call.named)
        outer, self._scope.variables["include"] = self._scope.variables.get("include"), call.named
        self._depth += 1
        result = self.render(text).strip()
        self._depth -= 1
        self._scope.variables["include"] = outer
        return Block(result) if "\n" in result else result


def _written(tag: Tag) -> str:
    return f"{{% {tag.name} {tag.source} %}}"
