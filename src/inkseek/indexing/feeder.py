"""Brings one engine's indexes up to the head of the log."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from subprocess import Popen

from inkseek.collections import Collections
from inkseek.errors import InkseekError, Unavailable
from inkseek.indexing.faults import faults, replace_faults
from inkseek.indexing.protocols import Corpus, Engine
from inkseek.schema.definition import Definition
from inkseek.store import Follower, Store

BATCH = 1000
# A larger build gets a process of its own: other collections' writes go on, and its memory is given back.
INLINE_DOCUMENTS = 1000
# Replaying a change costs about as much as building this many documents.
REPLAY_COST = 10
# A commit costs as much as fifty documents, so while writes keep coming, they are left to gather.
GATHERING_SECONDS = 0.15
IDLE_SECONDS = 1.0  # how soon a lost index is noticed, or a failure tried again

logger = logging.getLogger(__name__)


@dataclass
class Sources:
    store: Store
    follower: Follower
    collections: Collections
    corpus_of: Callable[[Definition], Corpus]

    def definitions(self) -> tuple[list[Definition], int]:
        """The definitions, and a log position that they are at least as new as."""
        self.follower.poll()
        head = self.follower.position
        return self.collections.definitions(), head


class Feeder:
    def __init__(
        self, name: str, engine: Engine, sources: Sources, start_build: Callable[[str, str], Popen[str]]
    ) -> None:
        self.name = name
        self.engine = engine
        self._sources = sources
        self._start_build = start_build
        self._builds: dict[str, Popen[str]] = {}
        self._swept: set[str] | None = None
        self._failures: dict[str, str] = {}
        self._head = 0  # of the log, when the last step began

    def run(self, stop: threading.Event) -> None:
        self._swept = None
        try:
            while not stop.is_set():
                try:
                    more = self._step()
                except Exception as error:
                    self._note({"": self._reason("", error)})
                    more = False
                if self._failures:
                    stop.wait(IDLE_SECONDS / 4)
                elif not more:
                    if self._sources.follower.position != self._head:
                        stop.wait(GATHERING_SECONDS)
                    self._sources.follower.wait_past(self._head, 0.05 if self._builds else IDLE_SECONDS, stop)
        finally:
            self._end_builds(keep=set())

    def rebuild(self, uid: str) -> None:
        definitions, head = self._sources.definitions()
        for definition in definitions:
            if definition.uid == uid:
                # What changes during the scan is past `head`, and is replayed afterwards.
                self.engine.index(uid).rebuild(
                    definition, self._sources.corpus_of(definition).scan(definition), head
                )

    def _step(self) -> bool:
        """One batch for each collection, so that none starves another. True if more is waiting."""
        definitions, head = self._sources.definitions()
        self._head, more, failures = head, False, {}
        for definition in definitions:
            try:
                more |= self._feed(definition, head)
            except Exception as error:
                failures[definition.uid] = self._reason(definition.uid, error)
        self._note(failures)
        if not failures:
            self._sweep({definition.uid for definition in definitions})
        return more

    def _feed(self, definition: Definition, head: int) -> bool:
        if definition.uid in self._builds:
            return self._has_built(definition.uid)
        store, corpus = self._sources.store, self._sources.corpus_of(definition)
        index = self.engine.index(definition.uid)
        position = index.position(definition)
        # A position past the head belongs to another history, such as a store that was replaced.
        if position is None or (position > head and position > store.position()):
            return self._build(definition, corpus)
        changed = store.changes(definition.topic, position, head, BATCH)
        is_full = len(changed) == BATCH
        if is_full:
            backlog = store.backlog(definition.topic, position)
            if backlog > 5 * BATCH and backlog * REPLAY_COST > corpus.count(definition):
                return self._build(definition, corpus)
        if changed:
            index.apply(definition, corpus.fetch(definition, list(changed)), max(changed.values()))
        return is_full

    def _build(self, definition: Definition, corpus: Corpus) -> bool:
        if corpus.count(definition) <= INLINE_DOCUMENTS:
            self.rebuild(definition.uid)
            return True
        self._builds[definition.uid] = self._start_build(self.name, definition.uid)
        return False

    def _has_built(self, uid: str) -> bool:
        if self._builds[uid].poll() is None:
            return False
        with self._builds.pop(uid) as build:
            if build.returncode:
                said = build.stdout.read().strip() if build.stdout else ""
                raise Unavailable(said or f"The process that built it ended with status {build.returncode}")
        return True

    def _sweep(self, wanted: set[str]) -> None:
        if wanted != self._swept:
            self._end_builds(keep=wanted)
            for uid in self.engine.uids() - wanted:
                self.engine.index(uid).drop()
            self._swept = wanted

    def _end_builds(self, keep: set[str]) -> None:
        for uid in self._builds.keys() - keep:
            with self._builds.pop(uid) as build:
                build.kill()

    def _reason(self, uid: str, error: Exception) -> str:
        reason = str(error) or type(error).__name__
        if reason != self._failures.get(uid):
            logger.warning(
                "The %s index is stuck: %s", self.name, reason, exc_info=not isinstance(error, InkseekError)
            )
        return reason

    def _note(self, failures: dict[str, str]) -> None:
        before, self._failures = self._failures, failures
        with suppress(InkseekError):  # the store may be what failed
            left_by_another = self._swept is None and faults(self._sources.store)
            if failures or before or left_by_another:
                replace_faults(self._sources.store, self.name, failures)
