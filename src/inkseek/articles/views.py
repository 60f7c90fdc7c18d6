"""View counts. They gather in memory, so that serving a page writes nothing. Days are in UTC."""

import logging
import threading
import time
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from importlib import import_module
from typing import Any

from sqlalchemy import BigInteger, Date, bindparam, func, select, update

from inkseek.errors import InkseekError
from inkseek.store.database import Store, batched
from inkseek.store.tables.articles import articles
from inkseek.store.tables.views import daily_views

FLUSH_SECONDS = 2
LONGEST_FLUSH_SECONDS = 8

logger = logging.getLogger(__name__)

CHOSEN = articles.c.id.in_(bindparam("ids", expanding=True))
ADDED = bindparam("added", type_=BigInteger)
ADD_TO_TOTALS = update(articles).where(CHOSEN).values(views=articles.c.views + ADDED)


class Views:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: defaultdict[str, int] = defaultdict(int)
        self._counting = threading.Lock()
        self._flushing = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="views", daemon=True).start()

    def count(self, article_id: str) -> None:
        with self._counting:
            self._pending[article_id] += 1

    def flush(self) -> None:
        """Write what has gathered. If that fails, it waits for the next flush."""
        with self._flushing:
            with self._counting:
                counts, self._pending = self._pending, defaultdict(int)
            try:
                if counts:
                    self._write(counts)
            except BaseException:
                with self._counting:
                    self._pending = defaultdict(int, Counter(counts) + Counter(self._pending))
                raise

    def by_day(self, days: int) -> list[tuple[date, int]]:
        """The whole site's views on each of the last days, oldest first."""
        first = _first_of_last(days)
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
            .where(daily_views.c.day >= _first_of_last(days))
            .group_by(daily_views.c.article_id)
            .order_by(views.desc(), daily_views.c.article_id)
            .limit(size)
        )
        if lang:
            query = query.join(articles).where(articles.c.lang == lang)
        with self._store.read() as connection:
            return [(article_id, int(views)) for article_id, views in connection.execute(query)]

    def close(self) -> None:
        self._closed.set()
        self._try_flush()

    def _run(self) -> None:
        cost = 0.0
        # A flush holds up requests, so a site whose every article is being read flushes less often.
        while not self._closed.wait(min(max(FLUSH_SECONDS, 500 * cost), LONGEST_FLUSH_SECONDS)):
            start = time.thread_time()
            self._try_flush()
            cost = time.thread_time() - start

    def _try_flush(self) -> None:
        try:
            self.flush()
        except Exception as error:
            logger.warning("Cannot save view counts: %s", error, exc_info=not isinstance(error, InkseekError))

    def _write(self, counts: dict[str, int]) -> None:
        # Articles with equal counts share a statement: a busy worker's thread waits its turn after each one.
        ids_by_count = defaultdict(list)
        for article_id, added in counts.items():
            ids_by_count[added].append(article_id)
        with self._store.write(lock="views") as tx:
            for added, ids in ids_by_count.items():
                for some in batched(ids):
                    tx.execute(ADD_TO_TOTALS, {"ids": some, "added": added})
                    tx.execute(self._add_to_today, {"ids": some, "added": added, "today": _first_of_last(1)})

    @cached_property
    def _add_to_today(self) -> Any:
        """It selects from the articles, and so passes over any that were deleted meanwhile."""
        rows = select(bindparam("today", type_=Date), articles.c.id, ADDED).where(CHOSEN)
        insert = import_module(f"sqlalchemy.dialects.{self._store.engine.name}").insert(daily_views)
        return insert.from_select(["day", "article_id", "views"], rows).on_conflict_do_update(
            index_elements=["day", "article_id"], set_={"views": daily_views.c.views + insert.excluded.views}
        )


def _first_of_last(days: int) -> date:
    return datetime.now(UTC).date() - timedelta(days - 1)
