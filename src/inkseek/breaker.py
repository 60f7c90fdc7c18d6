"""Spares requests the wait for a service that is known to be down."""

import threading
from collections.abc import Callable
from time import monotonic

from inkseek.errors import Unavailable

PROBE_PAUSE_SECONDS = 0.2


class Breaker:
    """Once tripped, it refuses every call until `probe`, which runs in the background, raises nothing.

    A call that starts a probe gives it `wait` seconds, so that a service that is back is used at once.
    """

    def __init__(self, probe: Callable[[], object], wait: float = 0.0) -> None:
        self._probe, self._wait = probe, wait
        self._next_probe = 0.0
        self._probing = threading.Lock()
        self._cause: str | None = None

    def trip(self, cause: str) -> Unavailable:
        self._cause = cause
        return Unavailable(cause)

    def check(self) -> None:
        if self._cause and monotonic() >= self._next_probe and self._probing.acquire(blocking=False):
            thread = threading.Thread(target=self._try_to_close, name="probe", daemon=True)
            thread.start()
            thread.join(self._wait)
        if cause := self._cause:
            raise Unavailable(cause)

    def _try_to_close(self) -> None:
        try:
            self._probe()
            self._cause = None
        except Unavailable:
            self._next_probe = monotonic() + PROBE_PAUSE_SECONDS
        finally:
            self._probing.release()
