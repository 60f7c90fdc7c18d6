"""What the pipeline needs of a source, and what those made of files have in common."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import ClassVar

from inkseek.importers import markdown
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.dates import time_zone
from inkseek.importers.files.folder import Folder
from inkseek.importers.model import Listing, OldSite, Post, host_of
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import Fields
from inkseek.importers.report import Report
from inkseek.importers.shortcodes.expansion import Expander
from inkseek.messages import Message

MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdwn")
HTML = (".html", ".htm")
OTHER_MARKUP = (".adoc", ".asciidoc", ".ad", ".org", ".rst", ".pdc", ".pandoc", ".textile", ".rmd", ".mdx")
TEXTS = (*MARKDOWN, *HTML, *OTHER_MARKUP)
# Themes draw these lists on pages with no text of their own.
LIST_PAGES = {
    "archive": Listing("archive"),
    "archives": Listing("archive"),
    "tags": Listing("tags"),
    "categories": Listing("tags", taxonomy="categories"),
    "search": Listing("search"),
    "home": Listing("home"),
}


class Source(ABC):
    format: ClassVar[str]
    native: ClassVar[bool] = False  # its links and languages are Inkseek's already

    def __init__(self, options: ImportOptions, report: Report) -> None:
        self.options = options
        self.report = report
        self.site = OldSite(url=options.old_url)
        self.expander = Expander(options.shortcodes, report)
        self.is_whole = True  # false for one file of a blog, which says nothing about the other posts
        self.unreadable: set[str] = set()  # the keys of posts that are there, but could not be read
        self.trashed: dict[str, str] = {}  # the posts in the old site's trash: each one's key and name

    @abstractmethod
    def posts(self) -> Iterator[Post]:
        """Read the source, once. Whatever is left out goes into the report."""

    def restore(self, app: AppProtocol) -> None:  # noqa: B027 (few sources have any)
        """Bring in whatever else the source holds, before its posts."""

    def file_names(self) -> Iterable[str]:
        """Every file that belongs to the old site, whether it was published or not."""
        return ()

    @contextmanager
    def reading(self, key: str, name: str) -> Iterator[None]:
        """Report a post that cannot be read. Its article from an earlier import then stays as it is."""
        self.unreadable.add(key)
        with self.report.skipping(name):
            yield
            self.unreadable.remove(key)

    @property
    def identity(self) -> str:
        """Tells this blog from another of the same format, whose posts may have the same keys."""
        named = host_of(self.site.url) + self.site.folder
        return named or next(iter(self.site.titles.values()), "")

    def address(self, *parts: str) -> str:
        """An old address from its parts below the site's own folder, with the final slash of the last."""
        joined = "/".join((self.site.folder, *parts))
        path = posixpath.normpath("/" + joined.lstrip("/"))
        return path + "/" * (joined.endswith("/") and path != "/")

    def alias(self, written: str) -> str:
        return written if "://" in written else self.address(written)


class FolderSource(Source):
    def __init__(self, folder: Folder, options: ImportOptions, report: Report) -> None:
        super().__init__(options, report)
        self.folder = folder

    def file_names(self) -> Iterable[str]:
        return self.folder.walk_quietly()

    def read_each(self, names: Iterable[str], read: Callable[[str], Post | None]) -> Iterator[Post]:
        for name in names:
            with self.reading(name, name):
                if name.lower().endswith(OTHER_MARKUP):
                    self.report.skip(
                        name, Message("only Markdown and HTML are read; convert it, with Pandoc for instance")
                    )
                elif post := read(name):
                    yield post

    def local_dates(self, date: datetime) -> list[datetime]:
        """As addresses may have had it, the likeliest first: a host that builds the site is on UTC."""
        local = date.astimezone(time_zone(self.site.timezone)) if self.site.timezone else date
        universal = date.astimezone(UTC)
        return [local] if local.date() == universal.date() else [local, universal]

    def finished(self, post: Post, fields: Fields) -> Post:
        """Count what is left over. Call it when nothing more will be read from the post's front matter."""
        self.report.count_unused("keys", *fields.unused())
        self.report.count_unused("attributes", *markdown.unknown_fence_options(post.body))
        return post

    def is_list_page(self, post: Post, *hints: str) -> bool:
        """Whether the page stands for one of the theme's lists. If so, its address will lead to ours."""
        kind = next((hint for hint in hints if hint in LIST_PAGES), None)
        if kind and post.kind == "page" and not post.body.strip():
            self.replace_by_list(post, replace(LIST_PAGES[kind], lang=post.lang))
            return True
        return False

    def replace_by_list(self, post: Post, listing: Listing, text: str = "") -> None:
        self.site.listings |= dict.fromkeys((post.path, *post.aliases), listing)
        reason = Message("a list, not a post; {path} leads to the nearest one here", path=post.path)
        if text.strip():
            reason = Message("{reason}, and its own text is not imported", reason=reason)
        self.report.skip(post.name, reason)
