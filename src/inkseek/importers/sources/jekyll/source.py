"""A Jekyll site's posts, drafts, collections and pages."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from inkseek.errors import BadInput, InkseekError
from inkseek.importers import dialects, html
from inkseek.importers.dates import split_dated_name, time_zone
from inkseek.importers.fields import Fields, flag, texts
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.options import Options
from inkseek.importers.records import Listing, Post, site_url
from inkseek.importers.report import Report
from inkseek.importers.sources.jekyll import kramdown, permalinks, tags
from inkseek.importers.sources.jekyll.config import Config, File
from inkseek.importers.sources.source import HTML, LIST_PAGES, TEXTS, FolderSource

CONFIG_FILES = ("_config.yml", "_config.yaml", "_config.toml")
LISTS_POSTS = re.compile(r"\bin\s+(?:site\.(?:posts|tags|categories)|paginator\.posts)\b")
# At the top of a working folder, other files are likelier to be its tools' than its readers'.
FOR_READERS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".pdf", ".txt")
# Jekyll has no such pages of its own; these are where its plugins and themes put them.
FEEDS = ("feed.xml", "atom.xml", "rss.xml", "feed/")
TERM_PATTERNS = ("/tag/:name/", "/tags/:name/", "/category/:name/", "/categories/:name/")
YEAR_PATTERNS = ("/:year/", "/:year/:month/")


class Jekyll(FolderSource):
    format = "Jekyll"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        return bool(folder.first(*CONFIG_FILES)) or folder.has_folder("_posts")

    def __init__(self, folder: Folder, options: Options, report: Report) -> None:
        super().__init__(folder, options, report)
        self._config = config = Config(frontmatter.read_config(folder, *CONFIG_FILES))
        self._root = posixpath.normpath(config.text("source"))
        self._zone = time_zone(config.text("timezone"))
        self._texts: dict[str, File] = {}
        site, base = self.site, f"/{urlsplit(config.text('baseurl')).path.strip('/')}".rstrip("/")
        site.url = site.url or urljoin(site_url(config.text("url")), base)  # `url` often has the folder too
        site.lang, site.timezone = config.first("lang"), config.text("timezone")
        site.titles[""] = config.text("title") or config.text("name")
        site.descriptions[""] = " ".join(config.text("description").split())
        site.mounts.append((self.address("/"), self._root.removeprefix(".")))
        # Links are made relative to the host, so that they stay on this site wherever it moves.
        self._variables = {**config.table, "url": "", "baseurl": base, "github": {"url": base}}
        self._variables["data"] = self._data = dict(self._read_data())
        self._has_emoji = "jemoji" in texts([config.get("plugins"), config.get("gems")])

    def posts(self) -> Iterator[Post]:
        self._sort_files()
        for feed in (*FEEDS, *texts(self._config.get("feed.path"))):
            self.site.listings[self.address(feed)] = Listing("feed")
        if paging := self._config.text("paginate_path"):  # /page2/ and /page/2/ are understood anyway
            for number in range(2, len(self._texts) // int(self._config.text("paginate") or 10) + 2):
                self.site.listings[self.address(paging.replace(":num", str(number)))] = Listing("home")
        return self.read_each(self._texts, self._read)

    def _read_data(self) -> Iterator[tuple[str, Table]]:
        """The tables in `_data`. Its lists serve only loops, which are not run."""
        for name in self.folder.walk(posixpath.join(self._root, "_data")):
            stem, ending = posixpath.splitext(posixpath.basename(name))
            with suppress(InkseekError):
                if ending in (".yml", ".yaml", ".json"):
                    yield stem, frontmatter.read_config(self.folder, name)

    def _sort_files(self) -> None:
        for name in self.folder.walk(self._root):
            if not (file := self._config.classify(posixpath.relpath(name, self._root))):
                continue
            is_text = name.lower().endswith(TEXTS)
            if self._config.excludes(file):
                if is_text and file.collection != "pages":
                    self.report.skip(name, "the site's `exclude` setting leaves it out")
            elif is_text:
                self._texts[name] = file
            elif file.collection == "pages" and ("/" in file.inside or name.lower().endswith(FOR_READERS)):
                self.site.files[self.address(file.inside)] = name

    def _read(self, name: str) -> Post | None:
        file = self._texts[name]
        stem = posixpath.basename(file.path)
        named_date, slug = split_dated_name(stem, self._zone)
        if file.collection == "posts" and not named_date:
            raise BadInput("Jekyll publishes only posts named with a date, like 2024-01-31-hello.md")
        own, body = frontmatter.split(self.folder.read(name))
        if own is None and not file.is_post:
            raise BadInput("it has no front matter, so Jekyll made no page of it")
        table = self._config.defaults(file) | (own or {})
        categories = [*file.categories, *_take_terms(table, "category", "categories")]
        table["tags"] = [*_take_terms(table, "tag", "tags"), *categories]
        fields = Fields(table, self.options, self._zone)
        post = fields.post(name, "")
        post.title = post.title or slug.replace("-", " ").title()
        post.date = post.date or named_date
        post.kind = "post" if file.is_post or (file.collection != "pages" and post.date) else "page"
        post.status = post.status if self._config.is_output(file) else "draft"
        post.names = [file.inside, file.path, stem, "/".join((*file.categories, file.path))]
        post.folders = [posixpath.dirname(name)]
        post.author = "".join(texts(self._data.get("authors", {}).get(post.author))) or post.author
        post.picture_bases = self._picture_bases(fields)
        post.aliases = list(map(self.alias, post.aliases))
        post.translation_key = post.translation_key or fields.text("ref")
        if post.date or not file.is_post:
            pattern = fields.text("permalink") or self._config.pattern(file)
            self._place(post, file, pattern, fields.text("slug") or slug, categories)
        if post.kind == "page" and self._is_theme_page(post, fields.text("layout"), body):
            return None
        post.body += self._body(name, table | {"url": post.path}, body)
        if post.public and post.kind == "post":
            self._add_lists(post)
        return post

    def _picture_bases(self, fields: Fields) -> list[str]:
        """The Chirpy theme's: a folder for each post, perhaps on another host."""
        folder = f"/{fields.text('media_subpath') or fields.text('img_path')}".replace("//", "/").rstrip("/")
        host = (self._config.text("cdn") or self._config.text("img_cdn")).rstrip("/")
        return [folder] * bool(folder) + [host + folder] * host.startswith(("http://", "https://"))

    def _place(self, post: Post, file: File, pattern: str, slug: str, categories: list[str]) -> None:
        collection = file.collection.removeprefix("pages")
        for date in self.local_dates(post.date) if post.date else [None]:
            path = self.address(permalinks.expand(pattern, file.path, slug, categories, date, collection))
            post.path = post.path or path.removesuffix("index.html")
            bare = path.removesuffix(".html")  # hosts serve /hello.html as /hello too
            post.guesses += [path] if path.endswith("/") else [bare, f"{bare}.html"]

    def _is_theme_page(self, post: Post, layout: str, body: str) -> bool:
        name = posixpath.basename(post.path.removesuffix(".html").rstrip("/"))
        if name in ("404", "offline"):
            self.report.skip(post.name, "an error page; Inkseek has its own")
        elif LISTS_POSTS.search(body) or post.path == self.address("/") or not (body.strip() or post.link):
            listing = LIST_PAGES.get(name) or LIST_PAGES.get(layout) or Listing("home")
            self.replace_by_list(post, listing, body)
        else:
            return False
        return True

    def _body(self, name: str, page: Table, body: str) -> str:
        if flag(page.get("render_with_liquid")) is not False:
            variables = {"site": self._variables, "page": page, "jekyll": {"environment": "production"}}
            template = tags.Template(name, variables, self._root, self.folder, self.expander, self.report)
            body = template.render(body)
        if name.lower().endswith(HTML):
            return html.to_markdown_around_fences(body)
        body = dialects.standard(kramdown.to_commonmark(body), Fields(page), self._config)
        return dialects.with_emoji(body) if self._has_emoji else body

    def _add_lists(self, post: Post) -> None:
        def own(*kinds: str) -> list[str]:
            return texts([self._config.get(f"jekyll-archives.permalinks.{kind}") for kind in kinds])

        for pattern in (*TERM_PATTERNS, *own("tag", "category")):
            for tag in post.tags:
                path = pattern.replace(":name", permalinks.slugify(tag))
                self.site.listings[self.address(path)] = Listing("tag", tag=tag)
        if post.date:
            for pattern in (*YEAR_PATTERNS, *own("year", "month")):
                path = permalinks.expand(pattern, "", "", [], post.date, "")
                self.site.listings[self.address(path)] = Listing("archive", year=post.date.year)


def _take_terms(table: Table, singular: str, plural: str) -> list[str]:
    """`tags: a b` is two tags, and `tag: a b` one."""
    many = table.pop(plural, None)
    words = [word.strip(",") for word in many.split()] if isinstance(many, str) else many
    return texts([table.pop(singular, None), words])
