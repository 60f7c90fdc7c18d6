"""Chooses what an article's page recommends, and what the home page calls popular."""

import random
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from inkseek.articles.catalog import Catalog, CatalogEntry
from inkseek.articles.model import Card
from inkseek.articles.repository import Articles
from inkseek.articles.view_counts import ViewCounts
from inkseek.cache.shared import SharedCache
from inkseek.recommend.picks import Pick, current_version, decode_picks, encode_picks, fetch_picks, is_current
from inkseek.recommend.pool import Pool
from inkseek.recommend.related import Related
from inkseek.recommend.task_queue import TaskQueue

SIDEBAR_ITEMS = 10
CARDS = 6
RELATED_CARDS = 5  # the remaining card is drawn at random
POPULAR_DAYS = 7
POPULAR_CANDIDATES = 100


class RecommendationCounts(NamedTuple):
    sidebar: int
    cards: int


class Relatives(NamedTuple):
    """A page's related articles, the closest first, in as little memory as will do."""

    ids: tuple[str, ...] = ()
    encoded: bytes = b""  # their cards, on a site too large for its pool to hold them all


class Recommender:
    def __init__(
        self,
        catalog: Catalog,
        articles: Articles,
        views: ViewCounts,
        shared: SharedCache,
        related: Related,
    ) -> None:
        self._catalog = catalog
        self._articles = articles
        self._views = views
        self._shared = shared
        self._related = related
        self._pools: dict[str, Pool] = {}
        self._rankings: dict[str | None, tuple[list[str], float]] = {}
        # Apart, so that a search server which hangs does not stop the pools from being renewed.
        self._renewals = TaskQueue("pools", regularly=self._renew_pools)
        self._searches = TaskQueue("related")

    def pool(self, lang: str) -> Pool:
        return self._pools.get(lang) or self._pools.setdefault(
            lang, Pool(lang, self._catalog, self._articles, self._shared)
        )

    def counts(self, entry: CatalogEntry) -> RecommendationCounts:
        """How many a page shows. A small site fills the sidebar first."""
        others = max(0, len(self._catalog.pool(entry.lang)) - (entry.listed and entry.is_post))
        sidebar = min(others, SIDEBAR_ITEMS)
        return RecommendationCounts(sidebar, min(others - sidebar, CARDS))

    def cards(self, entry: CatalogEntry, related: Relatives) -> list[Pick]:
        """Mostly related articles, the closer the likelier, and then random ones."""
        pool, count = self.pool(entry.lang), self.counts(entry).cards
        picks = decode_picks(related.encoded) if related.encoded else map(pool.get, related.ids)
        candidates = [pick for pick in picks if pick and is_current(self._catalog, pick)]
        ranks = sorted(range(len(candidates)), key=lambda rank: (rank + 1) * random.random())
        chosen = [candidates[rank] for rank in ranks[: min(count, RELATED_CARDS)]]
        return chosen + pool.deal(count - len(chosen), {entry.id, *(pick.card.id for pick in chosen)})

    def sidebar(self, entry: CatalogEntry, excluded: Collection[str]) -> list[Pick]:
        return self.pool(entry.lang).deal(self.counts(entry).sidebar, excluded)

    def relatives(self, lang: str, picks: list[Pick]) -> Relatives:
        if self.pool(lang).adopt(picks):
            return Relatives(ids=tuple(pick.card.id for pick in picks))
        return Relatives(encoded=encode_picks(picks))

    def find_related(self, entry: CatalogEntry, then: Callable[[list[Pick], bool], object]) -> None:
        """Search in the background. `then` also hears whether the index had caught up with the site."""

        def search() -> None:
            ids, caught_up = self._related.find(entry.id)
            then(fetch_picks(self._catalog, self._articles, ids, entry.lang), caught_up)

        self._searches.add(entry.id, search)

    def popular(self, lang: str | None, count: int) -> list[Card]:
        """The most viewed in the last week. None means every language."""
        viewed = [id for id in self._ranking(lang) if current_version(self._catalog, id) is not None]
        return [card for card in self._articles.cards(viewed[:count]) if lang in (None, card.lang)]

    def close(self) -> None:
        self._renewals.close()
        self._searches.close()

    def _ranking(self, lang: str | None) -> list[str]:
        """It is kept for a hundred times as long as it took, which bounds its cost on a large site."""
        ids, expiry = self._rankings.get(lang, ([], 0))
        if (start := time.monotonic()) >= expiry:
            ids = [id for id, _ in self._views.top(POPULAR_DAYS, POPULAR_CANDIDATES, lang)]
            self._rankings[lang] = (ids, start + min(100 * (time.monotonic() - start), 60))
        return ids

    def _renew_pools(self) -> None:
        for pool in list(self._pools.values()):
            pool.renew()
