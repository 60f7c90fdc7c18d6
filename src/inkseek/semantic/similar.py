"""The documents most like a given one: by meaning where it has vectors, and else by its words."""

from collections.abc import Sequence
from contextlib import suppress

from inkseek.errors import Unavailable
from inkseek.schema.definition import Definition, Document
from inkseek.search.columns import ID
from inkseek.search.distinct import distinct_field
from inkseek.search.engine import Found, IndexSearcher, Match, Plan
from inkseek.search.query import Bool, Constant, Query, Term, Terms, any_of, narrowed, none_of
from inkseek.search.similar import sharing_words
from inkseek.semantic.client import Semantic
from inkseek.semantic.nearest import nearest
from inkseek.semantic.protocol import Question


def find_similar(
    semantic: Semantic,
    index: IndexSearcher,
    definition: Definition,
    document: Document,
    filters: Sequence[Query],
    size: int,
) -> Found:
    id, source = document
    near: list[Query] = []
    if definition.settings.semantic and size and not semantic.may_hold_hidden(definition):
        with suppress(Unavailable):
            # It may settle for half of what it is asked for, and one of them is the document itself.
            answer = nearest(semantic, index, Question(definition.uid, like=id), filters, 2 * (size + 1))
            near = [Constant(Term(ID, each.id), max(each.cosine, 0)) for each in answer.neighbours]
    alike = any_of(near) if near else sharing_words(definition, source)
    others: Query = Bool(must=[alike], filter=filters, must_not=[Term(ID, id)])
    if distinct := distinct_field(definition, None):  # its own variants are not other things
        own = distinct.values_in(Match(id, None, source))
        others = narrowed(others, [none_of([Terms(distinct.column, own)])]) if len(own) == 1 else others
    return index.search(Plan(others, size=size, distinct=distinct))
