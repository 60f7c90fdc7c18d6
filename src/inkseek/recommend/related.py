"""Asks the search index which articles resemble one, by text and tags."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from inkseek.articles.library import Articles
from inkseek.schema.definition import Definition
from inkseek.store import Store

if TYPE_CHECKING:
    from inkseek.search.engine import SearchIndex

RELATED = 10
OPENING_CHARS = 3000  # enough to tell what a text is about


class Related:
    def __init__(
        self, store: Store, articles: Articles, open_index: Callable[[], tuple["SearchIndex", Definition]]
    ) -> None:
        self._store = store
        self._articles = articles
        self._open_index = open_index

    def find(self, id: str) -> tuple[list[str], bool]:
        """The closest first, and whether the index had caught up with the site."""
        from inkseek.search.filters import equals
        from inkseek.search.similar import related

        index, definition = self._open_index()
        caught_up = (index.position(definition) or 0) >= self._store.position(definition.topic)
        article = self._articles.get(id)
        source = {"title": article.title, "tags": article.tags, "body": article.text[:OPENING_CHARS]}
        filters = (equals(definition, "lang", [article.lang]), equals(definition, "kind", ["post"]))
        return related(index, definition, source, exclude=id, filters=filters, size=RELATED), caught_up
