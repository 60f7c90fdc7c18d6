"""Finds where an old address leads, in one step however many redirects lie between."""

import re
from urllib.parse import parse_qsl, unquote

from inkseek import limits
from inkseek.articles import urls
from inkseek.articles.catalog import Catalog
from inkseek.articles.redirects import Redirects
from inkseek.articles.site import Site

PAGING = re.compile(r"/page/?\d+$")
MOST_HOPS = 10


class Forwarding:
    def __init__(self, redirects: Redirects, catalog: Catalog, site: Site) -> None:
        self._redirects = redirects
        self._catalog = catalog
        self._site = site

    def destination(self, path: str, query: str = "") -> str | None:
        """The URL for a decoded path and a raw query string, if they are an old address."""
        if len(path) > limits.PATH_BYTES or "\x00" in path + unquote(query):
            return None
        url = self._step(path, query) or self._list_behind_paging(path)
        for _ in range(MOST_HOPS):
            if not url or not url.startswith("/") or "#" in url or "?" in url:
                return url
            if self._is_ours(path := unquote(url)):
                return entry.url if (entry := self._catalog.resolve(path)) else url
            if not (further := self._step(path)):
                return url
            url = further
        return None  # a circle

    def _step(self, path: str, query: str = "") -> str | None:
        with_parameters = [f"{path}?{name}={value}" for name, value in parse_qsl(query)[:20]]
        if not (redirect := self._redirects.get(*with_parameters, path)):
            return None
        entry = self._catalog.entries.get(redirect.article_id or "")
        return entry.url if entry else redirect.target

    def _list_behind_paging(self, path: str) -> str | None:
        """`/blog/page/3/` goes where `/blog/` goes."""
        parent, paged = PAGING.subn("", urls.path_key(path))
        if not paged:
            return None
        return self._step(parent) or (urls.encode(f"{parent}/") if self._is_ours(f"{parent}/") else None)

    def _is_ours(self, path: str) -> bool:
        return bool(self._catalog.resolve(path)) or urls.is_reserved(path, self._site.current.languages)
