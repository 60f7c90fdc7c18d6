"""Counts that gather in memory and are saved in batches, so that reading writes nothing."""

import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from math import inf
from typing import Generic, TypeVar

from inkseek.errors import InkseekError

K = TypeVar("K", bound=Hashable)

# Saving holds up requests. So when it is costly, as when every article is being read, it is done less often.
SHARE_OF_CPU = 0.002
LONGEST_PAUSE_SECONDS = 8

logger = logging.getLogger(__name__)


class BufferedCounter(Generic[K]):
    """A thread calls `save` every so many `seconds`. What could not be saved waits for the next time."""

    def __init__(
        self, name: str, save: Callable[[dict[K, int]], object], seconds: float, most_keys: float = inf
    ) -> None:
        """While `most_keys` keys are waiting to be saved, no new key is counted."""
        self._name, self._save, self._seconds, self._most_keys = name, save, seconds, most_keys
        self._pending: defaultdict[K, int] = defaultdict(int)
        self._counting = threading.Lock()
        self._flushing = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def count(self, key: K) -> None:
        with self._counting:
            if key in self._pending or len(self._pending) < self._most_keys:
                self._pending[key] += 1

    def flush(self) -> None:
        with self._flushing:
            with self._counting:
                counts, self._pending = self._pending, defaultdict(int)
            try:
                if counts:
                    self._save(counts)
            except BaseException:
                with self._counting:
                    self._pending = defaultdict(int, Counter(counts) + Counter(self._pending))
                raise

    def try_flush(self) -> None:
        try:
            self.flush()
        except Exception as error:
            is_bug = not isinstance(error, InkseekError)
            logger.warning("Cannot save the %s yet: %s", self._name, error, exc_info=is_bug)

    def close(self) -> None:
        self._closed.set()
        self.try_flush()

    def _run(self) -> None:
        cost = 0.0
        while not self._closed.wait(max(self._seconds, min(cost / SHARE_OF_CPU, LONGEST_PAUSE_SECONDS))):
            start = time.thread_time()
            self.try_flush()
            cost = time.thread_time() - start
