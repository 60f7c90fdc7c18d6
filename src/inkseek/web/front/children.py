"""How the server's other processes start and end. Each imports only what it needs, once it is running."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from subprocess import TimeoutExpired
from typing import Any

from inkseek.app.children import start_indexer
from inkseek.errors import InkseekError
from inkseek.settings import Settings
from inkseek.web.latencies import Latencies

RESTART_SECONDS = 1
SECONDS_TO_STOP = 3

logger = logging.getLogger(__name__)


def load_worker(settings: Settings, latencies: Latencies, report: Connection) -> Any:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C during start-up is the server's to handle
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    from inkseek.app import Inkseek
    from inkseek.app.health import check_at_start
    from inkseek.web.front.dispatch import Front

    try:
        check_at_start(settings, logger.warning)
        inkseek = Inkseek(settings)
        inkseek.claims.renew()
        token = inkseek.users.setup_token()
        return Front(inkseek, latencies, on_start=lambda: report.send(token))
    except InkseekError as error:
        report.send(error)
        time.sleep(SECONDS_TO_STOP)  # the server, having heard why, ends this process sooner
        sys.exit(1)


def _end_with_the_server() -> None:
    """After a kill -9, an orphan would keep the port."""
    if server := multiprocessing.parent_process():
        server.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SECONDS_TO_STOP)
        os._exit(1)


class IndexerKeeper(threading.Thread):
    """Keeps an indexer process running."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(daemon=True)
        self._settings = settings
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            with start_indexer(self._settings) as indexer:
                while not self._stopping.wait(RESTART_SECONDS) and indexer.poll() is None:
                    pass
                indexer.terminate()
                with suppress(TimeoutExpired):
                    indexer.wait(SECONDS_TO_STOP)
                indexer.kill()  # nothing is lost: the next indexer replays the log

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()
