"""Answers a search body."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.cost import Cost, Output, estimate
from inkseek.search.distinct import distinct_field
from inkseek.search.engine import Found, IndexSearcher, Plan
from inkseek.search.exact.aggs import parse_aggregations
from inkseek.search.exact.body import Body
from inkseek.search.exact.clauses import Clauses
from inkseek.search.exact.function_score import split_scoring
from inkseek.search.exact.highlights import highlighter_for
from inkseek.search.exact.options import read
from inkseek.search.exact.suggesters import parse_suggesters
from inkseek.search.highlighting import Highlight, Highlighter
from inkseek.search.post_filter import search_post_filtered
from inkseek.search.query import EVERYTHING, NOTHING, Query, narrowed
from inkseek.search.result_options import View, check_page, count_limit
from inkseek.search.results import Results
from inkseek.search.sample import Sample
from inkseek.search.typed import Typed


class Exact:
    """A search body, parsed for the fields that an index has."""

    def __init__(self, definition: Definition, given: Any) -> None:
        self.definition = definition
        self._body = body = read("the search body", given, Body)
        check_page(body.offset, body.size)
        clause = Clauses(definition).clause
        inner, self._scoring = split_scoring(definition, body.query)
        query = EVERYTHING if inner is None else clause(inner)
        self._post_filters = [] if body.post_filter is None else [clause(body.post_filter)]
        self._view = view = body.view(definition)
        self._aggregations = parse_aggregations(definition, body.aggs | body.aggregations, clause)
        self._suggesters = parse_suggesters(definition, body.suggest)
        if self._suggesters and body.query is None and not self._aggregations.planned:
            query = NOTHING  # as in Elasticsearch, a request for suggestions alone has no hits
        order, after = [key.order for key in view.sort], body.after(list(view.sort))
        if after and not self._scoring.is_repeatable and any(key.column is None for key in order):
            raise BadInput("`random_score` needs a `seed` to be read in pages.")
        self._plan = Plan(
            query,
            body.offset,
            body.size,
            order,
            after,
            self._scoring.seed,
            factor=self._scoring.factor,
            aggregations=self._aggregations.planned,
            distinct=distinct_field(definition, body.collapse.field if body.collapse else ""),
            exact_up_to=None if body.track_total_hits is None else count_limit(body.track_total_hits),
        )

    def beside(self, text: str) -> tuple[Typed, Output]:
        """As a typed search for the text. The body's query only filters."""
        plan, collapse = self._plan, self._body.collapse
        if plan.after is not None or plan.seed is not None or plan.factor:
            raise BadInput("`search_after` and `function_score` do not go with `q` or `near`.")
        if self._suggesters:
            raise BadInput("`suggest` does not go with `q` or `near`.")
        view = replace(self._view, highlights=self._view.highlights or [Highlight()])
        typed = Typed(
            text,
            plan.offset,
            plan.size,
            filters=[plan.query],
            sort=view.sort,
            distinct=collapse.field if collapse else None,
            track_total_hits=self._body.track_total_hits,
            aggregations=self._aggregations,
            view=view,
            post_filters=self._post_filters,
        )
        return typed, _output(view)

    def estimate(self, index: IndexSearcher, sample: Sample, scope: Sequence[Query]) -> Cost:
        plan = self._within([*scope, *self._post_filters])
        cost = estimate(sample, plan, _output(self._view), lambda: index.count([plan.query])[0])
        for suggester in self._suggesters.values():
            cost = cost.plus(suggester.estimate(sample, scope))
        return cost

    def search(self, index: IndexSearcher, scope: Sequence[Query]) -> Results:
        """Nothing outside `scope` is found or counted."""
        found, highlighter = self._find(index, scope), Highlighter({})
        if self._view.highlights and found.matches:
            in_any_field = self._body.highlights_any_field
            highlighter = highlighter_for(self.definition, self._plan.query, in_any_field=in_any_field)
        hits = self._view.hits(self.definition, found.matches, highlighter)
        aggregations = self._aggregations.shaped(found.aggregations)
        suggest = {name: each.complete(index, scope, self._view) for name, each in self._suggesters.items()}
        results = Results(found.total, hits, aggregations, highlighter=highlighter, suggest=suggest)
        return results.counted_up_to(self._plan.exact_up_to)

    def _find(self, index: IndexSearcher, scope: Sequence[Query]) -> Found:
        if self._plan.query == NOTHING:
            return Found(0, [])
        plan = self._within(scope)
        if plan.factor and index.count([narrowed(plan.query, [self._scoring.unscorable])])[0]:
            raise BadInput(self._scoring.refusal)
        return search_post_filtered(index, plan, self._post_filters)

    def _within(self, scope: Sequence[Query]) -> Plan:
        return replace(self._plan, query=narrowed(self._plan.query, scope)) if scope else self._plan


def _output(view: View) -> Output:
    highlighted = [field for style in view.highlights for field in style.fields]
    return Output(
        view.includes if view.has_source else (),
        view.excludes,
        [highlighted] if highlighted else (),
        max((len("".join(style.tags)) for style in view.highlights), default=0),
    )
