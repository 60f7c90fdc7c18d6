"""Completes what is being typed: from the suggestion index first, and then from the search engine."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from inkseek import limits
from inkseek.app.collection_access import CollectionAccess, several
from inkseek.errors import IndexNotReady, Unavailable
from inkseek.schema.definition import Definition
from inkseek.search.fields import find_field
from inkseek.search.filters import split_filter
from inkseek.search.narrowing import Narrowing, is_empty, narrow
from inkseek.search.typed import Typed
from inkseek.search.typed.matching import Guesses
from inkseek.suggest import Suggestion
from inkseek.suggest.fallback import SPARE, Fallback


class Completion(Struct, frozen=True, gc=False):
    """A request for suggestions."""

    text: str
    size: int
    filters: Sequence[str]
    fields: Sequence[str]
    narrowing: Narrowing | None = None
    may_search: bool = True

    def typed(self, definition: Definition) -> Typed:
        return narrow(definition, Typed(self.text, size=self.size), self.filters, self.narrowing or {})


class _NeedsSearch(Exception):
    pass


class SuggestionReader(CollectionAccess):
    def suggest(
        self,
        text: str,
        *,
        size: int = 10,
        filters: Sequence[str] = (),
        fields: Sequence[str] = (),
        **narrowing: Unpack[Narrowing],
    ) -> list[Suggestion]:
        """Complete what is being typed. `fields` names those to return with each suggestion."""
        request = Completion(
            text, size, several(filters), several(fields), None if is_empty(narrowing) else narrowing
        )
        return self._when_ready(lambda whole: self._complete(whole, request))

    def suggest_quickly(self, text: str, *, size: int, fields: Sequence[str]) -> list[Suggestion] | None:
        """As `suggest`, or None if that could take long. The thread that sends pages calls this."""
        if self._fixed or self._where:
            return None
        try:
            return self._complete(self._whole, Completion(text, size, (), fields, may_search=False))
        except (IndexNotReady, _NeedsSearch):
            return None

    def _complete(self, whole: Definition, request: Completion) -> list[Suggestion]:
        definition, fields = self._seen(whole), request.fields
        if request.narrowing or self._where or whole.settings.distinct:
            found = self._complete_narrowed(whole, request)
        else:
            found = self._complete_plainly(whole, request, partial(self._fall_back, whole, request))
        if fields and (definition.settings.returned is not None or definition is not whole):
            for each in found:
                each.fields = self._shown(whole, each.fields or {})
        if self._hides_weight(whole):
            for each in found:
                each.weight = 0
        return found

    def _complete_plainly(
        self,
        whole: Definition,
        request: Completion,
        fall_back: Callable[[list[Suggestion], Guesses], None] | None,
    ) -> list[Suggestion]:
        """What the suggestion index holds for the text, and then what `fall_back` adds."""
        index, definition = self._app.suggest_engine.index(whole.uid), self._seen(whole)
        pairs = [split_filter(definition, each) for each in request.filters] if request.filters else ()
        if definition is not whole:
            if index.position(whole) is None:  # it may still suggest from a field that is hidden now
                raise IndexNotReady("The suggestions are being built anew. Try again in a moment.")
            pairs = [(name if find_field(definition, name) else "", value) for name, value in pairs]
        fixed = [split_filter(whole, each) for each in self._fixed] if self._fixed else ()
        return index.suggest(
            whole, request.text, request.size, pairs, request.fields, scope=fixed, fall_back=fall_back
        )

    def _fall_back(
        self, whole: Definition, request: Completion, found: list[Suggestion], guesses: Guesses
    ) -> None:
        if not request.may_search:
            raise _NeedsSearch
        with suppress(Unavailable):  # the prefixes still answer
            self._fill(whole, Fallback(request.typed(self._seen(whole)), guesses), request.fields, found)

    def _complete_narrowed(self, whole: Definition, request: Completion) -> list[Suggestion]:
        """Only the search engine knows ranges, places and groups. The top lists still give the order."""
        if not request.may_search:
            raise _NeedsSearch
        typed = request.typed(self._seen(whole))
        size = max(request.size, min(SPARE * request.size, limits.SUGGESTION_COUNT))
        leading = self._complete_plainly(whole, replace(request, size=size), None)
        found: list[Suggestion] = []
        ids = [each.id for each in leading if not each.did_you_mean]
        try:
            self._fill(whole, Fallback(typed, Guesses.ALL, ids), request.fields, found)
        except Unavailable as error:
            if request.narrowing or self._where or isinstance(error, IndexNotReady):
                raise
            return leading[: request.size]  # the prefixes still answer, variants and all
        return found

    def _fill(
        self, whole: Definition, fallback: Fallback, fields: Sequence[str], found: list[Suggestion]
    ) -> None:
        index, definition, scope = self._open(whole)
        fallback.fill(
            found, self._search_within(fallback.search, index, definition, scope), definition, fields
        )
