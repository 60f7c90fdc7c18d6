"""The cost of a typed search, whose query is only settled while it runs."""

from collections.abc import Callable, Sequence

from inkseek.schema.definition import Definition
from inkseek.search.columns import ALL_TOKENS
from inkseek.search.cost import Cost, Output, estimate
from inkseek.search.engine import Buckets, Plan, Summary
from inkseek.search.fields import find_field
from inkseek.search.presenting import sort_keys
from inkseek.search.query import Bool, Phrase, Query, Term
from inkseek.search.sample import Sample
from inkseek.search.similar import QUERY_TOKENS
from inkseek.search.typed import Typed

BYTES_OF_A_WORD = 5
MOST_WORDS = 100  # a longer text is searched for by its rarer words, and takes no longer
MEANING = Cost(clauses=60)  # to embed the longest query, and to sift its neighbours
WORD, QUOTATION = Term(ALL_TOKENS, ""), Phrase(ALL_TOKENS, ("", ""))


def estimate_typed(
    sample: Sample, definition: Definition, typed: Typed, output: Output, count_matches: Callable[[], int]
) -> Cost:
    """It is that of a plan of the same shape."""
    words = min(len(typed.text.encode(errors="replace")) // BYTES_OF_A_WORD + 1, MOST_WORDS)
    query = Bool(must=[WORD] * words + [QUOTATION] * (typed.text.count('"') // 2), filter=typed.filters)
    aggregations: dict[str, Buckets | Summary] = {
        name: Buckets(field.column, size)
        for name, size in typed.facets.items()
        if (field := find_field(definition, name))
    }
    aggregations |= {f"stats:{name}": Summary(name) for name in typed.stats}
    order = [key.order for key in sort_keys(definition, typed.sort)]
    plan = Plan(query, typed.offset, typed.size, order, aggregations=aggregations)
    cost = estimate(sample, plan, output, count_matches)
    return cost.plus(MEANING) if definition.settings.semantic and typed.semantic != 0 and typed.text else cost


def estimate_similar(sample: Sample, size: int, filters: Sequence[Query], output: Output) -> Cost:
    plan = Plan(Bool(must=[WORD] * QUERY_TOKENS, filter=filters), size=size)
    return estimate(sample, plan, output, lambda: sample.documents).plus(MEANING)
