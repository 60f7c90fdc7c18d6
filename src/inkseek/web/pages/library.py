"""Article pages: from this process's memory, else from Redis, else from SQL and the theme."""

import hashlib
import threading
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

import msgspec

from inkseek.articles.catalog import Entry
from inkseek.articles.model import PUBLIC
from inkseek.cache.memory import MemoryCache
from inkseek.recommend.picks import Pick, encode_picks
from inkseek.web.pages.deflate import GZIP_HEADER, fragment
from inkseek.web.pages.drawing import Drawing
from inkseek.web.pages.parts import Page, Rendering

if TYPE_CHECKING:
    from inkseek.app import Inkseek
    from inkseek.web.site.theme import Theme

SHARED_SECONDS = 3600
SECONDS_BETWEEN_SEARCHES = 1
RELATED_SECONDS = 3600
# The card sets, the related articles' cards, and Python's bookkeeping for all of it.
BYTES_BESIDE_THE_ARTICLE = 13_000


class Pages:
    """The pages under one mount point."""

    def __init__(self, inkseek: "Inkseek", theme: "Theme", root: str, memory: MemoryCache[Page]) -> None:
        self._inkseek = inkseek
        self._catalog = inkseek.catalog
        self._site = inkseek.site
        self._recommender = inkseek.recommender
        self._theme = theme
        self._root = root
        self._memory = memory
        self._drawing = Drawing(inkseek, theme, root)
        self._lock = threading.Lock()  # never held during a query, so the event loop may wait for it

    def ready(self, entry: Entry) -> bytes | None:
        """The gzipped page, if that takes no query."""
        page = self._memory.get(self._root + entry.id)
        if page is None:
            return None
        version = self._catalog.version
        if (page.checked != version or page.site is not self._site.current) and not self._holds(page):
            return None
        with self._lock:
            if parts := self._drawing.reuse(entry, page):
                return page.join(*parts)
        return self._drawn(entry, page, version) if self._recommender.pool(entry.lang).is_stocked else None

    def load(self, entry: Entry) -> bytes | None:
        """The gzipped page, whatever it takes, unless the article was withdrawn a moment ago."""
        page = self._memory.get(self._root + entry.id)
        if page is None or not self._holds(page):
            page = self._load(entry.id)
        if page is None:
            return None
        version = self._catalog.version
        self._recommender.pool(entry.lang).stock()
        return self._drawn(entry, page, version)

    def _drawn(self, entry: Entry, page: Page, version: int) -> bytes:
        with self._lock:
            body = page.join(*self._drawing.draw(entry, page, version))
        since = monotonic() - page.search_after
        if since > RELATED_SECONDS or (since > 0 and page.searched != version):
            page.search_after = monotonic() + SECONDS_BETWEEN_SEARCHES
            self._recommender.find_related(entry, partial(self._take_related, page, version))
        return body

    def _take_related(self, page: Page, version: int, picks: list[Pick], caught_up: bool) -> None:
        with self._lock:
            if not page.rendering.related:
                page.card_sets.clear()  # they were random
            page.rendering.related = encode_picks(picks) if picks or caught_up else None
        if caught_up:
            page.searched = version
            self._share(page)

    def _holds(self, page: Page) -> bool:
        version, site = self._catalog.version, self._site.current
        if page.key != self._key(page.id):
            return False
        page.checked, page.site = version, site
        return True

    def _key(self, id: str) -> str:
        """It changes whenever the page would, so no copy is ever stale, however old Redis is."""
        entry = self._catalog.entries.get(id)
        sources = (
            self._theme.fingerprint,
            self._root,
            self._site.current,
            entry,
            self._catalog.translations(id),
        )
        return f"page:{id}:{hashlib.blake2s(msgspec.msgpack.encode(sources), digest_size=12).hexdigest()}"

    def _load(self, id: str) -> Page | None:
        version, key = self._catalog.version, self._key(id)
        if rendering := self._shared_rendering(key):
            page = Page(id, key, rendering)
            if rendering.related:
                page.searched, page.search_after = version, monotonic()
        elif not (rendering := self._render(id)):
            return None
        else:
            page = Page(id, key, rendering)
            if self._key(id) != key:
                page.key = ""  # it changed meanwhile, so this rendering is for this request alone
            self._share(page)
        size = len(page.rendering.opening) + len(page.rendering.ending) + BYTES_BESIDE_THE_ARTICLE
        self._memory.put(self._root + id, page, size)
        return page

    def _render(self, id: str) -> Rendering | None:
        article = self._inkseek.articles.find([id]).get(id)
        if not article or article.state not in PUBLIC:
            return None
        before, after = self._theme.article_page(article, self._root)
        return Rendering(GZIP_HEADER + fragment(before.encode()), after.encode())

    def _shared_rendering(self, key: str) -> Rendering | None:
        [stored] = self._inkseek.cache.get(key)
        with suppress(msgspec.DecodeError):
            return msgspec.msgpack.decode(stored, type=Rendering) if stored else None
        return None

    def _share(self, page: Page) -> None:
        if page.key:
            self._inkseek.cache.put(page.key, msgspec.msgpack.encode(page.rendering), SHARED_SECONDS)
