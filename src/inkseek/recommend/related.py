"""Asks the indexes which articles resemble one."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from inkseek.articles.repository import Articles
from inkseek.schema.definition import Definition, Document
from inkseek.store import Store

if TYPE_CHECKING:
    from inkseek.search.engine import Found, IndexSearcher, SearchIndex
    from inkseek.search.query import Query

RELATED = 10
OPENING_CHARS = 3000  # enough to tell what a text is about


class Related:
    def __init__(
        self,
        store: Store,
        articles: Articles,
        open_index: Callable[[], tuple["SearchIndex", Definition]],
        find_similar: Callable[["IndexSearcher", Definition, Document, Sequence["Query"], int], "Found"],
    ) -> None:
        self._store = store
        self._articles = articles
        self._open_index = open_index
        self._find_similar = find_similar

    def find(self, id: str) -> tuple[list[str], bool]:
        """The closest first, and whether the index had caught up with the site."""
        from inkseek.search.filters import equals

        index, definition = self._open_index()
        caught_up = (index.position(definition) or 0) >= self._store.position(definition.topic)
        article = self._articles.get(id)
        source = {"title": article.title, "tags": article.tags, "body": article.text[:OPENING_CHARS]}
        filters = (equals(definition, "lang", [article.lang]), equals(definition, "kind", ["post"]))
        found = self._find_similar(index.searcher(), definition, (id, source), filters, RELATED)
        return [match.id for match in found.matches], caught_up
