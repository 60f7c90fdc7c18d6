"""Gives each request its cards and its sidebar, with no query.

In bursts, and a few times a second, they are drawn and rendered for that very request. Past that, requests
take turns with the latest ones, which costs next to nothing.
"""

from collections import defaultdict, deque
from time import monotonic

from inkseek.app import Inkseek
from inkseek.articles.catalog import CatalogEntry
from inkseek.web.page_cache.fragments import CachedPage, CardSet, Sidebar
from inkseek.web.page_cache.renderer import Renderer

FEWEST_SETS, MOST_SETS = 2, 4  # of cards, for each page
SIDEBARS = 128
SAVED_UP = 256  # the most unused draws that a token bucket keeps for a burst
SIDEBARS_TRIED = 8


class TokenBucket:
    """Allows `per_second` draws a second, and saves unused ones for a burst."""

    def __init__(self, per_second: float) -> None:
        self._interval = 1 / per_second
        self._most_saved = SAVED_UP * self._interval
        self.next_at = 0.0

    def spend(self, now: float) -> None:
        self.next_at = max(self.next_at, now - self._most_saved) + self._interval


class Rotation:
    """Not for two threads at once."""

    def __init__(self, inkseek: Inkseek, theme: Renderer, root: str) -> None:
        self._catalog = inkseek.catalog
        self._recommender = inkseek.recommender
        self._theme = theme
        self._root = root
        self._sidebars: defaultdict[str, deque[Sidebar]] = defaultdict(lambda: deque(maxlen=SIDEBARS))
        # The rates differ so that one request rarely pays for both.
        self._new_cards = TokenBucket(per_second=3)
        self._new_sidebars = TokenBucket(per_second=7)

    def reuse(self, entry: CatalogEntry, page: CachedPage) -> tuple[CardSet, Sidebar] | None:
        """The next parts in turn, unless it is time for new ones."""
        now, card_sets = monotonic(), page.card_sets
        if (
            now >= self._new_cards.next_at
            or now >= self._new_sidebars.next_at
            or len(card_sets) < FEWEST_SETS
        ):
            return None
        cards = card_sets[0]
        if cards.holds(self._catalog) and (sidebar := self._ready_sidebar(entry.lang, cards)):
            card_sets.append(card_sets.pop(0))
            return cards, sidebar
        return None

    def draw(self, entry: CatalogEntry, page: CachedPage, version: int) -> tuple[CardSet, Sidebar]:
        """Make whichever part is missing or due, from a pool stocked for that version of the catalog."""
        now, card_sets = monotonic(), [each for each in page.card_sets if each.holds(self._catalog)]
        if len(card_sets) < FEWEST_SETS:
            cards = self._card_set(entry, page, version)
        elif now >= self._new_cards.next_at:
            self._new_cards.spend(now)
            cards = self._card_set(entry, page, version)
        else:
            cards = card_sets.pop(0)
        page.card_sets = [*card_sets, cards][-MOST_SETS:]
        if now >= self._new_sidebars.next_at:
            self._new_sidebars.spend(now)
        elif sidebar := self._ready_sidebar(entry.lang, cards):
            return cards, sidebar
        return cards, self._sidebar(entry, cards, version)

    def _ready_sidebar(self, lang: str, cards: CardSet) -> Sidebar | None:
        sidebars = self._sidebars[lang]
        for _ in range(SIDEBARS_TRIED):
            if not sidebars:
                break
            sidebar = sidebars.popleft()
            if sidebar.holds(self._catalog):
                sidebars.append(sidebar)
                if sidebar.avoids(cards.taken) and len(sidebar.ids) == cards.sidebar_items:
                    return sidebar
        return cards.sidebar if cards.sidebar and cards.sidebar.holds(self._catalog) else None

    def _card_set(self, entry: CatalogEntry, page: CachedPage, version: int) -> CardSet:
        picks = self._recommender.cards(entry, page.related)
        html = self._theme.card_set([pick.card for pick in picks], entry.lang, self._root)
        return CardSet(page, picks, html, self._recommender.counts(entry).sidebar, version)

    def _sidebar(self, entry: CatalogEntry, cards: CardSet, version: int) -> Sidebar:
        picks = self._recommender.sidebar(entry, cards.taken)
        html = self._theme.sidebar([pick.card for pick in picks], entry.lang, self._root)
        sidebar = Sidebar(picks, html, version)
        if not self._ready_sidebar(entry.lang, cards):
            cards.sidebar = sidebar
        self._sidebars[entry.lang].append(sidebar)
        return sidebar
