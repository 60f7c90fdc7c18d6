"""Why an index is stuck. It is kept in SQL for those who wait in other processes, and for operators."""

import logging
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import select

from inkseek.errors import InkseekError
from inkseek.store import Store
from inkseek.store.tables.log import index_faults

logger = logging.getLogger(__name__)


class Fault(Struct):
    engine: str
    uid: str
    reason: str
    seen_at: datetime


def faults(store: Store) -> list[Fault]:
    with store.read() as connection:
        return [Fault(*row) for row in connection.execute(select(index_faults))]


class FaultReport:
    """One engine's faults, by the collection's uid. A fault of them all has the uid ""."""

    def __init__(self, store: Store, engine: str) -> None:
        self._store, self._engine = store, engine
        self.open: dict[str, Fault] = {}
        self._saved: dict[str, Fault] | None = None  # unknown: an earlier indexer may have left some

    def add(self, uid: str, error: Exception) -> None:
        reason = str(error) or type(error).__name__
        if all(reason != fault.reason for fault in self.open.values()):
            is_bug = not isinstance(error, InkseekError | OSError)
            logger.warning("The %s index is behind: %s", self._engine, reason, exc_info=is_bug)
        self.open[uid] = Fault(self._engine, uid, reason, datetime.now(UTC))

    def save(self) -> None:
        with suppress(InkseekError):  # the store may be what failed
            if self._saved is None:
                self._saved = {each.uid: each for each in faults(self._store) if each.engine == self._engine}
            if self.open != self._saved:
                with self._store.write() as transaction:
                    transaction.execute(index_faults.delete().where(index_faults.c.engine == self._engine))
                    transaction.insert(index_faults, [asdict(fault) for fault in self.open.values()])
                self._saved = dict(self.open)
