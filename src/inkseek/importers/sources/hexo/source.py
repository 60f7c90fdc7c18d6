"""A Hexo site's posts, drafts and pages."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatchcase
from functools import partial
from urllib.parse import urljoin, urlsplit

import ijson

from inkseek.errors import BadInput, InkseekError
from inkseek.importers import dialects, html, markdown
from inkseek.importers.dates import parse_date, time_zone
from inkseek.importers.fields import Fields, count, texts
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.options import Options
from inkseek.importers.records import Listing, ListKind, Post, site_url
from inkseek.importers.report import Report
from inkseek.importers.sources.hexo import permalinks, tags
from inkseek.importers.sources.source import HTML, TEXTS, FolderSource

CONFIG_FILES = ("_config.yml", "_config.yaml", "_config.json")
DEFAULTS = {
    "source_dir": "source",
    "code_dir": "downloads/code",
    "archive_dir": "archives",
    "tag_dir": "tags",
    "category_dir": "categories",
}


class Hexo(FolderSource):
    format = "Hexo"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        config = frontmatter.read_config(folder, *CONFIG_FILES)
        by_config = not config.keys().isdisjoint(("source_dir", "new_post_name", "post_asset_folder"))
        return by_config or (folder.has_folder("source/_posts") and "source" not in config)

    def __init__(self, folder: Folder, options: Options, report: Report) -> None:
        super().__init__(folder, options, report)
        self._config = config = Fields(DEFAULTS | frontmatter.read_config(folder, *CONFIG_FILES))
        self._root = posixpath.normpath(config.text("source_dir"))
        self._zone = time_zone(config.text("timezone"))
        self._assets: dict[str, list[str]] = defaultdict(list)  # by their post's file, less its extension
        self._slugs: dict[str, str] = {}
        self._rules = tags.Builtins(
            folder, posixpath.join(self._root, config.text("code_dir")), self._title_of
        )
        site, url = self.site, site_url(config.text("url"))
        site.url = site.url or (url if urlsplit(url).path.strip("/") else urljoin(url, config.text("root")))
        site.lang, site.timezone = config.text("language").partition(",")[0], config.text("timezone")
        site.paging = config.text("pagination_dir") or site.paging
        site.page_size = (
            count(config.get("index_generator.per_page") or config.get("per_page")) or site.page_size
        )
        site.titles[""] = config.text("title")
        site.descriptions[""] = config.text("description") or config.text("subtitle")
        site.mounts += [
            (self.address("/"), root) for root in (self._root, f"themes/{config.text('theme')}/source")
        ]
        self._ids = self._cached_ids() if ":id" in config.text("permalink") else {}

    def posts(self) -> Iterator[Post]:
        names = list(self._sort_files())
        self._slugs = {self._name_parts(name)["title"]: name for name in names if "_posts/" in name}
        for feed in ("atom.xml", "rss2.xml", "rss.xml", *texts(self._config.get("feed.path"))):
            self.site.listings[self.address(feed)] = Listing("feed")
        self._add_list("index_generator.path", "home")
        self._add_list("archive_dir", "archive")
        self._add_list("tag_dir", "tags")
        self._add_list("category_dir", "tags")
        yield from self.read_each(names, self._read)

    def _cached_ids(self) -> dict[str, str]:
        """Hexo makes up each post's `:id`, and keeps it only in its cache."""
        if not (cache := self.folder.file("db.json")):
            return {}
        with cache.open("rb") as file, suppress(ijson.JSONError):
            posts = ijson.items(file, "models.Post.item")
            return {posixpath.join(self._root, post["source"]): post["_id"] for post in posts}
        return {}

    def _sort_files(self) -> Iterator[str]:
        """Yields the texts, and files the rest."""
        names = list(self.folder.walk(self._root))
        stems = {posixpath.splitext(name)[0] for name in names if name.lower().endswith(TEXTS)}
        for name in names:
            top, inside = self._place(name)
            path = posixpath.join(top, inside)
            is_text = name.lower().endswith(TEXTS)
            owner = (
                next((folder for folder in reversed(ancestors(name)) if folder in stems), None)
                if top
                else None
            )
            if "/_" in f"/{inside}" or self._matches(path, "exclude", "ignore"):
                if is_text:
                    self.report.skip(name, "Hexo leaves out what is excluded or starts with an underscore")
            elif is_text and not self._matches(path, "skip_render"):
                yield name
            elif owner:
                self._assets[owner].append(name)
            elif not top:
                self.site.files[self.address(inside)] = name

    def _place(self, name: str) -> tuple[str, str]:
        """`_posts`, `_drafts` or "", and the path below that."""
        inside = posixpath.relpath(name, self._root)
        top, _, rest = inside.partition("/")
        return (top, rest) if top in ("_posts", "_drafts") else ("", inside)

    def _matches(self, path: str, *settings: str) -> bool:
        patterns = [
            pattern.replace("**/", "*") for name in settings for pattern in texts(self._config.get(name))
        ]
        return any(fnmatchcase(path, pattern) for pattern in patterns)

    def _name_parts(self, name: str) -> dict[str, str]:
        stem = posixpath.splitext(self._place(name)[1])[0]
        return permalinks.read_file_name(stem, self._config.text("new_post_name") or ":title.md")

    def _split(self, name: str) -> tuple[Table, str]:
        table, body = frontmatter.split_leniently(self.folder.read(name))
        return table or {}, body

    def _read(self, name: str) -> Post | None:
        top, inside = self._place(name)
        table, body = self._split(name)
        parts = self._name_parts(name) if top else {}
        table = {key: value for key, value in parts.items() if key != "title"} | table
        table["id"] = table.get("id") or self._ids.get(name)
        fields = Fields(table, self.options, self._zone)
        post = fields.post(name, "")
        if top == "_drafts" and not self.folder.file(published := name.replace("_drafts/", "_posts/", 1)):
            post.key = published  # so that publishing it later makes no second article
        post.label = name
        post.title = post.title or posixpath.basename(posixpath.splitext(inside)[0].removesuffix("/index"))
        photos = (url for url in texts(fields.get("photos")) if url != post.cover)
        post.body += "".join(f"{markdown.image(url)}\n\n" for url in photos) + self._body(name, fields, body)
        post.aliases = list(map(self.alias, post.aliases))
        post.folders = [posixpath.splitext(name)[0], posixpath.dirname(name)]
        locked = texts(self._config.get("encrypt.tags"))
        if top == "_drafts" or any(tag in locked for tag in post.tags):
            post.status = "draft"
        if top:
            self._place_post(post, table, parts)
            return post
        post.kind = "page"
        path = fields.text("permalink") or f"{posixpath.splitext(inside)[0]}.html"
        post.path = self._pretty(post, path)
        hints = fields.text("type"), fields.text("layout"), inside.partition("/")[0]
        return None if self.is_list_page(post, *hints) else post

    def _place_post(self, post: Post, table: Table, parts: dict[str, str]) -> None:
        if "year" in parts and not post.date:
            month, day = (parts.get(unit) or parts.get(f"i_{unit}") or "1" for unit in ("month", "day"))
            post.date = parse_date(f"{parts['year']}-{month}-{day}", self._zone)
        if not post.date and post.public and (file := self.folder.file(post.name)):
            post.date = datetime.fromtimestamp(int(file.stat().st_mtime), self._zone)
            self.report.note(post.name, "it has no date, so the file's own is used, as Hexo does")
        date, *other_dates = self.local_dates(post.date or datetime.now(self._zone))
        categories = permalinks.category_paths(table.get("categories") or table.get("category"), self._config)
        post.names = [parts["title"], post.title]
        try:
            own = "".join(texts(table.get("permalink")))
            at = partial(permalinks.permalink, self._config, table, parts["title"], list(categories))
            if own or post.status != "draft" or table.get("date"):
                post.path = self._pretty(post, own or at(date))
                post.guesses += [self._pretty(post, at(other)) for other in other_dates if not own]
        except BadInput as error:
            self.report.note(post.name, f"it gets a new address: {error}")
        if not post.public:
            return
        stem = posixpath.splitext(post.name)[0]
        self.publish_files(post.path.removesuffix(".html"), stem, self._assets[stem] if post.path else [])
        self._add_list("archive_dir", "archive", f"{date:%Y}", year=date.year)
        self._add_list("archive_dir", "archive", f"{date:%Y/%m}", year=date.year)
        for path, category in categories.items():
            self._add_list("category_dir", "tag", path, tag=category)
        for tag in texts(table.get("tags") or table.get("tag")):
            self._add_list("tag_dir", "tag", permalinks.term_slug(tag, self._config, "tag_map"), tag=tag)

    def _pretty(self, post: Post, path: str) -> str:
        address = self.address(path.replace("%", "%25")).removesuffix("index.html")
        if address.endswith(".html"):  # most hosts serve it without the ending too
            post.guesses += [address, address.removesuffix(".html")]
            if self._config.flag("pretty_urls.trailing_html") is False:
                return address.removesuffix(".html")
        return address

    def _body(self, name: str, fields: Fields, body: str) -> str:
        if not fields.flag("disableNunjucks"):
            body = self.expander.expand(tags.tokens(body), self._rules)
        if name.lower().endswith(HTML):
            return html.to_markdown_around_fences(body)
        body = dialects.with_loose_html(dialects.standard(body, fields))
        breaks = self._config.flag("marked.breaks") is not False
        return dialects.with_hard_breaks(body) if breaks else body

    def _title_of(self, slug: str) -> str:
        with suppress(InkseekError, KeyError):
            table, _ = self._split(self._slugs[slug])
            fields = Fields(table, self.options)
            if fields.status() != "draft":
                return fields.first("title") or slug
        return slug

    def _add_list(self, setting: str, kind: ListKind, path: str = "", tag: str = "", year: int = 0) -> None:
        folder = self._config.text(setting)
        self.site.listings[self.address(folder, path, "/")] = Listing(kind, tag=tag, year=year)
