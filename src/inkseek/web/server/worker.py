"""A process that answers requests: granian on an event loop, with the dispatcher as its application."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from granian.constants import HTTPModes
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.rsgi import HTTPProtocol, Scope, impl
from granian.server.embed.asyncio import Server

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.app.heap import keep_heap_small, settle
from inkseek.settings import Settings
from inkseek.web.monitoring.latencies import Latencies
from inkseek.web.server.dispatch import Dispatcher

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

SECONDS_TO_FINISH = 20
SECONDS_TO_BIND = 0.05  # granian does that in a thread of its own, and does not say when it has

Hook = Callable[[], object]


def prepare_process() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # A busy thread keeps Python's lock this long while the event loop waits for it. The default is 5 ms.
    sys.setswitchinterval(0.0003)
    with suppress(AttributeError, OSError):
        # On a busy core, threads then hand requests to each other in batches, not one by one.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    keep_heap_small()


def work(inkseek: Inkseek, latencies: Latencies, host: str, port: int, on_start: Hook, on_stop: Hook) -> None:
    """Serve until SIGINT or SIGTERM, and then let the requests in flight finish."""
    dispatcher = Dispatcher(inkseek, latencies)
    _offer_first(dispatcher.take)
    server: Any = Server(
        dispatcher,
        address=host,
        port=port,
        http=HTTPModes.http1,
        websockets=False,
        backlog=1024,
        backpressure=limits.CONNECTIONS,
        http1_settings=HTTP1Settings(
            header_read_timeout=limits.HEADER_SECONDS * 1000, max_buffer_size=limits.HEADER_BYTES
        ),
        log_level=LogLevels.error,
    )
    settle()

    async def serve() -> None:
        loop = asyncio.get_running_loop()
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as deadline:

                def stop() -> None:
                    on_stop()
                    server.stop()
                    deadline.reschedule(deadline.when() or loop.time() + SECONDS_TO_FINISH)

                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
                loop.call_later(SECONDS_TO_BIND, on_start)
                try:
                    await server.serve()
                finally:  # another signal must not keep the views from being saved
                    for number in (signal.SIGINT, signal.SIGTERM):
                        signal.signal(number, signal.SIG_IGN)

    run(serve())


def _offer_first(take: Callable[[HTTPProtocol, Scope], bool]) -> None:
    """Run `take` before the event loop is woken, for which granian has no setting.

    That gives 45% more cached pages a second, and 25% more suggestions.
    """

    class App(impl.AsyncIORSGIApp):
        def on_request(self, proto: HTTPProtocol, scope: Scope) -> None:
            if not take(proto, scope):
                super().on_request(proto, scope)

    impl.AsyncIORSGIApp = App  # type: ignore[misc]


def work_beside(settings: Settings, latencies_file: int, host: str, port: int) -> None:
    """What each worker beyond the first runs, as a child of the first."""
    prepare_process()
    with Inkseek(settings) as inkseek:
        work(inkseek, Latencies(latencies_file), host, port, on_start=lambda: None, on_stop=lambda: None)
