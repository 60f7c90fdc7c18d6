"""What an article said before each change."""

from datetime import datetime, timedelta

import msgspec
from msgspec import Struct
from sqlalchemy import delete, select

from inkseek.articles.model import Article, ArticleInput
from inkseek.errors import NotFound
from inkseek.store import Store, Transaction
from inkseek.store.tables.editing import revisions

KEPT = 200  # for each article
SITTING = timedelta(minutes=5)  # automatic saves leave one revision in this time


class Revision(Struct, frozen=True):
    version: int
    saved_at: datetime
    status: str


def record(tx: Transaction, old: Article) -> None:
    record_content(tx, old.id, Revision(old.version, old.updated_at, old.status), old.as_input())


def record_content(tx: Transaction, id: str, revision: Revision, content: ArticleInput) -> None:
    row = msgspec.structs.asdict(revision) | {"article_id": id, "content": msgspec.to_builtins(content)}
    tx.upsert(revisions, [row])
    own = revisions.c.article_id == id
    too_old = (
        select(revisions.c.version).where(own).order_by(revisions.c.version.desc()).offset(KEPT).limit(1)
    )
    tx.execute(delete(revisions).where(own, revisions.c.version <= too_old.scalar_subquery()))


class Revisions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, id: str) -> list[Revision]:
        """The newest first."""
        query = select(*revisions.c["version", "saved_at", "status"]).where(revisions.c.article_id == id)
        with self._store.read() as connection:
            return [Revision(*row) for row in connection.execute(query.order_by(revisions.c.version.desc()))]

    def content(self, id: str, version: int) -> ArticleInput:
        query = select(revisions.c.content).where(
            revisions.c.article_id == id, revisions.c.version == version
        )
        with self._store.read() as connection:
            content = connection.scalar(query) if 0 < version < 2**63 else None
        if content is None:
            raise NotFound("There is no such revision.")
        return msgspec.convert(content, ArticleInput)

    def thin(self, id: str, version: int) -> None:
        """Forget the newest revision if the one before it is from the same sitting."""
        newest = self.of(id)[:2]
        if (
            len(newest) == 2
            and newest[0].version == version
            and newest[0].saved_at - newest[1].saved_at < SITTING
        ):
            with self._store.write() as tx:
                tx.execute(
                    delete(revisions).where(revisions.c.article_id == id, revisions.c.version == version)
                )
