"""The admin's forms that were acted on. They are in the store, so that no worker or node repeats one.

On a full disk they go unrecorded, since the form may be the one that deletes something to make room.
"""

from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import delete, select

from inkseek.accounts.logins import AGE_LIMIT
from inkseek.errors import StorageFull
from inkseek.store import Store
from inkseek.store.tables.accounts import submissions


class Submissions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def claim(self, id: str) -> bool:
        """False if it was claimed before."""
        now = datetime.now(UTC)
        with suppress(StorageFull), self._store.write(lock="submissions") as tx:
            if tx.execute(select(submissions).where(submissions.c.id == id)).first():
                return False
            tx.execute(delete(submissions).where(submissions.c.sent_at < now - AGE_LIMIT))
            tx.insert(submissions, [{"id": id, "sent_at": now}])
        return True

    def release(self, id: str) -> None:
        with suppress(StorageFull), self._store.write() as tx:
            tx.execute(delete(submissions).where(submissions.c.id == id))
