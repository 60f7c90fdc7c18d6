"""One language's cards, held in memory so that drawing from them needs no query.

It holds all of a small site. On a large one, batches flow through it until every article has had its turn.
Some of the batches go to Redis, where a process that has just started finds them.
"""

import math
import random
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

import msgspec

from inkseek.articles.catalog import Catalog
from inkseek.articles.repository import Articles
from inkseek.cache.shared import SharedCache
from inkseek.recommend.deck import Deck
from inkseek.recommend.picks import Pick, decode_picks, encode_picks, fetch_picks, is_current

CAPACITY = 1024
BATCH = 64
FEWEST = BATCH * 3 // 4  # so that one batch from Redis is enough, even if a quarter of it is out of date
IDLE_RENEWAL_SECONDS = 5

SHARED_BATCHES = 8
SHARED_SECONDS = 3600
SHARE_EVERY_SECONDS = 60  # one slot at a time, so all are rewritten long before they expire


class Pool:
    def __init__(self, lang: str, catalog: Catalog, articles: Articles, shared: SharedCache) -> None:
        self._lang = lang
        self._catalog = catalog
        self._articles = articles
        self._shared = shared
        self._picks: dict[str, Pick] = {}  # oldest first
        self._to_show = Deck(lambda: self._picks)
        self._to_fetch = Deck(lambda: catalog.pool(lang))
        self._stocked_for = -1
        self._dealt = 0
        self._renewed_at = self._shared_at = time.monotonic()
        self._next_slot = 0
        self._lock = threading.Lock()  # not held during a query, so that dealing waits for none
        self._fetching = threading.Lock()

    @property
    def is_stocked(self) -> bool:
        return self._stocked_for == self._catalog.version

    def stock(self) -> None:
        """Make sure that there is enough to draw from. Only this makes a request wait for Redis or SQL."""
        if self.is_stocked:
            return
        version = self._catalog.version
        with self._lock:
            self._picks = {id: pick for id, pick in self._picks.items() if is_current(self._catalog, pick)}
        if self._runs_short:
            with self._fetching:  # of the requests that wait here, the first fetches for all
                if self._stocked_for < 0:
                    self._add(self._shared_picks())
                if self._runs_short:
                    self._fetch_batch()
        self._stocked_for = version

    def deal(self, count: int, excluded: Collection[str]) -> list[Pick]:
        with self._lock:
            picks = self._picks
            self._dealt += count

            def is_wanted(id: str) -> bool:
                return id in picks and id not in excluded and is_current(self._catalog, picks[id])

            return [picks[id] for id in self._to_show.deal(count, is_wanted)]

    def get(self, id: str) -> Pick | None:
        return self._picks.get(id)

    def adopt(self, picks: list[Pick]) -> bool:
        """Keep these cards in the pool, if it has room for all the language's articles. True if it has."""
        if fits := self._articles_in_all <= CAPACITY:
            self._add([pick for pick in picks if pick.card.id not in self._picks])
        return fits

    def renew(self) -> None:
        """Fetch another batch if it is time: sooner while there is room, or while readers draw on it."""
        waited = time.monotonic() - self._renewed_at
        has_room = len(self._picks) < min(self._articles_in_all, CAPACITY)
        is_used_up = self._articles_in_all > CAPACITY and self._dealt >= BATCH
        if has_room or is_used_up or waited > (1 if self._dealt else IDLE_RENEWAL_SECONDS):
            with self._fetching:
                self._fetch_batch()

    @property
    def _articles_in_all(self) -> int:
        return len(self._catalog.pool(self._lang))

    @property
    def _runs_short(self) -> bool:
        return len(self._picks) < min(self._articles_in_all, FEWEST)

    def _fetch_batch(self) -> None:
        self._dealt, self._renewed_at = 0, time.monotonic()
        ids = self._catalog.pool(self._lang)
        missing = [id for id in ids if id not in self._picks] if len(ids) <= CAPACITY else []
        chosen = random.sample(missing, min(len(missing), BATCH))
        chosen += self._to_fetch.deal(BATCH - len(chosen), lambda id: id not in chosen)
        batch = fetch_picks(self._catalog, self._articles, chosen, self._lang)
        self._add(batch)
        self._share(batch)

    def _add(self, batch: list[Pick]) -> None:
        with self._lock:
            self._picks |= {pick.card.id: pick for pick in batch if is_current(self._catalog, pick)}
            for id in list(islice(self._picks, max(0, len(self._picks) - CAPACITY))):
                del self._picks[id]

    def _shared_picks(self) -> list[Pick]:
        picks = []
        for batch in filter(None, self._shared.get(*map(self._key, range(SHARED_BATCHES)))):
            with suppress(msgspec.DecodeError):  # another release may have written it
                picks += decode_picks(batch)
                self._next_slot += 1
        return picks

    def _share(self, batch: list[Pick]) -> None:
        slots = max(1, min(math.ceil(self._articles_in_all / BATCH), SHARED_BATCHES))
        is_due = self._next_slot < slots or time.monotonic() - self._shared_at > SHARE_EVERY_SECONDS
        if is_due or not self.is_stocked:
            self._shared.put(self._key(self._next_slot % slots), encode_picks(batch), SHARED_SECONDS)
            self._next_slot += 1
            self._shared_at = time.monotonic()

    def _key(self, slot: int) -> str:
        return f"batch:{self._lang}:{slot}"
