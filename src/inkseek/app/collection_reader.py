"""Reads a collection. The API, the site's search pages and Python programs all go through it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from inkseek import limits
from inkseek.app.work import Work, at_once
from inkseek.errors import BadInput, IndexNotReady, NotFound, Unauthorized, Unavailable
from inkseek.schema.coercion import coerce_all
from inkseek.schema.definition import Definition, Source
from inkseek.schema.mappings import write_mappings
from inkseek.schema.paths import project, values
from inkseek.search.cost import Cost, Output
from inkseek.search.engine import Reading
from inkseek.search.exact import Exact, source_patterns
from inkseek.search.fields import as_indexed
from inkseek.search.filters import parse_filter, split_filter
from inkseek.search.highlighting import Highlight, Highlighter
from inkseek.search.presenting import View
from inkseek.search.query import Query
from inkseek.search.results import Results
from inkseek.search.sample import Sample
from inkseek.search.typed import Typed, search_typed
from inkseek.search.typed.matching import Guesses
from inkseek.search.typed_cost import estimate_similar, estimate_typed
from inkseek.semantic.blending import is_by_meaning, search_blended
from inkseek.semantic.similar import find_similar
from inkseek.suggest import Suggestion
from inkseek.suggest.fallback import Fallback

if TYPE_CHECKING:
    from inkseek.app import Inkseek

T = TypeVar("T")
Search = Callable[[Reading, Definition, list[Query]], Results]

PATIENCE_SECONDS = 2
FACET_SIZE = 20


class Completion(NamedTuple):
    """A request for suggestions."""

    text: str
    size: int
    filters: Sequence[str]
    fields: Sequence[str]
    may_search: bool = True


class _NeedsSearch(Exception):
    pass


class Reader:
    """A collection as one caller sees it. The site's collection has a subclass, `SiteReader`."""

    sees_everything = False  # drafts, and the fields that `returned` leaves out

    def __init__(
        self, app: "Inkseek", name: str, fixed: Sequence[str] = (), *, anonymous: bool = False, root: str = ""
    ) -> None:
        """Nothing shows outside `fixed`, a key's `field:value` filters. `root` is the site's path prefix."""
        self.name = name
        self._app = app
        self._fixed = fixed
        self._anonymous = anonymous
        self._root = root

    @property
    def definition(self) -> Definition:
        """Access is checked on the very definition that is read, since a load may swap in a private one."""
        definition = self._app.collections.get(self.name)
        if self._anonymous and not definition.settings.public:
            raise Unauthorized(f"{self.name} is private: send a key as 'Authorization: Bearer KEY'")
        return definition

    def suggest(
        self, text: str, *, size: int = 10, filters: Sequence[str] = (), fields: Sequence[str] = ()
    ) -> list[Suggestion]:
        """Complete what is being typed. `fields` names those to return with each suggestion."""
        request = Completion(text, size, _several(filters), _several(fields))
        return self._when_ready(lambda definition: self._complete(definition, request))

    def suggest_quickly(self, text: str, *, size: int, fields: Sequence[str]) -> list[Suggestion] | None:
        """As `suggest`, or None if that could take long. The thread that sends pages calls this."""
        if self._fixed:
            return None
        try:
            return self._complete(self.definition, Completion(text, size, (), fields, may_search=False))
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
    ) -> Work[Results]:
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
            semantic=semantic,
        )
        work = self.prepare_find(typed, Output(fields, highlighted=[None]))
        return work.then(lambda results: self._as_stored(results, fields))

    search = at_once(prepare_search)

    def prepare_find(self, typed: Typed, output: Output) -> Work[Results]:
        """`output` says what the caller will make of the hits."""

        def estimate(index: Reading, definition: Definition, _scope: list[Query]) -> Cost:
            def count_matches() -> int:
                return self.find(replace(typed, size=0, facets={}, stats=())).total

            return estimate_typed(self._sample(index, definition), definition, typed, output, count_matches)

        return Work(lambda: self._with_index(estimate), lambda: self.find(typed))

    def find(self, typed: Typed, *, record: bool = True) -> Results:
        """As `search`, with every option. Articles come as they are indexed, with plain text for a body."""

        def search(index: Reading, definition: Definition, scope: list[Query]) -> Results:
            if is_by_meaning(definition, typed):
                return search_blended(
                    self._app.semantic, index, definition, typed, scope, self._stand_ins(typed)
                )
            return search_typed(index, definition, typed, scope)

        results = self._search(search)
        if record and typed.size and not typed.offset:
            self._app.statistics.record(self.name, typed.text, results.total)
        return results

    def prepare_query(self, body: Mapping[str, Any], *, filters: Sequence[str] = ()) -> Work[Results]:
        """Run a request in the exact query language, which is a subset of Elasticsearch's."""
        parsed: Exact | None = None

        def parse(index: Reading, definition: Definition) -> tuple[Exact, list[Query]]:
            """Once, unless the fields change between the estimate and the search."""
            nonlocal parsed
            indexed = as_indexed(definition, index)
            if not parsed or parsed.definition != indexed:
                parsed = Exact(indexed, dict(body))
            return parsed, [parse_filter(definition, each) for each in _several(filters)]

        def estimate(index: Reading, definition: Definition, scope: list[Query]) -> Cost:
            exact, narrowing = parse(index, definition)
            return exact.estimate(index, self._sample(index, definition), scope + narrowing)

        def search(index: Reading, definition: Definition, scope: list[Query]) -> Results:
            exact, narrowing = parse(index, definition)
            return exact.search(index, scope + narrowing)

        return Work(
            lambda: self._with_index(estimate),
            lambda: self._as_stored(self._search(search), *source_patterns(body.get("_source"))),
        )

    query = at_once(prepare_query)

    def prepare_similar(
        self,
        id: str | int,
        *,
        size: int = 10,
        filters: Sequence[str] = (),
        fields: Sequence[str] | None = None,
    ) -> Work[Results]:
        """The documents most like this one: by meaning where that is on, and else by words."""
        if not 0 <= size <= limits.SIMILAR_COUNT:
            raise BadInput(f"Ask for 0 to {limits.SIMILAR_COUNT} similar documents.")
        fields = fields and _several(fields)
        narrowing = [parse_filter(self.definition, each) for each in _several(filters)]

        def estimate(index: Reading, definition: Definition, _scope: list[Query]) -> Cost:
            return estimate_similar(self._sample(index, definition), size, narrowing, Output(fields))

        def search(index: Reading, definition: Definition, scope: list[Query]) -> Results:
            document = str(id), self.get(id)
            found = find_similar(self._app.semantic, index, definition, document, scope + narrowing, size)
            return Results(len(found.matches), View(fields).hits(definition, found.matches, Highlighter({})))

        return Work(lambda: self._with_index(estimate), lambda: self._as_stored(self._search(search), fields))

    similar = at_once(prepare_similar)

    def get(self, id: str | int) -> Source:
        definition, id = self.definition, str(id)
        source = self._fetch(definition, id)
        if source is None or not all(_holds(definition, source, each) for each in self._fixed):
            raise NotFound(f"{self.name} has no document {id[:80]!r}")
        return source if self.sees_everything else project(source, definition.settings.returned)

    def count(self) -> int:
        if self._fixed:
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

    def _complete(self, definition: Definition, request: Completion) -> list[Suggestion]:
        """What the suggestion index holds for the text, and then what the search engine adds."""
        text, size, filters, fields, may_search = request

        def fall_back(found: list[Suggestion], guesses: Guesses) -> None:
            if not may_search:
                raise _NeedsSearch
            fallback = Fallback(text, size, [parse_filter(definition, each) for each in filters], guesses)
            with suppress(Unavailable):  # the prefixes still answer
                index = self._app.search_engine.index(definition.uid).reading()
                scope = [parse_filter(definition, each) for each in self._fixed]
                results = self._search_within(fallback.search, index, definition, scope)
                fallback.fill(found, results, definition, fields)

        index = self._app.suggest_engine.index(definition.uid)
        pairs = [split_filter(definition, each) for each in filters] if filters else ()
        fixed = [split_filter(definition, each) for each in self._fixed] if self._fixed else ()
        found = index.suggest(definition, text, size, pairs, fields, scope=fixed, fall_back=fall_back)
        if fields and (returned := definition.settings.returned) is not None:
            return [replace(each, fields=project(each.fields or {}, returned)) for each in found]
        return found

    def _fetch(self, definition: Definition, id: str) -> Source | None:
        [(_, source)] = self._app.collections.fetch(definition, [id])
        return source

    def _stand_ins(self, typed: Typed) -> Mapping[str, str]:
        """By the id of a document that a search by meaning should not list, the one to list in its place."""
        return {}

    def _sample(self, index: Reading, definition: Definition) -> Sample:
        return self._app.samples.of(self.name, definition.uid, index)

    def _with_index(self, use: Callable[[Reading, Definition, list[Query]], T]) -> T:
        """`use` also gets the scope: the key's fixed filters, as queries."""

        def ask(definition: Definition) -> T:
            index = self._app.search_engine.index(definition.uid).reading()
            return use(index, definition, [parse_filter(definition, each) for each in self._fixed])

        return self._when_ready(ask)

    def _search(self, search: Search) -> Results:
        return self._with_index(partial(self._search_within, search))

    def _search_within(
        self, search: Search, index: Reading, definition: Definition, scope: list[Query]
    ) -> Results:
        return search(index, definition, scope)

    def _when_ready(self, ask: Callable[[Definition], T]) -> T:
        """Wait a moment for an index that is being built."""
        definition = self.definition
        try:
            return ask(definition)
        except IndexNotReady as error:
            self._app.follower.poll()
            try:
                self._app.indexer.wait(self.definition, PATIENCE_SECONDS)
            except Unavailable:
                raise error from None
        return ask(self.definition)

    def _as_stored(
        self, results: Results, includes: Sequence[str] | None, excludes: Sequence[str] = ()
    ) -> Results:
        """The hits with their whole documents. A collection's index holds those already."""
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
