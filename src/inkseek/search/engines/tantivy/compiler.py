"""Compiles the query tree to tantivy's queries."""

from collections.abc import Callable, Mapping
from typing import Any

import tantivy
from tantivy import FieldType, Occur
from tantivy import Query as Native

from inkseek.errors import BadInput
from inkseek.search import query as tree
from inkseek.search.columns import Kind, kind_of
from inkseek.search.engines.tantivy.keyword_ranges import range_patterns

NOTHING = Native.empty_query()
EVERYTHING = Native.all_query()
MUST, SHOULD, MUST_NOT = Occur.Must, Occur.Should, Occur.MustNot
NUMBER_TYPES = {Kind.LONG: FieldType.Integer, Kind.DOUBLE: FieldType.Float}


class Compiler:
    def __init__(self, schema: tantivy.Schema, slots: Mapping[tree.Column, str]) -> None:
        self._schema = schema
        self._slots = slots
        self._scored = {column for column in slots if kind_of(column) == Kind.TOKENS}

    def compile(self, query: tree.Query) -> Native:
        if (leaf := _LEAVES.get(type(query))) is None:
            return _BRANCHES[type(query)](self, query)
        slot = self._slots.get(query.column)  # type: ignore[attr-defined]
        return leaf(self, query, slot) if slot else NOTHING

    def _term(self, query: tree.Term, slot: str) -> Native:
        if query.column in self._scored:
            return Native.term_query(self._schema, slot, query.value, "freq")
        return Native.const_score_query(Native.term_query(self._schema, slot, query.value, "basic"), 1)

    def _terms(self, query: tree.Terms, slot: str) -> Native:
        return Native.const_score_query(Native.term_set_query(self._schema, slot, query.values), 1)

    def _phrase(self, query: tree.Phrase, slot: str) -> Native:
        return Native.phrase_query(self._schema, slot, list(query.tokens), query.slop)

    def _prefix(self, query: tree.Prefix, slot: str) -> Native:
        # No edit allowed: the same terms as a regular expression finds, in a third of the time.
        return Native.fuzzy_term_query(self._schema, slot, query.text, 0, False, True)

    def _fuzzy(self, query: tree.Fuzzy, slot: str) -> Native:
        return Native.fuzzy_term_query(self._schema, slot, query.text, query.distance, query.transpositions)

    def _regexp(self, query: tree.Regexp, slot: str) -> Native:
        try:
            return Native.regex_query(self._schema, slot, f"(?s){query.pattern}")
        except ValueError:
            raise BadInput(f"The pattern {query.pattern[:80]!r} is too complex. Use fewer repeats.") from None

    def _range(self, query: tree.Range, slot: str) -> Native:
        if number_type := NUMBER_TYPES.get(kind_of(query.column)):
            low: Any = query.low
            high: Any = query.high
            includes = (query.include_low or low is None, query.include_high or high is None)
            return Native.range_query(self._schema, slot, number_type, low, high, *includes)
        patterns = [tree.Regexp(query.column, pattern) for pattern in range_patterns(query)]
        return self.compile(tree.Constant(tree.any_of(patterns), 1))

    def _exists(self, query: tree.Exists, slot: str) -> Native:
        return Native.exists_query(slot)

    def _bool(self, query: tree.Bool) -> Native:
        compile = self.compile
        required = [compile(part) for part in query.must]
        if query.filter:
            required += [Native.const_score_query(compile(part), 0) for part in query.filter]
        optional = [native for part in query.should if (native := compile(part)) is not NOTHING]
        minimum = query.minimum or int(bool(query.should) and not required)
        if len(optional) < minimum or NOTHING in required:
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
        options = [native for part in query.queries if (native := self.compile(part)) is not NOTHING]
        return Native.disjunction_max_query(options, query.tie_breaker) if options else NOTHING

    def _boost(self, query: tree.Boost) -> Native:
        native = self.compile(query.query)
        return native if native is NOTHING else Native.boost_query(native, query.factor)

    def _constant(self, query: tree.Constant) -> Native:
        native = self.compile(query.query)
        return native if native is NOTHING else Native.const_score_query(native, query.score)


_LEAVES: dict[type, Callable[[Compiler, Any, str], Native]] = {
    tree.Term: Compiler._term,
    tree.Terms: Compiler._terms,
    tree.Phrase: Compiler._phrase,
    tree.Prefix: Compiler._prefix,
    tree.Fuzzy: Compiler._fuzzy,
    tree.Regexp: Compiler._regexp,
    tree.Range: Compiler._range,
    tree.Exists: Compiler._exists,
}
_BRANCHES: dict[type, Callable[[Compiler, Any], Native]] = {
    tree.Everything: lambda *_: EVERYTHING,
    tree.Nothing: lambda *_: NOTHING,
    tree.Bool: Compiler._bool,
    tree.Best: Compiler._best,
    tree.Boost: Compiler._boost,
    tree.Constant: Compiler._constant,
}
