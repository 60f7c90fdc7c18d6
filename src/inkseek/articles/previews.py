"""Secret links that show an article, as its author has it now, to someone with no login."""

import re
import secrets

from sqlalchemy import delete, select

from inkseek.store import Store
from inkseek.store.tables.editing import preview_links

TOKEN = re.compile(r"[\w-]{32}", re.ASCII)


class PreviewLinks:
    def __init__(self, store: Store) -> None:
        self._store = store

    def token_of(self, id: str) -> str | None:
        with self._store.read() as connection:
            return connection.execute(select(preview_links.c.token).filter_by(article_id=id)).scalar()

    def article_of(self, token: str) -> str | None:
        if not TOKEN.fullmatch(token):
            return None
        with self._store.read() as connection:
            return connection.execute(select(preview_links.c.article_id).filter_by(token=token)).scalar()

    def create(self, id: str) -> None:
        with self._store.write() as tx:
            tx.upsert(preview_links, [{"article_id": id, "token": secrets.token_urlsafe(24)}], keep=["token"])

    def revoke(self, id: str) -> None:
        with self._store.write() as tx:
            tx.execute(delete(preview_links).filter_by(article_id=id))
