"""What the sites of Hugo, Hexo and Jekyll have in common: a tree of files, of which some were published."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import quote, urljoin

from inkseek import limits
from inkseek.articles.site import clean_root_path
from inkseek.errors import BadInput, TooLarge
from inkseek.importers.files.folder import Folder
from inkseek.importers.model import Listing, Post
from inkseek.importers.options import ImportOptions
from inkseek.importers.post_fields import Fields
from inkseek.importers.report import Report
from inkseek.importers.sources import theme_settings
from inkseek.importers.sources.source import FolderSource

# Search engines and other services fetch these to learn who owns a site, and follow no redirect.
ROOT_FILE = re.compile(r"/\.well-known/.+|/(?!(?:index|404)\.)[^/]+\.(?:txt|xml|html?)")
LINKS_PAGES = {"link", "links", "flink", "friend", "friends"}
FAVICON = re.compile(r"/favicon\.(?:svg|png|ico)$")
URL_PUNCTUATION = "/:@!$&'()*+,;=%"


class StaticSite(FolderSource):
    def __init__(self, folder: Folder, options: ImportOptions, report: Report) -> None:
        super().__init__(folder, options, report)
        self.linkable: set[str] = set()  # files with no address of their own, which a public post may show

    def publish_files(self, address: str, folder: str, names: Iterable[str]) -> None:
        """The files of this folder were served under that address."""
        for name in names:
            self.site.files[posixpath.join(address, name.removeprefix(folder).lstrip("/"))] = name

    def add_theme_files(self, folder: str, address: str) -> None:
        self.site.mounts.append((address, folder))
        self.linkable.update(self.folder.walk_quietly(folder))

    def add_root_file(self, address: str, text: str) -> bool:
        """Whether it is one, and there is room for it."""
        room = limits.ROOT_FILES_CHARS - sum(map(len, self.site.root_files.values()))
        with suppress(BadInput):
            if ROOT_FILE.fullmatch(address) and address not in self.site.listings and len(text) <= room:
                self.site.root_files[clean_root_path(address)] = text
                return True
        return False

    def is_links_page(self, post: Post, read_links: Callable[[], object], *hints: str) -> bool:
        """Whether it only shows friends' links. A page with a text of its own stays, and lists them too."""
        if post.kind != "page" or LINKS_PAGES.isdisjoint(hints):
            return False
        friends = theme_settings.links(read_links())
        if post.public:
            theme_settings.add_friends(self.site, friends)
        if friends and post.public and not post.body.strip():
            self.replace_by_list(post, Listing("friends", post.lang))
            return True
        post.body = "\n\n".join(filter(None, (theme_settings.as_markdown(friends), post.body)))
        return False

    def full_url(self, path: str) -> str:
        """Feeds use it as a post's id. It is empty if the old site's host is unknown."""
        return urljoin(self.site.url, quote(path, URL_PUNCTUATION)) if path and "//" in self.site.url else ""

    def finish(self, *settings: Fields) -> None:
        """Call it after the last post, with the site's and its theme's settings, the weightiest first."""
        theme_settings.read(self.site, settings)
        if self.site.friends:  # where the themes that make such a page by themselves put it
            self.site.listings.setdefault(self.address("links/"), Listing("friends"))
        icons = sorted(filter(FAVICON.search, self.site.files), key=lambda path: path.count("/"))
        self.site.favicon = self.site.favicon or "".join(icons[:1])
        self._withhold_the_rest()
        for address in list(filter(ROOT_FILE.fullmatch, self.site.files)):
            with suppress(BadInput, TooLarge):  # what is no text stays a file like any other
                if self.add_root_file(address, self.folder.read(self.site.files[address])):
                    del self.site.files[address]
        self.report.count_unused(
            "settings", *dict.fromkeys(name for each in settings for name in each.unused())
        )

    def _withhold_the_rest(self) -> None:
        shown = self.linkable.union(self.site.files.values())
        for name in set(self.file_names()) - shown:  # a link finds a file by either spelling of its accents
            self.site.withheld |= {name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
