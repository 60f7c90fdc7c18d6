"""Creating, describing, tuning and dropping collections."""

from contextlib import nullcontext, suppress
from typing import Any

from msgspec import Struct, field

from inkseek.app.collection import Collection
from inkseek.collections.options import read_options
from inkseek.errors import BadInput, Conflict, NotFound, Unavailable
from inkseek.schema.definition import CollectionSettings
from inkseek.web.api.calls import Call
from inkseek.web.api.documents import WAIT_SECONDS
from inkseek.web.api.operations import operation
from inkseek.web.api.requests import Parameters

SETTLE_SECONDS = 10


class Creation(CollectionSettings, frozen=True):
    mappings: dict[str, Any] = field(default_factory=dict)


class Description(Creation, frozen=True, kw_only=True):
    name: str
    count: int


class IndexParameters(Parameters):
    timeout: str = ""  # these say how long to wait for Elasticsearch's cluster
    master_timeout: str = ""
    cluster_manager_timeout: str = ""
    wait_for_active_shards: str = ""


class DropParameters(IndexParameters):
    ignore_unavailable: bool = False


class IndexExists(BadInput):
    """Programs for Elasticsearch create their index at every start, and pass over this very error."""

    type = "resource_already_exists_exception"


class Acknowledged(Struct):
    index: str
    acknowledged: bool = True


@operation("PUT", "/<collection>", body=Creation | None, writes=True)
def create(call: Call, parameters: IndexParameters) -> Acknowledged:
    """Create a collection."""
    collection = call.writer()
    try:
        call.inkseek.collections.create(call.name, read_options(call.json() or {}))
    except Conflict as error:
        if call.request.is_from_elastic_client:
            raise IndexExists(str(error)) from None
        raise
    _settle(collection)
    return Acknowledged(call.name)


@operation("GET", "/<collection>")
def describe(call: Call, parameters: Parameters) -> Description:
    """Describe a collection: its size, settings and fields."""
    return Description(**call.reader().describe())


@operation("GET", "/<collection>/_settings")
def settings(call: Call, parameters: Parameters) -> dict[str, Any]:
    """Describe a collection. Elasticsearch's clients get the index settings that they look for: none."""
    description = call.reader().describe()
    return {call.name: {"settings": {"index": {}}}} if call.request.is_from_elastic_client else description


@operation("PUT POST", "/<collection>/_mapping", body=dict[str, Any], writes=True)
def put_mapping(call: Call, parameters: IndexParameters) -> Acknowledged:
    """Declare the types of more fields."""
    return _configure(call, {"mappings": call.required_json()})


@operation("GET", "/<collection>/_mapping")
def mappings(call: Call, parameters: Parameters) -> dict[str, Any]:
    """Give a collection's fields, in the shape that Elasticsearch's clients expect."""
    return {call.name: {"mappings": call.reader().describe()["mappings"]}}


@operation("PUT", "/<collection>/_settings", body=Creation, writes=True)
def configure(call: Call, parameters: IndexParameters) -> Acknowledged:
    """Change the settings that the body names. Null puts one back to its default."""
    return _configure(call, call.required_json())


@operation("DELETE", "/<collection>", writes=True)
def drop(call: Call, parameters: DropParameters) -> Acknowledged:
    """Drop a collection and its documents."""
    with suppress(NotFound) if parameters.ignore_unavailable else nullcontext():
        call.writer().drop()
    return Acknowledged(call.name)


@operation("POST", "/<collection>/_refresh", writes=True)
def refresh(call: Call, parameters: Parameters) -> Acknowledged:
    """Wait until all that was written so far is searchable."""
    call.writer().wait(WAIT_SECONDS)
    return Acknowledged(call.name)


def _configure(call: Call, options: dict[str, Any]) -> Acknowledged:
    collection = call.writer()
    call.inkseek.collections.configure(call.name, read_options(options))
    _settle(collection)
    return Acknowledged(call.name)


def _settle(collection: Collection) -> None:
    """Let the next request see the change, on any worker. It is saved even if the indexes lag."""
    with suppress(Unavailable):
        collection.wait(SETTLE_SECONDS)
