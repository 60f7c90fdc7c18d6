"""The operations that only Elasticsearch's clients ask for: `info`, scrolls, and several reads in one."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from itertools import groupby
from time import perf_counter
from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct, field
from msgspec.structs import replace

from inkseek import limits
from inkseek.app.work import Work
from inkseek.errors import BadInput, InkseekError, NotFound, TooLarge
from inkseek.schema.definition import Source
from inkseek.schema.paths import project
from inkseek.search.cost import Cost
from inkseek.search.exact import source_patterns
from inkseek.search.exact.options import Strict, read
from inkseek.store.database import batched
from inkseek.web.api.calls import Call
from inkseek.web.api.documents import WAIT_SECONDS, Fetched, GetParameters, WriteParameters
from inkseek.web.api.operations import operation
from inkseek.web.api.replies import Cause, as_failure, encode
from inkseek.web.api.requests import Parameters, read_object
from inkseek.web.api.search import Scroll, Searched, scrolled, searched

Json = dict[str, Any]

FETCH_MILLISECONDS = 0.05  # for one document
FETCHED_AT_ONCE = 32  # so that a reply which grows too large is stopped early


class Info(Struct):
    name: str
    cluster_name: str
    version: dict[str, str]
    tagline: str


class ScrollParameters(Parameters):
    scroll: str = ""  # how long to keep it, which needs no answer


class Scrolling(Strict, kw_only=True):
    scroll_id: str
    scroll: str = ""


class Cleared(Struct):
    succeeded: bool = True
    num_freed: int = 0


class Wanted(Strict, kw_only=True):
    id: str | int = field(name="_id")
    index: str = field(name="_index", default="")
    source: Any = field(name="_source", default=None)


class Fetching(Strict, kw_only=True):
    docs: Annotated[Sequence[Wanted], Meta(max_length=limits.RESULT_WINDOW)] = ()
    ids: Annotated[Sequence[str | int], Meta(max_length=limits.RESULT_WINDOW)] = ()


class SearchHeader(Strict, kw_only=True):
    index: str | tuple[str] = ""
    preference: str = ""
    request_cache: bool = False


class DeletingParameters(WriteParameters):
    conflicts: Literal["abort", "proceed"] = "abort"
    wait_for_completion: Literal["true"] = "true"


class Deleting(Strict, kw_only=True):
    query: Json
    source: Any = field(name="_source", default=None)  # the DSL sends one, though no document comes back


class Deleted(Struct):
    took: int
    total: int
    deleted: int
    timed_out: bool = False
    version_conflicts: int = 0
    failures: Sequence[str] = ()


@operation("GET", "/")
def info(call: Call, parameters: Parameters) -> Info:
    """Say what this server is. Clients ping it."""
    about = {"distribution": "inkseek", "number": version("inkseek")}
    return Info("Inkseek", "inkseek", about, "Inkseek, which answers a subset of Elasticsearch's API")


@operation("GET POST", "/_search/scroll", body=Scrolling, engine="search")
def scroll(call: Call, parameters: ScrollParameters) -> Work[Searched]:
    """Give the next page of a search that was sent with `scroll`."""
    return scrolled(call, Scroll.decode(read("the body", call.required_json(), Scrolling).scroll_id))


@operation("DELETE", "/_search/scroll")
def clear_scroll(call: Call, parameters: Parameters) -> Cleared:
    """Do nothing, since a scroll holds nothing on the server."""
    return Cleared()


@operation("GET POST", "/_mget", "/<collection>/_mget", body=Fetching)
def get_many(call: Call, parameters: GetParameters) -> Work[Json]:
    """Fetch several documents. Each is found, or not, by itself."""
    body = read("the body", call.required_json(), Fetching)

    def fetch(name: str, batch: list[Wanted]) -> Raw:
        """Items of the reply's list, without brackets of their own."""
        try:
            found = call.reader(name).get_many([wanted.id for wanted in batch])
            items = [_fetched(name, wanted, found.get(str(wanted.id)), parameters) for wanted in batch]
        except NotFound as error:
            items = [
                {"_index": name, "_id": str(each.id), "error": Cause(error.type, str(error))}
                for each in batch
            ]
        return Raw(b",".join(map(encode, items)))

    every = [*body.docs, *(Wanted(id=id) for id in body.ids)]
    works = (
        Work(partial(Cost, hits=FETCH_MILLISECONDS * len(batch)), partial(fetch, name, batch))
        for name, run in groupby(every, lambda wanted: wanted.index or call.name)
        for batch in batched(run, FETCHED_AT_ONCE)
    )
    return call.budget.batch(works).then(lambda documents: {"docs": documents})


@operation("GET POST", "/_msearch", "/<collection>/_msearch", body=bytes, engine="search")
def search_many(call: Call, parameters: Parameters) -> Work[Json]:
    """Run several searches, given as a header line and a body line each. Each has its own result."""
    started = perf_counter()
    lines = [line for line in call.body().removeprefix(BOM_UTF8).split(b"\n") if line.strip()]
    if not lines or len(lines) % 2:
        raise BadInput("Each search takes two lines: a header such as {}, and its body")
    if len(lines) > 2 * limits.BATCHED_SEARCHES:
        raise TooLarge(f"One request takes at most {limits.BATCHED_SEARCHES} searches")
    objects = [read_object(line, f"Line {number}") for number, line in enumerate(lines, 1)]

    def prepare(header: Json, body: Json) -> Work[Searched]:
        index = read("a search's header", header, SearchHeader).index or call.name
        name = index if isinstance(index, str) else index[0]
        work = call.reader(name).prepare_query(body)
        return work.then(lambda results: replace(searched(name, results, started), status=200))

    works = (
        _failing_alone(call, partial(prepare, *pair))
        for pair in zip(objects[::2], objects[1::2], strict=True)
    )
    return call.budget.batch(works).then(lambda replies: {"took": _took(started), "responses": replies})


@operation("POST", "/<collection>/_delete_by_query", body=Deleting, writes=True)
def delete_by_query(call: Call, parameters: DeletingParameters) -> Deleted:
    """Delete every document that a query matches."""
    started, collection = perf_counter(), call.writer()
    query = read("the body", call.required_json(), Deleting).query
    count = collection.delete_by_query(query, wait=parameters.waits, timeout=WAIT_SECONDS)
    return Deleted(_took(started), count, count)


def _fetched(name: str, wanted: Wanted, source: Source | None, parameters: GetParameters) -> Fetched | Json:
    if source is None:
        return {"_index": name, "_id": str(wanted.id), "found": False}
    patterns = parameters.patterns if wanted.source is None else source_patterns(wanted.source)
    return Fetched(name, str(wanted.id), {} if wanted.source is False else project(source, *patterns))


def _failing_alone(call: Call, prepare: Callable[[], Work[Any]]) -> Work[Any]:
    """A search's own error becomes its result."""

    try:
        work = prepare()
        cost = work.estimate() if call.budget.applies else Cost()
    except InkseekError as error:
        return Work(Cost, partial(as_failure, error))

    def run() -> Any:
        try:
            return work.run()
        except InkseekError as error:
            return as_failure(error)

    return Work(lambda: cost, run)


def _took(started: float) -> int:
    return round((perf_counter() - started) * 1000)
