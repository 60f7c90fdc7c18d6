"""A Ghost export, streamed table by table."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import ijson

from inkseek.errors import BadInput
from inkseek.importers import html
from inkseek.importers.dates import parse_date, time_zone
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.model import Listing, Post
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import flag
from inkseek.importers.report import Report
from inkseek.importers.sources.ghost.cards import Findings, public_part
from inkseek.importers.sources.ghost.documents import lexical_html, mobiledoc_html
from inkseek.importers.sources.ghost.settings import PLACEHOLDER, read_settings
from inkseek.importers.sources.source import FolderSource
from inkseek.messages import Message

Row = dict[str, Any]
# What an author can set on a post, and has no place here.
UNUSED_FIELDS = re.compile(r"(?:codeinjection|meta|og|twitter|feature_image)_\w+|custom_template")
NOINDEX = re.compile(r"<meta\s[^<>]*\bnoindex\b", re.I)
ROUTE_FILES = ("routes.yaml", "settings/routes.yaml", "content/settings/routes.yaml")


class Ghost(FolderSource):
    format = "Ghost"

    @staticmethod
    def recognises(start: bytes) -> bool:
        return bool(re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:db"\s*:\s*\[|(?:meta|data)"\s*:\s*\{)', start))

    def __init__(self, folder: Folder, options: ImportOptions, report: Report, file: Path) -> None:
        super().__init__(folder, options, report)
        self._file = file
        with file.open("rb") as opened:
            self._prefix = "db.item.data" if b'"db"' in opened.read(4096).partition(b":")[0] else "data"
        settings = list(self._rows("settings"))
        self._settings = {row["key"]: row.get("value") or "" for row in settings}
        self._meta = {row.get("post_id"): row for row in self._rows("posts_meta")}
        self._tags = self._related("tags", "posts_tags", "tag_id")
        self._authors = self._related("users", "posts_authors", "author_id")
        self._users = {row["id"]: row for row in self._rows("users")}
        site = self.site
        read_settings(settings, site, report)
        self._zone = time_zone(site.timezone)
        self._pattern = self._permalink_pattern()
        for kind in ("images", "media", "files"):
            site.mounts += [(self.address("content", kind, "/"), root) for root in (f"content/{kind}", kind)]

    def file_names(self) -> Iterable[str]:
        return (name for _, root in self.site.mounts for name in self.folder.walk_quietly(root))

    def posts(self) -> Iterator[Post]:
        self._add_list("", Listing("home"))
        self.site.listings[self.address("feed")] = Listing("feed")
        for number, row in enumerate(self._rows("posts"), 1):
            name = str(row.get("slug") or f"post {number}")
            with self.reading(key := str(row.get("id") or name), name):
                yield self._read(self._meta.get(row.get("id"), {}) | row, key, name)

    def _rows(self, table: str) -> Iterator[Row]:
        try:
            with self._file.open("rb") as file:
                if file.read(3) != codecs.BOM_UTF8:
                    file.seek(0)
                yield from (
                    row for row in ijson.items(file, f"{self._prefix}.{table}.item") if isinstance(row, dict)
                )
        except (ijson.JSONError, UnicodeDecodeError) as error:
            reason = str(error).splitlines()[0]
            raise BadInput(
                Message(
                    "{name} is not valid UTF-8 JSON, or is cut short: {error}",
                    name=self._file.name,
                    error=reason,
                )
            ) from None

    def _related(self, table: str, links: str, column: str) -> dict[object, list[Row]]:
        rows = {row["id"]: row for row in self._rows(table)}
        related = defaultdict(list)
        for link in sorted(self._rows(links), key=lambda link: link.get("sort_order") or 0):
            if link.get(column) in rows:
                related[link["post_id"]].append(rows[link[column]])
        return related

    def _permalink_pattern(self) -> str:
        """An export lacks routes.yaml; one beside it is followed."""
        routes = frontmatter.read_config(self.folder, *ROUTE_FILES)
        unfiltered = [rule for rule in (routes.get("collections") or {}).values() if not rule.get("filter")]
        return str(
            unfiltered[0]["permalink"] if unfiltered else self._settings.get("permalinks") or "/:slug/"
        )

    def _read(self, row: Row, key: str, name: str) -> Post:
        id, findings = row.get("id"), Findings()
        tags = [
            tag for tag in self._tags.get(id, []) if not tag["name"].startswith("#")
        ]  # those are internal
        authors = self._authors.get(id) or [
            self._users[user] for user in [row.get("author_id")] if user in self._users
        ]
        post = Post(
            key=key,
            label=name,
            kind="page" if row.get("type") == "page" or flag(row.get("page")) else "post",
            title=row.get("title") or "",
            body=self._body(row, name, findings).replace(PLACEHOLDER, ""),
            summary=row.get("custom_excerpt") or "",
            cover=(row.get("feature_image") or row.get("image") or "").replace(PLACEHOLDER, ""),
            author=", ".join(author["name"] for author in authors),
            tags=[tag["name"] for tag in tags],
            lang=row.get("locale") or "",
            date=parse_date(row.get("published_at")),
            updated=parse_date(row.get("updated_at")),
            feed_id=str(id or ""),
            pinned=bool(flag(row.get("featured"))),
            canonical=(row.get("canonical_url") or "").replace(PLACEHOLDER, ""),
            noindex=bool(NOINDEX.search(row.get("codeinjection_head") or "")),
        )
        self.report.count_unused(
            "keys", *(name for name in row if row[name] and UNUSED_FIELDS.fullmatch(name))
        )
        if row.get("status") == "draft":
            post.status = "draft"
        elif reason := self._withheld(row, post, findings):
            post.status = "draft"
            self.report.drafted(name, reason)
        if row.get("slug"):
            post.path = self.address(self._path(post, row, tags, authors))
        post.guesses = [self.address("p", row["uuid"])] if row.get("uuid") else []
        for tag in tags if post.public else ():
            self._add_list(f"tag/{tag.get('slug')}", Listing("tag", tag=tag["name"]))
        for author in authors if post.public else ():
            self._add_list(
                f"author/{author.get('slug')}", Listing("tag", tag=author["name"], taxonomy="authors")
            )
        return post

    def _withheld(self, row: Row, post: Post, findings: Findings) -> Message | None:
        """Why not everyone could read it on the web, if so."""
        status, audience = row.get("status"), row.get("visibility") or "public"
        if flag(self._settings.get("is_private")):
            return Message("the whole site has a password")
        if flag(row.get("email_only")):
            return Message("it is for e-mail only")
        if sign := f"visibility: {audience}" if audience != "public" else findings.strange_rule:
            return Message("{sign} suggests that it was not for everyone", sign=sign)
        # A post whose time has come since the export was never seen to be public.
        if status == "published" or status == post.state == "scheduled":
            return None
        return Message("its status is {status}", status=status or "?")

    def _path(self, post: Post, row: Row, tags: list[Row], authors: list[Row]) -> str:
        values = {"slug": row["slug"], "id": post.key, "primary_tag": tags[0].get("slug") if tags else "all"}
        values["primary_author"] = values["author"] = authors[0].get("slug") if authors else "all"
        if post.date:
            values |= zip(
                ("year", "month", "day"), f"{post.date.astimezone(self._zone):%Y %m %d}".split(), strict=True
            )
        pattern = self._pattern if post.kind == "post" else "/:slug/"
        return re.sub(r":(\w+)|\{(\w+)\}", lambda token: str(values.get(token[1] or token[2], "")), pattern)

    def _body(self, row: Row, name: str, findings: Findings) -> str:
        """Prefers the editor's own document: the stored HTML has buttons that need Ghost's scripts."""
        stored, text = public_part(row.get("html") or ""), ""
        if row.get("lexical"):
            text = lexical_html(_document(row["lexical"])["root"], findings)
        elif row.get("mobiledoc"):
            text = mobiledoc_html(_document(row["mobiledoc"]), findings)
        if findings.hidden:  # the other forms of the body may hold those cards
            names = ", ".join(sorted(findings.hidden))
            self.report.unconverted(
                name, Message("cards for members or for e-mail are left out: {names}", names=names)
            )
        elif stored and (findings.unknown or not html.to_text(text)):
            return html.to_markdown(stored)
        elif not (text or row.get("html")):
            return str(row.get("markdown") or row.get("plaintext") or "")
        if findings.unknown:
            names = ", ".join(sorted(findings.unknown))
            self.report.unconverted(
                name, Message("only the text of these cards is kept: {names}", names=names)
            )
        return html.to_markdown(text)

    def _add_list(self, path: str, listing: Listing) -> None:
        self.site.listings[self.address(path)] = listing
        self.site.listings[self.address(path, "rss")] = Listing("feed")


def _document(value: str | Row) -> Row:
    return value if isinstance(value, dict) else dict(json.loads(value))
