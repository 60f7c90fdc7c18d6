"""Reads the site as a collection. An index may lag, so every result is checked against the catalog."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from inkseek import limits
from inkseek.app.collection_access import Search
from inkseek.app.collection_reader import CollectionReader
from inkseek.app.collection_suggestions import Completion
from inkseek.articles.model import Article
from inkseek.errors import IndexNotReady, Unavailable
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.schema.paths import project
from inkseek.search.columns import ID
from inkseek.search.engine import IndexSearcher
from inkseek.search.query import Query, Terms, none_of
from inkseek.search.results import Results
from inkseek.search.typed import Typed
from inkseek.suggest import Suggestion

if TYPE_CHECKING:
    from inkseek.app import Inkseek

STALE_ROUNDS = 5  # searches, each without the withdrawn articles that the last one found


class ArticleSuggestion(Suggestion, kw_only=True):
    url: str


class SiteReader(CollectionReader):
    def count(self) -> int:
        return self.query({"size": 0}).total

    def _complete(self, definition: Definition, request: Completion) -> list[Suggestion]:
        found, size = super()._complete(definition, request), request.size
        if withdrawn := _stale(self._app, [each.id for each in found]):
            more = min(2 * size + len(withdrawn), limits.SUGGESTION_COUNT)
            found = super()._complete(definition, replace(request, size=more))
        entries = self._app.catalog.entries
        listed: list[Suggestion] = [
            ArticleSuggestion(*msgspec.structs.astuple(each), url=self._root + entry.url)
            for each in found
            if (entry := entries.get(each.id)) and entry.listed
        ]
        return listed[:size]

    def _fetch(self, definition: Definition, ids: Sequence[str]) -> dict[str, Source]:
        return self._documents(ids, drafts=self.sees_everything)

    def _stand_ins(self, typed: Typed) -> Mapping[str, str]:
        if not typed.language or typed.filters or self._fixed or self._where:
            return {}  # a filter may pass a post and not its translation
        return self._app.catalog.translations_into(typed.language)

    def _search_within(
        self, search: Search, index: IndexSearcher, definition: Definition, scope: list[Query]
    ) -> Results:
        hidden = self._app.withdrawals.pending(definition)
        for _ in range(STALE_ROUNDS):
            listed_only = [*scope, none_of([Terms(ID, hidden)])] if hidden else scope
            results = super()._search_within(search, index, definition, listed_only)
            if not (withdrawn := _stale(self._app, [hit.id for hit in results.hits])):
                for hit in results.hits:
                    if hit.source and "url" in hit.source:
                        hit.source["url"] = self._root + hit.source["url"]
                return results
            hidden = hidden + withdrawn
        raise IndexNotReady("The search index is far behind the site, and is catching up")

    def _as_stored(
        self, results: Results, includes: Sequence[str] | None, excludes: Sequence[str] = ()
    ) -> Results:
        """Articles get their Markdown and views, which the indexes do not hold."""
        if ids := [hit.id for hit in results.hits if hit.source is not None]:
            found, returned = self._documents(ids, drafts=False), self.definition.settings.returned
            results.total = max(results.total - (len(ids) - len(found)), 0)
            results.hits = [hit for hit in results.hits if hit.id in found]
            for hit in results.hits:
                hit.source = project(project(found[hit.id], returned), includes, excludes)
        return results

    def _documents(self, ids: Sequence[str], *, drafts: bool) -> dict[str, Source]:
        found = {}
        for id, article in self._app.articles.find(ids).items():
            source = written_fields(article) | {"url": self._root + article.url, "views": article.views}
            if not drafts and article.translation_of and _unlisted(self._app, [article.translation_of]):
                del source["translation_of"]
            if drafts or article.state == "published":
                found[id] = source
        return found


class WithdrawnArticles:
    """Articles that are no longer listed, but that a lagging search index may still hold and count."""

    def __init__(self, app: "Inkseek") -> None:
        self._app = app
        self._caught_up_with = -1

    def pending(self, definition: Definition) -> list[str]:
        app, version = self._app, self._app.catalog.version
        if version == self._caught_up_with:
            return []
        with suppress(Unavailable):  # the hits are still checked one by one
            if (position := app.search_engine.index(ARTICLES).position(definition)) is not None:
                changed = app.store.changes(ARTICLES, position)
                if withdrawn := _unlisted(app, changed):
                    return withdrawn
                self._caught_up_with = version
        return []


def _stale(app: "Inkseek", ids: Iterable[str]) -> list[str]:
    """Those of an index's results that readers must not see."""
    if doubtful := _unlisted(app, ids):
        with suppress(Unavailable):
            app.follower.poll()  # the index may be ahead of this process, not behind it
    return doubtful and _unlisted(app, doubtful)


def _unlisted(app: "Inkseek", ids: Iterable[str]) -> list[str]:
    entries = app.catalog.entries
    return [id for id in ids if not ((entry := entries.get(id)) and entry.listed)]


def written_fields(article: Article) -> Source:
    fields: Source = msgspec.to_builtins(article.as_input())
    return {name: value for name, value in fields.items() if value or name in ("title", "body", "tags")}
