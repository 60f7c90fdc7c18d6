"""The compressed parts of an article page, in order: the article, a set of cards, a sidebar, the time."""

import zlib
from time import monotonic
from typing import ClassVar

from msgspec import Struct

from inkseek.articles.catalog import Catalog
from inkseek.recommend.picks import Pick, current_version
from inkseek.recommend.recommender import CARDS, SIDEBAR_ITEMS, Relatives
from inkseek.web.page_cache.deflate import GZIP_HEADER, LAST_BLOCK, fragment, inflate, trailer
from inkseek.web.page_cache.renderer import COMMENT_FORM, Renderer


class Rendering(Struct, array_like=True, frozen=True):
    """A page without its recommendations."""

    opening: bytes  # compressed, up to where they go
    ending: bytes  # the text after them
    has_form: bool

    @classmethod
    def of(cls, before: str, after: str) -> "Rendering":
        return cls(
            GZIP_HEADER + fragment(before.encode()),
            after.encode(),
            f'<form id="{COMMENT_FORM}"' in before + after,
        )


class Recommendations:
    """A part that names other articles, and so holds only as long as they stay as they were."""

    __slots__ = ("_versions", "checked", "data", "ids")
    full: ClassVar[int]

    def __init__(self, picks: list[Pick], data: bytes, checked: int) -> None:
        self.ids = tuple(pick.card.id for pick in picks)
        self._versions = tuple(pick.version for pick in picks)
        self.data = data
        self.checked = checked  # the catalog's version when it was last found to hold

    def holds(self, catalog: Catalog) -> bool:
        version = catalog.version
        if self.checked != version:
            versions = tuple(current_version(catalog, id) for id in self.ids)
            if versions != self._versions or len(versions) < self.full:  # a short one may now be filled
                return False
            self.checked = version
        return True


class Sidebar(Recommendations):
    """Shared by the pages of a language."""

    __slots__ = ("avoids", "text")
    full = SIDEBAR_ITEMS

    def __init__(self, picks: list[Pick], html: str, checked: int) -> None:
        self.text = html.encode()
        super().__init__(picks, fragment(self.text), checked)
        self.avoids = frozenset(self.ids).isdisjoint


class CardSet(Recommendations):
    """Made for one page, so it is compressed as that page's continuation."""

    __slots__ = ("checksum", "sidebar", "sidebar_items", "size", "taken")
    full = CARDS

    def __init__(
        self, page: "CachedPage", picks: list[Pick], html: str, sidebar_items: int, checked: int
    ) -> None:
        opening, text = inflate(page.rendering.opening), html.encode()
        super().__init__(picks, fragment(text, after=opening), checked)
        self.checksum = zlib.crc32(text, zlib.crc32(opening))
        self.size = len(opening) + len(text)
        self.taken = (page.id, *self.ids)
        self.sidebar_items = sidebar_items
        self.sidebar: Sidebar | None = None  # on a small site, few of the shared ones avoid all of `taken`


class Clock:
    """The signed time for comment forms. It is made once a second, and all pages share it."""

    __slots__ = ("_theme", "data", "renew_at", "text")

    def __init__(self, theme: Renderer) -> None:
        self._theme = theme
        self.renew()

    def renew(self) -> None:
        self.text = self._theme.signed_time().encode()
        self.data = fragment(self.text)
        self.renew_at = monotonic() + 1


class CachedPage:
    def __init__(self, id: str, key: str, rendering: Rendering, clock: Clock | None) -> None:
        self.id = id
        self.key = key  # names everything that the rendering depends on
        self.rendering = rendering
        self.clock = clock  # if it has a comment form
        self.checked = -1  # the count of changes, and the site's settings, when the key was last right
        self.site: object = None
        self.closing = fragment(rendering.ending) + LAST_BLOCK
        self.card_sets: list[CardSet] = []  # the next in turn first
        self.related = Relatives()
        self.searched = -1  # the catalog's version when related articles were last found
        self.search_after = 0.0

    def join(self, cards: CardSet, sidebar: Sidebar) -> bytes:
        """The whole page, gzipped. Not for two threads at once."""
        rendering, time_data = self.rendering, b""
        checksum = zlib.crc32(sidebar.text, cards.checksum)
        size = cards.size + len(sidebar.text) + len(rendering.ending)
        if clock := self.clock:
            if monotonic() >= clock.renew_at:
                clock.renew()
            checksum, size, time_data = zlib.crc32(clock.text, checksum), size + len(clock.text), clock.data
        end = trailer(zlib.crc32(rendering.ending, checksum), size)
        return b"".join((rendering.opening, cards.data, sidebar.data, time_data, self.closing, end))
