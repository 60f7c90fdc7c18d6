"""Answers a typed search: one list of documents, of which a request gets a page, with its totals."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.aggregations import Aggregations
from inkseek.search.columns import ID
from inkseek.search.distinct import distinct_field
from inkseek.search.engine import Found, IndexSearcher, Plan
from inkseek.search.fields import as_indexed
from inkseek.search.highlighting import Highlight
from inkseek.search.post_filter import search_post_filtered
from inkseek.search.query import NOTHING, Bool, Query, Terms, all_of, narrowed
from inkseek.search.result_options import SortKey, View, check_page, count_limit, sort_keys
from inkseek.search.results import Results
from inkseek.search.typed.highlights import highlighter_for
from inkseek.search.typed.input import Input
from inkseek.search.typed.matching import Guesses, Matcher
from inkseek.search.typed.profile import FAINT, profile_of
from inkseek.search.typed.ranking import Ranked

ENOUGH = 10  # documents with every word of a long question. Where there are fewer, looser matches follow.


class Typed(Struct, frozen=True):
    text: str = ""  # none lists every document
    offset: int = 0
    size: int = 10
    filters: Sequence[Query] = ()
    sort: Sequence[tuple[str, str] | SortKey] = ()  # a field and "asc" or "desc", or a distance
    facets: Mapping[str, int] = {}  # how many values to count of each field
    stats: Sequence[str] = ()  # answered under "stats:field"
    highlight: Highlight | None = Highlight()
    source: Sequence[str] | None = None  # None is every field
    partial: bool = True  # whether documents with only some of the words may be given
    prefer: Sequence[Query] = ()  # matches that also pass these filters come before the others
    semantic: float | None = None  # how much meaning counts, from 0 to 1, where a collection has vectors
    language: str = ""  # the reader's. By meaning, a post and its translation are one result, in this one.
    distinct: str | None = None  # one hit for each value of this field. None is the setting, and "" is off.
    track_total_hits: bool | int | None = True  # None stops at COUNTED_HITS, where that saves time
    # From a search body. They take the place of `facets` and `stats`, and of `highlight` and `source`.
    aggregations: Aggregations | None = None
    view: View | None = None
    post_filters: Sequence[Query] = ()  # they leave the aggregations alone

    def aggregations_for(self, definition: Definition) -> Aggregations:
        if self.aggregations:
            return self.aggregations
        aggregations = Aggregations(definition)
        for field, size in self.facets.items():
            aggregations.terms(field, field, size)
        for field in self.stats:
            aggregations.stats(f"stats:{field}", field)
        return aggregations

    @property
    def count_limit(self) -> int | None:
        if self.track_total_hits is not None:
            return count_limit(self.track_total_hits)
        has_facets = self.facets or self.stats or (self.aggregations and self.aggregations.planned)
        return limits.COUNTED_HITS if self.size and self.text.strip() and not has_facets else None

    def counting(self) -> "Typed":
        """The same search, for its total alone."""
        plain = replace(self, sort=(), facets={}, stats=(), prefer=(), aggregations=None)
        return replace(plain, offset=0, size=0, track_total_hits=True)


def search_typed(
    index: IndexSearcher, definition: Definition, request: Typed, scope: Sequence[Query] = ()
) -> Results:
    """Nothing outside `scope` is seen. The request's own filters only narrow what its text finds."""
    search = TypedSearch(index, definition, request, scope)
    found, whole = search.find()
    results = search.present(found, search.matcher.typed)
    for hit in results.hits[whole:]:
        hit.loose = True
    return results


class TypedSearch:
    def __init__(
        self, index: IndexSearcher, definition: Definition, request: Typed, scope: Sequence[Query]
    ) -> None:
        if len(request.text) > limits.QUERY_CHARS:
            raise BadInput(f"A search can have at most {limits.QUERY_CHARS} characters.")
        if len(request.filters) > limits.CLAUSE_COUNT // 4:
            raise BadInput(f"A search can have at most {limits.CLAUSE_COUNT // 4} filters.")
        check_page(request.offset, request.size)
        self.matched: Query = NOTHING  # the documents that `find` counted, before any filter
        self._index = index
        self._definition = definition = as_indexed(definition, index)
        self._request = request
        self._scope = scope
        self.profile = profile_of(definition.visible)
        self.matcher = Matcher(index, self.profile, request.text, scope)
        self._order = [key.order for key in sort_keys(definition, request.sort)] if request.sort else []
        self._distinct = distinct_field(definition, request.distinct)
        self._count_limit = request.count_limit
        self._aggregations = request.aggregations_for(definition)

    def present(self, found: Found, typed: Input) -> Results:
        request = self._request
        highlighter = highlighter_for(self.profile, typed)
        view = request.view or View(
            request.source, highlights=[request.highlight] if request.highlight else ()
        )
        hits = view.hits(self._definition, found.matches, highlighter)
        aggregations = self._aggregations.shaped(found.aggregations)
        results = Results(found.total, hits, aggregations, typed.corrected_text, highlighter)
        return results.counted_up_to(self._count_limit)

    def find(self) -> tuple[Found, int]:
        """The page, and how many of its documents, from the first, have every word."""
        request, matcher, typed = self._request, self.matcher, self.matcher.typed
        guesses = Guesses.ALL if request.partial else Guesses.UNKNOWN_WORDS
        ranked, found, matching = matcher.first_that_finds(
            self._run, guesses, filtered=bool(request.filters or request.post_filters)
        )
        whole = len(found.matches)
        if not (request.partial and typed.words and typed.has_several_words):
            return found, whole
        if not matching:
            return self._run(matcher.loose()), 0
        is_question = not (typed.is_short or typed.phrases or typed.excluded)
        is_plain = not (self._order or self._distinct)
        if is_question and is_plain and 0 < found.total < ENOUGH and whole < request.size:
            found.matches += self._following(ranked, found, request.size - whole).matches
        return found, whole

    def _following(self, ranked: Ranked, found: Found, size: int) -> Found:
        """The loose matches after the few of `ranked`. They are in no total or facet."""
        before = found.matches
        if len(before) < found.total:  # some were on earlier pages
            before = self.search(Plan(self.plan(ranked).query, size=ENOUGH, fields=())).matches
        loose = self.matcher.loose()
        query = Bool(must=[loose.query], must_not=[Terms(ID, [match.id for match in before])])
        plan = replace(self.plan(Ranked(query, loose.rescore)), exact_up_to=0)
        following = self.search(_after(plan, found.total, size))
        for match in following.matches:
            match.score = match.score and match.score * FAINT
        return following

    def _run(self, ranked: Ranked) -> Found:
        self.matched = ranked.query
        search, plan, prefer = self.search, self.plan(ranked), self._request.prefer
        if not (prefer and plan.size) or self._order or self._distinct:
            return search(plan)
        found = search(replace(plan, size=0, rescore=None))
        if found.total:
            first = search(replace(plan, query=narrowed(plan.query, prefer), aggregations={}))
            found.matches = first.matches
            if first.total < found.total and (room := plan.size - len(first.matches)):
                others = replace(plan, query=Bool(must=[plan.query], must_not=[all_of(prefer)]))
                found.matches += search(_after(others, first.total, room)).matches
        return found

    def search(self, plan: Plan) -> Found:
        return search_post_filtered(self._index, plan, self._request.post_filters)

    def plan(self, ranked: Ranked) -> Plan:
        request, limit = self._request, self._count_limit
        return Plan(
            narrowed(ranked.query, (*self._scope, *request.filters)),
            request.offset,
            request.size,
            self._order,
            weighted=self.profile.is_weighted and not self._order,
            aggregations=self._aggregations.planned,
            rescore=ranked.rescore if request.size and not self._order else None,
            distinct=self._distinct,
            exact_up_to=None if limit is None or request.prefer else max(limit, ENOUGH),
        )


def _after(plan: Plan, before: int, room: int) -> Plan:
    """The rest of a page, from documents that follow so many others in the list."""
    return replace(plan, offset=max(plan.offset - before, 0), size=room, aggregations={})
