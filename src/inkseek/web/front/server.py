"""The process that `inkseek serve` leaves in charge of the workers and the indexer.

It only waits, so it never imports the application: that would cost as much memory as a worker.
"""

import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from granian import Granian
from granian.constants import HTTPModes
from granian.http import HTTP1Settings
from granian.log import LogLevels

from inkseek import limits
from inkseek.errors import BadInput, InkseekError, Unavailable
from inkseek.settings import Settings
from inkseek.web.front.children import IndexerKeeper, load_worker
from inkseek.web.latencies import Latencies

SECONDS_TO_FINISH = 20


def run_server(settings: Settings, host: str, port: int, workers: int, say: Callable[[str], object]) -> None:
    """Serve until SIGINT or SIGTERM."""
    port = _free_port(host, port)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    _allow_many_connections()
    server = Granian(
        "inkseek",
        address=host,
        port=port,
        workers=workers,
        http=HTTPModes.http1,
        websockets=False,
        backpressure=limits.CONNECTIONS,
        http1_settings=HTTP1Settings(
            header_read_timeout=limits.HEADER_SECONDS * 1000, max_buffer_size=limits.HEADER_BYTES
        ),
        workers_kill_timeout=SECONDS_TO_FINISH,
        log_level=LogLevels.critical,
    )
    indexer = IndexerKeeper(settings)
    failures: list[InkseekError] = []
    reports, report = multiprocessing.Pipe(duplex=False)

    def hear_workers(reports: Connection) -> None:
        """Each reports once: why it cannot start, or else the set-up token, if there is one."""
        while True:
            outcome = reports.recv()
            if isinstance(outcome, InkseekError):
                failures.append(outcome)
                os.kill(os.getpid(), signal.SIGTERM)
            elif server.respawn_failed_workers:
                continue
            else:
                server.respawn_failed_workers = True
                indexer.start()
                say(f"Inkseek is serving {settings.data} at {url}")
                if outcome:
                    say(f"Create the first user at {url}/admin/setup?token={outcome}")

    threading.Thread(target=hear_workers, args=(reports,), daemon=True).start()
    try:
        server.serve(target_loader=partial(load_worker, settings, Latencies(), report), wrap_loader=False)
    except SystemExit:
        failures.append(Unavailable("A worker could not be kept running. Its error is above."))
    finally:
        indexer.stop()
    if failures:
        raise failures[0]


def _free_port(host: str, port: int) -> int:
    """Workers share their port, so they would share it with another Inkseek too, and not say a word."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = (error.strerror or str(error)).split(" (while")[0]
        raise BadInput(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --port or --host."
        ) from None


def _allow_many_connections() -> None:
    """Each connection is an open file, and many systems allow only 1,024 or fewer unless asked."""
    with suppress(ImportError, ValueError):
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = max(allowed, 2 * limits.CONNECTIONS + 1024)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if most < 0 else min(wanted, most), most))
