"""One document at a time."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from inkseek.collections.actions import Action, Result
from inkseek.errors import BadInput, InkseekError
from inkseek.schema.definition import Source
from inkseek.schema.paths import project
from inkseek.web.api.calls import Call
from inkseek.web.api.operations import operation
from inkseek.web.api.replies import NoDocument
from inkseek.web.api.requests import Parameters, listed, wanted_fields

WAIT_SECONDS = 60
STATUSES: dict[Result, int] = {"created": 201, "updated": 200, "deleted": 200, "not_found": 404}


class WriteParameters(Parameters):
    refresh: Literal["wait_for", "true", "false", ""] = "false"
    timeout: str = ""  # these three are for Elasticsearch's shards and versions. Here writes take turns.
    wait_for_active_shards: str = ""
    retry_on_conflict: int = 0

    @property
    def waits(self) -> bool:
        return self.refresh != "false"


class PutParameters(WriteParameters):
    op_type: Literal["index", "create"] = "index"


class GetParameters(Parameters):
    source: Sequence[str] = field(name="_source", default=())
    includes: Sequence[str] = field(name="_source_includes", default=())
    excludes: Sequence[str] = field(name="_source_excludes", default=())

    @property
    def patterns(self) -> tuple[list[str] | None, list[str]]:
        return wanted_fields([*self.source, *self.includes]), listed(self.excludes)


class Fetched(Struct):
    index: str = field(name="_index")
    id: str = field(name="_id")
    source: Source = field(name="_source")
    found: bool = True


class Written(Struct):
    index: str = field(name="_index")
    id: str = field(name="_id")
    result: Result
    status: int


class Update(Struct, forbid_unknown_fields=True):
    doc: Source
    doc_as_upsert: bool = False
    detect_noop: bool = True  # the document ends up the same either way


@operation("GET", "/<collection>/_doc/<path:id>")
def get(call: Call, parameters: GetParameters, id: str) -> Fetched:
    """Fetch a document."""
    if (source := call.reader().get_many([id]).get(id)) is None:
        raise NoDocument(call.name, id)
    return Fetched(call.name, id, project(source, *parameters.patterns))


@operation("POST", "/<collection>/_doc", "/<collection>/<type>", body=Source, writes=True)
def add(call: Call, parameters: PutParameters, type: str = "") -> Written:
    """Add a document under a new id. The first one creates its collection."""
    return _write(call, parameters, Action("index", None, call.required_json()))


@operation("PUT POST", "/<collection>/_doc/<path:id>", body=Source, writes=True)
def put(call: Call, parameters: PutParameters, id: str) -> Written:
    """Add or replace a document."""
    return _write(call, parameters, Action(parameters.op_type, id, call.required_json()))


@operation("PUT POST", "/<collection>/_create/<path:id>", body=Source, writes=True)
def create_document(call: Call, parameters: WriteParameters, id: str) -> Written:
    """Add a document, unless its id is taken."""
    return _write(call, parameters, Action("create", id, call.required_json()))


@operation("POST", "/<collection>/_update/<path:id>", body=Update, writes=True)
def update(call: Call, parameters: WriteParameters, id: str) -> Written:
    """Change some of a document's fields."""
    return _write(call, parameters, update_action(id, call.required_json()))


@operation("DELETE", "/<collection>/_doc/<path:id>", writes=True)
def delete(call: Call, parameters: WriteParameters, id: str) -> Written:
    """Delete a document."""
    return _write(call, parameters, Action("delete", id))


def update_action(id: str | None, body: dict[str, Any]) -> Action:
    try:
        update = msgspec.convert(body, Update)
    except msgspec.ValidationError as error:
        raise BadInput(f'An update is {{"doc": {{...}}}}, perhaps with doc_as_upsert. {error}') from None
    return Action("upsert" if update.doc_as_upsert else "update", id, update.doc)


def _write(call: Call, parameters: WriteParameters, action: Action) -> Written:
    collection = call.writer()
    [outcome] = collection.write([action])
    if isinstance(outcome.result, InkseekError):
        raise outcome.result
    if outcome.result == "not_found":
        raise NoDocument(call.name, str(action.id))
    if parameters.waits:
        collection.wait(WAIT_SECONDS)
    return Written(call.name, outcome.id or "", outcome.result, STATUSES[outcome.result])
