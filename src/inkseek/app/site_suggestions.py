"""The list in the site's search box: titles, with the reader's language first, then matches in bodies."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal

from msgspec.structs import astuple, replace

from inkseek.app.article_matches import article_matches
from inkseek.app.collection_reader import CollectionReader
from inkseek.app.site_reader import ArticleSuggestion
from inkseek.app.work import Work
from inkseek.articles.model import Card
from inkseek.schema.definition import Definition
from inkseek.schema.paths import project
from inkseek.search.cost import Cost, Output
from inkseek.search.filters import equals
from inkseek.search.narrowing import Narrowing, narrow
from inkseek.search.typed import Typed
from inkseek.suggest import Suggestion

if TYPE_CHECKING:
    from inkseek.app import Inkseek

# Whether the results of a search follow a few titles, or are given in place of titles.
Searching = Literal["never", "fill", "only"]

FEW_TITLES = 4
SNIPPET_CHARS = 90


class BoxSuggestion(ArticleSuggestion, kw_only=True):
    lang: str
    date: date  # tells equal titles apart
    snippet: str = ""  # HTML
    section: str = ""  # the heading that `url` leads to
    loose: bool = False


def for_reader(definition: Definition, typed: Typed, lang: str) -> Typed:
    """The search with this language first."""
    if not lang:
        return typed
    return replace(typed, prefer=[equals(definition, "lang", [lang])], language=lang)


class SiteSuggestions:
    def __init__(
        self,
        app: "Inkseek",
        reader: CollectionReader,
        root: str,
        lang: str,
        filters: Sequence[str],
        fields: Sequence[str],
        narrowing: Narrowing,
    ) -> None:
        """`lang` is a page's language tag, which may be more or less exact than the site's."""
        self._app = app
        self._reader = reader
        self._root = root
        self._lang = _nearest(lang, app.site.current.languages)
        self._filters = filters
        self._fields = fields
        self._narrowing = narrowing

    def prepare(self, text: str, size: int, searching: Searching) -> Work[list[Suggestion]]:
        definition = self._reader.definition
        typed = narrow(definition, Typed(text, size=size, highlight=None), self._filters, self._narrowing)
        typed = for_reader(definition, typed, self._lang)
        if searching == "fill":
            typed = replace(typed, partial=False, semantic=0)

        def estimate() -> Cost:
            once = self._reader.suggestion_cost(text, size, self._fields, self._narrowing)
            titles = once.plus(once)
            if searching == "never":
                return titles
            output = Output(highlighted=[None])
            return titles.plus(self._reader.prepare_find(typed, output).estimate())

        def run() -> list[Suggestion]:
            if not text.strip():
                return []
            if searching == "only":
                return self._search(typed, record=True)
            titles = self._titles(text, size)
            has_enough = len(titles) >= min(FEW_TITLES, size) and not _is_corrected(titles)
            is_letter = len(text.strip()) == 1 and text.isascii()  # it begins a word in nearly every body
            if searching == "never" or has_enough or is_letter:
                return titles
            return _joined(titles, self._search(typed, record=False))[:size]

        return Work(estimate, run)

    def _titles(self, text: str, size: int) -> list[Suggestion]:
        def suggest(*filters: str) -> list[Suggestion]:
            # With any field asked for, equal titles stay apart.
            fields = self._fields or ["lang"]
            return self._reader.suggest(
                text, size=size, filters=[*self._filters, *filters], fields=fields, **self._narrowing
            )

        found = suggest()
        if self._lang and len(found) == size and len(self._app.site.current.languages) > 1:
            found = suggest(f"lang:{self._lang}") + found
        by_id = {each.id: each for each in found}
        cards = sorted(self._app.articles.cards(by_id), key=lambda card: card.lang != self._lang)
        return [self._described(by_id[card.id], card) for card in cards[:size]]

    def _search(self, typed: Typed, *, record: bool) -> list[Suggestion]:
        results = self._reader.find(typed, record=record)
        sources = {hit.id: hit.source or {} for hit in results.hits}
        found: list[Suggestion] = []
        for match in article_matches(self._app, typed.text, results, SNIPPET_CHARS):
            card = match.card
            fields = project(sources[card.id], self._fields, ["body"])
            url = self._root + match.url
            plain = ArticleSuggestion(
                card.id, card.title, match.title, 0, fields, results.did_you_mean, url=url
            )
            section = match.section.text if match.section else ""
            found.append(
                replace(
                    self._described(plain, card), snippet=match.snippet, section=section, loose=match.loose
                )
            )
        return found

    def _described(self, suggestion: Suggestion, card: Card) -> BoxSuggestion:
        *common, url = astuple(suggestion if self._fields else replace(suggestion, fields=None))
        day = card.publish_at.astimezone(self._app.site.current.zone).date()
        return BoxSuggestion(*common, url=url, lang=card.lang, date=day)


def _joined(titles: list[Suggestion], results: list[Suggestion]) -> list[Suggestion]:
    """One list is for one spelling: the typed one if anything has it, and else the titles'."""
    if titles and results and _is_corrected(titles) != _is_corrected(results):
        return results if _is_corrected(titles) else titles
    listed = {each.id for each in titles}
    spelling = (titles or results)[0].did_you_mean if results else None
    return titles + [each for each in results if each.id not in listed and each.did_you_mean == spelling]


def _is_corrected(found: list[Suggestion]) -> bool:
    return bool(found and found[0].did_you_mean)


def _nearest(tag: str, languages: Sequence[str]) -> str:
    """The site's language that is the tag, or else the first with the same beginning: `zh` for `zh-CN`."""
    parts = tag.lower().replace("_", "-").split("-")
    related = [each for each in languages if each.lower().split("-")[0] == parts[0]]
    return next((each for each in related if each.lower().split("-") == parts), related[0] if related else "")
