"""Answers a search body."""

from collections.abc import Sequence
from typing import Any

from inkseek.schema.definition import Definition
from inkseek.search.engine import Plan, Reading
from inkseek.search.exact.body import Body
from inkseek.search.exact.clauses import parse_query
from inkseek.search.exact.marking import highlighter_for
from inkseek.search.exact.options import read
from inkseek.search.fields import as_indexed
from inkseek.search.highlighting import Highlighter
from inkseek.search.presenting import check_page
from inkseek.search.query import Query, narrowed
from inkseek.search.results import Results

COSTLY_KEYS = frozenset(["regexp", "wildcard", "fuzzy", "fuzziness", "aggs", "aggregations"])
DEEP_PAGE = 1000


def search_exact(index: Reading, definition: Definition, given: Any, scope: Sequence[Query] = ()) -> Results:
    """Nothing outside `scope` is found or counted."""
    body = read("the search body", given, Body)
    check_page(body.offset, body.size)
    definition = as_indexed(definition, index)
    query, seed = parse_query(definition, body.query)
    view, aggregations = body.view(definition), body.requested_aggregations(definition)
    order, after = [key.order for key in view.sort], body.after(list(view.sort))
    found = index.search(
        Plan(
            narrowed(query, scope),
            body.offset,
            body.size,
            order,
            after,
            seed,
            aggregations=aggregations.planned,
        )
    )
    highlighter = Highlighter({})
    if view.highlights and found.matches:
        highlighter = highlighter_for(definition, query, in_any_field=body.highlights_any_field)
    hits = view.hits(definition, found.matches, highlighter)
    return Results(found.total, hits, aggregations.shaped(found.aggregations), highlighter=highlighter)


def is_costly(body: dict[str, Any]) -> bool:
    """Whether a body asks for work that grows with the collection, which the rate limit guards."""
    if any(read(name, body[name], int) > DEEP_PAGE for name in ("from", "size") if name in body):
        return True
    pending: list[Any] = [body]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            if not COSTLY_KEYS.isdisjoint(part):
                return True
            pending += part.values()
        elif isinstance(part, list):
            pending += part
    return False
