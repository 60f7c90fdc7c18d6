"""Fills a list of suggestions that has room from the search engine, which finds words in any order."""

from collections.abc import Sequence
from typing import NamedTuple

from inkseek.schema.coercion import to_text
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.schema.paths import project, values
from inkseek.search.engine import Found, Plan, Reading
from inkseek.search.fields import as_indexed
from inkseek.search.highlighting import Highlighter
from inkseek.search.query import Query, narrowed
from inkseek.search.results import Hit, Results
from inkseek.search.typed.highlights import highlighter_for
from inkseek.search.typed.matching import Guesses, Matcher
from inkseek.search.typed.profile import profile_of
from inkseek.search.typed.ranking import Ranked
from inkseek.suggest.entries import Suggestion
from inkseek.suggest.records import weight_of
from inkseek.text.fold import Span
from inkseek.text.highlight import mark

SPARE = 2  # documents fetched for each place in the list, since equal texts collapse


class Fallback(NamedTuple):
    text: str
    size: int
    filters: Sequence[Query]
    guesses: Guesses

    def search(self, index: Reading, definition: Definition, scope: Sequence[Query]) -> Results:
        """The documents whose suggest fields have every word. Nothing outside `scope` is seen."""
        profile = profile_of(as_indexed(definition, index), names_only=True)
        matcher = Matcher(index, profile, self.text, scope)
        if not (matcher.typed.words or matcher.typed.phrases):
            return Results(0, [])

        def run(ranked: Ranked) -> Found:
            query = narrowed(ranked.query, [*scope, *self.filters])
            return index.search(Plan(query, size=SPARE * self.size, weighted=profile.is_weighted))

        _, found, _ = matcher.first_that_finds(run, self.guesses, filtered=bool(self.filters))
        hits = [Hit(match.id, match.score, match.source) for match in found.matches]
        highlighter = highlighter_for(profile, matcher.typed) if hits else None
        return Results(found.total, hits, {}, matcher.typed.corrected_text, highlighter)

    def fill(
        self, found: list[Suggestion], results: Results, definition: Definition, fields: Sequence[str]
    ) -> None:
        """Adds one suggestion for each hit whose document and text are not in the list yet."""
        ids, texts = {each.id for each in found}, {each.text for each in found}
        letters = sum(map(str.isalnum, self.text))
        hidden = ["body"] if definition.uid == ARTICLES else []
        for hit in results.hits:
            if len(found) >= self.size:
                return
            if hit.id in ids or not (hit.source and results.highlighter):
                continue
            text, spans = _matched_text(hit.source, definition, results.highlighter, letters)
            if text and (fields or text not in texts):
                texts.add(text)
                shown = project(hit.source, fields, hidden) if fields else None
                weight = weight_of(definition, values(hit.source, definition.settings.weight or ""))
                found.append(Suggestion(hit.id, text, mark(text, spans), weight, shown, results.did_you_mean))


def _matched_text(
    source: Source, definition: Definition, highlighter: Highlighter, letters: int
) -> tuple[str, list[Span]]:
    """The value that matches all of the input. Where its words are in several, the first field's best."""
    first: tuple[str, list[Span]] | None = None
    for field in definition.settings.suggest:
        if not (texts := list(map(to_text, values(source, field)))):
            continue
        matched = highlighter.finders[field](texts) if field in highlighter.finders else {}
        lengths = {index: sum(end - start for start, end in spans) for index, spans in matched.items()}
        best = max(lengths, key=lengths.__getitem__, default=0)
        choice = texts[best], matched.get(best, [])
        if lengths.get(best, 0) >= letters:
            return choice
        first = first if first and (first[1] or not matched) else choice
    return first or ("", [])
