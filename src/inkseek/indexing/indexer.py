"""Decides who indexes. Any process may offer to; the one that holds the lock does, and the others wait."""

import threading
import time
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from inkseek.errors import Conflict, IndexDamaged, InkseekError, StorageFull, Unavailable
from inkseek.indexing.faults import faults
from inkseek.indexing.leases import Leases
from inkseek.indexing.periodic import PeriodicTask
from inkseek.indexing.sources import Sources
from inkseek.indexing.updater import MISSING, IndexUpdater
from inkseek.schema.definition import ARTICLES, Definition
from inkseek.search import row_builder
from inkseek.store.follower import POLL_SECONDS
from inkseek.store.locks import ProcessLock
from inkseek.suggest import state

TOPIC = "indexer"  # the indexing process logs its FORMATS here, so that another release can notice them
FORMATS = f"search {row_builder.FORMAT}, suggest {state.FORMAT}"
OFFER_SECONDS = 0.2
LOCK_CHECK_SECONDS = 0.5
HANDOVER_SECONDS = 3
MISSING_SECONDS = 0.25  # a new collection's indexes appear sooner, so waiting for those writes nothing
# A wait outlasts a passing failure, and gives up once the indexer has reported this many.
TOLERATED_FAULTS = 3


class Indexer:
    def __init__(
        self,
        sources: Sources,
        updaters: Sequence[IndexUpdater],
        leases: Leases,
        tasks: Sequence[PeriodicTask],
    ) -> None:
        self.updaters = {updater.name: updater for updater in updaters}
        self._sources = sources
        self._leases = leases
        self._tasks = tasks
        self._lock = ProcessLock(sources.store, "indexer")
        self._is_leading = self._has_led = False
        self._offers = 0
        self._offers_lock = threading.Lock()
        self._withdraw: Callable[[], None] = lambda: None

    def run(self, stop: threading.Event) -> None:
        """Index whenever the lock can be had, until told to stop."""
        while not stop.is_set():
            with suppress(Unavailable, Conflict):
                self._leases.renew()
                if self._lock.acquire():
                    self._lead(stop)
            stop.wait(OFFER_SECONDS)

    @contextmanager
    def offering(self) -> Iterator[None]:
        """Run in a background thread for as long as anyone in this process is inside this block."""
        with self._offers_lock:
            self._offers += 1
            if self._offers == 1:
                self._withdraw = self._in_background(self.run)
        try:
            yield
        finally:
            with self._offers_lock:
                self._offers -= 1
                if not self._offers:
                    self._withdraw()

    def wait(self, definition: Definition, timeout: float | None = None) -> None:
        """Return once all that was written to a collection so far is searchable."""
        self._wait_for({definition.uid}, timeout)

    def catch_up(self, timeout: float | None = None) -> None:
        """Return once all that was written anywhere so far is searchable."""
        self._wait_for({definition.uid for definition in self._sources.definitions()[0]}, timeout)

    def lag(self, definition: Definition, engine: str) -> int | None:
        """How many changes an index has yet to take, or None while it is not built."""
        position = self.updaters[engine].engine.index(definition.uid).position(definition)
        return None if position is None else self._sources.store.backlog(definition.topic, position)

    def close(self) -> None:
        """A command leads only while it waits. It removes here the indexes of what it dropped afterwards."""
        with suppress(InkseekError, OSError):
            if self._has_led and not self._is_leading and self._lock.acquire():
                try:
                    self._leases.renew()
                    for updater in self.updaters.values():
                        updater.sweep()
                finally:
                    self._lock.release()

    def _lead(self, stop: threading.Event) -> None:
        self._is_leading = self._has_led = True
        jobs = [each.run for each in self.updaters.values()] + [task.run for task in self._tasks]
        stoppers = [self._in_background(job) for job in jobs]
        try:
            if self._leaders_formats() != FORMATS:
                with suppress(StorageFull), self._sources.store.write() as transaction:
                    transaction.log(TOPIC, FORMATS)
            while not stop.is_set() and self._lock.is_held():
                self._leases.renew()
                stop.wait(LOCK_CHECK_SECONDS)
        finally:
            for stop_job in stoppers:
                stop_job()
            self._is_leading = False
            self._lock.release()

    def _in_background(self, job: Callable[[threading.Event], None]) -> Callable[[], None]:
        """Start a job, and give back the function that stops it."""
        stop = threading.Event()
        thread = threading.Thread(target=job, args=(stop,), name="indexer", daemon=True)
        thread.start()

        def end() -> None:
            stop.set()
            self._sources.follower.wake()
            thread.join()

        return end

    def _wait_for(self, uids: set[str], timeout: float | None) -> None:
        started, since, store = time.monotonic(), datetime.now(UTC), self._sources.store
        targets = {
            each.uid: store.position(each.topic)
            for each in self._sources.definitions()[0]
            if each.uid in uids
        }
        self._leases.renew()
        reports, has_told = set(), False
        with self.offering():
            while targets := self._behind(targets):
                for fault in faults(store):
                    if (
                        fault.engine in self.updaters
                        and fault.uid in (*targets, "")
                        and fault.seen_at > since
                    ):
                        reports.add(fault.seen_at)
                        if len(reports) >= TOLERATED_FAULTS:
                            raise Unavailable(f"The {fault.engine} index is stuck: {fault.reason}")
                waited = time.monotonic() - started
                if timeout is not None and waited > timeout:
                    raise Unavailable(f"The indexer is still behind after {timeout:g} seconds.")
                if waited > MISSING_SECONDS and not has_told:
                    self._tell_of_missing(targets)
                    has_told = True
                if waited > HANDOVER_SECONDS and self._leaders_formats() not in (FORMATS, None):
                    raise Unavailable("Another release of Inkseek is running on this data. Restart it.")
                time.sleep(min(0.003 + waited / 20, 0.1))
            if not self._is_leading:
                # A server is running, and its workers need one poll to learn of an article or a new field.
                news_at = started if ARTICLES in uids else self._sources.collections.changed_at
                time.sleep(max(0, news_at + 1.5 * POLL_SECONDS - time.monotonic()))

    def _tell_of_missing(self, uids: Container[str]) -> None:
        """The indexer may be another process, and may not look at an idle collection for minutes."""
        names = [
            definition.name
            for definition in self._sources.collections.definitions()
            if definition.uid in uids and None in self._positions(definition)
        ]
        if names:
            with suppress(Unavailable), self._sources.store.write() as transaction:
                transaction.log(MISSING, *names)

    def _leaders_formats(self) -> str | None:
        """Indexes in other formats than ours would never seem to catch up."""
        return next(reversed(self._sources.store.changes(TOPIC, after=0)), None)

    def _behind(self, targets: dict[str, int]) -> dict[str, int]:
        """Those of the positions, by uid, that some index has yet to reach."""
        return {
            definition.uid: targets[definition.uid]
            for definition in self._sources.collections.definitions()
            if definition.uid in targets
            and any(each is None or each < targets[definition.uid] for each in self._positions(definition))
        }

    def _positions(self, definition: Definition) -> Iterator[int | None]:
        """Each index's position, or None for one that is missing or damaged."""
        for updater in self.updaters.values():
            try:
                yield updater.engine.index(definition.uid).position(definition)
            except IndexDamaged:
                yield None
