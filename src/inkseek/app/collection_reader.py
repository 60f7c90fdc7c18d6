"""The one door for reading a collection. The API, the site's search page and Python programs all use it."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from inkseek import limits
from inkseek.app.collection_site import find_articles, stale
from inkseek.errors import IndexNotReady, NotFound, Unavailable
from inkseek.schema.coercion import coerce_all
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.schema.mappings import write_mappings
from inkseek.schema.paths import project, values
from inkseek.search.columns import ID
from inkseek.search.engine import Reading
from inkseek.search.exact import search_exact, source_patterns
from inkseek.search.filters import parse_filter, split_filter
from inkseek.search.highlighting import Highlight
from inkseek.search.query import Query, Terms, none_of
from inkseek.search.results import Results
from inkseek.search.typed import Typed, search_typed
from inkseek.suggest import Suggestion

if TYPE_CHECKING:
    from inkseek.app import Inkseek

T = TypeVar("T")
Search = Callable[[Reading, Definition, list[Query]], Results]

PATIENCE_SECONDS = 2
FACET_SIZE = 20
STALE_ROUNDS = 5  # searches, each without the withdrawn articles that the last one found


class ArticleSuggestion(Suggestion, kw_only=True):
    url: str


class Reader:
    """A collection as one reader sees it. Nothing outside `fixed`, a key's `field:value` filters, shows."""

    sees_drafts = False

    def __init__(self, app: "Inkseek", name: str, fixed: Sequence[str] = (), *, patient: bool = True) -> None:
        """A `patient` reader waits a moment for an index that is being built."""
        self.name = name
        self._app = app
        self._fixed = fixed
        self._patient = patient

    @property
    def definition(self) -> Definition:
        return self._app.collections.get(self.name)

    def suggest(
        self, text: str, *, size: int = 10, filters: Sequence[str] = (), fields: Sequence[str] = ()
    ) -> list[Suggestion]:
        """Complete what is being typed. `fields` names those to return with each suggestion."""
        conditions, fields = (*self._fixed, *_several(filters)), _several(fields)

        def ask(definition: Definition, size: int = size) -> list[Suggestion]:
            index = self._app.suggest_engine.index(definition.uid)
            pairs = [split_filter(definition, each) for each in conditions] if conditions else ()
            found = index.suggest(definition, text, size, pairs, fields)
            if fields and (returned := definition.settings.returned) is not None:
                return [
                    msgspec.structs.replace(each, fields=project(each.fields or {}, returned))
                    for each in found
                ]
            return found

        found = self._ready(ask)
        if self.name != ARTICLES:
            return found
        if withdrawn := stale(self._app, [each.id for each in found]):
            found = ask(self.definition, min(2 * size + len(withdrawn), limits.SUGGESTION_COUNT))
        entries = self._app.catalog.entries
        found = [
            ArticleSuggestion(*msgspec.structs.astuple(each), url=entry.url)
            for each in found
            if (entry := entries.get(each.id)) and entry.listed
        ]
        return found[:size]

    def search(
        self,
        text: str = "",
        *,
        size: int = 10,
        offset: int = 0,
        filters: Sequence[str] = (),
        sort: Sequence[str] = (),
        facets: Sequence[str] = (),
        fields: Sequence[str] | None = None,
    ) -> Results:
        """Search for what a person typed. A filter is `field:value`, and a sort `field` or `field:desc`."""
        fields = fields and _several(fields)
        typed = Typed(
            text,
            offset=offset,
            size=size,
            filters=tuple(parse_filter(self.definition, each) for each in _several(filters)),
            sort=tuple(map(read_order, _several(sort))),
            facets=dict.fromkeys(_several(facets), FACET_SIZE),
            highlight=Highlight(),
            source=fields,
        )
        return self._completed(self.find(typed), fields)

    def find(self, typed: Typed, *, record: bool = True) -> Results:
        """As `search`, with every option. Articles come as they are indexed, with plain text for a body."""
        results = self._search(lambda index, definition, scope: search_typed(index, definition, typed, scope))
        if record and typed.size and not typed.offset:
            self._app.statistics.record(self.name, typed.text, results.total)
        return results

    def query(self, body: Mapping[str, Any], *, filters: Sequence[str] = ()) -> Results:
        """Run a request in the exact query language, which is a subset of Elasticsearch's."""

        def search(index: Reading, definition: Definition, scope: list[Query]) -> Results:
            narrowing = [parse_filter(definition, each) for each in _several(filters)]
            return search_exact(index, definition, dict(body), scope + narrowing)

        return self._completed(self._search(search), *source_patterns(body.get("_source")))

    def get(self, id: str | int) -> Source:
        definition, id = self.definition, str(id)
        if self.name == ARTICLES:
            source = find_articles(self._app, [id], as_writer=self.sees_drafts).get(id)
        else:
            [(_, source)] = self._app.collections.fetch(definition, [id])
        if source is None or not all(_holds(definition, source, each) for each in self._fixed):
            raise NotFound(f"{self.name} has no document {id[:80]!r}")
        return source if self.sees_drafts else project(source, definition.settings.returned)

    def count(self) -> int:
        if self._fixed or self.name == ARTICLES:
            return self.query({"size": 0}).total
        return self._app.collections.count(self.definition)

    def describe(self) -> dict[str, Any]:
        definition = self.definition
        settings = msgspec.to_builtins(definition.settings)
        return {
            "name": self.name,
            "count": self.count(),
            **settings,
            "mappings": write_mappings(definition.fields),
        }

    def _search(self, search: Search) -> Results:
        def ask(definition: Definition) -> Results:
            index = self._app.search_engine.index(definition.uid).reading()
            scope = [parse_filter(definition, each) for each in self._fixed]
            if self.name != ARTICLES:
                return search(index, definition, scope)
            hidden = self._app.withdrawals.pending(definition)
            for _ in range(STALE_ROUNDS):
                results = search(
                    index, definition, [*scope, none_of([Terms(ID, hidden)])] if hidden else scope
                )
                if not (withdrawn := stale(self._app, [hit.id for hit in results.hits])):
                    return results
                hidden = hidden + withdrawn
            raise IndexNotReady("The search index is far behind the site, and is catching up")

        return self._ready(ask)

    def _ready(self, ask: Callable[[Definition], T]) -> T:
        definition = self.definition
        try:
            return ask(definition)
        except IndexNotReady as error:
            if not self._patient:
                raise
            self._app.follower.poll()
            try:
                self._app.indexer.wait(self.definition, PATIENCE_SECONDS)
            except Unavailable:
                raise error from None
        return ask(self.definition)

    def _completed(
        self, results: Results, includes: Sequence[str] | None, excludes: Sequence[str] = ()
    ) -> Results:
        """Articles get their Markdown and views, which the indexes do not hold."""
        if self.name == ARTICLES and (ids := [hit.id for hit in results.hits if hit.source is not None]):
            found = find_articles(self._app, ids, as_writer=False)
            returned = self.definition.settings.returned
            results.total -= len(ids) - len(found)
            results.hits = [hit for hit in results.hits if hit.id in found]
            for hit in results.hits:
                hit.source = project(project(found[hit.id], returned), includes, excludes)
        return results


def _several(names: Sequence[str]) -> Sequence[str]:
    """A string passes for a sequence of strings, but is meant as one."""
    return (names,) if isinstance(names, str) else names


def read_order(text: str) -> tuple[str, str]:
    field, _, direction = text.rpartition(":")
    if direction in ("asc", "desc") and field:
        return field, direction
    return (text[1:], "desc") if text.startswith("-") else (text, "desc" if text == "_score" else "asc")


def _holds(definition: Definition, source: Source, condition: str) -> bool:
    """Judged on the stored document, since the index may lag behind it."""
    field, value = split_filter(definition, condition)
    path = field if field in definition.fields else field.removesuffix(".keyword")
    if not (kind := definition.fields.get(path)):
        return False
    return not set(coerce_all(kind, [value])).isdisjoint(coerce_all(kind, values(source, path)))
