"""Chooses the thread that answers an API request."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from time import perf_counter

from granian.rsgi import HTTPProtocol

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.errors import InkseekError
from inkseek.web.api.answering import TooSlowHere, answer
from inkseek.web.api.replies import Reply, failure
from inkseek.web.api.requests import CutShort, Request
from inkseek.web.api.routing import route
from inkseek.web.monitoring.latencies import Recorder, Route
from inkseek.web.server.bodies import TooSlow
from inkseek.web.server.responses import CLOSE, refusal, send
from inkseek.web.server.thread_pools import SerialPool, ThreadPool


class Exchange:
    """A request that waits for its reply."""

    __slots__ = ("began", "connection", "finish", "is_gone", "request", "route", "stop_watching")

    def __init__(
        self, request: Request, connection: HTTPProtocol, began: float, finish: Callable[[], object]
    ) -> None:
        self.request = request
        self.connection = connection
        self.began = began
        self.finish = finish
        self.route = Route.OTHER
        self.is_gone = False
        self.stop_watching: Callable[[], None] | None = None

    def watch_client(self) -> None:
        self.stop_watching = self.connection.watch(partial(setattr, self, "is_gone", True))


class ApiRequests:
    def __init__(self, inkseek: Inkseek, record: Recorder) -> None:
        self._inkseek = inkseek
        self._record = record
        self._lane = SerialPool("search", 16)
        # Apart, so that a service which hangs takes only the threads of those who need it.
        self._pools: dict[str | None, ThreadPool | SerialPool] = {
            "search": ThreadPool("search", 12) if inkseek.settings.search_url else self._lane,
            "suggest": ThreadPool("suggest", 12) if inkseek.settings.redis_url else self._lane,
            None: ThreadPool("api", 16),
        }
        self._slow_pool = ThreadPool("slow", 2)
        self._receiving: dict[Exchange, Callable[[], None] | None] = {}  # with what ends the wait
        self._lock = threading.RLock()

    def receive(self, exchange: Exchange) -> None:
        """Start it once its body, which is short, has come."""
        received = partial(self._received, exchange)
        with self._lock:
            self._receiving[exchange] = exchange.connection.read(received, partial(received, None))

    def tend(self) -> None:
        """Call it often, from any thread."""
        self._lane.overtake_slow_job()
        for exchange in list(self._receiving):
            if perf_counter() - exchange.began < limits.BODY_SECONDS:
                return
            if stop_receiving := self._receiving.pop(exchange, None):
                stop_receiving()
                self._end(exchange, refusal(exchange.request, TooSlow(), CLOSE))

    def start(self, exchange: Exchange) -> None:
        engine = None
        with suppress(InkseekError):  # `answer` will say what is wrong
            engine = route(exchange.request.method, exchange.request.path)[0].engine
        if engine:  # a write is carried out even if its client has gone
            exchange.route = Route.SEARCH
            exchange.watch_client()
        self._queue(self._pools[engine], exchange)

    def _received(self, exchange: Exchange, body: bytes | None) -> None:
        with self._lock:
            if not self._receiving.pop(exchange, None):
                return  # it has just been refused as too slow
        if body is None:
            self._end(exchange, refusal(exchange.request, CutShort(), CLOSE))
        else:
            exchange.request.body = BytesIO(body)
            self.start(exchange)

    def _queue(self, pool: ThreadPool | SerialPool, exchange: Exchange) -> None:
        try:
            pool.start(exchange.request.client, partial(self._answer, exchange, pool is not self._slow_pool))
        except InkseekError as error:
            self._end(exchange, failure(exchange.request, error))

    def _answer(self, exchange: Exchange, quick_only: bool) -> None:
        request = exchange.request
        try:
            reply = None if exchange.is_gone else answer(self._inkseek, request, quick_only=quick_only)
        except TooSlowHere:
            if request.body:
                request.body.seek(0)
            self._queue(self._slow_pool, exchange)
            return
        except BaseException as panic:  # how a Rust library fails
            reply = failure(request, panic)
        self._end(exchange, reply)

    def _end(self, exchange: Exchange, reply: Reply | None) -> None:
        if exchange.stop_watching:
            exchange.stop_watching()
        if reply:
            self._record(send(exchange.connection, reply, exchange.route), perf_counter() - exchange.began)
        exchange.finish()
