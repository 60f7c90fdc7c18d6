"""Compiles the query tree to tantivy's queries."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from re import escape
from typing import Any

import tantivy
from tantivy import FieldType, Occur
from tantivy import Query as Native

from inkseek.errors import BadInput
from inkseek.search import query as tree
from inkseek.search.columns import SHUFFLE, Kind, kind_of
from inkseek.search.engine import Summary
from inkseek.search.engines.tantivy.keyword_ranges import range_patterns, shortened
from inkseek.search.engines.tantivy.lexicon import read_lexicon
from inkseek.search.engines.tantivy.places import FEW_TERMS, Places
from inkseek.search.engines.tantivy.skipping import with_skipping
from inkseek.search.engines.tantivy.statistics import Statistics
from inkseek.search.query import LAST_CHARACTER
from inkseek.search.regexps import matcher
from inkseek.text.memo import Memo

NOTHING = Native.empty_query()
EVERYTHING = Native.all_query()
MUST, SHOULD, MUST_NOT = Occur.Must, Occur.Should, Occur.MustNot
NUMBER_TYPES = {Kind.LONG: FieldType.Integer, Kind.DOUBLE: FieldType.Float}

DOCUMENTS_A_TERM = 200  # opening one term takes as long as reading the values of this many documents
FEW_COMPLETIONS = 12  # are quicker as a phrase each than as a pattern
LEXICONS = 4
AREAS = 16  # one search may compile its query several times


class Compiler:
    """Knows one commit, so it leaves out what cannot match, and picks the quicker of two equal queries."""

    def __init__(
        self,
        index: tantivy.Index,
        searcher: tantivy.Searcher,
        slots: Mapping[tree.Column, str],
        statistics: Statistics,
        totals: Callable[[Summary], Any],
        places: Mapping[tree.Column, Places],
    ) -> None:
        self._schema = index.schema
        self._parse = index.parse_query
        self._statistics = statistics
        self._searcher = searcher
        self._frequency = searcher.doc_freq
        self._documents = searcher.num_docs
        self._totals = totals
        self._lexicons = Memo(partial(read_lexicon, searcher), LEXICONS)
        self._areas = Memo[Any, Native](lambda area: places[area.column].within(area), AREAS)
        self._slots = slots
        self._scored = {column for column in slots if kind_of(column) == Kind.TOKENS}
        self._words = {column for column in slots if kind_of(column) == Kind.WORDS}

    def compile(self, query: tree.Query) -> Native:
        return self._compile(with_skipping(query, self._statistics))

    def _compile(self, query: tree.Query) -> Native:
        if direct := _DIRECT.get(type(query)):
            return direct(self, query)
        slot = self._slots.get(query.column)  # type: ignore[attr-defined]
        return _IN_A_SLOT[type(query)](self, query, slot) if slot else NOTHING

    def _term(self, query: tree.Term, score: float | None = None) -> Native:
        """With no `score`, it has its own."""
        slot = self._slots.get(query.column)
        if not (slot and self._frequency(slot, query.value)):
            return NOTHING
        if score is None and query.column in self._scored:
            return Native.term_query(self._schema, slot, query.value, "freq")
        native = Native.term_query(self._schema, slot, query.value, "basic")
        return Native.const_score_query(native, 1 if score is None else score)

    def _terms(self, query: tree.Terms, slot: str) -> Native:
        values = query.values
        if query.column in self._words:  # these are guesses at what was typed, and most are absent
            values = [value for value in values if self._frequency(slot, value)]
        return self._any_term(slot, values)

    def _any_term(self, slot: str, values: Sequence[tree.Value]) -> Native:
        if len(values) > FEW_TERMS:
            return Native.const_score_query(Native.term_set_query(self._schema, slot, values), 1)
        terms = [(SHOULD, Native.term_query(self._schema, slot, value, "basic")) for value in values]
        return Native.const_score_query(Native.boolean_query(terms), 1) if terms else NOTHING

    def _phrase(self, query: tree.Phrase, slot: str) -> Native:
        if not all(self._frequency(slot, token) for token in query.tokens):
            return NOTHING
        return Native.phrase_query(self._schema, slot, list(query.tokens), query.slop)

    def _phrase_prefix(self, query: tree.PhrasePrefix, slot: str) -> Native:
        """tantivy's own query for this keeps only the first fifty terms."""
        if not all(self._frequency(slot, token) for token in query.tokens):
            return NOTHING
        others = [token for token in query.others if self._frequency(slot, token)]
        begun = self._searcher.terms_with_prefix(slot, query.text, limit=FEW_COMPLETIONS + 1)
        if len(begun) <= FEW_COMPLETIONS:  # each is scaled, so that a rare completion counts no more
            best = self._statistics.best_score
            lasts = [*(term for term, _ in begun), *others]
            phrases = [tree.Phrase(query.column, [*query.tokens, last], query.slop) for last in lasts]
            return self._best(tree.Best([tree.Boost(each, best(query) / best(each)) for each in phrases]))
        last = "|".join([f"{escape(query.text)}.*", *map(escape, others)])
        return Native.regex_phrase_query(self._schema, slot, [*map(escape, query.tokens), last], query.slop)

    def _prefix(self, query: tree.Prefix, slot: str) -> Native:
        if self._statistics.completions(query) == 0:
            return NOTHING
        if query.column in self._words and query.text.isalnum():
            # A range of terms is read in half the time of the automaton below, but only the parser makes one.
            opening = "[" if query.itself else "{"
            return self._parse(f"{slot}:{opening}{query.text} TO {query.text}{LAST_CHARACTER}]", [])
        # No edit allowed: the same terms as a regular expression finds, in a third of the time.
        return Native.fuzzy_term_query(self._schema, slot, query.text, 0, False, True)

    def _fuzzy(self, query: tree.Fuzzy, slot: str) -> Native:
        options = query.distance, query.transpositions, query.prefix
        return Native.fuzzy_term_query(self._schema, slot, query.text, *options)

    def _regexp(self, query: tree.Regexp, slot: str) -> Native:
        lexicon = self._lexicons[slot] if query.piece else None
        if lexicon and (terms := lexicon.containing(query.piece)) is not None:
            matches = matcher(query.pattern)
            return self._terms(tree.Terms(query.column, [term for term in terms if matches(term)]), slot)
        try:
            return Native.regex_query(self._schema, slot, f"(?s){query.pattern}")
        except ValueError:
            raise BadInput(f"The pattern {query.pattern[:80]!r} is too complex. Use fewer repeats.") from None

    def _range(self, query: tree.Range, slot: str) -> Native:
        if number_type := NUMBER_TYPES.get(kind_of(query.column)):
            low: Any = query.low
            high: Any = query.high
            by_terms = number_type == FieldType.Integer and self._spans_few_values(query)
            includes = (query.include_low or low is None, query.include_high or high is None)
            return Native.range_query(self._schema, slot, number_type, low, high, *includes, by_terms)
        return self._keyword_range(query, slot)

    def _keyword_range(self, query: tree.Range, slot: str) -> Native:
        searcher, column = self._searcher, query.column

        def documents(beginning: str) -> int:
            result: Any = searcher.search(self._prefix(tree.Prefix(column, beginning), slot), 1)
            return int(result.count)

        inner, undecided = shortened(query, documents)
        near = (term for beginning in undecided for term, _ in searcher.terms_with_prefix(slot, beginning))
        terms = tree.Terms(column, [term for term in near if query.holds(term)])
        patterns = [tree.Regexp(column, pattern) for pattern in range_patterns(inner)] if inner else []
        return self._compile(tree.Constant(tree.any_of([*patterns, terms]), 1))

    def _spans_few_values(self, query: tree.Range) -> bool:
        """Then reading each value's documents is quicker than reading each document's value."""
        if query.column == SHUFFLE:  # nearly every document has a value of its own
            return False
        low: Any = self._totals(Summary(query.column)).min if query.low is None else query.low
        high: Any = self._totals(Summary(query.column)).max if query.high is None else query.high
        return None not in (low, high) and (high - low) * DOCUMENTS_A_TERM < self._documents

    def _exists(self, query: tree.Exists, slot: str) -> Native:
        return Native.exists_query(slot)

    def _area(self, query: tree.Circle | tree.Box, slot: str) -> Native:
        return self._areas[query]

    def _bool(self, query: tree.Bool) -> Native:
        compile = self._compile
        required = list(map(compile, query.must))
        if query.filter:
            # tantivy would drop a `match_all` here together with its score, so the first filter carries that.
            scores = [required.count(EVERYTHING)] + [0] * (len(query.filter) - 1)
            required = [native for native in required if native is not EVERYTHING]
            required += map(_scoring, map(compile, query.filter), scores)
        if NOTHING in required:
            return NOTHING
        optional = [native for native in map(compile, query.should) if native is not NOTHING]
        minimum = query.minimum or int(bool(query.should) and not required)
        if len(optional) < minimum:
            return NOTHING
        if minimum == len(optional):
            required, optional, minimum = required + optional, [], 0
        if len(required) == 1 and not optional and not query.must_not:
            return required[0]
        if not required and not optional:
            required = [Native.const_score_query(EVERYTHING, 0)]
        clauses = [(MUST, native) for native in required] + [(SHOULD, native) for native in optional]
        if query.must_not:
            clauses += [(MUST_NOT, compile(part)) for part in query.must_not]
        return Native.boolean_query(clauses, minimum)

    def _best(self, query: tree.Best) -> Native:
        options = [native for part in query.queries if (native := self._compile(part)) is not NOTHING]
        if len(options) > 1:
            return Native.disjunction_max_query(options, query.tie_breaker)
        return options[0] if options else NOTHING

    def _boost(self, query: tree.Boost) -> Native:
        native = self._compile(query.query)
        return native if native is NOTHING else Native.boost_query(native, query.factor)

    def _constant(self, query: tree.Constant) -> Native:
        if type(query.query) is tree.Term:  # most of a typed search is these
            return self._term(query.query, query.score)
        return _scoring(self._compile(query.query), query.score)


def _scoring(native: Native, score: float) -> Native:
    return native if native is NOTHING else Native.const_score_query(native, score)


_IN_A_SLOT: dict[type, Callable[[Compiler, Any, str], Native]] = {
    tree.Terms: Compiler._terms,
    tree.Phrase: Compiler._phrase,
    tree.PhrasePrefix: Compiler._phrase_prefix,
    tree.Prefix: Compiler._prefix,
    tree.Fuzzy: Compiler._fuzzy,
    tree.Regexp: Compiler._regexp,
    tree.Range: Compiler._range,
    tree.Exists: Compiler._exists,
    tree.Circle: Compiler._area,
    tree.Box: Compiler._area,
}
_DIRECT: dict[type, Callable[[Compiler, Any], Native]] = {
    tree.Term: Compiler._term,
    tree.Everything: lambda *_: EVERYTHING,
    tree.Nothing: lambda *_: NOTHING,
    tree.Bool: Compiler._bool,
    tree.Best: Compiler._best,
    tree.Boost: Compiler._boost,
    tree.Constant: Compiler._constant,
}
