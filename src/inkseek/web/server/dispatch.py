"""Takes each request the shortest way: ready bytes, the API's own functions, or else Flask."""

import asyncio
from io import BytesIO
from tempfile import SpooledTemporaryFile
from time import perf_counter
from typing import IO

from granian.rsgi import Headers, HTTPProtocol, Scope

from inkseek.app import Inkseek
from inkseek.errors import InkseekError
from inkseek.web.admin.access import is_logged_in
from inkseek.web.api.access import has_key
from inkseek.web.factory import create_app
from inkseek.web.monitoring.latencies import Latencies, Route
from inkseek.web.page_cache.flask_views import caches_of
from inkseek.web.server import wsgi
from inkseek.web.server.api_requests import ApiRequests, needs_no_flask
from inkseek.web.server.bodies import CHUNK_BYTES, Connection, drain, has_body, receive
from inkseek.web.server.cache_hits import CacheHits
from inkseek.web.server.proxies import Proxies
from inkseek.web.server.responses import CLOSE, refusal, send
from inkseek.web.server.thread_pools import ThreadPool

TENDING_SECONDS = 0.05


class Dispatcher:
    """A worker's RSGI application."""

    def __init__(self, inkseek: Inkseek, latencies: Latencies) -> None:
        self._inkseek = inkseek
        self._flask = create_app(inkseek, index=False)
        self._flask.extensions["inkseek.latencies"] = latencies
        self._record = latencies.recorder()
        self._proxies = Proxies(inkseek.settings.trusted_proxies)
        self._ready = CacheHits(inkseek, caches_of(self._flask), self._proxies)
        self._api = ApiRequests(inkseek, self._proxies, self._record)
        self._page_threads = ThreadPool("pages", 4)
        self._flask_threads = ThreadPool("flask", 16)
        _ = inkseek.keys, inkseek.collections  # made now, since making them for a request would query

    def __rsgi_init__(self) -> None:
        self._api.tend()
        asyncio.get_running_loop().call_later(TENDING_SECONDS, self.__rsgi_init__)

    def take(self, connection: HTTPProtocol, scope: Scope) -> bool:
        """Called first, on the one thread that granian hands every request to, so it waits for nothing."""
        start, path = perf_counter(), scope.path
        try:
            if path.startswith("/api/"):
                return self._api.take(connection, scope, path, start)
            route = self._ready.send(scope, connection, path)
        except BaseException as error:
            route = send(connection, refusal(scope, error))
        if route is None:
            return False
        connection.close()
        self._record(route, perf_counter() - start)
        return True

    async def __rsgi__(self, scope: Scope, connection: Connection) -> None:
        """Called on the event loop, with what was not taken."""
        start = perf_counter()
        try:
            entry = self._ready.article_at(scope.path) if scope.method in ("GET", "HEAD") else None
            if entry and (body := await self._page_threads.run(self._ready.pages.load, entry)):
                route = Route.UNCACHED_PAGE
                self._ready.send_page(scope, connection, entry, body)
            else:
                route = await self._read_and_hand_on(scope, connection)
        except Exception as error:
            route = send(connection, refusal(scope, error))
        self._record(route, perf_counter() - start)

    async def _read_and_hand_on(self, scope: Scope, connection: Connection) -> Route:
        headers = scope.headers
        if not has_body(headers):
            return await self._hand_on(scope, connection, BytesIO(), 0)
        reader, declared = connection.reader(), int(headers.get("content-length", 0))
        with SpooledTemporaryFile(CHUNK_BYTES, dir=str(self._inkseek.settings.data)) as body:
            try:
                size = await receive(
                    reader, declared, body, lambda: self._flask_threads.run(self._knows, headers)
                )
            except InkseekError as error:
                route = send(connection, refusal(scope, error, CLOSE))
                await drain(reader)
                return route
            return await self._hand_on(scope, connection, body, size)

    async def _hand_on(self, scope: Scope, connection: Connection, body: IO[bytes], size: int) -> Route:
        headers = scope.headers
        if needs_no_flask(scope, headers):
            return send(connection, await self._api.threads.run(self._api.answer, scope, body.read))
        environ = wsgi.environ_of(scope, self._proxies.caller(scope, headers), body, size)
        status = await wsgi.forward(self._flask, environ, connection, self._flask_threads)
        return Route.OTHER if status < 500 else Route.FAILED

    def _knows(self, headers: Headers) -> bool:
        inkseek = self._inkseek
        return has_key(inkseek, headers.get("authorization")) or is_logged_in(
            inkseek, headers.get("cookie", "")
        )
