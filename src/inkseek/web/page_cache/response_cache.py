"""Whole replies that are the same for every reader: lists, feeds, the sitemap, assets and redirects."""

import gzip
import hashlib
import re
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from werkzeug import Response

from inkseek.cache.memory import MemoryCache
from inkseek.web.page_cache.deflate import inflate

if TYPE_CHECKING:
    from inkseek.app import Inkseek

HeaderList = list[tuple[str, str]]

COMPRESSIBLE = re.compile(r"text/|.*(xml|json|javascript)$")
SMALLEST_COMPRESSED = 256
BYTES_BESIDE_THE_BODY = 2500
LONGEST_WAIT_SECONDS = 3
TOPICS = ("site", "addresses", "media")


class CachedResponse:
    __slots__ = ("body", "etag", "expiry", "gzip_headers", "headers", "plain_size", "stamp", "status")

    def __init__(self, response: Response, stamp: int, seconds: float) -> None:
        self.status = response.status_code
        self.stamp = stamp
        self.expiry = monotonic() + seconds
        self.body = response.get_data()
        self.plain_size = len(self.body)
        compress = len(self.body) > SMALLEST_COMPRESSED and COMPRESSIBLE.match(response.mimetype or "")
        self.etag = None
        if self.status == 200:
            tag = response.get_etag()[0] or hashlib.blake2s(self.body, digest_size=12).hexdigest()
            response.set_etag(tag, weak=bool(compress))  # a strong one would have to differ by encoding
            self.etag = f'"{tag}"'
        if compress:
            response.vary.add("Accept-Encoding")
            self.body = gzip.compress(self.body, compresslevel=6, mtime=0)
        headers = response.get_wsgi_headers({})  # which percent-encodes a Location
        self.headers = [(name.lower(), value) for name, value in headers if name != "Content-Length"]
        self.gzip_headers = [*self.headers, ("content-encoding", "gzip")] if compress else None

    def answer(self, takes_gzip: bool, if_none_match: str | None) -> tuple[int, HeaderList, bytes]:
        if if_none_match and self.etag and (self.etag in if_none_match or if_none_match == "*"):
            return 304, self.headers, b""
        if not self.gzip_headers:
            return self.status, self.headers, self.body
        if takes_gzip:
            return self.status, self.gzip_headers, self.body
        return self.status, self.headers, inflate(self.body)


class ResponseCache:
    """They hold until anything on the site changes, or for their few seconds, since view counts move."""

    def __init__(self, inkseek: "Inkseek", budget: int) -> None:
        self.memory: MemoryCache[CachedResponse] = MemoryCache(budget)
        self._catalog = inkseek.catalog
        self._other_changes = 0
        self._turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()
        # These must have taken a change in before it is counted here, so they subscribe first.
        _ = inkseek.site, inkseek.redirects
        for topic in TOPICS:
            inkseek.follower.subscribe(topic, self._count_change)

    @property
    def stamp(self) -> int:
        """Take it before making a reply, so that a change made meanwhile is not missed."""
        return self._catalog.version + self._other_changes

    def get(self, key: Hashable) -> CachedResponse | None:
        reply = self.memory.get(key)
        return reply if reply and reply.stamp == self.stamp and monotonic() < reply.expiry else None

    @contextmanager
    def turn(self, key: Hashable) -> Iterator[None]:
        """Let one thread make a missing reply while the others who want it wait, though not for ever."""
        with self._lock:
            turn = self._turns.setdefault(key, threading.Lock())
        has_turn = turn.acquire(timeout=LONGEST_WAIT_SECONDS)
        try:
            yield
        finally:
            if has_turn:
                turn.release()

    def put(self, key: tuple[str, ...], reply: CachedResponse) -> None:
        self.memory.put(key, reply, len(reply.body) + sum(map(len, key)) + BYTES_BESIDE_THE_BODY)

    def _count_change(self, _keys: list[str]) -> None:
        self._other_changes += 1
