"""One process's ready bytes, which the front and the Flask app share."""

from typing import TYPE_CHECKING

from inkseek import limits
from inkseek.cache.memory import MemoryCache
from inkseek.web.pages.library import Pages
from inkseek.web.pages.parts import Page
from inkseek.web.pages.replies import HeaderList, Replies

if TYPE_CHECKING:
    from inkseek.app import Inkseek

SHARE_FOR_PAGES = 0.75


class Caches:
    def __init__(self, inkseek: "Inkseek") -> None:
        from inkseek.web.site.theme import theme_of  # the site's views import this package

        budget = inkseek.settings.cache_mb * limits.MB
        self.page_memory: MemoryCache[Page] = MemoryCache(int(budget * SHARE_FOR_PAGES))
        self.replies = Replies(inkseek, budget - self.page_memory.budget)
        self._inkseek = inkseek
        self._site = inkseek.site
        self._theme = theme_of(inkseek)
        self._pages: dict[str, Pages] = {}
        self._headers: tuple[object, HeaderList, HeaderList] = (None, [], [])

    def pages(self, root: str) -> Pages:
        return self._pages.get(root) or self._pages.setdefault(
            root, Pages(self._inkseek, self._theme, root, self.page_memory)
        )

    def page_headers(self, gzipped: bool) -> HeaderList:
        site, plain, with_gzip = self._headers
        if site is not self._site.current:  # its snippet decides the security policy
            site = self._site.current
            plain = [
                ("content-type", "text/html; charset=utf-8"),
                ("cache-control", "no-cache"),
                ("vary", "Accept-Encoding"),
                *((name.lower(), value) for name, value in self._theme.headers().items()),
            ]
            with_gzip = [*plain, ("content-encoding", "gzip")]
            self._headers = (site, plain, with_gzip)
        return with_gzip if gzipped else plain
