"""Reads every match, a page at a time. Each page's body says where to resume, so no server keeps state."""

from collections.abc import Mapping
from typing import Any

from inkseek.errors import BadInput
from inkseek.search.exact.options import listed
from inkseek.search.results import Results

Body = dict[str, Any]

FIRST_PAGE_ONLY = ("aggs", "aggregations", "suggest")


def first_page(body: Mapping[str, Any]) -> Body:
    """Its sort ends with the id, so that no two documents tie."""
    for name in ("from", "collapse"):
        if body.get(name):
            raise BadInput(f"`{name}` does not go with a scroll.")
    sort = listed(body.get("sort")) or ["_score"]
    is_unique = sort[-1] in ("_doc", "_id", {"_doc": "asc"}, {"_id": "asc"})
    return {**body, "sort": sort if is_unique else [*sort, "_id"]}


def next_page(body: Body, results: Results) -> Body:
    after = {"search_after": results.hits[-1].sort} if results.hits else {}
    return {name: value for name, value in body.items() if name not in FIRST_PAGE_ONLY} | after
