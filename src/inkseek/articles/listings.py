"""The public lists: published posts, newest first."""

from datetime import datetime
from math import ceil

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select

from inkseek.articles import urls
from inkseek.articles.model import Article, Card
from inkseek.articles.rows import read_articles, read_cards
from inkseek.articles.site import Site
from inkseek.store import Store
from inkseek.store.tables.articles import article_tags, articles


class Page(Struct):
    cards: list[Card]
    number: int
    pages: int
    total: int


class Tag(Struct):
    key: str
    name: str
    count: int


class Listings:
    """Where a method takes `lang`, None means every language."""

    def __init__(self, store: Store, site: Site) -> None:
        self._store = store
        self._site = site

    def page(
        self, lang: str | None, number: int = 1, size: int = 12, *, tag: str = "", year: int | None = None
    ) -> Page:
        """A page past the last one has no cards."""
        table, id, conditions = articles, articles.c.id, _posts(lang)
        if tag:
            table, id, conditions = article_tags, article_tags.c.article_id, _tagged(lang, tag)
        if year is not None:
            conditions += [
                table.c.publish_at >= self._new_year(year),
                table.c.publish_at < self._new_year(year + 1),
            ]
        newest = select(id).where(*conditions).order_by(table.c.publish_at.desc(), id.desc())
        with self._store.read() as connection:
            total = connection.scalar(select(func.count()).where(*conditions)) or 0
            skipped = (number - 1) * size
            ids = connection.scalars(newest.offset(skipped).limit(size)).all() if 0 <= skipped < total else []
            return Page(read_cards(connection, ids), number, max(1, ceil(total / size)), total)

    def newest(self, lang: str | None, count: int = 20) -> list[Article]:
        ids = [card.id for card in self.page(lang, size=count).cards]
        with self._store.read() as connection:
            found = read_articles(connection, ids)
        return [found[id] for id in ids if id in found and found[id].state == "published"]

    def tags(self, lang: str | None) -> list[Tag]:
        """The most used first."""
        query = select(article_tags.c.key, func.min(article_tags.c.name), func.count()).where(*_tagged(lang))
        with self._store.read() as connection:
            tags = [Tag(*row) for row in connection.execute(query.group_by(article_tags.c.key))]
        return sorted(tags, key=lambda tag: (-tag.count, tag.key))

    def tag_name(self, lang: str | None, tag: str) -> str | None:
        """The tag as its newest post spells it, if any post has it."""
        query = (
            select(article_tags.c.name).where(*_tagged(lang, tag)).order_by(article_tags.c.publish_at.desc())
        )
        with self._store.read() as connection:
            return connection.execute(query.limit(1)).scalar()

    def years(self, lang: str | None) -> dict[int, int]:
        """The number of posts in each year that has any, latest first."""
        years = {}
        older = _posts(lang)
        with self._store.read() as connection:
            while latest := connection.scalar(select(func.max(articles.c.publish_at)).where(*older)):
                year = latest.astimezone(self._site.current.zone).year
                start = self._new_year(year)
                in_year = select(func.count()).where(*older, articles.c.publish_at >= start)
                years[year] = connection.scalar(in_year) or 0
                older = [*_posts(lang), articles.c.publish_at < start]
        return years

    def last_updates(self, offset: int = 0, limit: int | None = None) -> list[tuple[str, datetime]]:
        """The id and last change of every published post and page, for the sitemap."""
        query = select(articles.c.id, articles.c.updated_at).where(articles.c.state == "published")
        with self._store.read() as connection:
            rows = connection.execute(
                query.order_by(articles.c.updated_at, articles.c.id).offset(offset).limit(limit)
            )
            return [(id, updated_at) for id, updated_at in rows]

    def _new_year(self, year: int) -> datetime:
        return datetime(min(max(year, 2), 9998), 1, 1, tzinfo=self._site.current.zone)


def _posts(lang: str | None) -> list[ColumnElement[bool]]:
    listed = [articles.c.state == "published", articles.c.kind == "post"]
    return [*listed, articles.c.lang == lang] if lang else listed


def _tagged(lang: str | None, tag: str = "") -> list[ColumnElement[bool]]:
    conditions = [article_tags.c.lang == lang] if lang else []
    return (
        [*conditions, article_tags.c.key == urls.tag_key(tag.replace("\x00", "\ufffd"))]
        if tag
        else conditions
    )
