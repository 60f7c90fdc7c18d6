"""Takes the API's short requests from granian's thread straight to the one that answers them."""

import threading
from collections.abc import Callable
from functools import partial
from time import perf_counter

from granian.rsgi import Headers, HTTPProtocol, Scope

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.errors import Unavailable
from inkseek.web.api.calls import Reply
from inkseek.web.api.routing import answer
from inkseek.web.api.search import suggest_quickly
from inkseek.web.monitoring.latencies import Recorder, Route
from inkseek.web.server.bodies import CHUNK_BYTES, CutShort, TooSlow
from inkseek.web.server.proxies import Proxies
from inkseek.web.server.responses import CLOSE, refusal, send
from inkseek.web.server.thread_pools import Lane, ThreadPool

Request = tuple[HTTPProtocol, Scope, float]  # with when it began


def needs_no_flask(scope: Scope, headers: Headers) -> bool:
    """All of the API, but for Algolia's protocol and what only Flask's side of it understands."""
    path = scope.path
    return (
        path.startswith("/api/")
        and not path.startswith("/api/1/")
        and scope.method in ("GET", "POST", "PUT", "DELETE")
        and "content-encoding" not in headers
    )


class ApiRequests:
    def __init__(self, inkseek: Inkseek, proxies: Proxies, record: Recorder) -> None:
        self._inkseek = inkseek
        self._proxies = proxies
        self._record = record
        self._suggests_here = not inkseek.settings.redis_url
        # Apart, so that a service which hangs takes only the threads of those who need it.
        self.threads = ThreadPool("api", 16)
        self._lane = Lane("search", 16)
        self._searches = ThreadPool("search", 8) if inkseek.settings.search_url else self._lane
        self._suggestions = self._lane if self._suggests_here else ThreadPool("suggest", 8)
        self._awaiting_body: dict[Request, Callable[[], None] | None] = {}  # with what ends the wait
        self._waiting = threading.RLock()

    def take(self, connection: HTTPProtocol, scope: Scope, path: str, start: float) -> bool:
        """Whether it will be answered. A long body is left to the event loop, which holds less of it."""
        headers = scope.headers
        if self._suggests_here and path.endswith("/_suggest") and scope.method == "GET":
            # That takes less time than handing it to a thread would.
            reply = suggest_quickly(self._inkseek, path, scope.query_string, headers.get("authorization"))
            if reply:
                self._finish((connection, scope, start), reply, Route.SEARCH)
                return True
        size, request = int(headers.get("content-length", 0)), (connection, scope, start)
        if size > CHUNK_BYTES or "transfer-encoding" in headers or not needs_no_flask(scope, headers):
            return False
        if size:
            received = partial(self._received, request)
            with self._waiting:
                self._awaiting_body[request] = connection.read(received, partial(received, None))
        else:
            self._hand_over(request, b"")
        return True

    def answer(self, scope: Scope, read_body: Callable[[], bytes]) -> Reply:
        headers = scope.headers
        authorization, client = headers.get("authorization"), self._proxies.caller(scope, headers).address
        return answer(
            self._inkseek, scope.method, scope.path, scope.query_string, authorization, read_body, client
        )

    def tend(self) -> None:
        """Call it often, from any thread."""
        self._lane.overtake_slow_job()
        for request in list(self._awaiting_body):
            _, scope, start = request
            if perf_counter() - start < limits.BODY_SECONDS:
                return
            if stop_waiting := self._awaiting_body.pop(request, None):
                stop_waiting()
                self._finish(request, refusal(scope, TooSlow(), CLOSE))

    def _received(self, request: Request, body: bytes | None) -> None:
        with self._waiting:
            if not self._awaiting_body.pop(request, None):
                return  # it has just been refused as too slow
        if body is None:
            self._finish(request, refusal(request[1], CutShort(), CLOSE))
        else:
            self._hand_over(request, body)

    def _hand_over(self, request: Request, body: bytes) -> None:
        path = request[1].path
        threads: ThreadPool | Lane
        if path.endswith("/_search"):
            threads, route = self._searches, Route.SEARCH
        elif path.endswith("/_suggest"):
            threads, route = self._suggestions, Route.SEARCH
        else:
            threads, route = self.threads, Route.OTHER
        try:
            threads.start(partial(self._work_on, request, body, route))
        except Unavailable as error:
            self._finish(request, refusal(request[1], error))

    def _work_on(self, request: Request, body: bytes, route: Route) -> None:
        try:
            reply = self.answer(request[1], lambda: body)
        except BaseException as error:  # a Rust library's panic included
            reply = refusal(request[1], error)
        self._finish(request, reply, route)

    def _finish(self, request: Request, reply: Reply, route: Route = Route.OTHER) -> None:
        connection, _, start = request
        self._record(send(connection, reply, route), perf_counter() - start)
        connection.close()
