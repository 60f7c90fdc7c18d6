"""A folder that `inkseek export` wrote."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from inkseek.comments.model import Comment
from inkseek.errors import BadInput
from inkseek.importers import html
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.dates import parse_date
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.model import Post
from inkseek.importers.options import ImportOptions
from inkseek.importers.report import Remark, Report
from inkseek.importers.sources.source import FolderSource
from inkseek.messages import Message

MANIFEST = "inkseek-export.json"
FORMAT = 2
COMMENTS = ".comments.json"
# What an article and a post have under the same name.
FIELDS = (
    "title",
    "subtitle",
    "id",
    "lang",
    "status",
    "kind",
    "author",
    "tags",
    "categories",
    "series",
    "pinned",
    "summary",
    "cover",
    "link",
    "views",
    "revised_at",
    "canonical",
    "noindex",
    "feed_id",
)


class ExportManifest(Struct):
    format: int
    site: dict[str, Any]
    collections: dict[str, dict[str, Any]]  # each one's options, by name
    redirects: dict[str, str]  # those that lead to no article


class Native(FolderSource):
    format = Message("an Inkseek export")
    native = True

    @staticmethod
    def recognises(folder: Folder) -> bool:
        return folder.file(MANIFEST) is not None

    def __init__(self, folder: Folder, options: ImportOptions, report: Report) -> None:
        super().__init__(folder, options, report)
        self._manifest = msgspec.json.decode(self._file(MANIFEST).read_bytes(), type=ExportManifest)
        if self._manifest.format > FORMAT:
            raise BadInput(Message("This export comes from a newer Inkseek. Upgrade, and import it again."))
        self.site.settings = self._manifest.site
        self.is_whole = False  # no export says which site it is of, so two sites' would be taken for one

    def posts(self) -> Iterator[Post]:
        return self.read_each(
            (name for name in self.folder.walk("articles") if name.endswith(".md")), self._read
        )

    def restore(self, app: AppProtocol) -> None:
        """What the site already has stays as it is."""
        redirects = {
            source: url for source, url in self._manifest.redirects.items() if not app.redirects.get(source)
        }
        self.report.redirects += len(redirects)
        if not self.options.dry_run:
            app.redirects.add_many(to_urls=redirects)
        self.site.unlinked += self.folder.walk("media")
        for name, options in self._manifest.collections.items():
            with self.report.skipping(file := f"collections/{name}.jsonl"):
                if app.collections.known(name):
                    self.report.kept_edits.append(
                        Remark(file, Message("the site has a collection of this name"))
                    )
                elif self.options.dry_run:
                    self.report.collections[name] = sum(1 for _ in self._documents(file))
                else:
                    self.report.collections[name] = app.collection(name).load(
                        self._documents(file), options=options
                    )

    def _read(self, name: str) -> Post:
        table, body = frontmatter.split(self.folder.read(name))
        table = {"title": "", "status": "draft"} | (table or {})
        dates = {field: parse_date(table.pop(field, None)) for field in ("date", "updated", "revised_at")}
        try:
            post = msgspec.convert(
                table | dates | {"key": table.get("id", name), "body": body}, Post, strict=False
            )
        except msgspec.ValidationError as error:
            raise BadInput(str(error)) from None
        post.label = name
        if file := self.folder.file(name.removesuffix(".md") + COMMENTS):
            post.comments = msgspec.json.decode(file.read_bytes(), type=list[Comment])
        for comment in post.comments:
            if not comment.body:
                comment.html = html.to_markdown(comment.html)  # saving renders it again
        return post

    def _documents(self, name: str) -> Iterator[tuple[int, str, dict[str, Any]]]:
        with self._file(name).open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    source = msgspec.json.decode(line)
                    yield number, source.pop("_id"), source.get("_source", source)

    def _file(self, name: str) -> Path:
        if file := self.folder.file(name):
            return file
        raise BadInput(Message("it is missing"))
