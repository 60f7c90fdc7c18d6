"""Ending API keys, in the same transaction as whatever they end with: their collection or their maker."""

from sqlalchemy import ColumnElement, delete

from inkseek.store.database import Transaction
from inkseek.store.tables.keys import api_keys

TOPIC = "keys"


def end_keys(tx: Transaction, which: ColumnElement[bool]) -> int:
    if count := tx.execute(delete(api_keys).where(which)).rowcount:
        tx.log(TOPIC)
    return count
