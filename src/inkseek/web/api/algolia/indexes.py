"""Whole collections, which Algolia calls indexes: their settings and tasks, and clearing or moving them."""

from contextlib import suppress
from typing import Literal

from msgspec import Struct

from inkseek.app.collection import Collection
from inkseek.collections.options import read_options
from inkseek.errors import BadInput, NotFound, Unavailable
from inkseek.schema.definition import ARTICLES, CollectionSettings
from inkseek.web.api.algolia.protocol import ClientParameters, Json, read_body, task
from inkseek.web.api.algolia.settings import algolia_settings, changes_for, in_their_words
from inkseek.web.api.calls import Call
from inkseek.web.api.operations import operation

TASK_SECONDS = 1  # less than any client waits for a read. It then asks again


class IndexOperation(Struct):
    operation: Literal["copy", "move"]
    destination: str
    scope: list[Literal["settings", "synonyms", "rules"]] = []  # none copies the documents too


@operation("GET", "/1/indexes/<collection>/settings", writes=True)
def algolia_get_settings(call: Call, parameters: ClientParameters) -> Json:
    """Give a collection's settings in Algolia's protocol."""
    return algolia_settings(call.inkseek.collections.generation(call.name).settings)


@operation("PUT", "/1/indexes/<collection>/settings", body=Json, writes=True)
def algolia_set_settings(call: Call, parameters: ClientParameters) -> Json:
    """Change settings in Algolia's protocol. This creates the collection if there is none."""
    try:
        old = call.inkseek.collections.generation(call.name).settings
    except NotFound:
        old = CollectionSettings()
    changes = changes_for(old, call.required_json())
    try:
        _configure(call, call.name, changes)
    except BadInput as error:
        raise in_their_words(error) from None
    return task(call)


@operation("GET", "/1/indexes/<collection>/task/<id>", writes=True)
def algolia_task(call: Call, parameters: ClientParameters, id: str) -> Json:
    """Say whether all that was written so far is searchable, in Algolia's protocol."""
    try:
        with suppress(NotFound):  # the task was to drop it
            call.inkseek.follower.poll()
            call.writer().wait(TASK_SECONDS)
    except Unavailable:
        return {"status": "notPublished"}
    return {"status": "published"}


@operation("DELETE", "/1/indexes/<collection>", writes=True)
def algolia_delete_index(call: Call, parameters: ClientParameters) -> Json:
    """Drop a collection in Algolia's protocol."""
    with suppress(NotFound):
        call.writer().drop()
    return task(call, "deletedAt")


@operation("POST", "/1/indexes/<collection>/clear", writes=True)
def algolia_clear(call: Call, parameters: ClientParameters) -> Json:
    """Delete every document and keep the settings, in Algolia's protocol."""
    with suppress(NotFound):
        options = _copied_options(collection := call.writer())
        collection.load([], options=options | {"inferred": {}}, mode="replace")
    return task(call)


@operation("POST", "/1/indexes/<collection>/operation", body=IndexOperation, writes=True)
def algolia_copy_or_move(call: Call, parameters: ClientParameters) -> Json:
    """Copy or move a collection in Algolia's protocol. Readers never see a mix of old and new."""
    wanted, source = read_body(call, IndexOperation), call.writer()
    destination = call.writer(wanted.destination)
    if ARTICLES in (source.name, destination.name) or source.name == destination.name:
        raise BadInput("Copy or move between two different collections, of which neither is articles")
    if wanted.operation == "copy" and wanted.scope:
        with suppress(NotFound):  # replacing all objects begins with this, even when there are none yet
            _configure(call, destination.name, _in_scope(_copied_options(source), wanted.scope))
        return task(call)
    destination.load(source.records(), options=_copied_options(source), mode="replace")
    if wanted.operation == "move":
        source.drop()
    return task(call)


@operation(
    "GET POST PUT DELETE",
    "/1/indexes/<collection>/rules/<path:id>",
    "/1/indexes/<collection>/synonyms/<path:id>",
    writes=True,
)
def algolia_rules_and_synonyms(call: Call, parameters: ClientParameters, id: str) -> Json:
    """Refuse Algolia's rules and synonyms, which would otherwise be taken for documents."""
    raise BadInput(
        f"Inkseek does not support Algolia's rules or synonyms. PUT synonyms to /api/{call.name}/_settings."
    )


def _configure(call: Call, name: str, changes: Json) -> None:
    collections, options = call.inkseek.collections, read_options(changes)
    try:
        collections.configure(name, options)
    except NotFound:
        collections.create(name, options)


def _copied_options(collection: Collection) -> Json:
    """A destination stays as private or as public as it was."""
    return {name: value for name, value in collection.options().items() if name != "public"}


def _in_scope(options: Json, scope: list[Literal["settings", "synonyms", "rules"]]) -> Json:
    return {
        name: value or None if name == "suggest" else value
        for name, value in options.items()
        if name != "inferred" and ("synonyms" if name == "synonyms" else "settings") in scope
    }
