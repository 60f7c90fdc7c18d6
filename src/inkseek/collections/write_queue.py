"""Writes that arrive while a transaction is under way share the next one, and so its wait for the disk."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice

from inkseek.collections.actions import Action, Outcome, write
from inkseek.store import Store

Request = tuple[Sequence[Action], Future[list[Outcome]]]


class WriteQueue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._changed = threading.Condition()
        self._waiting: dict[str, list[Request]] = {}
        self._busy: set[str] = set()

    def write(self, name: str, actions: Sequence[Action]) -> list[Outcome]:
        """Returns once the actions are durable. Whoever finds the collection free writes for all who wait."""
        own: Future[list[Outcome]] = Future()
        with self._changed:
            self._waiting.setdefault(name, []).append((actions, own))
            self._changed.wait_for(lambda: own.done() or name not in self._busy)
            if own.done():
                return own.result()
            self._busy.add(name)
            requests = self._waiting.pop(name)
        try:
            outcomes = iter(write(self._store, name, [action for some, _ in requests for action in some]))
            for some, future in requests:
                future.set_result(list(islice(outcomes, len(some))))
        except BaseException as error:
            for _, future in requests:
                future.set_exception(error)
        finally:
            with self._changed:
                self._busy.remove(name)
                self._changed.notify_all()
        return own.result()
