"""One search as Algolia's clients ask for it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta, Struct

from inkseek import limits
from inkseek.errors import BadInput

FACET_VALUES = 1000  # as many as Algolia gives

Count = Annotated[int, Meta(ge=0, le=limits.RESULT_WINDOW)]
Tag = Annotated[str, Meta(max_length=100)]
Names = Annotated[list[str], Meta(max_length=limits.FIELD_COUNT)]
Groups = list[str | list[str]]  # all must hold; of an inner list, any one
Defaults = Callable[[str], dict[str, Any]]  # the parameters that a collection's settings give

LISTS = ("facets", "attributesToRetrieve", "attributesToHighlight", "attributesToSnippet")
GROUPS = ("facetFilters", "numericFilters", "tagFilters")
# Clients send many parameters that can be ignored, such as `analytics`. Ignoring these would give wrong hits.
UNSUPPORTED = (
    "aroundLatLngViaIP",
    "insidePolygon",
    "restrictSearchableAttributes",
    "similarQuery",
)


class Search(Struct, rename="camel"):
    index_name: str  # a collection, or `collection:field:asc` to sort
    type: Literal["default", "facet"] = "default"
    query: str = ""
    page: Count = 0
    hits_per_page: Count = 20
    offset: Count | None = None
    length: Count | None = None

    filters: Annotated[str, Meta(max_length=100 * limits.CLAUSE_COUNT)] = ""
    facet_filters: Groups = []
    numeric_filters: Groups = []
    tag_filters: Groups = []
    distinct: bool | int | None = None  # None follows the collection's setting

    around_lat_lng: str = ""
    around_radius: float | str = "all"
    inside_bounding_box: str | list[float | str | list[float | str]] = ""
    get_ranking_info: bool = False

    facets: Names = []
    max_values_per_facet: Annotated[int, Meta(ge=0, le=FACET_VALUES)] = 100
    facet: str = ""
    facet_query: Annotated[str, Meta(max_length=limits.QUERY_CHARS)] = ""
    max_facet_hits: Count = 10

    attributes_to_retrieve: Names | None = None
    attributes_to_highlight: Names | None = None
    attributes_to_snippet: Names = []  # each `field` or `field:words`
    highlight_pre_tag: Tag = "<em>"
    highlight_post_tag: Tag = "</em>"
    snippet_ellipsis_text: Tag = "…"

    @property
    def size(self) -> int:
        return self.hits_per_page if self.length is None else self.length

    @property
    def start(self) -> int:
        return self.page * self.size if self.offset is None else self.offset


def read_batch(body: dict[str, Any], defaults: Defaults) -> list[Search]:
    requests = body.get("requests")
    if not isinstance(requests, list) or not all(isinstance(each, dict) for each in requests):
        raise BadInput("`requests` must be a list of searches")
    if len(requests) > limits.BATCHED_SEARCHES:
        raise BadInput(f"One request can hold at most {limits.BATCHED_SEARCHES} searches")
    searches = [read_search(each, defaults) for each in requests]
    if sum(search.size for search in searches) > limits.RESULT_WINDOW:
        raise BadInput(f"One request can ask for at most {limits.RESULT_WINDOW} hits")
    return searches


def read_search(given: dict[str, Any], defaults: Defaults | None = None) -> Search:
    """Parameters come flat, or under `params`: as an object, or from older clients as a query string."""
    nested = given.get("params") or {}
    if isinstance(nested, str):
        nested = {name: _from_query_string(name, text) for name, text in parse_qsl(nested)}
    if not isinstance(nested, dict):
        raise BadInput("`params` must be an object or a query string")
    values = {name: value for name, value in (given | nested).items() if value not in (None, "")}
    if defaults and isinstance(index := values.get("indexName"), str):
        values = defaults(index.partition(":")[0]) | values
    for name in UNSUPPORTED:
        if values.get(name):
            raise BadInput(f"Inkseek does not support the parameter {name}")
    for name in (*LISTS, *GROUPS):
        if isinstance(value := values.get(name), str):
            values[name] = value.split(",") if name in LISTS else [value]
    try:
        return msgspec.convert(values, Search, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"Wrong search parameter: {error}") from None


def _from_query_string(name: str, text: str) -> Any:
    if name in (*LISTS, *GROUPS, *UNSUPPORTED, "insideBoundingBox"):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(text)
    return text
