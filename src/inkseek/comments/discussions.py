"""What each process knows of every article's comments: whether they are open, and their version."""

import time
from typing import NamedTuple

from sqlalchemy import select

from inkseek import mail
from inkseek.articles.site import Site
from inkseek.store import Follower, Store, Transaction
from inkseek.store.database import batched
from inkseek.store.tables.comments import discussions

TOPIC = "comments"
DISCUSSIONS = select(*discussions.c["article_id", "version", "is_open"])


class Discussion(NamedTuple):
    version: int = 0
    is_open: bool | None = None


class Discussions:
    def __init__(self, store: Store, follower: Follower, site: Site) -> None:
        self.changes = 0  # counts those that may alter a page
        self.has_mail = False
        self._store = store
        self._site = site
        with follower.lock:
            with store.read() as connection:
                self._known = {id: Discussion(*rest) for id, *rest in connection.execute(DISCUSSIONS)}
            self._refresh_mail()
            follower.subscribe(TOPIC, self._refresh)
            follower.subscribe(mail.TOPIC, lambda _keys: self._refresh_mail())

    def of(self, id: str) -> Discussion:
        return self._known.get(id, Discussion())

    def is_open(self, id: str, kind: str) -> bool:
        """As far as the article goes: comments may be off for the whole site."""
        chosen = self.of(id).is_open
        return kind == "post" if chosen is None else chosen

    def takes_comments(self, id: str, kind: str) -> bool:
        return self._site.current.comments != "off" and self.is_open(id, kind)

    def _refresh(self, ids: list[str]) -> None:
        with self._store.read() as connection:
            for batch in batched(ids):
                rows = connection.execute(DISCUSSIONS.where(discussions.c.article_id.in_(batch)))
                found = {id: Discussion(*rest) for id, *rest in rows}
                self._known.update(found)
                for id in set(batch).difference(found):
                    self._known.pop(id, None)
        self.changes += 1

    def _refresh_mail(self) -> None:
        with self._store.read() as connection:
            self.has_mail = bool(mail.read_settings(connection).host)
        self.changes += 1


def note_change(transaction: Transaction, id: str, **values: object) -> None:
    """Have every node draw the article's page again. The clock repeats no version after a restore."""
    transaction.upsert(discussions, [{"article_id": id, "version": time.time_ns(), **values}])
    transaction.log(TOPIC, id)
