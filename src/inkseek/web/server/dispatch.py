"""Takes each request the shortest way: the page cache, the API's own functions, or else Flask."""

import asyncio
from functools import partial
from tempfile import SpooledTemporaryFile
from time import perf_counter
from typing import IO

from granian.rsgi import HTTPProtocol, Scope

from inkseek.app import Inkseek
from inkseek.errors import InkseekError
from inkseek.web.admin.access import is_logged_in
from inkseek.web.api.replies import Reply
from inkseek.web.api.requests import Request
from inkseek.web.api.search import suggest_quickly
from inkseek.web.factory import create_app
from inkseek.web.monitoring.latencies import Latencies, Route
from inkseek.web.page_cache.flask_views import caches_of
from inkseek.web.server import wsgi
from inkseek.web.server.api_requests import ApiRequests, Exchange
from inkseek.web.server.bodies import (
    CHUNK_BYTES,
    Connection,
    drain,
    has_body,
    receive,
    unless_client_leaves,
    unwrapped,
)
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
        self._spool_folder = str(inkseek.settings.data)
        self._record = latencies.recorder()
        self._proxies = Proxies(inkseek.settings.trusted_proxies)
        self._cache_hits = CacheHits(inkseek, caches_of(self._flask), self._proxies)
        self._api = ApiRequests(inkseek, self._record)
        self._suggests_here = not inkseek.settings.redis_url
        self._page_threads = ThreadPool("pages", 4)
        self._flask_threads = ThreadPool("flask", 16)
        _ = inkseek.keys, inkseek.collections  # made now, since making them for a request would query

    def __rsgi_init__(self) -> None:
        self._api.tend()
        asyncio.get_running_loop().call_later(TENDING_SECONDS, self.__rsgi_init__)

    def take(self, connection: HTTPProtocol, scope: Scope) -> bool:
        """The short cuts. They run on the one thread that granian hands every request to, so none waits."""
        start, path = perf_counter(), scope.path
        try:
            if not path.startswith("/api/"):
                route = self._cache_hits.send(scope, connection, path)
            elif reply := self._quick_suggestions(scope, path):
                route = send(connection, reply, Route.SEARCH)
            else:
                return self._take_api_request(connection, scope, start)
        except BaseException as error:
            route = send(connection, refusal(self._request(scope), error))
        if route is None:
            return False
        connection.close()
        self._record(route, perf_counter() - start)
        return True

    async def __rsgi__(self, scope: Scope, connection: Connection) -> None:
        """Called on the event loop, with what was not taken."""
        start, request, size = perf_counter(), self._request(scope), 0
        with SpooledTemporaryFile(CHUNK_BYTES, dir=self._spool_folder) as body:
            request.body = body
            if has_body(scope.headers):
                reader, declared = connection.reader(), int(scope.headers.get("content-length", 0))
                is_known = partial(self._flask_threads.run, request.client, self._knows, request)
                try:
                    size = await receive(reader, declared, body, is_known)
                except InkseekError as error:
                    self._record(send(connection, refusal(request, error, CLOSE)), perf_counter() - start)
                    await drain(reader)
                    return
            if request.path.startswith("/api/"):
                await self._to_api(request, connection, start)
                return
            try:
                route = await self._to_site(scope, connection, body, size)
            except Exception as error:
                route = send(connection, refusal(request, error))
        self._record(route, perf_counter() - start)

    def _request(self, scope: Scope) -> Request:
        client = self._proxies.caller(scope, headers := scope.headers).address
        return Request(scope.method, scope.path, scope.query_string, headers, client)

    def _quick_suggestions(self, scope: Scope, path: str) -> Reply | None:
        """Handing a keystroke to another thread would cost 40% of the replies a second."""
        if self._suggests_here and path.endswith("/_suggest") and scope.method == "GET":
            return suggest_quickly(self._inkseek, Request("GET", path, scope.query_string, scope.headers))
        return None

    def _take_api_request(self, connection: HTTPProtocol, scope: Scope, start: float) -> bool:
        """Bypassing the event loop gives 50% more small exact searches a second."""
        request = self._request(scope)
        size = int(request.headers.get("content-length") or 0)
        if size > CHUNK_BYTES or request.headers.get("transfer-encoding"):
            return False  # the event loop holds less of a long body in memory
        (self._api.receive if size else self._api.start)(
            Exchange(request, connection, start, connection.close)
        )
        return True

    def _knows(self, request: Request) -> bool:
        if (secret := request.secret) and self._inkseek.keys.known(secret):
            return True
        return is_logged_in(self._inkseek, request.headers.get("cookie") or "")

    async def _to_api(self, request: Request, connection: Connection, start: float) -> None:
        answered = asyncio.Event()
        finish = partial(asyncio.get_running_loop().call_soon_threadsafe, answered.set)
        self._api.start(Exchange(request, unwrapped(connection), start, finish))
        await answered.wait()

    async def _to_site(self, scope: Scope, connection: Connection, body: IO[bytes], size: int) -> Route:
        caller, hits = self._proxies.caller(scope, scope.headers), self._cache_hits
        entry = hits.article_at(scope.path) if scope.method in ("GET", "HEAD") else None
        if entry:
            loading = self._page_threads.run(caller.address, hits.pages.load, entry)
            if page := await unless_client_leaves(connection, loading):
                hits.send_page(scope, connection, entry, page)
                return Route.UNCACHED_PAGE
        environ = wsgi.environ_of(scope, caller, body, size)
        status = await wsgi.forward(self._flask, environ, connection, self._flask_threads)
        return Route.OTHER if status < 500 else Route.FAILED
