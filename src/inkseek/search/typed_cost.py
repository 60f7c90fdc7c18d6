"""The cost of a typed search, whose query is only settled while it runs."""

from collections.abc import Callable, Sequence

from inkseek.schema.definition import Definition
from inkseek.search.columns import ALL_TOKENS
from inkseek.search.cost import Cost, Output, estimate
from inkseek.search.distinct import distinct_field
from inkseek.search.engine import Plan
from inkseek.search.query import Bool, Phrase, Query, Term
from inkseek.search.result_options import sort_keys
from inkseek.search.sample import Sample
from inkseek.search.similar import QUERY_TOKENS
from inkseek.search.typed import Typed

BYTES_OF_A_WORD = 5
MOST_WORDS = 100  # a longer text is searched for by its rarer words, and takes no longer
MEANING = Cost(clauses=60)  # to embed the longest query, and to sift its neighbours
USUAL_SIZE, USUAL_OUTPUT = Typed().size, Output(highlighted=[None])
WORD, QUOTATION = Term(ALL_TOKENS, ""), Phrase(ALL_TOKENS, ("", ""))


def estimate_typed(
    sample: Sample, definition: Definition, typed: Typed, output: Output, count_matches: Callable[[], int]
) -> Cost:
    """It is that of a plan of the same shape. That of a plain search depends only on its length."""
    words = min(len(typed.text.encode(errors="replace")) // BYTES_OF_A_WORD + 1, MOST_WORDS)
    is_narrowed = typed.filters or typed.post_filters or typed.distinct or definition.settings.distinct
    is_counted = typed.facets or typed.stats or typed.aggregations
    is_first_page = not typed.offset and typed.size == USUAL_SIZE and output == USUAL_OUTPUT
    cost: Cost | None
    if is_narrowed or is_counted or typed.sort or '"' in typed.text or not is_first_page:
        cost = _estimate(sample, definition, typed, words, output, count_matches)
    elif not (cost := sample.costs.get(words)):
        cost = sample.costs[words] = _estimate(sample, definition, typed, words, output, count_matches)
    return cost.plus(MEANING) if definition.settings.semantic and typed.semantic != 0 and typed.text else cost


def _estimate(
    sample: Sample,
    definition: Definition,
    typed: Typed,
    words: int,
    output: Output,
    count_matches: Callable[[], int],
) -> Cost:
    query = Bool(
        must=[WORD] * words + [QUOTATION] * (typed.text.count('"') // 2),
        filter=[*typed.filters, *typed.post_filters],
    )
    aggregations, distinct = (
        typed.aggregations_for(definition).planned,
        distinct_field(definition, typed.distinct),
    )
    order = [key.order for key in sort_keys(definition, typed.sort)]
    plan = Plan(query, typed.offset, typed.size, order, aggregations=aggregations, distinct=distinct)
    return estimate(sample, plan, output, count_matches)


def estimate_similar(
    sample: Sample, definition: Definition, size: int, filters: Sequence[Query], output: Output
) -> Cost:
    plan = Plan(
        Bool(must=[WORD] * QUERY_TOKENS, filter=filters), size=size, distinct=distinct_field(definition, None)
    )
    return estimate(sample, plan, output, lambda: sample.documents).plus(MEANING)
