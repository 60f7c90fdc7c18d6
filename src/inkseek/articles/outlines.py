"""The cards and headings of the articles that searches find. The same ones come up again and again."""

from collections.abc import Iterable

from inkseek.articles.catalog import Catalog, CatalogEntry
from inkseek.articles.model import Card
from inkseek.articles.rows import read_outlines
from inkseek.markup import Heading
from inkseek.store import Store

Outline = tuple[Card, list[Heading]]

KEPT = 1000


class Outlines:
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store = store
        self._catalog = catalog
        self._kept: dict[CatalogEntry, Outline] = {}  # an entry has its article's version

    def of(self, ids: Iterable[str]) -> list[Outline]:
        """Those that are published, in this order. A card's views may be out of date."""
        if len(self._kept) > KEPT:
            self._kept = {}
        kept, entries = self._kept, {id: entry for id in ids if (entry := self._catalog.entries.get(id))}
        if missing := [id for id, entry in entries.items() if entry not in kept]:
            with self._store.read() as connection:
                kept |= {entries[card.id]: (card, toc) for card, toc in read_outlines(connection, missing)}
        return [kept[entry] for entry in entries.values() if entry in kept]
