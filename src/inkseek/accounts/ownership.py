"""Whose articles and uploads are whose. What came by an import or the API is nobody's until it is given."""

from collections.abc import Sequence

from sqlalchemy import Select, select

from inkseek.accounts.users import LOCK, read_user
from inkseek.store import Store
from inkseek.store.tables.accounts import article_owners, uploads
from inkseek.store.tables.articles import articles


def articles_of(user_name: str) -> Select[str]:
    return select(article_owners.c.article_id).where(article_owners.c.user_name == user_name)


def uploads_of(user_name: str) -> Select[str]:
    return select(uploads.c.media_id).where(uploads.c.user_name == user_name)


class Ownership:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, ids: Sequence[str]) -> dict[str, str]:
        """The user of each article that has one."""
        with self._store.read() as connection:
            return dict(
                connection.execute(select(article_owners).where(article_owners.c.article_id.in_(ids))).all()
            )

    def reserve(self, id: str, user_name: str) -> None:
        """Take an id that no article has yet, so that a new article is never without its user."""
        with self._store.read() as connection:
            if connection.scalar(select(articles.c.id).where(articles.c.id == id)):
                return
        with self._store.write() as tx:
            tx.upsert(article_owners, [{"article_id": id, "user_name": user_name}], keep=["user_name"])

    def give(self, ids: Sequence[str], user_name: str) -> None:
        with self._store.write(lock=LOCK) as tx:
            name = read_user(tx.connection, user_name).name
            tx.upsert(article_owners, [{"article_id": id, "user_name": name} for id in ids])

    def note_upload(self, media_id: str, user_name: str) -> None:
        with self._store.write() as tx:
            tx.upsert(uploads, [{"user_name": user_name, "media_id": media_id}])
