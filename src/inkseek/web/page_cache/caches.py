"""One process's cached pages and responses, which the server and the Flask app share."""

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.cache.memory import MemoryCache
from inkseek.web.page_cache.article_pages import ArticlePages
from inkseek.web.page_cache.fragments import CachedPage
from inkseek.web.page_cache.renderer import Renderer
from inkseek.web.page_cache.response_cache import HeaderList, ResponseCache

SHARE_FOR_PAGES = 0.75


class Caches:
    def __init__(self, inkseek: Inkseek, theme: Renderer) -> None:
        budget = inkseek.settings.cache_mb * limits.MB
        self.page_memory: MemoryCache[CachedPage] = MemoryCache(int(budget * SHARE_FOR_PAGES))
        self.replies = ResponseCache(inkseek, budget - self.page_memory.budget)
        self._inkseek = inkseek
        self._site = inkseek.site
        self._theme = theme
        self._pages: dict[str, ArticlePages] = {}
        self._headers: tuple[object, HeaderList, HeaderList] = (None, [], [])

    def pages(self, root: str) -> ArticlePages:
        return self._pages.get(root) or self._pages.setdefault(
            root, ArticlePages(self._inkseek, self._theme, root, self.page_memory)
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
