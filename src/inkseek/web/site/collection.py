"""A page to try any public collection on: suggestions, results, facets and how long they took."""

from time import perf_counter
from typing import Any

from flask import Blueprint, Response, request

from inkseek.errors import NotFound, Unauthorized
from inkseek.schema.definition import Definition
from inkseek.search.filters import parse_filter
from inkseek.search.highlighting import Highlight
from inkseek.search.results import Hit
from inkseek.search.typed import Typed
from inkseek.web.context import current
from inkseek.web.site.assets import PREFIX
from inkseek.web.site.responses import html_page, reader_language
from inkseek.web.site.search import find_page, last_page

blueprint = Blueprint("collection", __name__)

SAMPLE_SIZE = 60
FACETS = 3
FACET_VALUES = 12
LONGEST_VALUE = 40


@blueprint.get(f"{PREFIX}collections/<name>")
def collection_page(name: str) -> Response:
    collection = current().reader(name, anonymous=True)
    try:
        definition = collection.definition
    except Unauthorized:
        raise NotFound("There is no such public collection") from None
    asked = {
        "q": request.args.get("q", ""),
        "filter": request.args.getlist("filter"),
        "hl": request.args.get("hl"),
    }
    sample = collection.find(Typed("", size=SAMPLE_SIZE, highlight=None), record=False).hits
    typed = Typed(
        request.args.get("q", ""),
        filters=tuple(parse_filter(definition, text) for text in request.args.getlist("filter")),
        facets=dict.fromkeys(_categories(definition, sample), FACET_VALUES),
        highlight=Highlight(),
    )
    started = perf_counter()
    results, number = find_page(collection, typed)
    return html_page(
        "collection.html",
        reader_language(),
        milliseconds=(perf_counter() - started) * 1000,
        collection=definition,
        asked=asked,
        results=results,
        number=number,
        pages=last_page(results),
    )


def _categories(definition: Definition, sample: list[Hit]) -> list[str]:
    """The fields that make good facets: those whose values are short, and repeat in a sample."""

    def is_category(field: str) -> bool:
        held: list[Any] = [(hit.source or {}).get(field) for hit in sample]
        values = [
            str(each) for value in held if value for each in (value if isinstance(value, list) else [value])
        ]
        return bool(values) and len(set(values)) * 2 <= len(values) and max(map(len, values)) <= LONGEST_VALUE

    candidates = [field for field, type in definition.fields.items() if type in ("text", "keyword", "long")]
    return [field for field in candidates if field != definition.settings.weight and is_category(field)][
        :FACETS
    ]
