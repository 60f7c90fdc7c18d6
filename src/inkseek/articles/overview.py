"""The author's list: articles in every state, the last changed first."""

import re
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, Text, cast, func, or_, select

from inkseek.articles import urls
from inkseek.articles.model import State
from inkseek.store import Store
from inkseek.store.tables.articles import article_texts, articles
from inkseek.store.tables.editing import working_drafts

UNINDEXED = ("draft", "scheduled", "unlisted")  # and the trash; the search index has the rest

NEWEST = (articles.c.updated_at.desc(), articles.c.id.desc())


class ArticleFilter(Struct, frozen=True):
    state: str = ""  # anything but the trash when empty
    lang: str = ""
    kind: str = ""
    among: Select[str] | None = None  # the ids that may be listed; None is all

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions = [articles.c.state == self.state if self.state else articles.c.state != "trashed"]
        conditions += _among(self.among)
        return conditions + [
            articles.c[name] == value for name in ("lang", "kind") if (value := getattr(self, name))
        ]


class ArticleRow(Struct, frozen=True):
    id: str
    title: str
    state: State
    kind: str
    lang: str
    path: str
    publish_at: datetime | None
    updated_at: datetime
    views: int
    has_working_draft: bool

    @property
    def url(self) -> str:
        return urls.article_url(self.id, self.path)


class Overview:
    def __init__(self, store: Store) -> None:
        self._store = store

    def counts(self, among: Select[str] | None = None) -> dict[str, int]:
        query = select(articles.c.state, func.count()).where(*_among(among)).group_by(articles.c.state)
        with self._store.read() as connection:
            return dict(connection.execute(query).all())

    def published_languages(self) -> set[str]:
        query = select(articles.c.lang).where(articles.c.state == "published").distinct()
        with self._store.read() as connection:
            return set(connection.scalars(query))

    def newest(self, filter: ArticleFilter, *, limit: int, offset: int = 0) -> list[str]:
        query = select(articles.c.id).where(*filter.conditions()).order_by(*NEWEST)
        with self._store.read() as connection:
            return list(connection.scalars(query.limit(limit).offset(offset)))

    def unindexed_matches(self, filter: ArticleFilter, text: str, *, limit: int) -> list[str]:
        """Those that are not published and hold every word of `text`."""
        unindexed = articles.c.state != "published" if filter.state else articles.c.state.in_(UNINDEXED)
        return self.matches(filter, text, unindexed, limit=limit)

    def matches(
        self, filter: ArticleFilter, text: str, *conditions: ColumnElement[bool], limit: int
    ) -> list[str]:
        """Those that hold every word of `text`."""
        among = [*filter.conditions(), *conditions]
        parts = (
            *articles.c["title", "subtitle"],
            cast(articles.c.tags, Text),
            *article_texts.c["summary", "text"],
        )
        # A regular expression, because SQLite's LIKE knows the capitals of ASCII alone.
        words = [
            or_(*(part.regexp_match(f"(?i){re.escape(word)}") for part in parts)) for word in text.split()
        ]
        query = select(articles.c.id).join(article_texts).where(*among, *words).order_by(*NEWEST)
        with self._store.read() as connection:
            return list(connection.scalars(query.limit(limit)))

    def rows(self, ids: Sequence[str]) -> list[ArticleRow]:
        """Those that exist, in the order given."""
        columns = [articles.c[name] for name in ArticleRow.__struct_fields__[:-1]]
        query = select(*columns, working_drafts.c.stamp.is_not(None).label("has_working_draft"))
        with self._store.read() as connection:
            rows = connection.execute(query.outerjoin(working_drafts).where(articles.c.id.in_(ids)))
            found = {row.id: ArticleRow(**row._asdict()) for row in rows}
        return [found[id] for id in ids if id in found]


def _among(ids: Select[str] | None) -> list[ColumnElement[bool]]:
    return [] if ids is None else [articles.c.id.in_(ids)]
