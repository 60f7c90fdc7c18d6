"""The search page, which needs no JavaScript."""

from collections import Counter
from math import ceil

from flask import Blueprint, Response, request
from markupsafe import Markup
from msgspec import Struct

from inkseek import limits
from inkseek.articles.model import Card
from inkseek.schema.definition import ARTICLES
from inkseek.search.columns import value_column
from inkseek.search.exact.patterns import literal
from inkseek.search.filters import equals
from inkseek.search.highlighting import Highlighter
from inkseek.search.query import Regexp
from inkseek.search.results import Results
from inkseek.search.typed import Typed
from inkseek.text.highlight import mark
from inkseek.text.snippets import snippets
from inkseek.web.context import current
from inkseek.web.site.responses import html_page, page_number, reader_language

blueprint = Blueprint("search", __name__)

PAGE_SIZE = 10
LAST_PAGE = limits.RESULT_WINDOW // PAGE_SIZE
SNIPPET_CHARS = 200
TAG_CHOICES = 18


class Found(Struct):
    card: Card
    title: Markup
    snippet: Markup


def result_page() -> int:
    return min(max(page_number(), 1), LAST_PAGE)


def last_page(results: Results) -> int:
    return min(ceil(results.total / PAGE_SIZE), LAST_PAGE)


@blueprint.get("/search")
def search() -> Response:
    asked = {name: request.args.get(name, "").strip() for name in ("q", "tag", "lang", "hl")}
    if not (asked["q"] or asked["tag"]):
        return html_page("search.html", reader_language(), asked=asked)
    articles = current().collection(ARTICLES)
    filters = [equals(articles.definition, "lang", [asked["lang"]])] if asked["lang"] else []
    if tag := asked["tag"][: limits.TAG_CHARS + 1]:  # longer than any, it matches none
        filters.append(Regexp(value_column("tags", "text"), literal(tag, ignore_case=True)))
    typed = Typed(
        asked["q"],
        offset=(result_page() - 1) * PAGE_SIZE,
        size=PAGE_SIZE,
        filters=filters,
        facets={"tags": 5 * TAG_CHOICES},
        highlight=None,
        source=("title", "subtitle", "summary", "body"),
    )
    results = articles.find(typed)
    return html_page(
        "search.html",
        reader_language(),
        asked=asked,
        results=results,
        found=_marked(results),
        tags=_tags(results),
        number=result_page(),
        pages=last_page(results),
    )


def _tags(results: Results) -> list[tuple[str, int]]:
    """As in the tag pages, spellings that differ by case are one tag. It goes by the commonest."""
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for bucket in results.aggregations["tags"]["buckets"]:
        counts[names.setdefault(bucket["key"].lower(), bucket["key"])] += bucket["doc_count"]
    return counts.most_common(TAG_CHOICES)


def _marked(results: Results) -> list[Found]:
    spans = (results.highlighter or Highlighter({})).spans
    sources = {hit.id: hit.source or {} for hit in results.hits}
    found = []
    for card in current().articles.cards(sources):
        snippet = Markup.escape(card.intro)
        for field in ("body", "summary", "subtitle"):
            if matches := spans(field, text := sources[card.id].get(field) or ""):
                snippet = Markup(snippets(text, matches, SNIPPET_CHARS)[0])
                break
        found.append(Found(card, Markup(mark(card.title, spans("title", card.title))), snippet))
    return found
