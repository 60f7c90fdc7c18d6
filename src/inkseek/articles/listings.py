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
from inkseek.store.tables.articles import article_terms, articles

PAGE_SIZE = 12


class ListPage(Struct):
    cards: list[Card]
    number: int
    pages: int
    total: int


class TermCount(Struct):
    key: str
    name: str
    count: int


class Listings:
    """Where a method takes `lang`, None means every language."""

    def __init__(self, store: Store, site: Site) -> None:
        self._store = store
        self._site = site

    def page(
        self,
        lang: str | None,
        number: int = 1,
        size: int = PAGE_SIZE,
        *,
        term: tuple[str, str] | None = None,
        year: int | None = None,
        oldest_first: bool = False,
    ) -> ListPage:
        """`term` is a taxonomy and a name, such as ("tags", "Python"). A page past the last has no cards."""
        table, id, conditions = articles, articles.c.id, _posts(lang)
        if term:
            table, id, conditions = article_terms, article_terms.c.article_id, _filed_under(lang, *term)
        if year is not None:
            conditions += [
                table.c.publish_at >= self._new_year(year),
                table.c.publish_at < self._new_year(year + 1),
            ]
        order = (table.c.publish_at, id) if oldest_first else (table.c.publish_at.desc(), id.desc())
        query = select(id).where(*conditions).order_by(*order)
        with self._store.read() as connection:
            total = connection.scalar(select(func.count()).where(*conditions)) or 0
            skipped = (number - 1) * size
            ids = connection.scalars(query.offset(skipped).limit(size)).all() if 0 <= skipped < total else []
            return ListPage(read_cards(connection, ids), number, max(1, ceil(total / size)), total)

    def home_page(self, lang: str | None, number: int) -> ListPage:
        """The pinned posts come first."""
        # Only the pin is asked for here, so that the database reads its index, and not every post.
        pins = select(*articles.c["publish_at", "id", "state", "kind", "lang"]).filter_by(pinned=True)
        with self._store.read() as connection:
            listed = [
                (publish_at, id)
                for publish_at, id, state, kind, its_language in connection.execute(pins)
                if (state, kind) == ("published", "post") and lang in (None, its_language)
            ]
            pinned = [id for _, id in sorted(listed, reverse=True)]
            total = connection.scalar(select(func.count()).where(*_posts(lang))) or 0
            skipped = (number - 1) * PAGE_SIZE
            ids = []
            if 0 <= skipped < total:
                ids = pinned[skipped : skipped + PAGE_SIZE]
                others = select(articles.c.id).where(*_posts(lang), articles.c.id.not_in(pinned))
                others = others.order_by(articles.c.publish_at.desc(), articles.c.id.desc())
                ids += connection.scalars(
                    others.offset(max(skipped - len(pinned), 0)).limit(PAGE_SIZE - len(ids))
                )
            return ListPage(read_cards(connection, ids), number, max(1, ceil(total / PAGE_SIZE)), total)

    def newest(self, lang: str | None, count: int = 20, term: tuple[str, str] | None = None) -> list[Article]:
        ids = [card.id for card in self.page(lang, size=count, term=term).cards]
        with self._store.read() as connection:
            found = read_articles(connection, ids)
        return [found[id] for id in ids if id in found and found[id].state == "published"]

    def terms(self, lang: str | None, taxonomy: str) -> list[TermCount]:
        """The most used first."""
        query = select(article_terms.c.key, func.min(article_terms.c.name), func.count())
        query = query.where(*_filed_under(lang, taxonomy)).group_by(article_terms.c.key)
        with self._store.read() as connection:
            terms = [TermCount(*row) for row in connection.execute(query)]
        return sorted(terms, key=lambda term: (-term.count, term.key))

    def term_name(self, lang: str | None, taxonomy: str, term: str) -> str | None:
        """The term as its newest post spells it, if any post has it."""
        query = select(article_terms.c.name).where(*_filed_under(lang, taxonomy, term))
        with self._store.read() as connection:
            return connection.execute(query.order_by(article_terms.c.publish_at.desc()).limit(1)).scalar()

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
        """The id and last change of every post and page that belongs in the sitemap."""
        query = select(articles.c.id, articles.c.updated_at).filter_by(
            state="published", noindex=False, canonical=""
        )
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


def _filed_under(lang: str | None, taxonomy: str, term: str = "") -> list[ColumnElement[bool]]:
    conditions = [article_terms.c.taxonomy == taxonomy]
    if lang:
        conditions.append(article_terms.c.lang == lang)
    if term:
        conditions.append(article_terms.c.key == urls.tag_key(term.replace("\x00", "\ufffd")))
    return conditions
