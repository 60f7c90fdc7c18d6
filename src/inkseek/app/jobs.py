"""Work that gets a process of its own: the indexer, the embedder, a large build, an uploaded import."""

import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from inkseek.app.heap import collect_seldom, keep_heap_small
from inkseek.processes import Job
from inkseek.semantic.protocol import LOCK
from inkseek.settings import Settings

if TYPE_CHECKING:
    from inkseek.app.inkseek import Inkseek

NICENESS = 4  # on a busy core, readers come first


def start_job(app: "Inkseek", work: Callable[..., object], *arguments: object) -> Job:
    """The child opens the same site, and calls `work(its_app, *arguments)`."""
    return Job(_run, type(app), app.settings, work, *arguments)


def run_indexer(app: "Inkseek") -> None:
    """On SIGTERM it finishes its step."""
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    app.indexer.run(stop)


def run_embedder(app: "Inkseek") -> None:
    """Of the processes that set out to be the node's embedder, all but one end at once."""
    with suppress(Timeout), FileLock(app.settings.data / LOCK, blocking=False):
        from inkseek.semantic.embedder import Embedder

        Embedder(app.semantic.sources, app.semantic.spaces).run()
    os._exit(0)  # a job's process would stay until it is stopped, and hold on to the model


def build_index(app: "Inkseek", engine: str, uid: str) -> None:
    app.indexer.updaters[engine].rebuild(uid)


def _run(
    open_site: type["Inkseek"], settings: Settings, work: Callable[..., object], *arguments: object
) -> None:
    logging.basicConfig(format="%(message)s")
    with suppress(AttributeError):  # Windows
        os.nice(NICENESS)
    collect_seldom()
    keep_heap_small()
    with open_site(settings) as app:
        work(app, *arguments)
