"""Finds the documents nearest in meaning, among those that pass some filters.

The vectors know nothing of fields. The search index judges every filter, so that it holds exactly.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from inkseek import limits
from inkseek.search.columns import ID
from inkseek.search.engine import IndexSearcher, Order, Plan
from inkseek.search.query import EVERYTHING, Bool, Query, Terms
from inkseek.semantic.client import Semantic
from inkseek.semantic.protocol import Answer, Question

FIRST_LOOK = 2  # passages for each document that is wanted
WIDER = 4  # each further look, after long documents or the filters have used up the last one


def nearest(
    semantic: Semantic, index: IndexSearcher, question: Question, filters: Sequence[Query], size: int
) -> Answer:
    """At most `size` neighbours. It settles for half as many, or for all that are above the floor."""
    count, passing = FIRST_LOOK * size, limits.TERMS_COUNT
    if filters:
        passing, total = index.estimate([Bool(must=[EVERYTHING], filter=filters), EVERYTHING])
        if not passing:
            return Answer()
        count = min(count * max(total // passing, 1), limits.RESULT_WINDOW)
    while True:
        if question.among is None and passing <= count:  # naming them all is less work than sifting
            question = replace(question, among=ids_passing(index, filters, passing))
            count = FIRST_LOOK * size
        answer = semantic.ask(replace(question, count=count))
        found = answer.neighbours
        is_last = answer.is_all or count == limits.RESULT_WINDOW
        if found and filters and question.among is None:
            allowed = set(ids_passing(index, [*filters, Terms(ID, [each.id for each in found])], len(found)))
            found = [each for each in found if each.id in allowed]
        if is_last or 2 * len(found) >= size or answer.neighbours[-1].cosine < answer.floor:
            return replace(answer, neighbours=found[:size])
        count = min(count * WIDER, limits.RESULT_WINDOW)


def ids_passing(index: IndexSearcher, filters: Sequence[Query], size: int) -> list[str]:
    plan = Plan(Bool(must=[EVERYTHING], filter=filters), size=size, order=[Order(ID)], fields=())
    return [match.id for match in index.search(plan).matches]
