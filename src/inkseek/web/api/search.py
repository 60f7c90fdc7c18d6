"""Searching and suggesting."""

from collections.abc import Sequence
from time import perf_counter
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType, field

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.app.collection_reader import read_order
from inkseek.errors import BadInput, InkseekError
from inkseek.schema.definition import Source
from inkseek.search.exact import is_costly
from inkseek.search.results import Results
from inkseek.suggest import Suggestion
from inkseek.web.api.access import bearer
from inkseek.web.api.calls import (
    Call,
    Parameters,
    Reply,
    encode,
    failure,
    headers_for,
    listed,
    read_parameters,
    wanted_fields,
)
from inkseek.web.api.operations import operation

Text = Annotated[str, Meta(max_length=limits.QUERY_CHARS, description="What a person typed")]
Count = Annotated[int, Meta(ge=0, le=limits.RESULT_WINDOW)]
Filters = Annotated[
    Sequence[str], Meta(max_length=limits.CLAUSE_COUNT, description="field:value; all must hold")
]
Names = Annotated[Sequence[str], Meta(max_length=limits.FIELD_COUNT, description="Fields, joined by commas")]

PLAIN_HITS = 1000  # a search that reaches deeper is costly


class SuggestParameters(Parameters):
    q: Text = ""
    size: Annotated[int, Meta(ge=0, le=limits.SUGGESTION_COUNT)] = 10
    filter: Filters = ()
    fields: Names = ()


class SearchParameters(Parameters):
    q: Text | UnsetType = UNSET
    size: Count | UnsetType = UNSET
    offset: Count | UnsetType = field(name="from", default=UNSET)
    filter: Filters = ()
    sort: Names = ()
    facets: Names = ()
    source: Names = field(name="_source", default=())


class CountParameters(Parameters):
    q: Text | UnsetType = UNSET
    filter: Filters = ()


class Suggestions(Struct, gc=False):
    suggestions: list[Suggestion]


class Hit(Struct, gc=False, omit_defaults=True):
    index: str = field(name="_index")
    id: str = field(name="_id")
    score: float | None = field(name="_score")
    highlight: dict[str, list[str]]
    source: Source | None = field(name="_source", default=None)
    sort: list[Any] | None = None


class Total(Struct, gc=False):
    value: int
    relation: str = "eq"


class Hits(Struct, gc=False):
    total: Total
    max_score: float | None
    hits: list[Hit]


class Searched(Struct, gc=False, omit_defaults=True):
    took: int
    timed_out: bool
    hits: Hits
    aggregations: dict[str, dict[str, Any]]
    did_you_mean: str | None = None


class Counted(Struct):
    count: int


@operation("GET", "/<collection>/_suggest")
def suggest(call: Call, parameters: SuggestParameters) -> Suggestions:
    """Complete what is being typed."""
    fields = parameters.fields and listed(parameters.fields)
    found = call.reader().suggest(
        parameters.q, size=parameters.size, filters=parameters.filter, fields=fields
    )
    return Suggestions(found)


@operation("GET POST", "/<collection>/_search", body=dict[str, Any] | None)
def search(call: Call, parameters: SearchParameters) -> Searched:
    """Search for what a person typed (`q`), or by a JSON body in the exact query language."""
    started, reader = perf_counter(), call.reader()
    body = call.json()
    if body or (body is not None and parameters.q is UNSET):
        body = _with_parameters(body, parameters)
        _charge(call, is_costly(body))
        results = reader.query(body, filters=parameters.filter)
    else:
        _charge(call, _is_deep(parameters))
        results = reader.search(
            parameters.q or "",
            size=10 if parameters.size is UNSET else parameters.size,
            offset=parameters.offset or 0,
            filters=parameters.filter,
            sort=listed(parameters.sort),
            facets=listed(parameters.facets),
            fields=wanted_fields(parameters.source),
        )
    return _searched(call, results, started)


@operation("GET POST", "/<collection>/_count", body=dict[str, Any] | None)
def count(call: Call, parameters: CountParameters) -> Counted:
    """Count what a search would find."""
    return Counted(
        search(call, SearchParameters(q=parameters.q, filter=parameters.filter, size=0)).hits.total.value
    )


def suggest_quickly(
    inkseek: Inkseek, path: str, query_string: str, authorization: str | None
) -> Reply | None:
    """Answer a request to `_suggest`, unless that could take long, as a filter or a missing index can."""
    name = path[len("/api/") : -len("/_suggest")]
    secret = bearer(authorization)
    key = inkseek.keys.known(secret) if secret else None
    if (secret is not None and not key) or not inkseek.collections.known(name) or "pretty" in query_string:
        return None
    try:
        parameters = read_parameters(SuggestParameters, query_string)
        if parameters.filter:
            return None
        reader = Call(inkseek, name, key).reader()
        found = reader.suggest_quickly(parameters.q, size=parameters.size, fields=listed(parameters.fields))
        return None if found is None else (200, headers_for(key), encode(Suggestions(found)))
    except InkseekError as error:
        return failure(error, headers_for(key))


def _is_deep(parameters: SearchParameters) -> bool:
    return (parameters.offset or 0) > PLAIN_HITS or (parameters.size or 0) > PLAIN_HITS // 10


def _charge(call: Call, is_costly: bool) -> None:
    if is_costly and not (call.key and call.key.scope == "write"):
        call.inkseek.limiter.check(
            "costly queries", call.client, call.inkseek.settings.costly_queries_per_minute
        )


def _with_parameters(body: dict[str, Any], parameters: SearchParameters) -> dict[str, Any]:
    """Elasticsearch's clients put some parts of a request in its query string."""
    if parameters.q is not UNSET or parameters.facets:
        raise BadInput("[q] and [facets] go with no body. Beside a body, use its query and aggs.")
    given: dict[str, Any] = {"size": parameters.size, "from": parameters.offset}
    if parameters.sort:
        given["sort"] = [dict([read_order(each)]) for each in listed(parameters.sort)]
    if parameters.source:
        patterns = wanted_fields(parameters.source)
        given["_source"] = patterns or patterns is None
    return body | {name: value for name, value in given.items() if value is not UNSET}


def _searched(call: Call, results: Results, started: float) -> Searched:
    hits = [Hit(call.name, hit.id, hit.score, hit.highlight, hit.source, hit.sort) for hit in results.hits]
    best = max((hit.score for hit in hits if hit.score is not None), default=None)
    took = round((perf_counter() - started) * 1000)
    return Searched(
        took, False, Hits(Total(results.total), best, hits), results.aggregations, results.did_you_mean
    )
