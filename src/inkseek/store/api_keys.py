"""Ending API keys, in the same transaction as whatever they end with: their collection, maker or parent."""

from sqlalchemy import ColumnElement, delete, select

from inkseek.store.database import Transaction
from inkseek.store.tables.keys import api_keys

TOPIC = "keys"  # a new key is logged by its id, and an ending as the whole topic

PARENTS = api_keys.alias("parents")
ORPHANS = delete(api_keys).where(api_keys.c.parent.not_in(select(PARENTS.c.id)))


def end_keys(tx: Transaction, which: ColumnElement[bool]) -> int:
    if count := tx.execute(delete(api_keys).where(which)).rowcount:
        while tx.execute(ORPHANS).rowcount:
            pass  # a generation at a time
        tx.log(TOPIC)
    return count
