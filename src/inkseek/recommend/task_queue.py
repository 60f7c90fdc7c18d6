"""Work that no reader should wait for."""

import logging
import threading
import time
from collections.abc import Callable

from inkseek.errors import InkseekError

MOST_WAITING = 1000
TICK_SECONDS = 0.2
LONGEST_REST_SECONDS = 0.5

logger = logging.getLogger(__name__)

Task = Callable[[], object]


class TaskQueue:
    """One thread that does the newest task first, and gives way to requests."""

    def __init__(self, name: str, regularly: Task = lambda: None) -> None:
        self._regularly = regularly
        self._waiting: dict[object, Task] = {}
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def add(self, key: object, task: Task) -> None:
        with self._changed:
            self._waiting.pop(key, None)
            self._waiting[key] = task
            if len(self._waiting) > MOST_WAITING:
                del self._waiting[next(iter(self._waiting))]
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify()
        self._thread.join(timeout=2)  # it may be waiting for a service that is down

    def _run(self) -> None:
        while task := self._next():
            start = time.monotonic()
            try:
                task()
            except InkseekError:
                pass  # an outage, which /healthz reports; pages make do with what they have
            except Exception:
                logger.exception("Cannot prepare recommendations")
            self._rest(min(max(time.monotonic() - start, 0.001), TICK_SECONDS))

    def _rest(self, seconds: float) -> None:
        """As long as the task took, and ever longer while requests keep the process busy."""
        while seconds < LONGEST_REST_SECONDS:
            before = time.process_time()
            if self._closed.wait(seconds) or time.process_time() - before < seconds / 2:
                return
            seconds *= 2

    def _next(self) -> Task | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed.is_set(), TICK_SECONDS)
            if self._closed.is_set():
                return None
            return self._waiting.popitem()[1] if self._waiting else self._regularly
