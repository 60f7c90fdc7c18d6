"""Brings one engine's indexes up to the head of the log."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice
from time import monotonic
from typing import Any, Protocol

from inkseek.errors import IndexDamaged, IndexNotReady
from inkseek.indexing.faults import FaultReport
from inkseek.indexing.sources import Scan, Sources
from inkseek.schema.definition import ARTICLES, Definition
from inkseek.schema.indexes import DerivedIndex, IndexEngine

MISSING = "missing indexes"  # a topic of the log; its keys are collections that someone found without one
BATCH = 1000
# A larger build gets a process of its own: other collections' writes go on, and its memory is given back.
INLINE_DOCUMENTS = 1000
# Replaying a change costs about as much as building this many documents. A short backlog is always replayed.
REPLAY_COST = 10
SHORT_BACKLOG = 5 * BATCH
# A commit costs as much as fifty documents, so while writes keep coming, they are left to gather.
GATHERING_SECONDS = 0.15
# An index that nobody writes to may still be lost. So every PATROL_SECONDS the updater checks the site's
# index, and PATROLLED of the others in turn. A thousand idle collections cost no more than these few.
PATROL_SECONDS = 1.0
PATROLLED = 2
BUILD_POLL_SECONDS = 0.05
RETRY_SECONDS = 0.25
BUILD_RETRY_SECONDS = 5  # after a large build that failed twice, since each try may fill a disk or Redis


class Job(Protocol):
    """A build that runs beside the updater, in a process or a thread."""

    outcome: Future[Any]

    def stop(self) -> None: ...


@dataclass
class Build:
    definition: Definition
    job: Job
    pause: float  # before the next try, should this one fail
    ended_at: float | None = None


class IndexUpdater:
    def __init__(
        self,
        name: str,
        engine: IndexEngine[DerivedIndex],
        sources: Sources,
        start_build: Callable[[str, str], Job],
    ) -> None:
        self.name = name
        self.engine = engine
        self._sources = sources
        self._start_build = start_build
        self._builds: dict[str, Build] = {}
        self._head = 0  # of the log, when the last step began
        self._forget()

    def run(self, stop: threading.Event) -> None:
        self._forget()
        follower = self._sources.follower
        try:
            while not stop.is_set():
                try:
                    more = self._step(stop)
                except Exception as error:
                    self._faults.add("", error)
                    more = False
                self._faults.save()
                if more:
                    continue
                if self._faults.open:
                    stop.wait(RETRY_SECONDS)
                else:
                    if follower.position != self._head:
                        stop.wait(GATHERING_SECONDS)
                    follower.wait_past(
                        self._head, BUILD_POLL_SECONDS if self._builds else PATROL_SECONDS, stop
                    )
        finally:
            self._end_builds(keep=set())

    def rebuild(self, uid: str) -> None:
        definitions, head = self._sources.definitions()
        for definition in definitions:
            if definition.uid == uid:
                # What changes during the scan is past `head`, and is replayed afterwards.
                documents = Scan(self._sources.corpus_of(definition), definition)
                self.engine.index(uid).rebuild(definition, documents, head)

    def sweep(self) -> None:
        self._sweep({definition.uid for definition in self._sources.definitions()[0]})

    def _forget(self) -> None:
        """Another process may have been the indexer meanwhile."""
        self._current: dict[str, Definition] = {}  # up to date at `_head`; the longest unseen comes first
        self._patrolled_at = monotonic()
        self._swept: set[str] | None = None
        self._faults = FaultReport(self._sources.store, self.name)

    def _step(self, stop: threading.Event) -> bool:
        """One batch for each collection that is due, so that none starves. True if more is waiting."""
        definitions, head = self._sources.definitions()
        were_current, more = self._take_due(definitions, head), False
        for definition in definitions:
            if self._current.get(definition.uid) is not definition and not stop.is_set():
                try:
                    more |= self._update(definition, head, were_current.get(definition.uid) is definition)
                except Exception as error:
                    self._faults.add(definition.uid, error)
        self._sweep({definition.uid for definition in definitions})
        self._faults.open.pop("", None)
        return more

    def _take_due(self, definitions: list[Definition], head: int) -> dict[str, Definition]:
        """Take out of `_current` the indexes that were written to or missed, and those the patrol is at."""
        due = set()
        if head != self._head and self._current:
            store = self._sources.store
            changed = store.changed_topics([MISSING, *(each.topic for each in definitions)], self._head)
            missed = store.changes(MISSING, self._head, head) if MISSING in changed else {}
            due |= {
                each.uid
                for each in definitions
                if each.topic in changed or each.name in missed or head < self._head
            }
        self._head = head
        if monotonic() - self._patrolled_at >= PATROL_SECONDS:
            self._patrolled_at = monotonic()
            due |= {ARTICLES, *islice(self._current, PATROLLED)}
        return {uid: self._current.pop(uid) for uid in due if uid in self._current}

    def _update(self, definition: Definition, head: int, was_current: bool) -> bool:
        """True if there is more to do for it at once."""
        uid, store, corpus = definition.uid, self._sources.store, self._sources.corpus_of(definition)
        if uid in self._builds and not self._has_built(definition):
            return False
        position = self._position(definition, was_current)
        # A position past the head belongs to another history, such as a store that was replaced.
        if position is None or (position > head and position > store.position()):
            return self._build(definition)
        changed = store.changes(definition.topic, position, head, BATCH)
        if is_full := len(changed) == BATCH:
            backlog = store.backlog(definition.topic, position)
            if backlog > SHORT_BACKLOG and backlog * REPLAY_COST > corpus.count(definition):
                return self._build(definition)
        if changed:
            self.engine.index(uid).apply(
                definition, corpus.fetch(definition, list(changed)), max(changed.values())
            )
        self._faults.open.pop(uid, None)
        if not is_full:
            self._current[uid] = definition
        return is_full

    def _position(self, definition: Definition, was_current: bool) -> int | None:
        """An index that is lost or damaged is a fault until it has been rebuilt."""
        try:
            position = self.engine.index(definition.uid).position(definition)
        except IndexDamaged as error:
            self._faults.add(definition.uid, error)
            return None
        if position is None and was_current:
            self._faults.add(definition.uid, IndexNotReady("An index was lost, and is being rebuilt."))
            self._current.clear()  # the others may have gone with it
        return position

    def _build(self, definition: Definition) -> bool:
        uid = definition.uid
        if self._sources.corpus_of(definition).count(definition) <= INLINE_DOCUMENTS:
            self.rebuild(uid)
            self._faults.open.pop(uid, None)
            return True
        pause = BUILD_RETRY_SECONDS if uid in self._faults.open else 0
        self._builds[uid] = Build(definition, self._start_build(self.name, uid), pause)
        return False

    def _has_built(self, definition: Definition) -> bool:
        """A build that failed raises its error, at every step until it is time to try again."""
        build = self._builds[definition.uid]
        if not build.job.outcome.done():
            return False
        build.job.stop()
        build.ended_at = build.ended_at or monotonic()
        error = build.job.outcome.exception() if build.definition is definition else None
        if not error or monotonic() >= build.ended_at + build.pause:
            del self._builds[definition.uid]
        if error:
            raise error
        return True

    def _sweep(self, wanted: set[str]) -> None:
        """Remove what belongs to dropped collections. After a failed load, that gives the room back."""
        if wanted != self._swept:
            self._end_builds(keep=wanted)
            for by_uid in (self._current, self._faults.open):
                for uid in by_uid.keys() - wanted - {""}:
                    del by_uid[uid]
            for uid in self.engine.uids() - wanted:
                self.engine.index(uid).drop()
            self._swept = wanted

    def _end_builds(self, keep: set[str]) -> None:
        for uid in self._builds.keys() - keep:
            self._builds.pop(uid).job.stop()
