"""What a reader is shown of an article that a search found: why it matched, and where."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote

from msgspec import Struct

from inkseek.articles.model import Card
from inkseek.articles.sections import section_starts
from inkseek.markup import Heading
from inkseek.search.highlighting import Highlighter
from inkseek.search.results import Hit, Results
from inkseek.text.fold import Span, fold
from inkseek.text.highlight import mark
from inkseek.text.snippets import richest, snippets
from inkseek.text.tokens import STOP_WORDS, scored_tokens, split_words

if TYPE_CHECKING:
    from inkseek.app import Inkseek

FIRST_READ, LONGEST_READ = 800, 6400  # characters. Each read of a text is twice as long as the last.
WIDE_SCRIPTS = ("zh", "ja", "ko")  # languages whose characters take the room of two letters


class ArticleMatch(Struct):
    card: Card
    title: str  # HTML
    snippet: str  # HTML
    section: Heading | None
    loose: bool  # it lacks some of the words

    @property
    def url(self) -> str:
        return f"{self.card.url}#{quote(self.section.id)}" if self.section else self.card.url


def article_matches(app: "Inkseek", text: str, results: Results, snippet_chars: int) -> list[ArticleMatch]:
    """The hits of a search for `text`, in their order."""
    hits = {hit.id: hit for hit in results.hits}
    wanted = _count_words(results.did_you_mean or text)
    highlighter = results.highlighter or Highlighter({})
    return [
        _Matching(hits[card.id], card, toc, highlighter, wanted, snippet_chars).match()
        for card, toc in app.outlines.of(hits)
    ]


class _Place(Struct):
    """Matches that are near enough to each other for one snippet."""

    field: str
    spans: list[Span]
    words: int  # how many of the typed ones it has, together with the title


class _Matching:
    """Reads an article only until a snippet and the title have every word: marking a whole body is slow."""

    def __init__(
        self, hit: Hit, card: Card, toc: Sequence[Heading], highlighter: Highlighter, wanted: int, size: int
    ) -> None:
        self._hit, self._card, self._toc = hit, card, toc
        self._source = hit.source or {}
        self._highlighter = highlighter
        self._wanted = wanted
        self._size = size // 2 if card.lang.partition("-")[0] in WIDE_SCRIPTS else size
        self._in_title = highlighter.spans("title", card.title)
        self._title_words = _marked_words(card.title, self._in_title)

    def match(self) -> ArticleMatch:
        hit, card, source = self._hit, self._card, self._source
        if _count_words(self._title_words) >= self._wanted:  # so it is wanted from its start
            starts, best = [], next(self._places(FIRST_READ), None)
        else:
            starts = section_starts(source.get("body", ""), self._toc)
            best = self._under_heading(starts) or self._best()
        snippet, anchor = escape(card.intro), ""
        if (passage := hit.passage) and (hit.loose or not (best or self._in_title)):
            spans = self._highlighter.spans(passage.field, passage.text)
            snippet, anchor = snippets(passage.text, spans, self._size)[0], passage.anchor
        elif best:
            snippet = snippets(source[best.field], best.spans, self._size)[0]
            if best.field == "body":
                anchor = next((id for start, id in reversed(starts) if start <= best.spans[0][0]), "")
        section = next((heading for heading in self._toc if heading.id == anchor), None)
        return ArticleMatch(card, mark(card.title, self._in_title), snippet, section, hit.loose)

    def _under_heading(self, starts: list[tuple[int, str]]) -> _Place | None:
        """The beginning of the first section whose heading has the words that the title lacks."""
        if not (starts and (find := self._highlighter.finders.get("body"))):
            return None
        offsets = {id: start for start, id in starts}
        for index, spans in find([heading.text for heading in self._toc]).items():
            heading = self._toc[index]
            if heading.id in offsets and self._count(heading.text, spans) >= self._wanted:
                length = max(self._size, len(heading.text))
                return _Place("body", self._spans("body", offsets[heading.id], length), self._wanted)
        return None

    def _best(self) -> _Place | None:
        best = None
        for place in self._places():
            if place.words >= self._wanted:
                return place
            if not best or place.words > best.words:
                best = place
        return best

    def _places(self, reach: int | None = None) -> Iterator[_Place]:
        """The best of each part of each text."""
        for field in ("body", "summary", "subtitle"):
            text = self._source.get(field, "")
            for start, length in _parts(text, reach or len(text)):
                if spans := self._spans(field, start, length):
                    first = richest(text, spans, self._size)[0]
                    spans = [span for span in spans if first <= span[0] < first + self._size]
                    yield _Place(field, spans, self._count(text, spans))

    def _spans(self, field: str, start: int, length: int) -> list[Span]:
        found = self._highlighter.spans(field, self._source[field][start : start + length])
        return [(start + left, start + right) for left, right in found]

    def _count(self, text: str, spans: Sequence[Span]) -> int:
        return _count_words(f"{self._title_words} {_marked_words(text, spans)}")


def _parts(text: str, reach: int) -> Iterator[tuple[int, int]]:
    """The starts, before `reach`, and the lengths of ever longer parts of the text. They are whole lines."""
    start, length = 0, FIRST_READ
    while start < min(reach, len(text)):
        end = text.find("\n", start + length) + 1 or len(text)
        yield start, end - start
        start, length = end, min(2 * length, LONGEST_READ)


def _marked_words(text: str, spans: Sequence[Span]) -> str:
    return " ".join({text[start:end] for start, end in spans})


def _count_words(text: str) -> int:
    """Different ones, without the commonest."""
    words = [word for word in split_words(fold(text)) if word not in STOP_WORDS]
    return len({token for word in words for token in scored_tokens(word)})
