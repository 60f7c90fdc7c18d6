"""One collection's suggestions: what the indexer writes to, and what a keystroke asks."""

from collections.abc import Iterable, Sequence
from time import monotonic

from inkseek import limits
from inkseek.errors import BadInput, IndexNotReady
from inkseek.schema.definition import Change, Definition, Document
from inkseek.suggest import updates
from inkseek.suggest.collector import Collector
from inkseek.suggest.corrections import Correction
from inkseek.suggest.entries import Suggestion
from inkseek.suggest.filters import Filters, condition
from inkseek.suggest.key_bitmap import KeyBitmap
from inkseek.suggest.lookups import Input
from inkseek.suggest.state import read_state, signature
from inkseek.suggest.stores.base import Store, beginning_with

# Among so many documents, nearly any input is one typo from many words. Their corrections would be noise,
# so only input that matches nothing is corrected, and only in the likeliest ways.
CROWDED = 100_000
# Pinyin with breaks, or after characters, is checked against each text. This bounds the time that takes.
GUESSES = 1000
LAST_GUESSES = 40  # nearly any word that matches nothing could be shortened pinyin


class Index:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._words = KeyBitmap(store)
        self._crowded = False
        self._recount_at = 0.0

    def suggest(
        self,
        definition: Definition,
        text: str,
        size: int = 10,
        filters: Sequence[tuple[str, str]] = (),
        fields: Sequence[str] = (),
    ) -> list[Suggestion]:
        """Each filter is a field and a value, and all must hold. `fields` may be patterns."""
        if not definition.settings.suggest:
            raise BadInput(
                f"{definition.name} has no field to suggest from. Name one with --suggest, "
                f'or PUT {{"suggest": ["FIELD"]}} to /api/{definition.name}/_settings.'
            )
        if not 0 <= size <= limits.SUGGESTION_COUNT:
            raise BadInput(f"size must be between 0 and {limits.SUGGESTION_COUNT}.")
        if len(text) > limits.QUERY_CHARS:
            raise BadInput(f"The query is longer than {limits.QUERY_CHARS} characters.")
        narrowing = None
        if filters:
            conditions = [condition(definition, field, value) for field, value in filters]
            if not all(conditions):
                return []
            narrowing = Filters(self._store, definition, list(filter(None, conditions)))
        typed, collector = Input(text), Collector(self._store, size, narrowing, fields)
        if size and typed.direct:
            collector.take(typed.direct)
        for lookup in typed.indirect:
            if collector.room:
                collector.take([lookup], GUESSES)
        if collector.room:
            self._guess(typed, collector, filtered=bool(filters))
        return collector.suggestions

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

    def _guess(self, typed: Input, collector: Collector, *, filtered: bool) -> None:
        """Takes the input to have typos, or else to be shortened pinyin."""
        crowded = self._is_crowded()
        if crowded and (collector.suggestions or (filtered and self._matches_anything(typed))):
            return
        if typed.is_correctable:
            Correction(typed, collector, self._words, crowded=crowded).run()
        if not collector.suggestions and (shortened := typed.shortened_pinyin()):
            collector.take([shortened], LAST_GUESSES)

    def _matches_anything(self, typed: Input) -> bool:
        return any(self._store.scan([beginning_with(lookup.prefix, 1) for lookup in typed.direct]))

    def _is_crowded(self) -> bool:
        """Asked once in a while, to spare most keystrokes a second read."""
        if monotonic() > self._recount_at:
            self._crowded = read_state(self._store).documents > CROWDED
            self._recount_at = monotonic() + 1
        return self._crowded
