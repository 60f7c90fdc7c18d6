"""Sends what is in memory already. This runs for most requests, so every call in it counts."""

from granian.rsgi import Scope

from inkseek.app import Inkseek
from inkseek.articles.catalog import CatalogEntry
from inkseek.web.monitoring.latencies import Route
from inkseek.web.page_cache.caches import Caches
from inkseek.web.page_cache.deflate import inflate
from inkseek.web.page_cache.request_headers import HEADER_CHARS_READ, is_crawler, takes_gzip
from inkseek.web.server.bodies import CHUNK_BYTES, Connection
from inkseek.web.server.proxies import Proxies

# Longer replies go through Flask, and are sent no faster than the client reads them.
LONGEST_SENT_AT_ONCE = 4 * CHUNK_BYTES


class CacheHits:
    def __init__(self, inkseek: Inkseek, caches: Caches, proxies: Proxies) -> None:
        self.pages = caches.pages("")
        self._caches = caches
        self._proxies = proxies
        self.article_at = inkseek.catalog.at  # Flask redirects from its other addresses
        self._count_view = inkseek.views.count

    def send(self, scope: Scope, connection: Connection, path: str) -> Route | None:
        """None if nothing is ready."""
        if (method := scope.method) != "GET" and method != "HEAD":
            return None
        if not (entry := self.article_at(path)):
            return self._send_reply(scope, connection, path)
        if not (body := self.pages.ready(entry)):
            return None
        self.send_page(scope, connection, entry, body)
        return Route.CACHED_PAGE

    def send_page(self, scope: Scope, connection: Connection, entry: CatalogEntry, body: bytes) -> None:
        headers = scope.headers
        gzipped = takes_gzip(headers.get("accept-encoding", "")[:HEADER_CHARS_READ])
        connection.write_bytes(200, self._caches.page_headers(gzipped), body if gzipped else inflate(body))
        if scope.method == "GET" and not is_crawler(headers.get("user-agent", "")[:HEADER_CHARS_READ]):
            self._count_view(entry.id)

    def _send_reply(self, scope: Scope, connection: Connection, path: str) -> Route | None:
        headers = scope.headers
        _, scheme, host = self._proxies.caller(scope, headers)
        reply = self._caches.replies.get((scheme, host, path, scope.query_string))
        if not reply or "range" in headers:
            return None
        gzipped = takes_gzip(headers.get("accept-encoding", "")[:HEADER_CHARS_READ])
        if (len(reply.body) if gzipped else reply.plain_size) > LONGEST_SENT_AT_ONCE:
            return None
        connection.write_bytes(*reply.answer(gzipped, headers.get("if-none-match")))
        return Route.CACHED_REPLY
