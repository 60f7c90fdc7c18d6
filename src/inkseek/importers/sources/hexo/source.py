"""A Hexo site's posts, drafts and pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import urljoin, urlsplit

import ijson
from wcmatch import glob

from inkseek.errors import BadInput, InkseekError
from inkseek.importers import dialects, html, markdown
from inkseek.importers.dates import DATED_NAME, parse_date, time_zone
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder, ancestors
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.model import Listing, Post, site_url
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import Fields, count, texts
from inkseek.importers.report import Report
from inkseek.importers.sources import theme_settings
from inkseek.importers.sources.hexo import permalinks, tags
from inkseek.importers.sources.source import HTML, MARKDOWN, TEXTS
from inkseek.importers.sources.static_site import StaticSite
from inkseek.messages import Message

CONFIG_FILES = ("_config.yml", "_config.yaml", "_config.json")
DEFAULTS = {
    "source_dir": "source",
    "code_dir": "downloads/code",
    "archive_dir": "archives",
    "tag_dir": "tags",
    "category_dir": "categories",
}
TEMPLATES = (".ejs", ".njk", ".j2", ".swig", ".pug", ".jade")
HIDDEN = re.compile(r"(?:^|/)[_.]")
# Patterns as Hexo's micromatch reads them. One that starts with ! matches all that the rest of it does not.
MICROMATCH = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.NEGATE | glob.NEGATEALL
FRIENDS_FILES = [
    f"_data/{name}.{form}" for name in ("link", "links", "friends") for form in ("yml", "yaml", "json")
]


class Hexo(StaticSite):
    format = "Hexo"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        config = frontmatter.read_config(folder, *CONFIG_FILES)
        by_config = not config.keys().isdisjoint(("source_dir", "new_post_name", "post_asset_folder"))
        return (
            by_config
            or (folder.has_folder("source/_posts") and "source" not in config)
            or _is_source_alone(folder)
        )

    def __init__(self, folder: Folder, options: ImportOptions, report: Report) -> None:
        super().__init__(folder, options, report)
        self._written = Fields(frontmatter.read_config(folder, *CONFIG_FILES))
        unset = {name: value for name, value in DEFAULTS.items() if name not in self._written.table}
        self._config = config = self._written.over(unset)
        self._root = posixpath.normpath(config.text("source_dir"))
        if _is_source_alone(folder):
            self._root = "."
            detail = Message(
                "it is missing, so addresses follow Hexo's defaults; for others, import the whole site"
            )
            report.note(CONFIG_FILES[0], detail)
        self._zone = time_zone(config.text("timezone"))
        self._assets: dict[str, list[str]] = defaultdict(list)  # by their post's file, less its extension
        self._slugs: dict[str, str] = {}
        self._rules = tags.HexoTags(self._read_code, self._title_of)
        self._themes = self._theme_settings()
        site, url = self.site, site_url(config.text("url"))
        site.url = site.url or (url if urlsplit(url).path.strip("/") else urljoin(url, config.text("root")))
        site.lang, site.timezone = config.text("language").partition(",")[0], config.text("timezone")
        site.paging = config.text("pagination_dir") or site.paging
        site.page_size = (
            count(config.get("index_generator.per_page") or config.get("per_page")) or site.page_size
        )
        site.titles[""] = config.text("title")
        site.descriptions[""] = config.text("description") or config.text("subtitle")
        site.mounts.append((self.address("/"), self._root.removeprefix(".")))
        self.add_theme_files(f"themes/{config.text('theme')}/source", self.address("/"))
        self._ids = self._cached_ids() if ":id" in config.text("permalink") else {}

    def posts(self) -> Iterator[Post]:
        names = list(self._sort_files())
        self._slugs = {self._name_parts(name)["title"]: name for name in names if "_posts/" in name}
        for feed in ("atom.xml", "rss2.xml", "rss.xml", *texts(self._config.get("feed.path"))):
            self.site.listings[self.address(feed)] = Listing("feed")
        self._add_list("index_generator.path", Listing("home"))
        self._add_list("archive_dir", Listing("archive"))
        self._add_list("tag_dir", Listing("tags"))
        self._add_list("category_dir", Listing("tags", taxonomy="categories"))
        yield from self.read_each(names, self._read)
        self.site.menu = theme_settings.menu([*self._themes, self._config], "navbar.menu menu nav.menu")
        self.finish(*self._themes, self._written)

    def _theme_settings(self) -> list[Fields]:
        """From each of the places where a theme can be configured, the weightiest first."""
        theme = self._config.text("theme")
        tables = [self._config.get("theme_config")]
        for name in (
            f"_config.{theme}.yml",
            f"{self._root}/_data/{theme}.yml",
            f"themes/{theme}/_config.yml",
        ):
            with self.report.skipping(name):
                tables.append(frontmatter.read_config(self.folder, name))
        return [Fields(table) for table in tables if isinstance(table, dict)]

    def _cached_ids(self) -> dict[str, str]:
        """Hexo makes up each post's `:id`, and keeps it only in its cache."""
        if not (cache := self.folder.file("db.json")):
            return {}
        with cache.open("rb") as file, suppress(ijson.JSONError):
            posts = ijson.items(file, "models.Post.item")
            return {posixpath.join(self._root, post["source"]): post["_id"] for post in posts}
        return {}

    def _sort_files(self) -> Iterator[str]:
        """Yields the posts and pages, and files the rest."""
        names = list(self.folder.walk(self._root))
        stems = {posixpath.splitext(name)[0] for name in names if self._is_rendered(name)}
        for name in names:
            top, inside = self._place(name)
            if self._is_left_out(name):
                if name.lower().endswith(TEXTS):
                    self.report.skip(
                        name, Message("Hexo leaves out what is excluded or starts with an underscore")
                    )
            elif self._is_rendered(name):
                yield name
            elif top:
                owner = next((folder for folder in reversed(ancestors(name)) if folder in stems), "")
                # `exclude` is matched with an asset's path in its post's folder.
                if not (owner and self._matches(posixpath.relpath(name, owner), "exclude")):
                    self._assets[owner].append(name)
                if name.lower().endswith(TEXTS) and not owner:
                    self.report.skip(
                        name, Message("Hexo makes no post of it, for `skip_render` or its ending")
                    )
            elif name.lower().endswith(TEMPLATES) and not self._matches(inside, "skip_render"):
                self.report.skip(
                    name, Message("it is a template, which only the old site's generator can fill in")
                )
            else:
                self.site.files[self.address(inside)] = name
        # Editors keep pictures in any folder beside the posts, and plugins publish those that are shown.
        self.linkable.update(name for name in self._assets[""] if self._place(name)[0] == "_posts")

    def _is_left_out(self, name: str) -> bool:
        """`include` and `exclude` do not apply to posts. `ignore` is matched with absolute paths."""
        top, inside = self._place(name)
        full_paths = (f"/site/{path}" for path in (*ancestors(name)[1:], name))
        if name.endswith(("%", "~")) or any(self._matches(path, "ignore") for path in full_paths):
            return True
        if top:
            return bool(HIDDEN.search(inside))
        return self._matches(inside, "exclude") or bool(
            HIDDEN.search(inside) and not self._matches(inside, "include")
        )

    def _is_rendered(self, name: str) -> bool:
        """Beside asset folders, only files with the ending of new posts are posts."""
        top, inside = self._place(name)
        if not name.lower().endswith(TEXTS) or self._matches(posixpath.join(top, inside), "skip_render"):
            return False
        ending = posixpath.splitext(self._config.text("new_post_name") or ":title.md")[1]
        return not (top and self._config.flag("post_asset_folder")) or name.endswith(ending)

    def _place(self, name: str) -> tuple[str, str]:
        """`_posts`, `_drafts` or "", and the path below that."""
        inside = posixpath.relpath(name, self._root)
        top, _, rest = inside.partition("/")
        return (top, rest) if top in ("_posts", "_drafts") else ("", inside)

    def _matches(self, path: str, setting: str) -> bool:
        return any(glob.globmatch(path, each, flags=MICROMATCH) for each in texts(self._config.get(setting)))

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
        own = Fields(table, self.options, self._zone)
        is_whole_page = not table or own.flag("layout") is False
        if (
            not top
            and name.endswith(HTML)
            and is_whole_page
            and self.add_root_file(self.address(inside), body)
        ):
            return None
        named = {key: value for key, value in parts.items() if key != "title" and key not in table}
        fields = own.over(named | {"id": table.get("id") or self._ids.get(name)})
        post = fields.post(self._key(name), "")
        post.label, post.names = name, [name]
        post.title = post.title or posixpath.basename(posixpath.splitext(inside)[0].removesuffix("/index"))
        photos = (url for url in texts(fields.get("photos")) if url != post.cover)
        post.body += "".join(f"{markdown.image(url)}\n\n" for url in photos) + self._body(name, fields, body)
        post.aliases = list(map(self.alias, post.aliases))
        post.folders = [posixpath.splitext(name)[0], posixpath.dirname(name)]
        locked = texts(self._config.get("encrypt.tags"))
        if top == "_drafts" or any(tag in locked for tag in post.tags):
            post.status = "draft"
        if top:
            self._place_post(post, fields, parts)
            return self.finished(post, own)
        post.kind = "page"
        path = fields.text("permalink") or f"{posixpath.splitext(inside)[0]}.html"
        post.path = self._pretty(post, path)
        hints = fields.text("type"), fields.text("layout"), inside.partition("/")[0]
        if self.is_list_page(post, *hints) or self.is_links_page(post, self._read_friends, *hints):
            return None
        return self.finished(post, own)

    def _key(self, name: str) -> str:
        """It stays the same when a draft is published, and when the folder above `source` is imported."""
        if not self.folder.file(published := re.sub(r"(^|/)_drafts/", r"\1_posts/", name, count=1)):
            name = published
        return f"source/{name}" if self._root == "." else name

    def _read_friends(self) -> Any:
        """From a data file, or from the theme's settings."""
        if name := self.folder.first(*(f"{self._root}/{name}" for name in FRIENDS_FILES)):
            return frontmatter.parse_any(self.folder.read(name), name.rpartition(".")[2])
        return next(filter(None, (theme.get("links.items") for theme in self._themes)), None)

    def _read_code(self, path: str) -> str | None:
        name = posixpath.normpath(posixpath.join(self._root, self._config.text("code_dir"), path.lstrip("/")))
        return (
            None
            if ".." in path or not self.folder.file(name) or self._is_left_out(name)
            else self.folder.read(name)
        )

    def _place_post(self, post: Post, fields: Fields, parts: dict[str, str]) -> None:
        if "year" in parts and not post.date:
            month, day = (parts.get(unit) or parts.get(f"i_{unit}") or "1" for unit in ("month", "day"))
            post.date = parse_date(f"{parts['year']}-{month}-{day}", self._zone)
        if not post.date and post.public and (file := self.folder.file(post.name)):
            post.date = datetime.fromtimestamp(int(file.stat().st_mtime), self._zone)
            self.report.note(post.name, Message("it has no date, so the file's own is used, as Hexo does"))
        date, *other_dates = self.local_dates(post.date or datetime.now(self._zone))
        categories = permalinks.category_paths(
            fields.get("categories") or fields.get("category"), self._config
        )
        post.names += [parts["title"], post.title]
        written = ""
        try:
            own = fields.text("permalink")
            at = partial(permalinks.permalink, self._config, fields, parts["title"], list(categories))
            if own or post.status != "draft" or fields.get("date"):
                written = self._with_room_for_assets(own or at(date))
                post.path = self._pretty(post, written)
                post.feed_id = self._feed_id(post.path, written)
                post.guesses += [self._pretty(post, at(other)) for other in other_dates if not own]
        except BadInput as error:
            self.report.note(post.name, Message("it gets a new address: {error}", error=error))
        stem = posixpath.splitext(post.name)[0]
        if not post.public:
            return
        self.linkable.update(self._assets[stem])
        if written and self._config.flag("post_asset_folder"):
            self.publish_files(self.address(written.removesuffix(".html")), stem, self._assets[stem])
        for path in (f"{date:%Y}", f"{date:%Y/%m}"):
            self._add_list("archive_dir", Listing("archive", year=date.year), path)
        for path, category in categories.items():
            self._add_list("category_dir", Listing("tag", tag=category, taxonomy="categories"), path)
        for tag in texts(fields.get("tags") or fields.get("tag")):
            self._add_list(
                "tag_dir", Listing("tag", tag=tag), permalinks.term_slug(tag, self._config, "tag_map")
            )

    def _with_room_for_assets(self, path: str) -> str:
        needs_slash = self._config.flag("post_asset_folder") and not path.endswith(("/", ".html"))
        return f"{path}/" if needs_slash else path

    def _feed_id(self, address: str, written: str) -> str:
        keeps_index = (
            written.endswith("index.html") and self._config.flag("pretty_urls.trailing_index") is not False
        )
        return self.full_url(address + "index.html" * keeps_index)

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

    def _add_list(self, setting: str, listing: Listing, path: str = "") -> None:
        self.site.listings[self.address(self._config.text(setting), path, "/")] = listing


def _is_source_alone(folder: Folder) -> bool:
    """Whether it is a Hexo site's `source`, with no configuration. Jekyll's posts are named with dates."""
    if (
        folder.first(*CONFIG_FILES, "_config.toml")
        or not folder.has_folder("_posts")
        or folder.has_folder("_layouts")
    ):
        return False
    names = [
        posixpath.basename(name) for name in folder.walk_quietly("_posts") if name.lower().endswith(MARKDOWN)
    ]
    return (
        folder.root.name == "source" or sum(bool(DATED_NAME.match(name)) for name in names) < len(names) / 2
    )
