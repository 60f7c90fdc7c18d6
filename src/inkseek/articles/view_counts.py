"""View counts. They gather in memory, so that serving a page writes nothing.

A day begins at midnight in the site's time zone.
"""

from datetime import date, datetime, timedelta
from functools import cached_property

from sqlalchemy import JSON, BigInteger, Date, Executable, bindparam, cast, func, select, update

from inkseek.articles.site import Site
from inkseek.store.counters import BufferedCounter
from inkseek.store.database import Store
from inkseek.store.inserts import insert_or_add
from inkseek.store.tables.articles import articles
from inkseek.store.tables.views import daily_views

FLUSH_SECONDS = 2


class ViewCounts:
    def __init__(self, store: Store, site: Site) -> None:
        self._store = store
        self._site = site
        counter = BufferedCounter("view counts", self._write, FLUSH_SECONDS)
        self.count, self.flush, self.close = counter.count, counter.flush, counter.close

    def by_day(self, days: int) -> list[tuple[date, int]]:
        """The whole site's views on each of the last days, oldest first."""
        first = self._first_of_last(days)
        query = (
            select(daily_views.c.day, func.sum(daily_views.c.views))
            .where(daily_views.c.day >= first)
            .group_by(daily_views.c.day)
        )
        with self._store.read() as connection:
            totals = {day: int(views) for day, views in connection.execute(query)}
        return [(day, totals.get(day, 0)) for day in (first + timedelta(n) for n in range(days))]

    def top(self, days: int, size: int, lang: str | None = None) -> list[tuple[str, int]]:
        """The ids of the articles viewed most in the last days, with those views."""
        views = func.sum(daily_views.c.views)
        query = (
            select(daily_views.c.article_id, views)
            .where(daily_views.c.day >= self._first_of_last(days))
            .group_by(daily_views.c.article_id)
            .order_by(views.desc(), daily_views.c.article_id)
            .limit(size)
        )
        if lang:
            query = query.join(articles).where(articles.c.lang == lang)
        with self._store.read() as connection:
            return [(article_id, int(views)) for article_id, views in connection.execute(query)]

    def _write(self, counts: dict[str, int]) -> None:
        with self._store.write(lock="views") as tx:
            for statement in self._additions:
                tx.execute(statement, {"counts": counts, "today": self._first_of_last(1)})

    @cached_property
    def _additions(self) -> tuple[Executable, Executable]:
        """Each statement saves all the counts, because a busy worker's thread waits after every statement.

        They join the articles, and so pass over any that were deleted meanwhile.
        """
        unpack = func.json_each if self._store.is_sqlite else func.json_each_text
        counted = unpack(bindparam("counts", type_=JSON)).table_valued("key", "value")
        is_counted, added = articles.c.id == counted.c.key, cast(counted.c.value, BigInteger)
        rows = select(bindparam("today", type_=Date), articles.c.id, added).where(is_counted)
        insert = insert_or_add(self._store.engine.dialect, daily_views, "views")
        to_today = insert.from_select(["day", "article_id", "views"], rows)
        return update(articles).where(is_counted).values(views=articles.c.views + added), to_today

    def _first_of_last(self, days: int) -> date:
        return datetime.now(self._site.current.zone).date() - timedelta(days - 1)
