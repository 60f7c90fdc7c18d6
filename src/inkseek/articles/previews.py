"""An article as its author has it now, and secret links that show it to someone with no login."""

import re
import secrets
from contextlib import suppress

from msgspec.structs import asdict, replace
from sqlalchemy import delete, select

from inkseek.articles.drafts import Edit
from inkseek.articles.model import Article
from inkseek.articles.repository import Articles
from inkseek.articles.validation import clean
from inkseek.errors import BadInput
from inkseek.store import Store
from inkseek.store.tables.editing import preview_links

TOKEN = re.compile(r"[\w-]{32}", re.ASCII)


def preview_of(edit: Edit, articles: Articles) -> Article:
    """The article with its edits, except those that it could not take, such as a half-typed link."""
    stored = usable = edit.article.as_input()
    for name, value in asdict(edit.content).items():
        if value != getattr(stored, name):
            with suppress(BadInput):
                usable = clean(replace(usable, **{name: value}), stored.lang)
    usable = replace(usable, path="", status="published")
    try:
        return articles.preview(usable, edit.article.id)
    except BadInput:  # the text itself cannot be rendered
        return articles.preview(replace(usable, body=stored.body), edit.article.id)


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
