"""Reads a collection. The API, the site's search pages and Python programs all go through it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inkseek import limits
from inkseek.app.work import Work, at_once
from inkseek.errors import BadInput, IndexNotReady, NotFound, Unauthorized, Unavailable
from inkseek.schema.definition import CollectionSettings, Definition, Source
from inkseek.schema.mappings import write_mappings
from inkseek.schema.paths import covers, project
from inkseek.search.cost import Cost, Output, picking
from inkseek.search.engine import IndexSearcher
from inkseek.search.evaluation import passes
from inkseek.search.exact import Exact, source_patterns
from inkseek.search.exact.scrolling import first_page, next_page
from inkseek.search.expressions import parse_key_filter
from inkseek.search.fields import as_indexed, find_field
from inkseek.search.filters import parse_filter, split_filter
from inkseek.search.hiding import WithoutHidden
from inkseek.search.highlighting import Highlight, Highlighter
from inkseek.search.narrowing import Narrowing, conditions, is_empty, narrow
from inkseek.search.query import Query
from inkseek.search.result_options import View
from inkseek.search.results import Hit, Results
from inkseek.search.sample import Sample
from inkseek.search.typed import Typed, search_typed
from inkseek.search.typed.matching import Guesses
from inkseek.search.typed_cost import estimate_similar, estimate_typed
from inkseek.semantic.blending import is_by_meaning, search_blended
from inkseek.semantic.similar import find_similar
from inkseek.suggest import Suggestion
from inkseek.suggest.fallback import SPARE, Fallback

if TYPE_CHECKING:
    from inkseek.app import Inkseek

T = TypeVar("T")
Search = Callable[[IndexSearcher, Definition, list[Query]], Results]

PATIENCE_SECONDS = 2
FACET_SIZE = 20


class Completion(Struct, frozen=True, gc=False):
    """A request for suggestions."""

    text: str
    size: int
    filters: Sequence[str]
    fields: Sequence[str]
    narrowing: Narrowing | None = None
    may_search: bool = True

    def typed(self, definition: Definition) -> Typed:
        return narrow(definition, Typed(self.text, size=self.size), self.filters, self.narrowing or {})


class _NeedsSearch(Exception):
    pass


class CollectionReader:
    """A collection as one caller sees it. The site's collection has a subclass, `SiteReader`."""

    sees_everything = False  # drafts, hidden fields, and the fields that `returned` leaves out

    def __init__(
        self,
        app: "Inkseek",
        name: str,
        fixed: Sequence[str] = (),
        *,
        where: Sequence[str] = (),
        anonymous: bool = False,
        root: str = "",
    ) -> None:
        """Nothing shows outside a key's filters: `fixed` has `field:value`, and `where` has expressions.

        `root` is the site's path prefix.
        """
        self.name = name
        self._app = app
        self._fixed = fixed
        self._where = where and _several(where)
        self._anonymous = anonymous
        self._root = root

    @property
    def definition(self) -> Definition:
        """With only the fields that this caller may know of. Every request is read against it."""
        return self._seen(self._whole)

    @property
    def _whole(self) -> Definition:
        """Access is checked on the very definition that is read, since a load may swap in a private one."""
        definition = self._app.collections.get(self.name)
        if self._anonymous and not definition.settings.public:
            raise Unauthorized(f"{self.name} is private: send a key as 'Authorization: Bearer KEY'")
        return definition

    def suggest(
        self,
        text: str,
        *,
        size: int = 10,
        filters: Sequence[str] = (),
        fields: Sequence[str] = (),
        **narrowing: Unpack[Narrowing],
    ) -> list[Suggestion]:
        """Complete what is being typed. `fields` names those to return with each suggestion."""
        request = Completion(
            text, size, _several(filters), _several(fields), None if is_empty(narrowing) else narrowing
        )
        return self._when_ready(lambda whole: self._complete(whole, request))

    def suggestion_cost(self, text: str, size: int, fields: Sequence[str], narrowing: Narrowing) -> Cost:
        definition = self.definition
        cost = Cost(hits=picking(size, len(definition.fields), fields))
        if not (definition.settings.distinct or self._where or any(narrowing.values())):
            return cost
        typed = narrow(definition, Typed(text, size=SPARE * size, semantic=0), (), narrowing)
        with suppress(Unavailable):  # then the search engine does no work
            return cost.plus(self.prepare_find(typed, Output(fields)).estimate())
        return cost

    def suggest_quickly(self, text: str, *, size: int, fields: Sequence[str]) -> list[Suggestion] | None:
        """As `suggest`, or None if that could take long. The thread that sends pages calls this."""
        if self._fixed or self._where:
            return None
        try:
            return self._complete(self._whole, Completion(text, size, (), fields, may_search=False))
        except (IndexNotReady, _NeedsSearch):
            return None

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
        **narrowing: Unpack[Narrowing],
    ) -> Work[Results]:
        """Search for what a person typed. A filter is `field:value`, and a sort `field` or `field:desc`."""
        fields = fields and _several(fields)
        typed = Typed(
            text,
            offset=offset,
            size=size,
            sort=tuple(map(read_order, _several(sort))),
            facets=dict.fromkeys(_several(facets), FACET_SIZE),
            highlight=Highlight(),
            source=fields,
            semantic=semantic,
        )
        typed = narrow(self.definition, typed, _several(filters), narrowing)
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
            self._app.statistics.record(self.name, typed.text, results.total)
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
        filters, patterns = _several(filters), source_patterns(body.get("_source"))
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
        fields = fields and _several(fields)
        narrowing = conditions(self.definition, _several(filters), where)

        def estimate(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Cost:
            return estimate_similar(
                self._sample(index, definition), definition, size, scope + narrowing, Output(fields)
            )

        def search(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Results:
            document = str(id), self.get(id)
            found = find_similar(self._app.semantic, index, definition, document, scope + narrowing, size)
            return Results(len(found.matches), View(fields).hits(definition, found.matches, Highlighter({})))

        return self._work(estimate, search).then(lambda results: self._as_stored(results, fields))

    similar = at_once(prepare_similar)

    def get(self, id: str | int) -> Source:
        if (source := self.get_many([id]).get(str(id))) is None:
            raise NotFound(f"{self.name} has no document {str(id)[:80]!r}")
        return source

    def get_many(self, ids: Sequence[str | int]) -> dict[str, Source]:
        """By id, those that exist."""
        definition = self._whole
        scope = self._scope(definition)
        return {
            id: source if self.sees_everything else self._shown(definition, source)
            for id, source in self._fetch(definition, list(map(str, ids))).items()
            if all(passes(definition, id, source, each) for each in scope)
        }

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

    def _complete(self, whole: Definition, request: Completion) -> list[Suggestion]:
        definition, fields = self._seen(whole), request.fields
        if request.narrowing or self._where or whole.settings.distinct:
            found = self._complete_narrowed(whole, request)
        else:
            found = self._complete_plainly(whole, request, partial(self._fall_back, whole, request))
        if fields and (definition.settings.returned is not None or definition is not whole):
            for each in found:
                each.fields = self._shown(whole, each.fields or {})
        if self._hides_weight(whole):
            for each in found:
                each.weight = 0
        return found

    def _complete_plainly(
        self,
        whole: Definition,
        request: Completion,
        fall_back: Callable[[list[Suggestion], Guesses], None] | None,
    ) -> list[Suggestion]:
        """What the suggestion index holds for the text, and then what `fall_back` adds."""
        index, definition = self._app.suggest_engine.index(whole.uid), self._seen(whole)
        pairs = [split_filter(definition, each) for each in request.filters] if request.filters else ()
        if definition is not whole:
            if index.position(whole) is None:  # it may still suggest from a field that is hidden now
                raise IndexNotReady("The suggestions are being built anew. Try again in a moment.")
            pairs = [(name if find_field(definition, name) else "", value) for name, value in pairs]
        fixed = [split_filter(whole, each) for each in self._fixed] if self._fixed else ()
        return index.suggest(
            whole, request.text, request.size, pairs, request.fields, scope=fixed, fall_back=fall_back
        )

    def _fall_back(
        self, whole: Definition, request: Completion, found: list[Suggestion], guesses: Guesses
    ) -> None:
        if not request.may_search:
            raise _NeedsSearch
        with suppress(Unavailable):  # the prefixes still answer
            self._fill(whole, Fallback(request.typed(self._seen(whole)), guesses), request.fields, found)

    def _complete_narrowed(self, whole: Definition, request: Completion) -> list[Suggestion]:
        """Only the search engine knows ranges, places and groups. The top lists still give the order."""
        if not request.may_search:
            raise _NeedsSearch
        typed = request.typed(self._seen(whole))
        size = max(request.size, min(SPARE * request.size, limits.SUGGESTION_COUNT))
        leading = self._complete_plainly(whole, replace(request, size=size), None)
        found: list[Suggestion] = []
        ids = [each.id for each in leading if not each.did_you_mean]
        try:
            self._fill(whole, Fallback(typed, Guesses.ALL, ids), request.fields, found)
        except Unavailable as error:
            if request.narrowing or self._where or isinstance(error, IndexNotReady):
                raise
            return leading[: request.size]  # the prefixes still answer, variants and all
        return found

    def _fill(
        self, whole: Definition, fallback: Fallback, fields: Sequence[str], found: list[Suggestion]
    ) -> None:
        index, definition, scope = self._open(whole)
        fallback.fill(
            found, self._search_within(fallback.search, index, definition, scope), definition, fields
        )

    def _seen(self, whole: Definition) -> Definition:
        return whole if self.sees_everything else whole.visible

    def _shown(self, whole: Definition, source: Source) -> Source:
        return project(source, whole.settings.returned, () if self.sees_everything else whole.settings.hidden)

    def _hides_weight(self, whole: Definition) -> bool:
        settings = whole.settings
        return (
            bool(settings.hidden)
            and not self.sees_everything
            and covers(settings.hidden, settings.weight or "")
        )

    def _open(self, whole: Definition) -> tuple[IndexSearcher, Definition, list[Query]]:
        """The one way to the search index. The third is the scope: the key's fixed filters, as queries."""
        index, definition = self._app.search_engine.index(whole.uid).searcher(), self._seen(whole)
        if definition is not whole:
            index = WithoutHidden(index, whole)
        return index, definition, self._scope(whole)

    def _scope(self, whole: Definition) -> list[Query]:
        fixed = [parse_filter(whole, each) for each in self._fixed]
        return fixed + [parse_key_filter(whole, each) for each in self._where]

    def _fetch(self, definition: Definition, ids: Sequence[str]) -> dict[str, Source]:
        return {
            id: source for id, source in self._app.collections.fetch(definition, ids) if source is not None
        }

    def _stand_ins(self, typed: Typed) -> Mapping[str, str]:
        """By the id of a document that a search by meaning should not list, the one to list in its place."""
        return {}

    def _sample(self, index: IndexSearcher, definition: Definition) -> Sample:
        return self._app.samples.of(self.name, definition.uid, index)

    def _work(
        self, estimate: Callable[[IndexSearcher, Definition, list[Query]], Cost], search: Search
    ) -> Work[Results]:
        """The search goes on with the index that its estimate opened, and so is the one that was priced."""
        opened: list[tuple[IndexSearcher, Definition, list[Query]]] = []

        def price(index: IndexSearcher, definition: Definition, scope: list[Query]) -> Cost:
            opened.append((index, definition, scope))
            return estimate(index, definition, scope)

        def run() -> Results:
            if opened:
                with suppress(IndexNotReady):  # then it is waited for
                    return self._search_within(search, *opened.pop())
            return self._search(search)

        return Work(lambda: self._with_index(price), run)

    def _with_index(self, use: Callable[[IndexSearcher, Definition, list[Query]], T]) -> T:
        return self._when_ready(lambda whole: use(*self._open(whole)))

    def _search(self, search: Search) -> Results:
        return self._with_index(partial(self._search_within, search))

    def _search_within(
        self, search: Search, index: IndexSearcher, definition: Definition, scope: list[Query]
    ) -> Results:
        return search(index, definition, scope)

    def _when_ready(self, ask: Callable[[Definition], T]) -> T:
        """Wait a moment for an index that is being built."""
        definition = self._whole
        try:
            return ask(definition)
        except IndexNotReady as error:
            self._app.follower.poll()
            try:
                self._app.indexer.wait(self._whole, PATIENCE_SECONDS)
            except Unavailable:
                raise error from None
        return ask(self._whole)

    def _as_stored(
        self, results: Results, includes: Sequence[str] | None, excludes: Sequence[str] = ()
    ) -> Results:
        """The hits with their whole documents. A collection's index holds those already."""
        return results


def _several(names: Sequence[str]) -> Sequence[str]:
    """A string passes for a sequence of strings, but is meant as one."""
    return (names,) if isinstance(names, str) else names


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
