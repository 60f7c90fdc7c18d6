"""The pages for a missing address and for any other failure."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from flask import Response, request

from inkseek.articles.model import Card
from inkseek.errors import InkseekError, NotFound
from inkseek.schema.definition import ARTICLES
from inkseek.search.filters import equals
from inkseek.search.typed import Typed
from inkseek.web.context import current
from inkseek.web.site.responses import html_page, named_language, reader_language

OFFERS = 5
MOST_WORDS = 8


def error_page(error: InkseekError) -> Response:
    if isinstance(error, NotFound):
        return missing_page()
    return html_page("error.html", reader_language(), error.status, error=error)


def missing_page() -> Response:
    lang, words = reader_language(), _words_in(request.path)
    similar: list[Card] = []
    popular: list[Card] = []
    recent: list[Card] = []
    with suppress(InkseekError):  # without these, it is still a 404
        popular = current().recommender.popular(lang, OFFERS)
        recent = [] if popular else current().listings.page(lang, size=OFFERS).cards
        similar = _similar(words, named_language()) if words else []
    return html_page("missing.html", lang, 404, words=words, similar=similar, popular=popular, recent=recent)


def _words_in(path: str) -> str:
    """What the reader seems to have wanted. A missing picture or script says nothing about that."""
    last = PurePosixPath(path.removesuffix("/index.html"))
    if path.startswith("/result/") or re.fullmatch(r"\.(?!html?)[a-z]\w{1,4}", last.suffix):
        return ""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\.html?$", "", last.name)[:100])[:MOST_WORDS])


def _similar(words: str, lang: str | None) -> list[Card]:
    app = current()
    articles = app.collection(ARTICLES)
    filters = [equals(articles.definition, "lang", [lang])] if lang else []
    typed = Typed(words, size=OFFERS, filters=filters, highlight=None, source=("title",))
    return app.articles.cards(hit.id for hit in articles.find(typed, record=False).hits)
