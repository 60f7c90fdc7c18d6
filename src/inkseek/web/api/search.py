"""Searching and suggesting."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from time import perf_counter
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, field
from msgspec.structs import asdict, replace

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.app.collection_reader import read_order
from inkseek.app.site_suggestions import Searching, SiteSuggestions
from inkseek.app.work import Work
from inkseek.errors import BadInput, InkseekError
from inkseek.schema.definition import ARTICLES, Source
from inkseek.search.exact.scrolling import first_page, next_page
from inkseek.search.narrowing import Narrowing
from inkseek.search.results import Completed, Excerpt, Results
from inkseek.suggest import Suggestion
from inkseek.web.api.budget import Budget
from inkseek.web.api.calls import Call
from inkseek.web.api.operations import operation
from inkseek.web.api.replies import Reply, encode, headers_for
from inkseek.web.api.requests import Parameters, Request, listed, read_parameters, wanted_fields

Text = Annotated[str, Meta(max_length=limits.QUERY_CHARS, description="What a person typed")]
Count = Annotated[int, Meta(ge=0, le=limits.RESULT_WINDOW)]
Filters = Annotated[
    Sequence[str], Meta(max_length=limits.CLAUSE_COUNT, description="field:value; all must hold")
]
Names = Annotated[Sequence[str], Meta(max_length=limits.FIELD_COUNT, description="Fields, joined by commas")]
Share = Annotated[float, Meta(ge=0, le=1, description="How much meaning counts, beside the words")]
Where = Annotated[str, Meta(description="A condition, such as: price < 50 AND (brand:Apple OR brand:Sony)")]

NO_BUDGET = Budget(applies=False)
ONE_SHARD = {"total": 1, "successful": 1, "skipped": 0, "failed": 0}  # a reply is never partial
QUICK_FIELDS = 100  # returned with all the suggestions of one reply


class NarrowingParameters(Parameters):
    filter: Filters = ()
    where: Where = ""
    near: Annotated[str, Meta(description="latitude,longitude: the nearest come first")] = ""
    radius: Annotated[str, Meta(description="Only within this distance of near: metres, or as in 5km")] = ""
    distinct: (
        Annotated[str, Meta(description="One hit for each value of this field. Empty is off")] | None
    ) = None

    @property
    def narrowing(self) -> Narrowing:
        return Narrowing(where=self.where, near=self.near, radius=self.radius, distinct=self.distinct)


class SuggestParameters(NarrowingParameters):
    q: Text = ""
    size: Annotated[int, Meta(ge=0, le=limits.SUGGESTION_COUNT)] = 10
    fields: Names = ()
    lang: Annotated[str, Meta(max_length=100, description="For articles: this language comes first")] = ""
    search: Annotated[Searching, Meta(description="For articles: when to give a search's results")] = "never"

    @property
    def is_for_site(self) -> bool:
        return bool(self.lang) or self.search != "never"


class SearchParameters(NarrowingParameters):
    q: Text | UnsetType = UNSET
    size: Count | UnsetType = UNSET
    offset: Count | UnsetType = field(name="from", default=UNSET)
    sort: Names = ()
    facets: Names = ()
    source: Names = field(name="_source", default=())
    includes: Names = field(name="_source_includes", default=())
    excludes: Names = field(name="_source_excludes", default=())
    scroll: Annotated[str, Meta(description="Any length of time, to get a _scroll_id for the next page")] = ""
    track_total_hits: Annotated[
        str, Meta(pattern="^(true|false|-?[0-9]{1,10})?$", description="true, or how many hits to count")
    ] = ""
    semantic: Share | None = None
    preference: str = ""  # these three tune Elasticsearch's shards. A reply here is always whole.
    request_cache: bool = False
    timeout: str = ""

    @property
    def tracked(self) -> bool | int | None:
        given = self.track_total_hits
        return given == "true" if given in ("true", "false") else int(given) if given else None


class CountParameters(NarrowingParameters):
    q: Text | UnsetType = UNSET
    semantic: Share | None = None


class SimilarParameters(Parameters):
    size: Annotated[int, Meta(ge=0, le=limits.SIMILAR_COUNT)] = 10
    filter: Filters = ()
    where: Where = ""
    source: Names = field(name="_source", default=())


class Suggestions(Struct, gc=False, omit_defaults=True):
    suggestions: list[Suggestion]
    did_you_mean: str | None = None

    def __post_init__(self) -> None:
        self.did_you_mean = self.suggestions[0].did_you_mean if self.suggestions else None


class Hit(Struct, gc=False, omit_defaults=True):
    index: str = field(name="_index")
    id: str = field(name="_id")
    score: float | None = field(name="_score")
    highlight: dict[str, list[str]]
    source: Source | None = field(name="_source", default=None)
    sort: list[Any] | None = None
    loose: bool = field(name="_loose", default=False)
    passage: Excerpt | None = field(name="_passage", default=None)
    distance: float | None = field(name="_distance", default=None)
    variants: int | None = field(name="_variants", default=None)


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
    shards: dict[str, int] = field(name="_shards")
    did_you_mean: str | None = None
    suggest: dict[str, list[dict[str, Any]]] | None = None
    scroll_id: str | None = field(name="_scroll_id", default=None)
    status: int | None = None  # only among the replies of `_msearch`


class Scroll(Struct, array_like=True):
    """A scroll id is the whole request for the next page. It gives no right: each page checks the key."""

    name: str
    body: dict[str, Any]
    filters: Filters
    where: Where

    def encode(self) -> str:
        return urlsafe_b64encode(encode(self)).decode()

    @classmethod
    def decode(cls, id: str) -> "Scroll":
        try:
            return msgspec.json.decode(urlsafe_b64decode(id), type=cls)
        except (ValueError, RecursionError):
            raise BadInput("[scroll_id] is not one that a search here gave") from None


class Counted(Struct):
    count: int


@operation("GET", "/<collection>/_suggest", engine="suggest")
def suggest(call: Call, parameters: SuggestParameters) -> Work[Suggestions]:
    """Complete what is being typed."""
    reader, size, fields = call.reader(), parameters.size, listed(parameters.fields)
    if parameters.is_for_site:
        if call.name != ARTICLES:
            raise BadInput("[lang] and [search] are for the site's collection, articles.")
        site = SiteSuggestions(
            call.inkseek,
            reader,
            call.request.root,
            parameters.lang,
            parameters.filter,
            fields,
            parameters.narrowing,
        )
        return site.prepare(parameters.q, size, parameters.search).then(Suggestions)
    return Work(
        lambda: reader.suggestion_cost(parameters.q, size, fields, parameters.narrowing),
        lambda: Suggestions(
            reader.suggest(
                parameters.q, size=size, filters=parameters.filter, fields=fields, **parameters.narrowing
            )
        ),
    )


def suggest_quickly(inkseek: Inkseek, request: Request) -> Reply | None:
    """Answer a plain keystroke at once. None sends anything else, an error included, the usual way."""
    name, secret = request.path[len("/api/") : -len("/_suggest")], request.secret
    key = inkseek.keys.known(secret) if secret else None
    if (
        (secret is not None and not key)
        or not inkseek.collections.known(name)
        or "pretty" in request.query_string
    ):
        return None
    try:
        parameters = read_parameters(SuggestParameters, request.query_string)
        size, fields = parameters.size, parameters.fields and listed(parameters.fields)
        is_narrowed = parameters.filter or parameters.where or parameters.near or parameters.radius
        if is_narrowed or parameters.distinct is not None or parameters.is_for_site:
            return None
        if size * len(fields) > QUICK_FIELDS:
            return None
        reader = Call(inkseek, request, name, key, NO_BUDGET).reader()
        found = reader.suggest_quickly(parameters.q, size=size, fields=fields)
    except InkseekError:
        return None
    if found is None or len(body := encode(Suggestions(found))) > limits.REPLY_BYTES:
        return None
    return 200, headers_for(key), body


@operation("GET POST", "/<collection>/_search", body=dict[str, Any] | None, engine="search")
def search(call: Call, parameters: SearchParameters) -> Work[Searched]:
    """Search for what a person typed (`q`), by a JSON body in the exact query language, or by both."""
    started, reader = perf_counter(), call.reader()
    body = call.json()
    if parameters.scroll:
        if parameters.q is not UNSET or parameters.near or parameters.radius or parameters.distinct:
            raise BadInput("[scroll] goes with a body, and not with [q], [near] or [distinct].")
        page = first_page(_with_parameters(body or {}, parameters))
        return scrolled(call, Scroll(call.name, page, parameters.filter, parameters.where))
    if body or parameters.includes or parameters.excludes or (body is not None and parameters.q is UNSET):
        work = reader.prepare_query(
            _with_parameters(body or {}, parameters),
            text=None if parameters.q is UNSET else parameters.q,
            filters=parameters.filter,
            semantic=parameters.semantic,
            **parameters.narrowing,
        )
    else:
        work = reader.prepare_search(
            parameters.q or "",
            size=10 if parameters.size is UNSET else parameters.size,
            offset=parameters.offset or 0,
            filters=parameters.filter,
            sort=listed(parameters.sort),
            facets=listed(parameters.facets),
            fields=wanted_fields(parameters.source),
            semantic=parameters.semantic,
            track_total_hits=parameters.tracked,
            **parameters.narrowing,
        )
    return work.then(lambda results: searched(call.name, results, started))


@operation("GET POST", "/<collection>/_count", body=dict[str, Any] | None, engine="search")
def count(call: Call, parameters: CountParameters) -> Work[Counted]:
    """Count what a search would find."""
    work = search(call, SearchParameters(**asdict(parameters), size=0, track_total_hits="true"))
    return work.then(lambda searched: Counted(searched.hits.total.value))


@operation("GET", "/<collection>/_similar/<path:id>", engine="search")
def similar(call: Call, parameters: SimilarParameters, id: str) -> Work[Searched]:
    """Find the documents that are most like one."""
    started, fields = perf_counter(), wanted_fields(parameters.source)
    work = call.reader().prepare_similar(
        id, size=parameters.size, filters=parameters.filter, fields=fields, where=parameters.where
    )
    return work.then(lambda results: searched(call.name, results, started))


def scrolled(call: Call, scroll: Scroll) -> Work[Searched]:
    started, reader = perf_counter(), call.reader(scroll.name)

    def reply(results: Results) -> Searched:
        following = replace(scroll, body=next_page(scroll.body, results))
        return replace(searched(scroll.name, results, started), scroll_id=following.encode())

    return reader.prepare_query(scroll.body, filters=scroll.filters, where=scroll.where).then(reply)


def _with_parameters(body: dict[str, Any], parameters: SearchParameters) -> dict[str, Any]:
    """Elasticsearch's clients put some parts of a request in its query string."""
    if parameters.facets:
        raise BadInput("[facets] goes with no body. Beside a body, use its aggs.")
    given: dict[str, Any] = {"size": parameters.size, "from": parameters.offset}
    if parameters.tracked is not None:
        given["track_total_hits"] = parameters.tracked
    if parameters.sort:
        given["sort"] = [dict([read_order(each)]) for each in listed(parameters.sort)]
    if parameters.source:
        patterns = wanted_fields(parameters.source)
        given["_source"] = patterns or patterns is None
    if parameters.includes or parameters.excludes:
        included = wanted_fields([*parameters.source, *parameters.includes])
        given["_source"] = {"includes": included or [], "excludes": listed(parameters.excludes)}
    return body | {name: value for name, value in given.items() if value is not UNSET}


def searched(name: str, results: Results, started: float) -> Searched:
    hits = [
        Hit(
            name,
            hit.id,
            hit.score,
            hit.highlight,
            hit.source,
            hit.sort,
            hit.loose,
            hit.passage,
            hit.distance,
            hit.variants,
        )
        for hit in results.hits
    ]
    best = max((hit.score for hit in hits if hit.score is not None), default=None)
    took = round((perf_counter() - started) * 1000)
    suggested = {key: [_completed(name, each)] for key, each in results.suggest.items()} or None
    found = Hits(Total(results.total, "eq" if results.total_is_exact else "gte"), best, hits)
    return Searched(took, False, found, results.aggregations, ONE_SHARD, results.did_you_mean, suggested)


def _completed(name: str, completed: Completed) -> dict[str, Any]:
    options = [
        {"text": text, "_index": name, "_id": hit.id, "_score": hit.score}
        | ({} if hit.source is None else {"_source": hit.source})
        for text, hit in completed.options
    ]
    return {"text": completed.text, "offset": 0, "length": len(completed.text), "options": options}
