"""Answers typed input in two steps, and stops at the first if that finds enough.

1. Documents with every word, of which the last may be unfinished.
2. The same with typos corrected, and after those the documents with only some of the words.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.search.columns import ALL_TOKENS, PINYIN
from inkseek.search.engine import Found, Plan, Reading
from inkseek.search.fields import as_indexed
from inkseek.search.highlighting import Highlight
from inkseek.search.presenting import Aggregations, View, check_page, sort_keys
from inkseek.search.query import EVERYTHING, Query, Term, narrowed
from inkseek.search.readings import ANY_READING
from inkseek.search.results import Results
from inkseek.search.typed import ranking
from inkseek.search.typed.correcting import Corrector
from inkseek.search.typed.marking import highlighter_for
from inkseek.search.typed.parsing import parse
from inkseek.search.typed.profile import profile_of

# None of these depends on the page, so every page is a part of the same list.
ENOUGH = 10  # matches
COMMON = 2000  # documents. Words that are all as common as this get plain BM25, at a third of the cost.
SMALL = 10_000  # documents. Among more, those that share only some words are a crowd that says nothing.
ESTIMATED = 40  # tokens

HAS_READING = Term(PINYIN, ANY_READING)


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
    index: Reading, definition: Definition, request: Typed, scope: Sequence[Query] = ()
) -> Results:
    """Nothing outside `scope` is seen. The request's own filters only narrow what its text finds."""
    if len(request.text) > limits.QUERY_CHARS:
        raise BadInput(f"A search can have at most {limits.QUERY_CHARS} characters.")
    if len(request.filters) > limits.CLAUSE_COUNT // 4:
        raise BadInput(f"A search can have at most {limits.CLAUSE_COUNT // 4} filters.")
    check_page(request.offset, request.size)
    return _Search(index, as_indexed(definition, index), request, scope).results()


class _Search:
    def __init__(
        self, index: Reading, definition: Definition, request: Typed, scope: Sequence[Query]
    ) -> None:
        self._index = index
        self._definition = definition
        self._request = request
        self._scope = scope
        self._profile = profile_of(definition)
        self._typed = parse(request.text)
        self._did_you_mean: str | None = None
        self._order = [key.order for key in sort_keys(definition, request.sort)] if request.sort else []
        self._aggregations = Aggregations(definition)
        for field, size in request.facets.items():
            self._aggregations.terms(field, field, size)
        for field in request.stats:
            self._aggregations.stats(f"stats:{field}", field)

    def results(self) -> Results:
        found, request = self._find(), self._request
        highlighter = highlighter_for(self._profile, self._typed)
        view = View(request.source, highlights=[request.highlight] if request.highlight else ())
        hits = view.hits(self._definition, found.matches, highlighter)
        aggregations = self._aggregations.shaped(found.aggregations)
        return Results(found.total, hits, aggregations, self._did_you_mean, highlighter)

    def _find(self) -> Found:
        profile, typed = self._profile, self._typed
        if not typed.words:
            return self._run(ranking.all_words(profile, typed))
        is_short, terms = typed.is_short, self._telling_terms()
        documents, readings, *frequencies = self._index.estimate([EVERYTHING, HAS_READING, *terms])
        if profile.synonyms:
            typed.words = profile.synonyms.applied(typed.words)
        if readings and profile.title:
            typed.allow_pinyin()
        if is_short:
            return self._find_few_words(thorough=min(frequencies) < COMMON, is_small=documents <= SMALL)
        last = typed.words[-1]
        last.completed = last.is_last and len(last.parts[-1]) > 2 and not last.is_common
        if self._scope or not all(frequencies):
            self._correct()
        often = max(COMMON, documents // 10)
        common = {str(term.value) for term, count in zip(terms, frequencies, strict=True) if count >= often}
        return self._run(ranking.best_matches(profile, typed, common))

    def _find_few_words(self, *, thorough: bool, is_small: bool) -> Found:
        profile, typed = self._profile, self._typed
        last = typed.words[-1]
        is_letter = len(last.parts[-1]) == 1
        last.completed = last.is_last and thorough and not is_letter and (is_small or not last.is_common)
        query = ranking.all_words(profile, typed, thorough=thorough)
        found = self._run(query, weighted=thorough)
        total = self._count(query) if found.total < ENOUGH and self._request.filters else found.total
        if total >= ENOUGH:
            return found

        # Where "vitamin c" is found, it does not also mean "vitamin cure".
        changed = last.is_last and not last.completed and not (total and is_letter)
        if changed:
            last.completed = True
            total = total or self._count(ranking.all_words(profile, typed))
        corrected = not total and self._correct()
        may_be_partial = self._request.partial and (
            len(typed.words) > 1 or (last.unspaced and len(last.parts[0]) > 2)
        )
        if (changed or corrected) and not (may_be_partial and is_small):
            thorough = not corrected or min(self._index.estimate(self._telling_terms())) < COMMON
            query = ranking.all_words(profile, typed, thorough=thorough)
            found = self._run(query, weighted=thorough)
            total = total or found.total or (self._count(query) if self._request.filters else 0)
        if may_be_partial and (is_small or not total):
            return self._run(ranking.some_words(profile, typed))
        return found

    def _telling_terms(self) -> list[Term]:
        return [Term(ALL_TOKENS, token) for token in self._typed.telling_tokens[:ESTIMATED]]

    def _correct(self) -> bool:
        self._did_you_mean = Corrector(self._index, self._profile, self._scope).correct(self._typed)
        return self._did_you_mean is not None

    def _run(self, query: Query, *, weighted: bool = True) -> Found:
        request = self._request
        plan = Plan(
            narrowed(query, (*self._scope, *request.filters)),
            request.offset,
            request.size,
            self._order,
            weighted=weighted and self._definition.settings.weight is not None and not self._order,
            aggregations=self._aggregations.planned,
        )
        return self._index.search(plan)

    def _count(self, query: Query) -> int:
        return self._index.count([narrowed(query, self._scope)])[0]
