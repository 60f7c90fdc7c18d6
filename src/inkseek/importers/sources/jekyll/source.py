"""A Jekyll site's posts, drafts, collections and pages."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from inkseek.articles.site import MenuItem
from inkseek.errors import BadInput, InkseekError
from inkseek.importers import dialects, html
from inkseek.importers.dates import split_dated_name, time_zone
from inkseek.importers.files import frontmatter
from inkseek.importers.files.folder import Folder
from inkseek.importers.files.frontmatter import Table
from inkseek.importers.model import Listing, Post, reference, site_url
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import Fields, count, texts
from inkseek.importers.report import Report
from inkseek.importers.sources import theme_settings
from inkseek.importers.sources.jekyll import kramdown, permalinks, tags
from inkseek.importers.sources.jekyll.config import Config, File, is_published
from inkseek.importers.sources.source import HTML, LIST_PAGES, TEXTS
from inkseek.importers.sources.static_site import LINKS_PAGES, ROOT_FILE, URL_PUNCTUATION, StaticSite
from inkseek.messages import Message

CONFIG_FILES = ("_config.yml", "_config.yaml", "_config.toml")
POST_NAME = re.compile(r"\d{4}-\d\d?-\d\d?-.*")
LISTS_POSTS = re.compile(r"\bin\s+(?:site\.(?:posts|tags|categories)|paginator\.posts)\b")
# At the top of a working folder, other files are likelier to be its tools' than its readers'.
FOR_READERS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".pdf", ".txt", ".xml", *HTML)
# Jekyll has no such pages of its own; these are where its plugins and themes put them.
FEEDS = ("feed.xml", "atom.xml", "rss.xml", "feed/")
TERM_PATTERNS = {
    ("tags", "tag"): ("/tag/:name/", "/tags/:name/"),
    ("categories", "category"): ("/category/:name/", "/categories/:name/"),
}
YEAR_PATTERNS = ("/:year/", "/:year/:month/")
FRIENDS_LOOP = re.compile(
    r"\{%-? *for \w+ in site\.data\.(friends|links) *-?%\}"
    r"(?:(?!\{%-? *(?:end)?for\b).)*+\{%-? *endfor *-?%\}",
    re.S,
)
ID_IN_FEED = re.compile(r"<(?:id|guid)\b[^<]*\bpost\.(id|url)\b")
MENUS = "navigation.main navigation menu.main menu nav navbarlinks navigationheader"


class Jekyll(StaticSite):
    format = "Jekyll"

    @staticmethod
    def recognises(folder: Folder) -> bool:
        return bool(folder.first(*CONFIG_FILES)) or folder.has_folder("_posts")

    def __init__(self, folder: Folder, options: ImportOptions, report: Report) -> None:
        super().__init__(folder, options, report)
        self._settings = settings = Fields(frontmatter.read_config(folder, *CONFIG_FILES))
        self._root = posixpath.normpath(settings.text("source"))
        self._names = {posixpath.relpath(name, self._root): name for name in folder.walk(self._root)}
        self._config = Config(settings, list(self._names))
        self._zone = time_zone(settings.text("timezone"))
        self._texts: dict[str, File] = {}
        self._tabs: list[tuple[int, MenuItem]] = []
        site, base = self.site, f"/{urlsplit(settings.text('baseurl')).path.strip('/')}".rstrip("/")
        url = urljoin(site_url(settings.text("url")), base)  # `url` often has the folder too
        site.url, site.lang, site.timezone = (
            site.url or url,
            settings.first("lang"),
            settings.text("timezone"),
        )
        site.titles[""] = settings.text("title") or settings.text("name")
        site.descriptions[""] = " ".join(settings.text("description").split())
        site.mounts.append((self.address("/"), self._root.removeprefix(".")))
        self._data = Fields(dict(self._read_data()))
        # Links are made relative to the host, so that they stay on this site wherever it moves.
        own = {"url": "", "baseurl": base, "github": {"url": base}, "data": self._data.table}
        self._variables = settings.over(own)
        self._has_emoji = "jemoji" in texts([settings.peek("plugins"), settings.peek("gems")])
        self._feed_has_urls = self._feed_names_posts_by_url()

    def posts(self) -> Iterator[Post]:
        for feed in (*FEEDS, *texts(self._settings.get("feed.path"))):
            self.site.listings[self.address(feed)] = Listing("feed")
        for inside, name in self._names.items():
            if file := self._config.classify(inside):
                with self.reading(name, name):
                    self._sort(name, file)
        if paging := self._settings.text("paginate_path"):  # /page2/ and /page/2/ are understood anyway
            for number in range(2, len(self._texts) // (count(self._settings.get("paginate")) or 10) + 2):
                self.site.listings[self.address(paging.replace(":num", str(number)))] = Listing("home")
        posts = self.read_each(self._texts, self._read)
        most = count(self._settings.get("limit_posts"))
        yield from self._newest(list(posts), most) if most else posts
        self.site.menu = self._menu()
        self.finish(self._settings)

    def _read_data(self) -> Iterator[tuple[str, Any]]:
        for name in self.folder.walk_quietly(posixpath.join(self._root, "_data")):
            stem, _, ending = posixpath.basename(name).rpartition(".")
            with suppress(InkseekError):
                if ending in ("yml", "yaml", "json"):
                    yield stem, frontmatter.parse_any(self.folder.read(name), ending)

    def _feed_names_posts_by_url(self) -> bool:
        """The jekyll-feed plugin names them by their `id`. A site's own template may do either."""
        with suppress(InkseekError):
            for name in filter(None, map(self._names.get, (*FEEDS, "assets/feed.xml"))):
                if found := ID_IN_FEED.search(self.folder.read(name)):
                    return found[1] == "url"
        return "chirpy" in str([self._settings.peek("theme"), self._settings.peek("remote_theme")])

    def _sort(self, name: str, file: File) -> None:
        """Into a text to read later, a file to publish, or a line of the report."""
        is_text = name.lower().endswith(TEXTS)
        if file.excluded:
            if is_text:
                self.report.skip(name, Message("Jekyll leaves it out, for its name or the `exclude` setting"))
        elif file.is_post and not is_text:
            self.linkable.update([name] if file.collection == "posts" else [])  # as some plugins allow
        elif file.is_post or (is_text and not name.lower().endswith(HTML)):
            self._texts[name] = file
        elif not self.folder.starts_with(name, (b"---", b"\xef\xbb\xbf---")):
            self._add_static_file(name, file)
        elif is_text:
            self._texts[name] = file
        elif self.address(file.inside) not in self.site.listings:
            self._add_template(name, file)

    def _add_static_file(self, name: str, file: File) -> None:
        address = file.inside
        if file.collection != "pages":
            address = permalinks.of_static_file(self._config.pattern(file), file.entry, file.collection)
        if not self._config.publishes_as_it_is(file, address):
            return
        if "/" in file.inside or name.lower().endswith(FOR_READERS):
            self.site.files[self.address(address)] = name
        else:
            self.report.skip(name, Message("it seems to belong to the old site's tools"))

    def _add_template(self, name: str, file: File) -> None:
        """Readers saw only what Jekyll made of it. Only robots.txt and its like are made again."""
        table, text = frontmatter.split(self.folder.read(name))
        page = Fields(table or {})
        address = self.address(page.text("permalink") or file.inside)
        if is_published(table or {}) and ROOT_FILE.fullmatch(address) and "{%" not in text:
            site = self._variables.over({"url": urljoin(self.site.url, "/").rstrip("/")})
            if self.add_root_file(address, self._filled_in(name, site, page, text)):
                return
        self.report.skip(name, Message("it is a template, which only the old site's generator can fill in"))

    def _read(self, name: str) -> Post | None:
        file = self._texts[name]
        stem = posixpath.basename(file.path)
        named_date, slug = split_dated_name(stem, self._zone) if POST_NAME.match(stem) else (None, stem)
        if file.collection == "posts" and not named_date:
            raise BadInput(Message("Jekyll publishes only posts named with a date, like 2024-01-31-hello.md"))
        own, body = frontmatter.split(self.folder.read(name))
        if own is None and not file.is_post:
            raise BadInput(Message("it has no front matter, so Jekyll made no page of it"))
        table = _front_matter(file, self._config.defaults(file), own or {})
        fields = Fields(table, self.options, self._zone)
        post = fields.post(name, "")
        post.title = post.title or slug.replace("-", " ").title()
        post.date = post.date or named_date
        post.kind = "post" if file.is_post or (file.collection != "pages" and post.date) else "page"
        post.status = post.status if self._config.is_output(file) and is_published(table) else "draft"
        post.names = [file.inside, file.path, stem, "/".join((*file.categories, file.path))]
        post.folders = [posixpath.dirname(name)]
        post.author = self._data.text(f"authors.{post.author}") or post.author
        post.picture_bases = self._picture_bases(fields)
        post.aliases = list(map(self.alias, post.aliases))
        post.translation_key = post.translation_key or fields.text("ref")
        if post.date or not file.is_post:
            pattern = fields.text("permalink") or self._config.pattern(file)
            self._place(post, file, pattern, fields.text("slug") or slug, table["categories"])
        if file.collection == "tabs" and post.public:  # the Chirpy theme's menu
            self._tabs.append((count(fields.get("order")), MenuItem(post.title, post.path)))
        lists_friends = post.kind == "page" and _page_name(post) in LINKS_PAGES and self._friends(body)
        if post.kind == "page" and not lists_friends and self._is_theme_page(post, fields, body):
            return None
        post.body += self._body(
            name, fields.over({"url": post.path}), FRIENDS_LOOP.sub("", body) if lists_friends else body
        )
        if lists_friends and self.is_links_page(post, partial(self._friends, body), "links"):
            return None
        if post.public and post.kind == "post":
            self._add_lists(post)
        return self.finished(post, fields)

    def _newest(self, posts: list[Post], most: int) -> list[Post]:
        """What `limit_posts` cuts off is a draft here."""
        shown = [post for post in posts if post.public and self._texts[post.key].is_post]
        for post in sorted(shown, key=lambda post: (post.date or datetime.now(UTC), post.key))[:-most]:
            post.status = "draft"
        return posts

    def _picture_bases(self, fields: Fields) -> list[str]:
        """The Chirpy theme's: a folder for each post, perhaps on another host."""
        folder = f"/{fields.text('media_subpath') or fields.text('img_path')}".replace("//", "/").rstrip("/")
        host = (self._settings.text("cdn") or self._settings.text("img_cdn")).rstrip("/")
        return [folder] * bool(folder) + [host + folder] * host.startswith(("http://", "https://"))

    def _place(self, post: Post, file: File, pattern: str, slug: str, categories: list[str]) -> None:
        collection = file.collection.removeprefix("pages")
        for date in self.local_dates(post.date) if post.date else [None]:
            path = self.address(permalinks.expand(pattern, file.path, slug, categories, date, collection))
            post.path = post.path or path.removesuffix("index.html")
            post.feed_id = post.feed_id or self._feed_id(path, slug)
            bare = path.removesuffix(".html")  # hosts serve /hello.html as /hello too
            post.guesses += [path] if path.endswith("/") else [bare, f"{bare}.html"]

    def _feed_id(self, path: str, slug: str) -> str:
        """A post's `id` is its slug, as typed, in the folder above its address."""
        if self._feed_has_urls:
            return self.full_url(path)
        folder = self.full_url(posixpath.join(posixpath.dirname(path.rstrip("/")), ""))
        return folder and folder + quote(slug, f"{URL_PUNCTUATION}#")

    def _is_theme_page(self, post: Post, fields: Fields, body: str) -> bool:
        name = _page_name(post)
        if name in ("404", "offline"):
            self.report.skip(post.name, Message("an error page; Inkseek has its own"))
        elif LISTS_POSTS.search(body) or post.path == self.address("/") or not (body.strip() or post.link):
            listing = LIST_PAGES.get(name) or LIST_PAGES.get(fields.text("layout")) or Listing("home")
            self.replace_by_list(post, listing, body)
        else:
            return False
        return True

    def _friends(self, body: str) -> Any:
        """The data that a page of links goes through, by itself or in its layout."""
        names = [found[1]] if (found := FRIENDS_LOOP.search(body)) else sorted(LINKS_PAGES)
        return next(filter(None, map(self._data.get, names)), None)

    def _body(self, name: str, page: Fields, body: str) -> str:
        if page.flag("render_with_liquid") is not False:
            body = self._filled_in(name, self._variables, page, body)
        if name.lower().endswith(HTML):
            return html.to_markdown_around_fences(body)
        body = dialects.standard(kramdown.to_commonmark(body, self.report), page, self._settings)
        return dialects.with_emoji(body) if self._has_emoji else body

    def _filled_in(self, name: str, site: Fields, page: Fields, text: str) -> str:
        variables = {"site": site, "page": page, "jekyll": {"environment": "production"}}
        return tags.Template(name, variables, self._root, self.folder, self.expander, self.report).render(
            text
        )

    def _add_lists(self, post: Post) -> None:
        def own(*kinds: str) -> list[str]:
            return texts([self._settings.get(f"jekyll-archives.permalinks.{kind}") for kind in kinds])

        for (taxonomy, kind), patterns in TERM_PATTERNS.items():
            for pattern in (*patterns, *own(kind)):
                for term in getattr(post, taxonomy):
                    path = pattern.replace(":name", permalinks.slugify(term))
                    self.site.listings[self.address(path)] = Listing("tag", tag=term, taxonomy=taxonomy)
        if post.date:
            for pattern in (*YEAR_PATTERNS, *own("year", "month")):
                path = permalinks.expand(pattern, "", "", [], post.date, "")
                self.site.listings[self.address(path)] = Listing("archive", year=post.date.year)

    def _menu(self) -> list[MenuItem]:
        """Minima's `header_pages` names files, and not their labels."""
        named = texts([self._settings.get("header_pages"), self._settings.get("minima.nav_pages")])
        pages = [
            MenuItem(self._title_of(inside), reference(inside)) for inside in named if inside in self._names
        ]
        tabs = [item for _, item in sorted(self._tabs, key=lambda tab: tab[0])]
        return theme_settings.menu([self._data, self._settings], MENUS) or pages or tabs

    def _title_of(self, inside: str) -> str:
        with suppress(InkseekError):
            return Fields(frontmatter.split(self.folder.read(self._names[inside]))[0] or {}).text("title")
        return ""


def _page_name(post: Post) -> str:
    return posixpath.basename(post.path.removesuffix(".html").rstrip("/"))


def _front_matter(file: File, defaults: Table, own: Table) -> Table:
    """Categories add up, from the folders, the defaults and the file. Other values replace a default."""
    table = defaults | {key: value for key, value in own.items() if value is not None or key not in defaults}
    lists = [file.categories, *(_words(each.get("categories")) for each in (defaults, own))]
    table["categories"] = texts([*lists, table.pop("category", None)])
    table["tags"] = texts([table.pop("tag", None), _words(table.get("tags"))])
    return table


def _words(value: Any) -> Any:
    """`tags: a b` is two tags, though `tag: a b` is one."""
    return [word.strip(",") for word in value.split()] if isinstance(value, str) else value
