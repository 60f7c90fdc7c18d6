"""The search page, which needs no JavaScript."""

from collections import Counter
from math import ceil

from flask import Blueprint, Response, request
from markupsafe import Markup
from msgspec.structs import replace

from inkseek import limits
from inkseek.app.article_matches import article_matches
from inkseek.app.collection_reader import CollectionReader
from inkseek.app.site_suggestions import for_reader
from inkseek.schema.definition import ARTICLES
from inkseek.search.columns import value_column
from inkseek.search.exact.patterns import literal
from inkseek.search.filters import equals
from inkseek.search.query import Regexp
from inkseek.search.results import Results
from inkseek.search.typed import Typed
from inkseek.web.context import current
from inkseek.web.site.responses import html_page, page_number, reader_language

blueprint = Blueprint("search", __name__)

PAGE_SIZE = 10
LAST_PAGE = limits.RESULT_WINDOW // PAGE_SIZE
SNIPPET_CHARS = 200
TAG_CHOICES = 18


def find_page(reader: CollectionReader, typed: Typed) -> tuple[Results, int]:
    """The page that the request asks for, or the last one if there are fewer, and its number."""

    def find(number: int) -> Results:
        page = replace(typed, offset=(number - 1) * PAGE_SIZE, size=PAGE_SIZE)
        return reader.find(page, record=number == asked)

    asked = min(max(page_number(), 1), LAST_PAGE)
    results = find(asked)
    number = min(asked, max(last_page(results), 1))
    return (results if number == asked else find(number)), number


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
    typed = Typed(asked["q"], filters=filters, facets={"tags": 5 * TAG_CHOICES}, highlight=None)
    lang = reader_language()
    results, number = find_page(articles, for_reader(articles.definition, typed, lang))
    found = article_matches(current(), asked["q"], results, SNIPPET_CHARS)
    for match in found:
        match.title, match.snippet = Markup(match.title), Markup(match.snippet)
    return html_page(
        "search.html",
        lang,
        asked=asked,
        results=results,
        found=found,
        tags=_tags(results),
        number=number,
        pages=last_page(results),
    )


def _tags(results: Results) -> list[tuple[str, int]]:
    """As in the tag pages, spellings that differ by case are one tag. It goes by the commonest."""
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for bucket in results.aggregations["tags"]["buckets"]:
        counts[names.setdefault(bucket["key"].lower(), bucket["key"])] += bucket["doc_count"]
    return counts.most_common(TAG_CHOICES)
