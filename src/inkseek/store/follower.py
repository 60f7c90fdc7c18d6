"""Keeps what a process holds in memory fresh, by polling the change log off the request's path."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from math import inf

from inkseek.errors import Unavailable
from inkseek.store.database import Store, Transaction

POLL_SECONDS = 0.05

logger = logging.getLogger(__name__)

Subscriber = Callable[[list[str]], object]


class Follower:
    """Subscribers hear which keys changed, perhaps twice, and read the present state themselves."""

    def __init__(self, store: Store, lock: AbstractContextManager[object]) -> None:
        self.position = store.position()
        self.polled_at = time.monotonic()
        # Re-entrant. Hold it to load a state and subscribe to its changes with nothing slipping in between.
        self.lock = lock
        self._store = store
        self._subscribers: defaultdict[str, list[Subscriber]] = defaultdict(list)
        self._advanced = threading.Condition()
        self._closed = threading.Event()
        self._failing = False
        self._moved_at = -inf
        self._thread = threading.Thread(target=self._run, name="follower", daemon=True)
        self._thread.start()
        store.after_commit.append(self._follow_own)

    def subscribe(self, topic: str, subscriber: Subscriber) -> None:
        with self.lock:
            self._subscribers[topic].append(subscriber)

    def poll(self) -> None:
        with self.lock:
            head, news = self._store.news(list(self._subscribers), self.position)
            for topic, subscribers in list(self._subscribers.items()):
                for subscriber in subscribers if topic in news else ():
                    subscriber(news[topic])
            self._move_to(head)
            self.polled_at = time.monotonic()

    def wait_past(self, position: int, seconds: float, stop: threading.Event) -> None:
        """Sleep until the log moves on, the time is up, or `stop` is set and `wake` called."""
        with self._advanced:
            self._advanced.wait_for(lambda: self.position != position or stop.is_set(), seconds)

    def wake(self) -> None:
        with self._advanced:
            self._advanced.notify_all()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _move_to(self, head: int) -> None:
        if head != self.position:
            self.position, self._moved_at = head, time.monotonic()
            self.wake()

    def _follow_own(self, committed: Transaction) -> None:
        """A process sees its own writes at once.

        No poll is needed if nobody else wrote in between, and nobody subscribes to the write's topics.
        """
        with self.lock:
            if committed.positions[0] == self.position + 1 and committed.topics.isdisjoint(self._subscribers):
                self._move_to(committed.positions[-1])
            else:
                self._try_poll()

    def _run(self) -> None:
        # Polls are quicker just after a change, since another often follows that somebody is waiting for.
        while not self._closed.wait(min(POLL_SECONDS, 0.005 + (time.monotonic() - self._moved_at) / 20)):
            self._try_poll()

    def _try_poll(self) -> None:
        """The next poll tries again, so a failure here must not fail the write that led to it."""
        try:
            self.poll()
        except Exception as error:
            if not self._failing:
                logger.warning(
                    "Cannot follow changes: %s", error, exc_info=not isinstance(error, Unavailable)
                )
            self._failing = True
        else:
            self._failing = False
