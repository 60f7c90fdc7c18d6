"""Answers typed input in steps, each more forgiving, and stops at the first that finds enough.

1. Every word, as typed.  2. The last word unfinished, typos corrected, and then documents with only some.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.engine import Found, Plan, SearchIndex
from inkseek.search.fields import as_indexed
from inkseek.search.highlighting import Highlight
from inkseek.search.presenting import Aggregations, View, check_page, sort_keys
from inkseek.search.query import Query, narrowed
from inkseek.search.results import Results
from inkseek.search.typed.correcting import Corrector
from inkseek.search.typed.marking import highlighter_for
from inkseek.search.typed.parsing import parse
from inkseek.search.typed.profile import profile_of
from inkseek.search.typed.ranking import Ranking

ENOUGH = 10  # matches. It does not depend on the page, so that every page is of the same list.


class Typed(Struct, frozen=True):
    text: str = ""  # none lists every document
    offset: int = 0
    size: int = 10
    filters: Sequence[Query] = ()
    sort: Sequence[tuple[str, str]] = ()  # a field, and "asc" or "desc"
    facets: Mapping[str, int] = {}  # how many values to count of each field
    stats: Sequence[str] = ()  # answered under "stats:field"
    highlight: Highlight | None = Highlight()
    source: Sequence[str] | None = None  # None is every field
    partial: bool = True  # whether documents with only some of the words may follow the others


def search_typed(
    index: SearchIndex, definition: Definition, request: Typed, scope: Sequence[Query] = ()
) -> Results:
    """Nothing outside `scope` is seen. The request's own filters only narrow what its text finds."""
    if len(request.text) > limits.QUERY_CHARS:
        raise BadInput(f"A search can have at most {limits.QUERY_CHARS} characters.")
    if len(request.filters) > limits.CLAUSE_COUNT // 4:
        raise BadInput(f"A search can have at most {limits.CLAUSE_COUNT // 4} filters.")
    check_page(request.offset, request.size)
    definition = as_indexed(definition, index)
    profile, typed = profile_of(definition), parse(request.text)
    ranking = Ranking(profile, typed)
    aggregations = Aggregations(definition)
    for field, size in request.facets.items():
        aggregations.terms(field, field, size)
    for field in request.stats:
        aggregations.stats(f"stats:{field}", field)
    order = [key.order for key in sort_keys(definition, request.sort)]
    filters, weighted = (*scope, *request.filters), definition.settings.weight is not None and not order

    def run(query: Query) -> Found:
        query = narrowed(query, filters)
        return index.search(
            Plan(
                query,
                request.offset,
                request.size,
                order,
                weighted=weighted,
                aggregations=aggregations.planned,
            )
        )

    def count(query: Query) -> int:
        return index.count([narrowed(query, scope)])[0]

    did_you_mean, completed = None, True
    if not typed.is_short:
        did_you_mean = Corrector(index, profile, scope).correct(typed, ranking)
        found = run(ranking.best_matches())
    else:
        strict = ranking.all_words(complete_everywhere=False)
        found, completed = run(strict), False
        exact = count(strict) if request.filters and found.total < ENOUGH else found.total
        if exact < ENOUGH and ranking.words:
            if not exact:
                did_you_mean = Corrector(index, profile, scope).correct(typed, ranking)
            last = ranking.words[-1]
            if exact and len(last.parts[-1]) == 1:  # a letter that is a word here: "vitamin c", not "cat"
                last.unfinished = False
            completed = True
            if request.partial and ranking.has_parts():
                found = run(ranking.some_words())
            elif last.unfinished or did_you_mean:
                found = run(ranking.all_words(complete_everywhere=True))

    highlighter = highlighter_for(profile, typed, ranking, completed=completed)
    view = View(request.source, highlights=[request.highlight] if request.highlight else ())
    hits = view.hits(definition, found.matches, highlighter)
    return Results(found.total, hits, aggregations.shaped(found.aggregations), did_you_mean, highlighter)
