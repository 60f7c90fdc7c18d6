"""Reads a collection. The API, the site's search pages and Python programs all go through it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Unpack

import msgspec
from msgspec.structs import replace

from inkseek import limits
from inkseek.app.collection_access import several
from inkseek.app.collection_suggestions import SuggestionReader
from inkseek.app.work import Work, at_once
from inkseek.errors import BadInput, NotFound, Unavailable
from inkseek.schema.definition import CollectionSettings, Definition, Source
from inkseek.schema.mappings import write_mappings
from inkseek.schema.paths import covers, project
from inkseek.search.cost import Cost, Output, picking
from inkseek.search.engine import IndexSearcher
from inkseek.search.evaluation import passes
from inkseek.search.exact import Exact, source_patterns
from inkseek.search.exact.scrolling import first_page, next_page
from inkseek.search.fields import as_indexed
from inkseek.search.highlighting import Highlight, Highlighter
from inkseek.search.narrowing import Narrowing, conditions, narrow
from inkseek.search.query import Query
from inkseek.search.result_options import View
from inkseek.search.results import Hit, Results
from inkseek.search.typed import Typed, search_typed
from inkseek.search.typed_cost import estimate_similar, estimate_typed
from inkseek.semantic.blending import is_by_meaning, search_blended
from inkseek.semantic.similar import find_similar
from inkseek.suggest.fallback import SPARE

FACET_SIZE = 20


class CollectionReader(SuggestionReader):
    """A collection as one caller sees it. The site's collection has a subclass, `SiteReader`."""

    def suggestion_cost(self, text: str, size: int, fields: Sequence[str], narrowing: Narrowing) -> Cost:
        definition = self.definition
        cost = Cost(hits=picking(size, len(definition.fields), fields))
        if not (definition.settings.distinct or self._where or any(narrowing.values())):
            return cost
        typed = narrow(definition, Typed(text, size=SPARE * size, semantic=0), (), narrowing)
        with suppress(Unavailable):  # then the search engine does no work
            return cost.plus(self.prepare_find(typed, Output(fields)).estimate())
        return cost

    def prepare_search(
        self,
        text: str = "",
        *,
        size: int = 10,
        offset: int = 0,
        filters: Sequence[str] = (),
        sort: Sequence[str] = (),
        facets: Sequence[str] = (),
        fields: Sequence[str] | None = None,
        semantic: float | None = None,
        track_total_hits: bool | int | None = None,
        **narrowing: Unpack[Narrowing],
    ) -> Work[Results]:
        """Search for what a person typed. A filter is `field:value`, and a sort `field` or `field:desc`."""
        fields = fields and several(fields)
        typed = Typed(
            text,
            offset=offset,
            size=size,
            sort=tuple(map(read_order, several(sort))),
            facets=dict.fromkeys(several(facets), FACET_SIZE),
            highlight=Highlight(),
            source=fields,
            semantic=semantic,
            track_total_hits=track_total_hits,
        )
        typed = narrow(self.definition, typed, several(filters), narrowing)
        if typed.sort == (("_score", "desc"),):  # "Relevance" in a menu. A sort would leave out popularity.
            typed = replace(typed, sort=())
        work = self.prepare_find(typed, Output(fields, highlighted=[None]))
        return work.then(lambda results: self._as_stored(results, fields))

    search = at_once(prepare_search)

    def prepare_find(self, typed: Typed, output: Output) -> Work[Results]:
        """`output` says what the caller will make of the hits."""

        def estimate(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Cost:
            def count_matches() -> int:
                return self.find(typed.counting()).total

            # Whoever holds a read key can sign a costly filter with it.
            scoped = replace(typed, filters=[*typed.filters, *scope]) if scope else typed
            return estimate_typed(self._sample(index, definition), definition, scoped, output, count_matches)

        return self._work(estimate, partial(self._search_typed, typed)).then(partial(self._conclude, typed))

    def find(self, typed: Typed, *, record: bool = True) -> Results:
        """As `search`, with every option. Articles come as they are indexed, with plain text for a body."""
        return self._conclude(typed, self._search(partial(self._search_typed, typed)), record=record)

    def _search_typed(
        self, typed: Typed, index: IndexSearcher, definition: Definition, scope: list[Query]
    ) -> Results:
        if is_by_meaning(definition, typed):
            return search_blended(self._app.semantic, index, definition, typed, scope, self._stand_ins(typed))
        return search_typed(index, definition, typed, scope)

    def _conclude(self, typed: Typed, results: Results, *, record: bool = True) -> Results:
        if self._hides_weight(self._whole):  # it can be worked out from a score
            for hit in results.hits:
                hit.score = None
        if record and typed.size and not typed.offset:
            self._app.statistics.record(self.name, typed.text, results.total or len(results.hits))
        return results

    def prepare_query(
        self,
        body: Mapping[str, Any],
        *,
        text: str | None = None,
        filters: Sequence[str] = (),
        semantic: float | None = None,
        **narrowing: Unpack[Narrowing],
    ) -> Work[Results]:
        """Run a request in the exact query language, which is a subset of Elasticsearch's.

        With `text` or `near` it is a typed search, which the body filters, aggregates and shapes.
        """
        filters, patterns = several(filters), source_patterns(body.get("_source"))
        if text is not None or narrowing.get("near") or narrowing.get("radius"):
            typed, output = Exact(self.definition, dict(body)).beside(text or "")
            typed = narrow(self.definition, replace(typed, semantic=semantic), filters, narrowing)
            return self.prepare_find(typed, output).then(lambda results: self._as_stored(results, *patterns))
        if distinct := narrowing.get("distinct"):
            body = {**body, "collapse": {"field": distinct}}
        within = conditions(self.definition, filters, narrowing.get("where") or "")
        parsed: Exact | None = None

        def parse(index: IndexSearcher, definition: Definition) -> Exact:
            """Once, unless the fields change between the estimate and the search."""
            nonlocal parsed
            indexed = as_indexed(definition, index)
            if not parsed or parsed.definition != indexed:
                parsed = Exact(indexed, dict(body))
            return parsed

        def estimate(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Cost:
            return parse(index, definition).estimate(index, self._sample(index, definition), scope + within)

        def search(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Results:
            return parse(index, definition).search(index, scope + within)

        return self._work(estimate, search).then(lambda results: self._as_stored(results, *patterns))

    query = at_once(prepare_query)

    def scan(self, body: Mapping[str, Any] | None = None) -> Iterator[Hit]:
        """Every hit of a request in the exact query language, however many there are."""
        page = first_page({"size": limits.PLAIN_HITS, "sort": "_id", **(body or {})})
        while (results := self.query(page)).hits:
            yield from results.hits
            page = next_page(page, results)

    def prepare_similar(
        self,
        id: str | int,
        *,
        size: int = 10,
        filters: Sequence[str] = (),
        fields: Sequence[str] | None = None,
        where: str = "",
    ) -> Work[Results]:
        """The documents most like this one: by meaning where that is on, and else by words."""
        if not 0 <= size <= limits.SIMILAR_COUNT:
            raise BadInput(f"Ask for 0 to {limits.SIMILAR_COUNT} similar documents.")
        fields = fields and several(fields)
        narrowing = conditions(self.definition, several(filters), where)

        def estimate(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Cost:
            return estimate_similar(
                self._sample(index, definition), definition, size, scope + narrowing, Output(fields)
            )

        def search(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Results:
            if (source := self._in_scope(self._whole, [id]).get(str(id))) is None:
                raise self._missing(id)
            # It is compared by all that can be searched, and not only by what `returned` shows.
            document = str(id), project(source, None, definition.settings.hidden)
            found = find_similar(self._app.semantic, index, definition, document, scope + narrowing, size)
            return Results(len(found.matches), View(fields).hits(definition, found.matches, Highlighter({})))

        return self._work(estimate, search).then(lambda results: self._as_stored(results, fields))

    similar = at_once(prepare_similar)

    def get(self, id: str | int) -> Source:
        if (source := self.get_many([id]).get(str(id))) is None:
            raise self._missing(id)
        return source

    def get_many(self, ids: Sequence[str | int]) -> dict[str, Source]:
        """By id, those that exist."""
        found = self._in_scope(whole := self._whole, ids)
        return found if self.sees_everything else {id: self._shown(whole, each) for id, each in found.items()}

    def count(self) -> int:
        if self._fixed or self._where:
            return self.query({"size": 0}).total
        return self._app.collections.count(self.definition)

    def describe(self) -> dict[str, Any]:
        definition = self.definition
        settings = msgspec.to_builtins(
            definition.settings if self.sees_everything else _told(definition.settings)
        )
        return {
            "name": self.name,
            "count": self.count(),
            **settings,
            "mappings": write_mappings(definition.fields),
        }

    def _in_scope(self, whole: Definition, ids: Sequence[str | int]) -> dict[str, Source]:
        """With every field, hidden ones too."""
        scope = self._scope(whole)
        return {
            id: source
            for id, source in self._fetch(whole, list(map(str, ids))).items()
            if all(passes(whole, id, source, each) for each in scope)
        }

    def _missing(self, id: str | int) -> NotFound:
        return NotFound(f"{self.name} has no document {str(id)[:80]!r}")

    def _fetch(self, definition: Definition, ids: Sequence[str]) -> dict[str, Source]:
        return {
            id: source for id, source in self._app.collections.fetch(definition, ids) if source is not None
        }

    def _stand_ins(self, typed: Typed) -> Mapping[str, str]:
        """By the id of a document that a search by meaning should not list, the one to list in its place."""
        return {}

    def _as_stored(
        self, results: Results, includes: Sequence[str] | None, excludes: Sequence[str] = ()
    ) -> Results:
        """The hits with their whole documents. A collection's index holds those already."""
        return results


def _told(settings: CollectionSettings) -> CollectionSettings:
    """Without the names of hidden fields."""
    is_hidden = partial(covers, settings.hidden)
    return replace(
        settings,
        hidden=(),
        algolia={},
        weight=None if is_hidden(settings.weight or "") else settings.weight,
        field_weights={
            path: weight for path, weight in settings.field_weights.items() if not is_hidden(path)
        },
        returned=settings.returned and tuple(path for path in settings.returned if not is_hidden(path)),
    )


def read_order(text: str) -> tuple[str, str]:
    field, _, direction = text.rpartition(":")
    if direction in ("asc", "desc") and field:
        return field, direction
    return (text[1:], "desc") if text.startswith("-") else (text, "desc" if text == "_score" else "asc")
