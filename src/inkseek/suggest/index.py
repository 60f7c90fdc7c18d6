"""One collection's suggestions: what the indexer writes to, and what a keystroke asks."""

import re
from collections.abc import Callable, Iterable, Sequence
from time import monotonic

from inkseek import limits
from inkseek.errors import BadInput, IndexNotReady
from inkseek.schema.definition import Change, Definition, Document
from inkseek.search.typed.matching import Guesses, has_synonyms
from inkseek.suggest import updates
from inkseek.suggest.collector import Collector
from inkseek.suggest.corrections import add_corrections
from inkseek.suggest.entries import Suggestion
from inkseek.suggest.filters import Filters, condition
from inkseek.suggest.lookups import Lookup, Lookups, beginning
from inkseek.suggest.state import read_state, signature
from inkseek.suggest.stores.base import SuggestStore, beginning_with
from inkseek.text import compounds, typos
from inkseek.text.fold import fold
from inkseek.text.tokens import has_unspaced

Pairs = Sequence[tuple[str, str]]  # filters, each a field and a value

LARGE = 100_000  # documents
SHORT = 2  # characters
# Pinyin with breaks, or after characters, is checked against each text. This bounds the time that takes,
# and the search engine finds the rest.
CHECKED = 60
CHECKED_LAST = 40  # nearly any word that matches nothing could be shortened pinyin

# With no space, and not of letters and digits both: 500ml is as likely to be written 500 ml.
_is_one_word = re.compile(r"[^\s\d]+|[\d.,]+").fullmatch


class Index:
    def __init__(self, store: SuggestStore) -> None:
        self._store = store
        self._large = False
        self._recount_at = 0.0
        # Words with no correction, whose fallback has not run yet. The thread that sends pages may not run
        # it, and hands the whole request to another. That one need not look for typos again.
        self._uncorrected: set[str] = set()

    def suggest(
        self,
        definition: Definition,
        text: str,
        size: int = 10,
        filters: Pairs = (),
        fields: Sequence[str] = (),
        *,
        scope: Pairs = (),
        fall_back: Callable[[list[Suggestion], Guesses], None] | None = None,
    ) -> list[Suggestion]:
        """All filters must hold, and nothing outside `scope` has any effect. `fields` may be patterns.

        `fall_back` is called to add to a list that has room, if the input may be read in other ways.
        """
        if not definition.settings.suggest:
            raise BadInput(
                f"{definition.name} has no field to suggest from. Name one with --suggest, "
                f'or PUT {{"suggest": ["FIELD"]}} to /api/{definition.name}/_settings.'
            )
        if not 0 <= size <= limits.SUGGESTION_COUNT:
            raise BadInput(f"size must be between 0 and {limits.SUGGESTION_COUNT}.")
        if len(text) > limits.QUERY_CHARS:
            raise BadInput(f"The query is longer than {limits.QUERY_CHARS} characters.")
        typed = Lookups(text)
        if not (collector := self._collect(definition, typed, size, [*scope, *filters], fields)):
            return []
        found = collector.suggestions
        if not collector.room:
            return found

        # Most keystrokes are one word. Where it is too short to be several, or the collection is large,
        # its completions are all that is given.
        stays_here = _is_one_word(text) and (len(text) <= SHORT or self._is_large())
        guesses = Guesses.ALL
        if stays_here and not has_synonyms(definition, text):
            if found or (filters and self._matches(definition, typed, scope)):
                return found
            if text.isalpha() and typos.allowed(text) and not has_unspaced(text):
                if text not in self._uncorrected:
                    self._respell(collector, text)
                guesses = Guesses.NO_SPELLING
            if found:
                return found
        if not found and (shortened := typed.shortened_pinyin()):
            collector.take([shortened], CHECKED_LAST)
        if fall_back:
            if guesses is Guesses.NO_SPELLING and not (filters or scope):
                self._uncorrected.add(text)
            fall_back(found, Guesses.NONE if found else guesses)
            self._uncorrected.discard(text)
        return found

    def position(self, definition: Definition) -> int | None:
        """How much of the log it holds, or None if it must be rebuilt to suit `definition`."""
        try:
            state = read_state(self._store)
        except IndexNotReady:
            return None
        return state.position if state.signature == signature(definition) else None

    def apply(self, definition: Definition, changes: Sequence[Change], position: int) -> None:
        updates.apply(self._store, definition, changes, position)

    def rebuild(self, definition: Definition, documents: Iterable[Document], position: int) -> None:
        with self._store.replace() as draft:
            updates.rebuild(draft, definition, documents, position)

    def verify(self) -> None:
        self._store.verify()

    def drop(self) -> None:
        self._store.drop()

    def _collect(
        self, definition: Definition, typed: Lookups, size: int, filters: Pairs, fields: Sequence[str]
    ) -> Collector | None:
        """The texts that have a run of words beginning with the input. None if no document can pass."""
        narrowing = None
        if filters:
            conditions = [condition(definition, field, value) for field, value in filters]
            if not all(conditions):
                return None
            narrowing = Filters(self._store, definition, list(filter(None, conditions)))
        collector = Collector(self._store, size, narrowing, fields)
        if size and typed.direct:
            collector.take(typed.direct)
        for lookup in typed.indirect:
            if collector.room:
                collector.take([lookup], CHECKED)
        return collector

    def _matches(self, definition: Definition, typed: Lookups, scope: Pairs) -> bool:
        if not scope:
            return self._has_any(typed.direct)
        collector = self._collect(definition, typed, 1, scope, ())
        return bool(collector and collector.suggestions)

    def _has_any(self, lookups: Sequence[Lookup]) -> bool:
        return bool(lookups) and any(self._store.scan([beginning_with(each.prefix, 1) for each in lookups]))

    def _respell(self, collector: Collector, text: str) -> None:
        """Takes one word for two, or else for a typo."""
        word = fold(text)
        halves = [beginning(" ".join(each), "written") for each in compounds.splits(word)]
        if self._has_any(halves):
            collector.take(halves)
        if not collector.suggestions:
            add_corrections(collector, word, is_ascii=text.isascii())

    def _is_large(self) -> bool:
        """Asked once in a while, to spare most keystrokes a second read."""
        if monotonic() > self._recount_at:
            self._large = read_state(self._store).documents > LARGE
            self._recount_at = monotonic() + 1
            self._uncorrected.clear()  # some requests never come back, as their clients have gone
        return self._large
