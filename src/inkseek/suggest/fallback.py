"""Fills a list of suggestions that has room from the search engine, which finds words in any order."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from inkseek.schema.coercion import to_text
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.schema.paths import project, values
from inkseek.search.columns import ID
from inkseek.search.distinct import distinct_field
from inkseek.search.engine import Found, IndexSearcher, Plan
from inkseek.search.fields import as_indexed
from inkseek.search.highlighting import Highlighter
from inkseek.search.query import Best, Constant, Query, Terms, narrowed
from inkseek.search.result_options import sort_keys
from inkseek.search.results import Hit, Results
from inkseek.search.typed import Typed
from inkseek.search.typed.highlights import highlighter_for
from inkseek.search.typed.matching import Guesses, Matcher
from inkseek.search.typed.profile import profile_of
from inkseek.search.typed.ranking import Ranked
from inkseek.suggest.entries import Suggestion
from inkseek.suggest.records import weight_of
from inkseek.text.fold import Span
from inkseek.text.highlight import mark

SPARE = 2  # documents fetched for each place in the list, since equal texts collapse
LEADING_SCORE = 1e9  # more than any words score


class Fallback(NamedTuple):
    request: Typed  # its text, size, filters, sort and `distinct`
    guesses: Guesses
    leading: Sequence[str] = ()  # the ids of documents that come first, in this order, if they pass

    def search(self, index: IndexSearcher, definition: Definition, scope: Sequence[Query]) -> Results:
        """The documents whose suggest fields have every word. Nothing outside `scope` is seen."""
        request, definition = self.request, as_indexed(definition, index)
        profile = profile_of(definition.visible, names_only=True)
        matcher = Matcher(index, profile, request.text, scope)
        if not (matcher.typed.words or matcher.typed.phrases):
            return Results(0, [])

        order = [key.order for key in sort_keys(definition, request.sort)]
        distinct, leading = distinct_field(definition, request.distinct), Terms(ID, self.leading)

        def run(ranked: Ranked) -> Found:
            query = Best([ranked.query, Constant(leading, LEADING_SCORE)]) if self.leading else ranked.query
            query = narrowed(query, [*scope, *request.filters])
            is_weighted = profile.is_weighted and not order
            plan = Plan(query, 0, SPARE * request.size, order, weighted=is_weighted, distinct=distinct)
            return index.search(replace(plan, exact_up_to=0))

        _, found, _ = matcher.first_that_finds(run, self.guesses, filtered=bool(request.filters))
        if self.leading and not order:
            ranks = {id: rank for rank, id in enumerate(self.leading)}
            found.matches.sort(key=lambda match: ranks.get(match.id, len(ranks)))
        hits = [
            Hit(match.id, match.score, match.source, distance=match.distance, variants=match.variants)
            for match in found.matches
        ]
        highlighter = highlighter_for(profile, matcher.typed) if hits else None
        return Results(found.total, hits, {}, matcher.typed.corrected_text, highlighter)

    def fill(
        self, found: list[Suggestion], results: Results, definition: Definition, fields: Sequence[str]
    ) -> None:
        """Adds one suggestion for each hit whose document and text are not in the list yet."""
        ids, texts = {each.id for each in found}, {each.text for each in found}
        letters = sum(map(str.isalnum, self.request.text))
        left_out = ["body"] if definition.uid == ARTICLES else []
        for hit in results.hits:
            if len(found) >= self.request.size:
                return
            if hit.id in ids or not (hit.source and results.highlighter):
                continue
            text, spans = _matched_text(hit.source, definition, results.highlighter, letters)
            if text and (fields or text not in texts):
                texts.add(text)
                shown = project(hit.source, fields, left_out) if fields else None
                weight = weight_of(definition, values(hit.source, definition.settings.weight or ""))
                marked, corrected = mark(text, spans), results.did_you_mean
                found.append(
                    Suggestion(hit.id, text, marked, weight, shown, corrected, hit.distance, hit.variants)
                )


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
