"""What people search for. Counts gather in memory, and a thread adds them to the store now and then."""

import time

from msgspec import Struct
from sqlalchemy import delete, func, select, tuple_

from inkseek.store import Store, Transaction
from inkseek.store.counters import BufferedCounter
from inkseek.store.inserts import insert_or_add
from inkseek.store.tables.searches import searches

FLUSH_SECONDS = 5
KEPT_DAYS = 90
# These bound memory and disk. They drop only the rarest searches, which no list of top ones would show.
PENDING_TEXTS = 2000
TEXTS_PER_DAY = 10_000
TEXT_CHARS = 200

Search = tuple[str, str, bool]  # the collection, the text, and whether nothing was found


class SearchCount(Struct, frozen=True):
    collection: str
    text: str
    times: int


class SearchStatistics:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._counter = BufferedCounter("search counts", self._save, FLUSH_SECONDS, PENDING_TEXTS)
        self.flush, self.close = self._counter.try_flush, self._counter.close

    def record(self, collection: str, text: str, total: int) -> None:
        text = " ".join(text.lower().split())
        if 0 < len(text) <= TEXT_CHARS and text.isprintable():
            self._counter.count((collection, text, total == 0))

    def top(
        self, collection: str | None = None, *, days: int = 30, limit: int = 20, empty: bool = False
    ) -> list[SearchCount]:
        """The commonest searches or, with `empty`, those that most often found nothing."""
        self.flush()
        times = func.sum(searches.c.times_empty if empty else searches.c.times)
        query = (
            select(searches.c.collection, searches.c.text, times)
            .where(searches.c.day > _today() - days)
            .group_by(searches.c.collection, searches.c.text)
            .having(times > 0)
            .order_by(times.desc(), searches.c.text)
            .limit(limit)
        )
        if collection is not None:
            query = query.where(searches.c.collection == collection)
        with self._store.read() as connection:
            return [SearchCount(name, text, int(count)) for name, text, count in connection.execute(query)]

    def _save(self, counts: dict[Search, int]) -> None:
        with self._store.write("searches") as tx:
            _add(tx, counts)
            _prune(tx)


def _today() -> int:
    return int(time.time() // 86_400)


def _add(tx: Transaction, counts: dict[Search, int]) -> None:
    day = _today()
    rows = [
        {"day": day, "collection": collection, "text": text, "times": times, "times_empty": times * is_empty}
        for (collection, text, is_empty), times in counts.items()
    ]
    tx.execute(insert_or_add(tx.connection.dialect, searches, "times", "times_empty"), rows)


def _prune(tx: Transaction) -> None:
    today = searches.c.day == _today()
    key = tuple_(searches.c.collection, searches.c.text)
    tail = select(*key.clauses).where(today).order_by(searches.c.times.desc()).offset(TEXTS_PER_DAY)
    tx.execute(delete(searches).where(today, key.in_(tail)))
    tx.execute(delete(searches).where(searches.c.day < _today() - KEPT_DAYS))
