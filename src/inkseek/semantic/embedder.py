"""The one process on a node that holds the model. It answers queries, and embeds documents meanwhile."""

import logging
import os
import socketserver
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
import numpy as np

from inkseek.errors import InkseekError
from inkseek.indexing.sources import Sources
from inkseek.indexing.updater import IndexUpdater
from inkseek.semantic.index import VectorEngine
from inkseek.semantic.model.encoder import normalised
from inkseek.semantic.model.registry import Models
from inkseek.semantic.protocol import SOCKET, Answer, Neighbour, Question
from inkseek.semantic.spaces import ENGINE, Spaces
from inkseek.store.locks import ProcessLock

LOOK_SECONDS = 0.5
RETRY_SECONDS = 10
LOWEST_PRIORITY = 19
SOCKET_PATH_BYTES = 100  # systems allow 104 or 108

logger = logging.getLogger(__name__)


class Embedder:
    def __init__(self, sources: Sources, spaces: Spaces) -> None:
        self._sources = sources
        self._spaces = spaces
        self._data = sources.store.settings.data
        self._engine = VectorEngine(sources, spaces, Models(self._data))
        self._updater = IndexUpdater(ENGINE, self._engine, sources, lambda _, uid: _Build(self._updater, uid))
        # Every node answers queries, and the one with this lock also embeds.
        self._lock = ProcessLock(sources.store, "embedding")
        self._is_open = self._is_embedding = False
        self._fault = ""

    def run(self) -> None:
        """Until no collection is searched by meaning, or another node has taken over the embedding."""
        with self._listening():
            while not self._is_embedding or self._lock.is_held():
                try:
                    is_wanted = bool(self._sources.definitions()[0])
                    self._step()
                    if not is_wanted:
                        return
                    self._fault = ""
                except (InkseekError, OSError) as error:
                    if str(error) != self._fault:
                        logger.warning("Cannot search by meaning: %s", error)
                    self._fault = str(error)
                    if not any(each.settings.semantic for each in self._sources.collections.definitions()):
                        return
                time.sleep(RETRY_SECONDS if self._fault else LOOK_SECONDS)

    def answer(self, question: Question) -> Answer:
        if not question.uid or not (space := self._spaces.live(question.uid)):
            return Answer(fault=self._fault, is_starting=not self._is_open)
        table = self._engine.table(space)
        floor = -1.0
        if question.like is None:
            vector, floor = self._engine.models.query(space.model, question.text)
        elif vectors := table.of_document(question.like):
            vector = normalised(np.mean(vectors, axis=0, dtype=np.float32))
        else:
            return Answer()
        nearest = table.nearest(vector, question.count, question.among)
        best: dict[str, Neighbour] = {}
        for id, cosine, place in nearest:
            best.setdefault(id, Neighbour(id, cosine, place))
        return Answer(list(best.values()), floor, is_all=len(nearest) < question.count)

    def _step(self) -> None:
        if not self._is_open:
            self._engine.open()
            self._is_open = True
        if not self._is_embedding and self._lock.acquire():
            self._is_embedding = True
            threading.Thread(target=self._embed, name="embedding", daemon=True).start()
        if self._is_embedding:
            self._engine.prune()

    def _embed(self) -> None:
        if sys.platform == "linux":  # where a priority is a thread's own, so that queries keep theirs
            os.nice(LOWEST_PRIORITY)
        self._updater.run(threading.Event())

    @contextmanager
    def _listening(self) -> Iterator[None]:
        embedder = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                try:
                    answer = embedder.answer(msgspec.msgpack.decode(self.rfile.read(), type=Question))
                except InkseekError as error:
                    answer = Answer(fault=str(error))
                with suppress(OSError):  # the asker has stopped waiting
                    self.wfile.write(msgspec.msgpack.encode(answer))

        with ExitStack() as stack:
            address = known = self._data / SOCKET
            known.unlink(missing_ok=True)
            stack.callback(known.unlink, missing_ok=True)
            if len(bytes(known.resolve())) > SOCKET_PATH_BYTES:
                address = Path(stack.enter_context(tempfile.TemporaryDirectory())) / SOCKET
                known.symlink_to(address)
            server = _Server(str(address.resolve()), Handler)
            threading.Thread(target=server.serve_forever, name="questions", daemon=True).start()
            yield


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 1024


class _Build:
    """A large collection gets a thread and not a process, which would hold the model a second time."""

    def __init__(self, updater: IndexUpdater, uid: str) -> None:
        self.outcome: Future[None] = Future()
        threading.Thread(target=self._run, args=(updater, uid), name="embedding", daemon=True).start()

    def stop(self) -> None:
        """A build ends by itself once its collection is gone."""

    def _run(self, updater: IndexUpdater, uid: str) -> None:
        try:
            updater.rebuild(uid)
            self.outcome.set_result(None)
        except Exception as error:
            self.outcome.set_exception(error)
