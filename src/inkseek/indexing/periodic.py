"""Work that one process of the whole site must do now and then. Whichever process indexes does it."""

import logging
import threading
from collections.abc import Callable
from time import monotonic

from inkseek.errors import InkseekError

logger = logging.getLogger(__name__)


class PeriodicTask:
    """Each has a thread of its own, so a slow one holds up no other. A failure is tried again next time."""

    def __init__(self, purpose: str, seconds: float, work: Callable[[], object]) -> None:
        """`purpose` completes the warning "Cannot …"."""
        self._purpose, self._seconds, self._work = purpose, seconds, work
        self._due_at = monotonic()

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(max(0, self._due_at - monotonic())):
            try:
                self._work()
            except Exception as error:
                is_bug = not isinstance(error, InkseekError)
                logger.warning("Cannot %s: %s", self._purpose, error, exc_info=is_bug)
            self._due_at = monotonic() + self._seconds
