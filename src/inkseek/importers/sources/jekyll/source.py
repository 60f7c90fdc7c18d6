"""A Jekyll site's posts, drafts, collections and pages."""

import posixpath
import re
from collections.abc import Iterator
from datetime import UTC
from fnmatch import fnmatchcase
from typing import Any

from inkseek.errors import BadInput
from inkseek.importers import html
from inkseek.importers.dates import split_dated_name, time_zone
from inkseek.importers.fields import Fields, flag, texts
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.options import Options
from inkseek.importers.records import Listing, Post
from inkseek.importers.report import Report
from inkseek.importers.sources.jekyll import permalinks, tags
from inkseek.importers.sources.source import HTML, LIST_PAGES, TEXTS, FolderSource

CONFIG_FILES = ("_config.yml", "_config.yaml", "_config.toml")
EXCLUDED = ("Gemfile*", "gemfiles", "vendor", "package*.json", "CNAME", "LICENSE*", "Rakefile", "Makefile")
LISTS_POSTS = re.compile(r"\{%-?\s*for\s+\w+\s+in\s+(?:site|paginator)\.")
# Jekyll has no tag pages of its own; these are where its plugins and themes put them.
TERM_PATTERNS = ("/tag/:name/", "/tags/:name/", "/category/:name/", "/categories/:name/")


class Jekyll(FolderSource):
    format = "Jekyll"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        return bool(folder.first(*CONFIG_FILES)) or folder.has_folder("_posts")

    def __init__(self, folder: Folder, options: Options, report: Report) -> None:
        super().__init__(folder, options, report)
        name = folder.first(*CONFIG_FILES)
        self._config = config = frontmatter.read_config(folder, name) if name else {}
        self._root = posixpath.normpath(config.get("source") or ".")
        self._zone = time_zone(config.get("timezone") or "")
        declared = config.get("collections") or {}
        self._collections: Table = declared if isinstance(declared, dict) else dict.fromkeys(declared)
        self._published = 0
        site, fields = self.site, Fields(config, Options())
        base = f"/{fields.text('baseurl').strip('/')}".rstrip("/")
        site.url = options.old_url or fields.text("url").rstrip("/") + base
        site.lang, site.timezone = fields.first("lang"), fields.text("timezone")
        site.titles[""] = fields.text("title") or fields.text("name")
        site.descriptions[""] = " ".join(fields.text("description").split())
        site.mounts.append((self.address("/"), self._root.removeprefix(".")))
        # Links are made relative to the host, so that they stay on this site wherever it moves.
        self._variables = config | {"url": "", "baseurl": base, "github": {"url": base}}

    def posts(self) -> Iterator[Post]:
        feeds = (
            "feed.xml",
            "atom.xml",
            "rss.xml",
            "feed/",
            Fields(self._config, Options()).text("feed.path"),
        )
        self.site.listings |= {self.address(feed): Listing("feed") for feed in feeds if feed}
        yield from self.read_each(self._sort_files(), self._read)
        paging = self._config.get("paginate_path") or "/page:num/"
        for number in range(2, self._published // int(self._config.get("paginate") or 10) + 2):
            self.site.listings[self.address(paging.replace(":num", str(number)))] = Listing("home")

    def _sort_files(self) -> Iterator[str]:
        """Yields the texts, and files the rest."""
        excluded = [pattern.strip("/") for pattern in (*EXCLUDED, *texts(self._config.get("exclude")))]
        for name in self.folder.walk(self._root):
            inside = posixpath.relpath(name, self._root)
            kind, _, below = self._place(inside)
            is_text = name.lower().endswith(TEXTS)
            if any(
                fnmatchcase(inside, pattern) or fnmatchcase(inside, f"{pattern}/*") for pattern in excluded
            ):
                if is_text and kind != "pages":
                    self.report.skip(name, "the site's `exclude` setting leaves it out")
            elif "/_" in f"/{below}" and kind == "pages" and not self._is_included(inside):
                continue  # layouts, includes, data and the built site
            elif is_text:
                yield name
            elif (
                kind == "pages"
                and "." in posixpath.basename(name)
                and not name.endswith((".xml", ".json", ".gemspec"))
            ):
                self.site.files[self.address(inside)] = name

    def _is_included(self, inside: str) -> bool:
        included = [name.strip("/") for name in texts(self._config.get("include"))]
        return all(part in included for part in inside.split("/") if part.startswith("_"))

    def _place(self, inside: str) -> tuple[str, list[str], str]:
        """A file's collection, the folders above that, which are categories, and its path below."""
        parts = inside.removeprefix(f"{self._config.get('collections_dir')}/").split("/")
        for at, part in enumerate(parts[:-1]):
            if part in ("_posts", "_drafts") or (
                at == 0 and part[0] == "_" and part[1:] in self._collections
            ):
                return part[1:], parts[:at], "/".join(parts[at + 1 :])
            if part[0] == "_":
                break
        return "pages", [], inside

    def _read(self, name: str) -> Post | None:
        inside = posixpath.relpath(name, self._root)
        kind, folders, below = self._place(inside)
        path = posixpath.splitext(below)[0]
        named_date, slug = split_dated_name(posixpath.basename(path), self._zone)
        if kind == "posts" and not named_date:
            raise BadInput(
                "Jekyll publishes only posts whose name starts with a date, as in 2024-01-31-hello.md"
            )
        own, body = frontmatter.split(self.folder.read(name))
        if own is None and kind not in ("posts", "drafts"):
            raise BadInput("it has no front matter, so Jekyll made no page of it")
        table = permalinks.defaults_for(self._config, inside, kind) | (own or {})
        categories = [*folders, *_terms(table, "category", "categories")]
        terms = [*_terms(table, "tag", "tags"), *categories]
        fields = Fields(
            table | {"tag": None, "category": None, "categories": None, "tags": terms},
            self.options,
            self._zone,
        )
        post = fields.post(name, "")
        post.title = post.title or slug.replace("-", " ").title()
        post.date = post.date or named_date
        post.kind = "post" if kind in ("posts", "drafts") or (kind != "pages" and post.date) else "page"
        post.names = [inside, path, posixpath.basename(path), "/".join((*folders, path))]
        post.folders = [posixpath.dirname(name)]
        post.aliases = [self.address(alias) for alias in post.aliases]
        post.translation_key = post.translation_key or fields.text("ref")
        settings = self._collections.get(kind) or {}
        if kind == "drafts" or (kind not in ("posts", "pages") and not flag(settings.get("output"))):
            post.status = "draft"
        pattern = fields.text("permalink") or settings.get("permalink") or self._pattern(kind, path)
        self._place_post(post, pattern, path, fields.text("slug") or slug, categories, kind)
        if kind != "posts" and post.kind == "page" and self._is_theme_page(post, fields, body):
            return None
        post.body += self._body(name, table | {"url": post.path}, body)
        if post.public and post.kind == "post":
            self._add_lists(post, terms)
        return post

    def _pattern(self, kind: str, path: str) -> str:
        if kind in ("posts", "drafts"):
            return permalinks.post_pattern(self._config)
        if kind == "pages" and posixpath.basename(path) == "index":
            return "/:path/"
        return ("/:path/:basename" if kind == "pages" else "/:collection/:path") + permalinks.page_ending(
            self._config
        )

    def _place_post(
        self, post: Post, pattern: str, path: str, slug: str, categories: list[str], kind: str
    ) -> None:
        if kind == "drafts" and not post.date:
            return
        # With no time zone of its own, a site took the building machine's: the author's, or a host's UTC.
        zones = [self._zone] if self.site.timezone else [post.date and post.date.tzinfo, UTC]
        dates = (post.date and post.date.astimezone(zone) for zone in zones)
        collection = "" if kind == "pages" else kind
        paths = [
            self.address(permalinks.expand(pattern, path, slug, categories, date, collection))
            for date in dates
        ]
        post.path = paths[0].removesuffix("index.html")
        # Hosts serve /hello.html as /hello too.
        post.guesses = [
            *paths[1:],
            *(p.removesuffix(".html") if p.endswith(".html") else f"{p}.html" for p in paths if p[-1] != "/"),
        ]

    def _is_theme_page(self, post: Post, fields: Fields, body: str) -> bool:
        name = posixpath.basename(post.path.removesuffix(".html").rstrip("/"))
        if name in ("404", "offline"):
            self.report.skip(post.name, "an error page; Inkseek has its own")
            return True
        if LISTS_POSTS.search(body) or post.path == self.address("/") or not body.strip():
            self.replace_by_list(
                post, LIST_PAGES.get(name) or LIST_PAGES.get(fields.text("layout"), Listing("home"))
            )
            return True
        return False

    def _body(self, name: str, page: Table, body: str) -> str:
        if flag(page.get("render_with_liquid")) is not False:
            variables = {"site": self._variables, "page": page}
            body = tags.Template(name, variables, self._root, self.folder, self.expander, self.report).render(
                body
            )
        return (
            html.to_markdown_around_fences(body)
            if name.lower().endswith(HTML)
            else tags.without_kramdown(body)
        )

    def _add_lists(self, post: Post, terms: list[str]) -> None:
        self._published += 1
        own = (self._config.get("jekyll-archives") or {}).get("permalinks") or {}
        for pattern in (*TERM_PATTERNS, *texts([own.get("tag"), own.get("category")])):
            for term in terms:
                self.site.listings[self.address(pattern.replace(":name", permalinks.slugify(term)))] = (
                    Listing("tag", tag=term)
                )
        for pattern in (
            (own.get("year") or "/:year/", own.get("month") or "/:year/:month/") if post.date else ()
        ):
            address = self.address(permalinks.expand(pattern, "", "", [], post.date, ""))
            self.site.listings[address] = Listing("archive", year=post.date.year if post.date else 0)


def _terms(table: Table, singular: str, plural: str) -> list[str]:
    """`tags: a b` is two tags, and `tag: a b` one."""
    many: Any = table.get(plural)
    words = [word.strip(",") for word in many.split()] if isinstance(many, str) else many
    return texts([table.get(singular), words])
