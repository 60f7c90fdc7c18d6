"""Search by meaning, as the rest of Inkseek uses it. The work is done in the embedder's process."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from inkseek.breaker import Breaker
from inkseek.errors import BadInput, Unavailable
from inkseek.extras import require_semantic
from inkseek.indexing.faults import faults
from inkseek.indexing.sources import Sources
from inkseek.messages import Message
from inkseek.processes import Job
from inkseek.schema.definition import Definition
from inkseek.semantic.passages import recipe
from inkseek.semantic.protocol import LOCK, SOCKET, Answer, Question
from inkseek.semantic.spaces import ENGINE, Spaces
from inkseek.store.tables import EPOCH

ANSWER_SECONDS = 10  # for a search, which may have to wait for the process to start and load the model
START_SECONDS = 60  # for a command, which has no other way to finish
GLANCE_SECONDS = 1
RESTART_SECONDS = 5  # between two tries, should it keep dying
LOOK_SECONDS = 0.05
PROGRESS_SECONDS = 0.25


class Progress(Struct):
    done: int  # documents
    total: int
    is_complete: bool


class Semantic:
    def __init__(self, sources: Sources, start_embedder: Callable[[], Job]) -> None:
        self.sources = sources
        self._settings = sources.store.settings
        self._start_embedder = start_embedder
        self._starting = threading.Lock()
        self._job: Job | None = None
        self._started_at = -float("inf")
        self._breaker = Breaker(lambda: self._exchange(Question(), ANSWER_SECONDS))

    @cached_property
    def spaces(self) -> Spaces:
        return Spaces(self.sources.store)

    def ask(self, question: Question) -> Answer:
        """Raises Unavailable if the model or the vectors are."""
        self._breaker.check()
        try:
            answer = self._exchange(question, ANSWER_SECONDS)
        except Unavailable as error:
            raise self._breaker.trip(str(error)) from None
        if answer.fault:
            raise Unavailable(answer.fault)
        return answer

    def check(self, since: datetime = EPOCH) -> None:
        """Raises Unavailable if the embedder does not answer, or has been stuck since then."""
        if fault := self._exchange(Question(), START_SECONDS).fault:
            raise Unavailable(fault)
        self._raise_faults(since)

    def problem(self) -> str:
        """A quick look, which also starts the embedder if it is needed and not running."""
        if not any(each.settings.semantic for each in self.sources.collections.definitions()):
            return ""
        try:
            answer = self._exchange(Question(), GLANCE_SECONDS)
            self._raise_faults(EPOCH)
        except Unavailable as error:
            return str(error)
        return answer.fault or (
            Message("The model is being fetched or loaded.") if answer.is_starting else ""
        )

    def progress(self, definition: Definition) -> Progress:
        total = self.sources.corpus_of(definition).count(definition)
        space = self.spaces.find(definition.uid, self._settings.embedding_model)
        if space.position is None or space.recipe != recipe(definition):
            return Progress(min(space.scanned, total), total, False)
        behind = self.sources.store.backlog(definition.topic, space.position)
        return Progress(max(total - behind, 0), total, not behind)

    def may_hold_hidden(self, definition: Definition) -> bool:
        """Whether some vectors may have been made before a field was hidden."""
        if not definition.settings.hidden:
            return False
        return self.spaces.find(definition.uid, self._settings.embedding_model).recipe != recipe(definition)

    def wait(self, definition: Definition, show: Callable[[Progress], object]) -> None:
        """Return once every document is embedded."""
        since = datetime.now(UTC)
        while definition.settings.semantic and not (progress := self.progress(definition)).is_complete:
            show(progress)
            self.check(since)
            time.sleep(PROGRESS_SECONDS)
            definition = self.sources.collections.get(definition.name)

    def close(self) -> None:
        """Another process of this node starts the embedder again if it needs one."""
        if self._job:
            self._job.stop()
        if "spaces" in vars(self):
            self.spaces.close()

    def _raise_faults(self, since: datetime) -> None:
        for fault in faults(self.sources.store):
            if fault.engine == ENGINE and fault.seen_at > since:
                raise Unavailable(fault.reason)

    def _exchange(self, question: Question, seconds: float) -> Answer:
        deadline = time.monotonic() + seconds
        while True:
            try:
                with socket.socket(socket.AF_UNIX) as connection:
                    connection.settimeout(seconds)
                    connection.connect(str((self._settings.data / SOCKET).resolve()))
                    connection.sendall(msgspec.msgpack.encode(question))
                    connection.shutdown(socket.SHUT_WR)
                    with connection.makefile("rb") as reply:
                        return msgspec.msgpack.decode(reply.read(), type=Answer)
            except (OSError, msgspec.DecodeError) as error:
                if time.monotonic() > deadline:
                    raise Unavailable(f"The embedding process does not answer: {error}") from None
                self._start()
                time.sleep(LOOK_SECONDS)

    def _start(self) -> None:
        try:
            require_semantic()
        except BadInput as error:
            raise Unavailable(str(error)) from None
        with self._starting, suppress(Timeout):
            is_starting = self._job and not self._job.outcome.done()
            if not is_starting and time.monotonic() - self._started_at > RESTART_SECONDS:
                with FileLock(self._settings.data / LOCK, blocking=False):  # else another is starting
                    if self._job:
                        self._job.stop()
                self._job, self._started_at = self._start_embedder(), time.monotonic()
