"""Takes each request the shortest way: ready bytes, the API's own functions, or else Flask."""

import logging
from io import BytesIO
from tempfile import SpooledTemporaryFile
from time import perf_counter
from typing import IO

from granian.rsgi import Headers, Scope

from inkseek.app import Inkseek
from inkseek.errors import InkseekError
from inkseek.web.admin.access import is_logged_in
from inkseek.web.api.access import has_key
from inkseek.web.api.calls import PLAIN, Reply, failure
from inkseek.web.api.reading import answer_quickly
from inkseek.web.api.routing import answer
from inkseek.web.factory import create_app
from inkseek.web.front import wsgi
from inkseek.web.front.proxies import Proxies
from inkseek.web.front.ready import ReadyBytes
from inkseek.web.front.threads import Threads
from inkseek.web.front.transfer import CHUNK_BYTES, Connection, drain, has_body, receive
from inkseek.web.latencies import Latencies, Route
from inkseek.web.pages.flask_side import caches_of

logger = logging.getLogger(__name__)


class Front:
    """A worker's RSGI application."""

    def __init__(self, inkseek: Inkseek, latencies: Latencies) -> None:
        self._inkseek = inkseek
        self._flask = create_app(inkseek, index=False)
        self._flask.extensions["inkseek.latencies"] = latencies
        self._record = latencies.recorder()
        self._proxies = Proxies(inkseek.settings.trusted_proxies)
        self._ready = ReadyBytes(inkseek, caches_of(self._flask), self._proxies)
        # Apart, so that a service which hangs takes only the threads of those who need it.
        self._page_threads = Threads("pages", 4)
        self._search_threads = Threads("search", 8)
        self._api_threads = Threads("api", 16)
        self._flask_threads = Threads("flask", 16)
        _ = inkseek.keys, inkseek.collections  # made now, since making them on the event loop would query

    async def __rsgi__(self, scope: Scope, connection: Connection) -> None:
        start = perf_counter()
        try:
            route, path = None, scope.path
            if path.startswith("/api/"):
                route = await self._search(scope, connection, path)
            elif (method := scope.method) == "GET" or method == "HEAD":
                if not (entry := self._ready.article_at(path)):
                    route = Route.CACHED_REPLY if self._ready.send_reply(scope, connection, path) else None
                elif body := self._ready.pages.ready(entry):
                    route = Route.CACHED_PAGE
                    self._ready.send_page(scope, connection, entry, body)
                elif body := await self._page_threads.run(self._ready.pages.load, entry):
                    route = Route.UNCACHED_PAGE
                    self._ready.send_page(scope, connection, entry, body)
            if route is None:
                route = await self._read_and_hand_on(scope, connection)
        except InkseekError as error:
            route = _refuse(scope, connection, error)
        except Exception:
            logger.exception("Cannot answer %s %r", scope.method, scope.path)
            route = _refuse(
                scope, connection, InkseekError("Something went wrong. The server's log says what.")
            )
        self._record(route, perf_counter() - start)

    async def _search(self, scope: Scope, connection: Connection, path: str) -> Route | None:
        """An embedded suggestion takes less time than handing it to a thread would."""
        headers, is_suggestion = scope.headers, path.endswith("/_suggest")
        if not (is_suggestion or path.endswith("/_search")) or has_body(headers):
            return None
        request = (self._inkseek, scope.method, path, scope.query_string, headers.get("authorization"))
        if is_suggestion and not self._inkseek.settings.redis_url:
            reply = answer_quickly(*request)
        else:
            reply = await self._search_threads.run(answer_quickly, *request)
        return _send(connection, reply, Route.SEARCH) if reply else None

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
                route = _refuse(scope, connection, error, ("connection", "close"))
                await drain(reader)
                return route
            return await self._hand_on(scope, connection, body, size)

    async def _hand_on(self, scope: Scope, connection: Connection, body: IO[bytes], size: int) -> Route:
        headers = scope.headers
        caller = self._proxies.caller(scope, headers)
        if _needs_no_flask(scope, headers):
            request = (
                self._inkseek,
                scope.method,
                scope.path,
                scope.query_string,
                headers.get("authorization"),
            )
            return _send(connection, await self._api_threads.run(answer, *request, body.read, caller.address))
        environ = wsgi.environ_of(scope, caller, body, size)
        status = await wsgi.forward(self._flask, environ, connection, self._flask_threads)
        return Route.OTHER if status < 500 else Route.FAILED

    def _knows(self, headers: Headers) -> bool:
        inkseek = self._inkseek
        return has_key(inkseek, headers.get("authorization")) or is_logged_in(
            inkseek, headers.get("cookie", "")
        )


def _needs_no_flask(scope: Scope, headers: Headers) -> bool:
    """All of the API, but for Algolia's protocol and what only Flask's side of it understands."""
    return (
        scope.path.startswith("/api/")
        and not scope.path.startswith("/api/1/")
        and scope.method in ("GET", "POST", "PUT", "DELETE")
        and "content-encoding" not in headers
    )


def _send(connection: Connection, reply: Reply, route: Route = Route.OTHER) -> Route:
    connection.write_bytes(*reply)
    return route if reply[0] < 500 else Route.FAILED


def _refuse(scope: Scope, connection: Connection, error: InkseekError, *more: tuple[str, str]) -> Route:
    if "text/html" in scope.headers.get("accept", "") and not scope.path.startswith("/api/"):
        headers = [("content-type", "text/plain; charset=utf-8"), *more]
        return _send(connection, (error.status, headers, f"{error}\n".encode()))
    return _send(connection, failure(error, [*PLAIN, *more]))
