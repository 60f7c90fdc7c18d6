"""A folder of Markdown files, or one such file, with no generator's rules."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inkseek.errors import BadInput
from inkseek.importers import dialects, markdown
from inkseek.importers.dates import split_dated_name
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.model import Post, reference
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import Fields
from inkseek.importers.report import Report
from inkseek.importers.sources.source import HTML, MARKDOWN, OTHER_MARKUP, FolderSource
from inkseek.markup.headings import slug
from inkseek.messages import Message

HEADING = re.compile(r"\s*+(?:# ++([^\n]+)|([^\n]+)\n=+[ \t]*+$)", re.M)
LANGUAGE_SUFFIX = re.compile(r"\.((?:zh|en|ja|ko|de|fr|es|it|pt|ru|nl)(?:-[a-zA-Z]{2,4})?)$")
OBSIDIAN_COMMENT = re.compile(r"(%%(?:(?!%%).)*+(?:%%|\Z))", re.S)  # one that is not closed hides the rest
# A folder from inside a vault bears no sign of it. There, "100%%" must not open a comment.
LIKELY_COMMENT = re.compile(r"(?<!\S)(%%(?:(?!%%).)*+%%)", re.S)
WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|#\\\n]*+)(?:#([^\[\]|\\\n]*+))?(?:\\?\|([^\[\]\n]++))?\]\]")
SIZED_PICTURE = re.compile(r"!\[([^\[\]\n]*?)\\?\|(\d++)(?:x(\d++))?\](\([^()\n]*+\))")
ALT_AND_SIZE = re.compile(r"(.*?)(?:(?:^|\|)(\d+)(?:x(\d+))?)?")
BLOCK_ID = re.compile(r" \^[\w-]++$", re.M)


class MarkdownFolder(FolderSource):
    format = "Markdown"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        return any(name.lower().endswith(MARKDOWN) for name in folder.walk_quietly())

    def __init__(
        self, folder: Folder, options: ImportOptions, report: Report, only: Path | None = None
    ) -> None:
        super().__init__(folder, options, report)
        self._names = [only.name] if only else list(folder.walk())
        self._is_vault = folder.has_folder(".obsidian")
        self._by_name = {_stem(posixpath.basename(name)): name for name in self._names}
        self.site.mounts += [(self.address("/"), root) for root in ("", "static", "public")]

    @property
    def identity(self) -> str:
        return self.folder.root.name

    def posts(self) -> Iterator[Post]:
        for name in (name for name in self._names if name.lower().endswith(HTML)):
            self.report.skip(name, Message("in a folder with no generator, only Markdown files are posts"))
        texts = (name for name in self._names if name.lower().endswith((*MARKDOWN, *OTHER_MARKUP)))
        yield from self.read_each(texts, self._read)

    def _read(self, name: str) -> Post:
        table, body = frontmatter.split(self.folder.read(name))
        if not (table or body.strip()):
            raise BadInput(Message("it is empty"))
        body = self._without_comments(body)
        fields = Fields(table or {}, self.options)
        post = fields.post(name, "")
        path = posixpath.splitext(name)[0]
        if suffix := LANGUAGE_SUFFIX.search(path):
            path, post.lang = path[: suffix.start()], post.lang or suffix[1]
        post.translation_key = post.translation_key or path
        parent, stem = posixpath.split(path.removesuffix("/index"))
        date, stem = split_dated_name(stem)
        post.date = post.date or date
        if not post.title and (heading := HEADING.match(body)):
            post.title, body = (
                markdown.as_text((heading[1] or heading[2]).strip()),
                body[heading.end() :].lstrip("\n"),
            )
        post.title = post.title or stem
        body = dialects.with_loose_html(dialects.standard(body, fields))
        post.body += markdown.outside_code(body, partial(self._prose, name))
        if {"drafts", "_drafts"}.intersection(parent.lower().split("/")):
            post.status = "draft"
        if fields.text("type") == "page" or fields.text("layout") == "page":
            post.kind = "page"
        own = fields.first("path")
        last = "-".join((fields.text("slug") or posixpath.basename(path.removesuffix("/index"))).split())
        post.path = (
            self.address(own)
            if own and "://" not in own
            else self.address(suffix[1] if suffix else "", parent, last, "/")
        )
        post.folders = [posixpath.dirname(name)]
        return self.finished(post, fields)

    def _without_comments(self, body: str) -> str:
        if "%%" not in body:
            return body
        shown = markdown.without_comments(body, OBSIDIAN_COMMENT if self._is_vault else LIKELY_COMMENT)
        if shown != body and not self._is_vault:
            self.report.count_unused("attributes", "%%comment%%")
        return shown

    def _prose(self, name: str, text: str) -> str:
        text = BLOCK_ID.sub("", text) if self._is_vault else text
        return WIKI_LINK.sub(lambda link: self._wiki(link, name), SIZED_PICTURE.sub(_sized, text))

    def _wiki(self, link: re.Match[str], origin: str) -> str:
        """[[Another note#A heading|label]] and ![[picture.png|300]], as note-taking apps write them."""
        embeds, target, part, label = (group.strip() for group in link.groups(""))
        name = self._by_name.get(_stem(posixpath.basename(target))) if target or not part else origin
        if not name:
            return link[0]
        if name.lower().endswith(MARKDOWN):
            if embeds:
                self.report.unconverted(
                    origin, Message("{link} is a link here, not a copy of the note", link=link[0])
                )
            if part.startswith("^"):
                self.report.count_unused("attributes", "#^block")
            heading = "" if part.startswith("^") else part.rpartition("#")[2]
            shown = label or " > ".join(filter(None, (target, heading))) or part
            return markdown.link(shown, reference(name, heading and slug(heading)))
        relative = posixpath.relpath(name, posixpath.dirname(origin) or ".")
        if embeds and (parts := ALT_AND_SIZE.fullmatch(label)):
            return markdown.image(relative, parts[1], markdown.size(*parts.groups("")[1:]))
        return markdown.link(label or target, relative)


def _sized(picture: re.Match[str]) -> str:
    alt, width, height, address = picture.groups("")
    return f"![{alt}]{address}{{{markdown.size(width, height)}}}"


def _stem(name: str) -> str:
    return name.lower().removesuffix(".md")
