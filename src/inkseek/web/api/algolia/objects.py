"""Saving, fetching and deleting documents, which Algolia calls objects. `objectID` is the id."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from inkseek import limits
from inkseek.app.collection_reader import CollectionReader
from inkseek.app.work import Work
from inkseek.collections.actions import Action
from inkseek.collections.documents import as_id
from inkseek.collections.names import check_name
from inkseek.errors import BadInput, InkseekError, NotFound
from inkseek.schema.definition import Source
from inkseek.search.cost import Cost
from inkseek.store.database import batched
from inkseek.web.api.algolia.parameters import Names
from inkseek.web.api.algolia.partial_updates import Outdated, apply_changes
from inkseek.web.api.algolia.protocol import ClientParameters, Json, as_object, read_body, task
from inkseek.web.api.bulk import TRANSACTION_ACTIONS
from inkseek.web.api.calls import Call
from inkseek.web.api.operations import operation
from inkseek.web.api.requests import listed

OBJECT = "/1/indexes/<collection>/<path:id>"

Verb = Literal[
    "addObject", "updateObject", "partialUpdateObject", "partialUpdateObjectNoCreate", "deleteObject"
]


class ObjectWrite(Struct, rename="camel"):
    action: Verb
    body: Source
    index_name: str = ""


class ObjectWrites(Struct):
    requests: Annotated[list[ObjectWrite], Meta(max_length=limits.BULK_ACTIONS)]


class ObjectRead(Struct, rename="camel"):
    index_name: str
    id: str | int = field(name="objectID")
    attributes_to_retrieve: Names | None = None


class ObjectReads(Struct):
    requests: Annotated[list[ObjectRead], Meta(max_length=limits.PLAIN_HITS)]


class FetchParameters(ClientParameters, rename="camel"):
    attributes_to_retrieve: Sequence[str] = ()


class UpdateParameters(ClientParameters, rename="camel"):
    create_if_not_exists: bool = True


@operation("GET", OBJECT)
def algolia_get_object(call: Call, parameters: FetchParameters, id: str) -> Json:
    """Fetch a document in Algolia's protocol."""
    wanted = [name.strip('[]"') for name in listed(parameters.attributes_to_retrieve)]  # some send JSON
    return as_object(id, call.reader().get(id), wanted[: limits.FIELD_COUNT] or None)


@operation("POST", "/1/indexes/*/objects", body=ObjectReads, engine="search")
def algolia_get_objects(call: Call, parameters: ClientParameters) -> Work[Json]:
    """Fetch several documents in Algolia's protocol. One that is missing is null."""
    reads = read_body(call, ObjectReads).requests
    works = (Work(Cost, partial(_fetch, call.reader(read.index_name), read)) for read in reads)
    return call.budget.batch(works).then(lambda results: {"results": results})


@operation("POST", "/1/indexes/<collection>", body=Source, writes=True)
def algolia_save_object(call: Call, parameters: ClientParameters) -> Json:
    """Add or replace a document in Algolia's protocol."""
    return _write_one(call, "addObject", call.required_json(), "createdAt")


@operation("PUT", OBJECT, body=Source, writes=True)
def algolia_replace_object(call: Call, parameters: ClientParameters, id: str) -> Json:
    """Add or replace a document under this id, in Algolia's protocol."""
    return _write_one(call, "updateObject", call.required_json() | {"objectID": id})


@operation("POST", f"{OBJECT}/partial", body=Source, writes=True)
def algolia_update_object(call: Call, parameters: UpdateParameters, id: str) -> Json:
    """Change some of a document's fields in Algolia's protocol."""
    verb: Verb = "partialUpdateObject" if parameters.create_if_not_exists else "partialUpdateObjectNoCreate"
    return _write_one(call, verb, call.required_json() | {"objectID": id})


@operation("DELETE", OBJECT, writes=True)
def algolia_delete_object(call: Call, parameters: ClientParameters, id: str) -> Json:
    """Delete a document in Algolia's protocol."""
    return _write_one(call, "deleteObject", {"objectID": id}, "deletedAt")


@operation("POST", "/1/indexes/<collection>/batch", body=ObjectWrites, writes=True)
def algolia_batch(call: Call, parameters: ClientParameters) -> Json:
    """Write many documents in Algolia's protocol."""
    writes = read_body(call, ObjectWrites).requests
    return {"objectIDs": _write(call, [(call.name, _action(each)) for each in writes])} | task(call)


@operation("POST", "/1/indexes/*/batch", body=ObjectWrites, writes=True)
def algolia_multiple_batch(call: Call, parameters: ClientParameters) -> Json:
    """Write to several collections in Algolia's protocol."""
    steps = [(each.index_name, _action(each)) for each in read_body(call, ObjectWrites).requests]
    names = dict(steps)
    for name in names:
        check_name(name)
        call.check_writer(name)
    return {"objectIDs": _write(call, steps), "taskID": dict.fromkeys(names, task(call)["taskID"])}


def _fetch(reader: CollectionReader, read: ObjectRead) -> Json | None:
    try:
        return as_object(str(read.id), reader.get(read.id), read.attributes_to_retrieve)
    except NotFound:
        return None


def _action(write: ObjectWrite) -> Action:
    source = dict(write.body)
    if (given := source.pop("objectID", None)) is None and write.action != "addObject":
        raise BadInput(f"{write.action} needs an objectID")
    id = None if given is None else as_id(given)
    match write.action:
        case "addObject" | "updateObject":
            return Action("index", id, source)
        case "deleteObject":
            return Action("delete", id)
    return Action("upsert" if write.action == "partialUpdateObject" else "update", id, source, apply_changes)


def _write_one(call: Call, verb: Verb, body: Source, moment: str = "updatedAt") -> Json:
    [id] = _write(call, [(call.name, _action(ObjectWrite(verb, body)))])
    return {"objectID": id} | task(call, moment)


def _write(call: Call, steps: list[tuple[str, Action]]) -> list[str | None]:
    """Gives the ids. As at Algolia, updating or deleting what is not there does nothing, and is no error."""
    ids, refusals = [], []
    for name, run in groupby(steps, lambda step: step[0]):
        for actions in batched((action for _, action in run), TRANSACTION_ACTIONS):
            try:
                outcomes = call.writer(name).write(actions)
            except NotFound:
                ids += [action.id for action in actions]
                continue
            ids += [outcome.id for outcome in outcomes]
            errors = (each.result for each in outcomes if isinstance(each.result, InkseekError))
            refusals += [error for error in errors if not isinstance(error, NotFound | Outdated)]
    if refusals:
        others = f" ({len(refusals):,} of {len(steps):,} were refused, and the rest were saved)"
        raise type(refusals[0])(f"{refusals[0]}{others if len(steps) > 1 else ''}")
    return ids
