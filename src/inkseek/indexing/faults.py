"""Why an index is stuck. It is kept in SQL for those who wait in other processes, and for operators."""

from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import select

from inkseek.store import Store
from inkseek.store.tables.log import index_faults


class Fault(Struct):
    engine: str
    uid: str
    reason: str
    seen_at: datetime


def faults(store: Store) -> list[Fault]:
    with store.read() as connection:
        return [Fault(*row) for row in connection.execute(select(index_faults))]


def replace_faults(store: Store, engine: str, reasons: dict[str, str]) -> None:
    now = datetime.now(UTC)
    with store.write() as transaction:
        transaction.execute(index_faults.delete().where(index_faults.c.engine == engine))
        rows = [{"engine": engine, "uid": uid, "reason": why, "seen_at": now} for uid, why in reasons.items()]
        transaction.insert(index_faults, rows)
