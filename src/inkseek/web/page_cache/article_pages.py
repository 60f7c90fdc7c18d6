"""Article pages: from this process's memory, else from Redis, else from SQL and the theme."""

import hashlib
import threading
from contextlib import suppress
from functools import cached_property, partial
from time import monotonic

import msgspec

from inkseek.app import Inkseek
from inkseek.articles.catalog import CatalogEntry
from inkseek.articles.model import PUBLIC
from inkseek.cache.memory import MemoryCache
from inkseek.errors import Unavailable
from inkseek.recommend.picks import Pick
from inkseek.recommend.pool import CAPACITY
from inkseek.recommend.recommender import Relatives
from inkseek.web.page_cache.fragments import CachedPage, Clock, Rendering
from inkseek.web.page_cache.renderer import Renderer
from inkseek.web.page_cache.rotation import Rotation

SHARED_SECONDS = 3600
SECONDS_BETWEEN_SEARCHES = 1
RELATED_SECONDS = 3600
# What a page may come to hold beside its article, with Python's bookkeeping.
BYTES_OF_CARD_SETS = 10_000
BYTES_OF_RELATED_CARDS = 6_000

decode_shared = msgspec.msgpack.Decoder(tuple[Rendering, list[Pick] | None]).decode


def _digest(value: object) -> str:
    return hashlib.blake2s(msgspec.msgpack.encode(value), digest_size=12).hexdigest()


class ArticlePages:
    """The pages under one mount point."""

    def __init__(self, inkseek: Inkseek, theme: Renderer, root: str, memory: MemoryCache[CachedPage]) -> None:
        self._inkseek = inkseek
        self._catalog = inkseek.catalog
        self._site = inkseek.site
        self._discussions = inkseek.discussions
        self._recommender = inkseek.recommender
        self._theme = theme
        self._root = root
        self._memory = memory
        self._rotation = Rotation(inkseek, theme, root)
        self._site_digest: tuple[object, str] = (None, "")
        self._lock = threading.Lock()  # never held during a query, so the event loop may wait for it

    def ready(self, entry: CatalogEntry) -> bytes | None:
        """The gzipped page, if that takes no query."""
        page = self._memory.get(self._root + entry.id)
        if page is None:
            return None
        version = self._catalog.version
        changes = version + self._discussions.changes
        if (page.checked != changes or page.site is not self._site.current) and not self._holds(page):
            return None
        with self._lock:
            if parts := self._rotation.reuse(entry, page):
                return page.join(*parts)
        return self._drawn(entry, page, version) if self._recommender.pool(entry.lang).is_stocked else None

    def load(self, entry: CatalogEntry) -> bytes | None:
        """The gzipped page, whatever it takes, unless the article was withdrawn a moment ago."""
        page = self._memory.get(self._root + entry.id)
        if page is None or not self._holds(page):
            page = self._load(entry)
        if page is None:
            return None
        version = self._catalog.version
        with suppress(Unavailable):  # fewer recommendations are better than no page
            self._recommender.pool(entry.lang).stock()
        return self._drawn(entry, page, version)

    def _drawn(self, entry: CatalogEntry, page: CachedPage, version: int) -> bytes:
        with self._lock:
            body = page.join(*self._rotation.draw(entry, page, version))
        since = monotonic() - page.search_after
        if since > RELATED_SECONDS or (since > 0 and page.searched != version):
            page.search_after = monotonic() + SECONDS_BETWEEN_SEARCHES
            self._recommender.find_related(entry, partial(self._take_related, entry, page, version))
        return body

    def _take_related(
        self, entry: CatalogEntry, page: CachedPage, version: int, picks: list[Pick], caught_up: bool
    ) -> None:
        related = self._recommender.relatives(entry.lang, picks)
        with self._lock:
            if page.related == Relatives():
                page.card_sets = []  # they were random
            page.related = related
        if caught_up:
            page.searched = version
            self._share(page, picks)

    def _holds(self, page: CachedPage) -> bool:
        changes, site = self._catalog.version + self._discussions.changes, self._site.current
        if page.key != self._key(page.id):
            return False
        page.checked, page.site = changes, site
        return True

    def _key(self, id: str) -> str:
        """It changes whenever the page would, so no copy is ever stale, however old Redis is."""
        catalog, site = self._catalog, self._site.current
        entry = catalog.entries.get(id)
        known_site, site_digest = self._site_digest
        if known_site is not site:  # the settings can be long, so they are hashed once
            site_digest = _digest(site)
            self._site_digest = site, site_digest
        sources = (
            self._theme.fingerprint,
            self._root,
            site_digest,
            catalog.first_language(site.languages),
            entry,
            entry and catalog.taxonomies(entry.lang),
            catalog.translations(id),
            catalog.neighbours(id),
            self._discussions.of(id),
            self._discussions.has_mail,
        )
        return f"page:{id}:{_digest(sources)}"

    def _load(self, entry: CatalogEntry) -> CachedPage | None:
        key = self._key(entry.id)
        if page := self._from_redis(entry, key) or self._from_sql(entry, key):
            is_large = len(self._catalog.pool(entry.lang)) > CAPACITY
            size = len(page.rendering.opening) + len(page.rendering.ending) + BYTES_OF_CARD_SETS
            self._memory.put(self._root + entry.id, page, size + is_large * BYTES_OF_RELATED_CARDS)
        return page

    def _from_redis(self, entry: CatalogEntry, key: str) -> CachedPage | None:
        [stored] = self._inkseek.cache.get(key)
        try:
            rendering, picks = decode_shared(stored or b"")
        except msgspec.DecodeError:  # it is not there, or another release wrote it
            return None
        page = self._page(entry, key, rendering)
        if picks is not None:
            page.related = self._recommender.relatives(entry.lang, picks)
            page.searched, page.search_after = self._catalog.version, monotonic()
        return page

    def _from_sql(self, entry: CatalogEntry, key: str) -> CachedPage | None:
        article = self._inkseek.articles.find([entry.id]).get(entry.id)
        if not article or article.state not in PUBLIC:
            return None
        page = self._page(entry, key, Rendering.of(*self._theme.article_page(article, self._root)))
        if self._key(entry.id) != key:
            page.key = ""  # something changed meanwhile, so this rendering is for this request alone
        self._share(page, None)
        return page

    def _page(self, entry: CatalogEntry, key: str, rendering: Rendering) -> CachedPage:
        return CachedPage(entry.id, key, rendering, self._clock if rendering.has_form else None)

    @cached_property
    def _clock(self) -> Clock:
        """Made while a page is loaded, since its first reading takes a query."""
        return Clock(self._theme)

    def _share(self, page: CachedPage, related: list[Pick] | None) -> None:
        if page.key:
            self._inkseek.cache.put(
                page.key, msgspec.msgpack.encode((page.rendering, related)), SHARED_SECONDS
            )
