"""Estimates what a search may take before it runs, in milliseconds of one core.

Each rate is the worst measured on 36,000 films and on a blog of long articles, rounded up. A new kind of
clause, order or aggregation needs its own line here, and a case in tests/api/hostile.py.
"""

from collections.abc import Callable, Sequence
from math import log2, sqrt
from typing import NamedTuple

from msgspec import Struct

from inkseek import limits
from inkseek.search import query as tree
from inkseek.search.columns import ID, Kind, kind_of, path_of
from inkseek.search.engine import Aggregation, Buckets, Cardinality, Plan, Summary, Within
from inkseek.search.sample import Sample

# Past these sizes an estimate grows no more, so that an ordinary search is never refused however large the
# collection is.
MOST_DOCUMENTS = 50_000
MOST_FIELD_KB = 25_000
MOST_HIGHLIGHTED_KB = 40  # of one document

AUTOMATON_MS = 8  # to build that of a regular expression
CHEAP_COUNT_MS = 100
VARIANTS = 16  # documents read for each distinct one, up to the end of the page


class Cost(NamedTuple):
    """Milliseconds, by what they are spent on."""

    clauses: float = 0
    sorting: float = 0
    aggregations: float = 0
    hits: float = 0
    highlights: float = 0
    costly: bool = False  # whether it counts towards `costly_queries_per_minute`

    @property
    def milliseconds(self) -> float:
        return sum(self[:-1])

    @property
    def largest_part(self) -> str:
        return max(zip(self[:-1], self._fields, strict=False))[1]

    def plus(self, other: "Cost") -> "Cost":
        return Cost._make([*map(sum, zip(self[:-1], other[:-1], strict=True)), self.costly or other.costly])


class Output(Struct, frozen=True):
    """What is made of each hit. Fields are given as patterns, and None is all of them."""

    returned: Sequence[str] | None = None
    excluded: Sequence[str] = ()
    highlighted: Sequence[Sequence[str] | None] = ()  # the fields of each pass of the highlighter
    tag_chars: int = 0  # that are put around each match


def estimate(sample: Sample, plan: Plan, output: Output, count_matches: Callable[[], int]) -> Cost:
    documents, leaves = min(sample.documents, MOST_DOCUMENTS), list(tree.leaves(plan.query))
    once = areas = 0.0  # `once` is to run the query one time
    costly = bool(plan.aggregations) or plan.offset + plan.size > limits.PLAIN_HITS
    for leaf in leaves:
        once += _clause(sample, documents, leaf)
        areas += _area(documents, leaf)
        costly = costly or tree.is_pattern(leaf)
    hits = min(plan.size, sample.documents)
    size = sample.largest(hits)
    fetching = hits * (0.006 + size * (0.008 + 0.02 * sample.share(output.returned)))
    if output.returned or output.excluded or output.highlighted:
        patterns = output.returned, output.excluded, *output.highlighted
        fetching += picking(hits, len(sample.field_sizes), *patterns)
    highlighting = hits * _highlights(sample, min(size, MOST_HIGHLIGHTED_KB), leaves, output)
    if not (plan.order or plan.aggregations or plan.distinct or plan.factor or plan.seed is not None):
        return Cost(once + areas, 0, 0, fetching, highlighting, costly)

    rounds = _rounds(plan)
    clauses = once * _runs(plan) * rounds + areas + _resuming(sample, documents, plan)
    sorting = _sorting(plan, documents, count_matches if once < CHEAP_COUNT_MS else lambda: documents)
    if plan.factor:  # every match may be scored
        sorting += documents * 0.002 * max(len(plan.order), 1)
    aggregating = sum(_aggregation(sample, documents, each, once) for each in plan.aggregations.values())
    if plan.distinct:
        passed_over = min(plan.offset + plan.size, documents) * VARIANTS if plan.size else 0
        fetching += min(passed_over, documents) * (0.015 + sample.largest(passed_over) * 0.008)
        aggregating += documents * 0.0015
    return Cost(clauses, sorting * rounds, aggregating, fetching, highlighting, costly)


def picking(hits: int, fields: int, *pattern_lists: Sequence[str] | None) -> float:
    """To match every field of every hit against every pattern."""
    return hits * fields * sum(0.001 + 0.0001 * len(each) for names in pattern_lists for each in names or ())


def _runs(plan: Plan) -> float:
    """How often the embedded engine may run the query: to break ties, to aggregate, and to shuffle."""
    keys = len(plan.order)
    shuffles = 0 if plan.seed is None else 3 + (plan.offset + plan.size) / 50
    return (
        1 + keys + keys**2 / 4 + bool(plan.aggregations) + shuffles + (3 * max(keys, 1) if plan.factor else 0)
    )


def _rounds(plan: Plan) -> float:
    """`distinct` searches again until the page is full, each time for up to twice as many documents."""
    return 1 + log2(2 + plan.offset + plan.size) / 2 if plan.distinct else 1


def _area(documents: int, leaf: tree.Query) -> float:
    """The embedded engine checks the points along an area's edge one by one, once for each search."""
    return 0.5 + sqrt(documents) * 0.15 if isinstance(leaf, tree.Circle | tree.Box) else 0


def _resuming(sample: Sample, documents: int, plan: Plan) -> float:
    """`search_after` finds its place by a range for each key, which runs again for each key."""
    places = zip(plan.order, plan.after or (), strict=False)
    ranges = [tree.Range(key.column, value) for key, value in places if key.column and not key.origin]
    return len(plan.order) * sum(_clause(sample, documents, each) for each in ranges)


def _clause(sample: Sample, documents: int, leaf: tree.Query) -> float:
    one_term = 0.02 + documents * 0.00001  # the commonest word, which every document has
    if isinstance(leaf, tree.Term | tree.Everything | tree.Nothing):
        return one_term
    if isinstance(leaf, tree.Terms):
        return one_term * min(len(leaf.values), 20) + len(leaf.values) * 0.001
    field_kb = _field_kb(sample, documents, column := getattr(leaf, "column", ID))
    if isinstance(leaf, tree.Phrase):
        return len(leaf.tokens) * (one_term + field_kb * (0.00015 if leaf.slop else 0.00005))
    if isinstance(leaf, tree.PhrasePrefix):  # each word is a pattern, and the last has many terms
        words = 1 + len(leaf.tokens) + len(leaf.others) + 8 / len(leaf.text) ** 2
        return words * (0.3 + one_term + field_kb * (0.0006 if leaf.slop else 0.0002))
    if isinstance(leaf, tree.Prefix):
        return 2 * one_term + field_kb * 0.0001 + len(leaf.text) * 0.002
    if isinstance(leaf, tree.Fuzzy):  # priced by memory, not time: its automaton takes up to 0.2 MB a byte
        return 5 * one_term + len(leaf.text.encode(errors="replace"))
    if tree.is_pattern(leaf):  # it may walk through every term
        has_long_terms = kind_of(column) == Kind.KEYWORD
        building = _text_bounds([leaf.low, leaf.high]) if isinstance(leaf, tree.Range) else 0
        return AUTOMATON_MS + building + documents * 0.0003 + field_kb * (0.003 if has_long_terms else 0.0005)
    return 2 * one_term + field_kb * 0.0001


def _text_bounds(bounds: Sequence[object]) -> float:
    """tantivy gets a range of text as a pattern for each beginning of its bounds. Each takes memory too."""
    texts = [bound for bound in bounds if isinstance(bound, str)]
    return sum(len(text) * (0.2 + len(text.encode(errors="replace")) * 0.008) for text in texts)


def _field_kb(sample: Sample, documents: int, column: tree.Column) -> float:
    path = path_of(column)  # none for the built-in columns, which may hold every field
    size = (
        0.02
        if column == ID
        else sample.field_sizes.get(path, 0)
        if path
        else sum(sample.field_sizes.values())
    )
    return min(size * documents, MOST_FIELD_KB)


def _sorting(plan: Plan, documents: int, count_matches: Callable[[], int]) -> float:
    keys, sorted_rows = len(plan.order), min(plan.offset + plan.size, documents)
    if not plan.size or not (keys or plan.seed is not None):
        return 0
    if any(key.origin and (key.descending or plan.after) for key in plan.order):
        return documents * max(0.005, keys * 0.004)  # every match may be measured
    if any(key.origin for key in plan.order):
        sorted_rows *= 4  # the cells that hold the nearest hold others too
    by_score = any(key.column is None for key in plan.order)
    if by_score and (keys > 1 or plan.after or not plan.order[0].descending):
        return min(count_matches(), documents) * keys * 0.008  # no engine's own order helps: all are sorted
    return max(keys, 1) * (documents * 0.0001 + sorted_rows * (0.02 if keys > 1 else 0.012))


def _aggregation(sample: Sample, documents: int, wanted: Aggregation, clauses: float) -> float:
    """`clauses` is what it takes to run the query once more."""
    if isinstance(wanted, Within):
        clauses += sum(
            _clause(sample, documents, leaf) + _area(documents, leaf) for leaf in tree.leaves(wanted.filter)
        )
        inner = wanted.aggregations.values()
        return 2 * clauses + sum(_aggregation(sample, documents, each, clauses) for each in inner)
    if isinstance(wanted, Summary):
        return 0.05 + documents * 0.00005
    is_varied = wanted.column == ID or path_of(wanted.column) in sample.varied
    counting = 0.1 + documents * (0.0007 if is_varied else 0.0002)
    if isinstance(wanted, Buckets):
        listed = wanted.size if wanted.by_value or wanted.descending else documents / 2
        return counting + min(listed, documents) * 0.006
    if isinstance(wanted, Cardinality):
        return clauses + counting + min(wanted.exact_up_to, documents) * 0.003
    return 2 * clauses + counting + limits.RESULT_WINDOW * 0.004  # empty buckets are listed too


def _highlights(sample: Sample, size: float, leaves: list[tree.Query], output: Output) -> float:
    """For one hit. A word may match a fiftieth of a text, and a pattern all of it."""
    if not output.highlighted:
        return 0
    scans = sum(
        isinstance(leaf, tree.Phrase | tree.PhrasePrefix | tree.Regexp) + 0.2 * isinstance(leaf, tree.Fuzzy)
        for leaf in leaves
    )
    matched = 1 if any(map(tree.is_pattern, leaves)) else min(len(leaves) / 50, 1)
    per_kb = 0.04 + 0.04 * scans + 0.002 * len(leaves) + matched * (0.5 + 0.005 * output.tag_chars)
    return sum(0.06 + size * sample.share(fields) * per_kb for fields in output.highlighted)
