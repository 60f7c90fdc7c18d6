"""Writes to single documents. A batch is one transaction, in which each action succeeds or fails alone."""

import secrets
from collections.abc import Callable, Sequence
from copy import copy
from typing import Literal

from msgspec import Struct
from sqlalchemy import delete

from inkseek.collections import documents
from inkseek.collections.generations import Generation, find_live, lock_name
from inkseek.collections.names import check_name, missing
from inkseek.errors import Conflict, InkseekError, NotFound
from inkseek.schema.definition import Source
from inkseek.schema.inference import Inference
from inkseek.store import Store, Transaction
from inkseek.store.database import batched
from inkseek.store.tables.collections import documents as table

# `index` adds or replaces, `create` only adds, `update` merges into a document, `upsert` merges or adds.
Verb = Literal["index", "create", "update", "upsert", "delete"]
Result = Literal["created", "updated", "deleted", "not_found"]


def _merge(old: Source, changes: Source) -> Source:
    return old | {
        key: _merge(old[key], value) if isinstance(value, dict) and isinstance(old.get(key), dict) else value
        for key, value in changes.items()
    }


class Action(Struct, frozen=True):
    verb: Verb
    id: str | None = None
    source: Source = {}
    merge: Callable[[Source, Source], Source] = _merge  # how an update changes what is stored


class Outcome(Struct, frozen=True):
    id: str | None
    result: Result | InkseekError


def write(store: Store, name: str, actions: Sequence[Action]) -> list[Outcome]:
    """Apply actions in order. The first document creates its collection, private, if there is none."""
    check_name(name)
    with store.write(lock_name(name)) as tx:
        live = find_live(tx.connection, name)
        if not live and all(action.verb in ("update", "delete") for action in actions):
            raise missing(name)
        batch = Batch(tx, live or Generation(name), [action.id for action in actions if action.id])
        outcomes = [batch.attempt(action) for action in actions]
        batch.save(is_new=live is None)
    return outcomes


def resulting_source(action: Action, old: Source | None) -> Source:
    """What a document becomes, given what it was."""
    if action.verb == "create" and old is not None:
        raise Conflict("it exists already")
    if action.verb == "update" and old is None:
        raise NotFound("there is no such document to update")
    return action.merge(old or {}, action.source) if action.verb in ("update", "upsert") else action.source


def about(id: str | None, error: InkseekError) -> InkseekError:
    """The same error, naming its document."""
    return type(error)(f"Document {id[:80]!r}: {error}" if id else f"The new document: {error}")


class Batch:
    def __init__(self, tx: Transaction, generation: Generation, ids: list[str]) -> None:
        self._tx = tx
        self._before = generation
        self._generation = copy(generation)
        self._inference = Inference(generation.fields)
        self._present = documents.present(tx.connection, generation.uid, ids)
        self._pending: dict[str, bytes | None] = {}

    def attempt(self, action: Action) -> Outcome:
        try:
            id = secrets.token_urlsafe(15) if action.id is None else documents.as_id(action.id)
            return Outcome(id, self._delete(id) if action.verb == "delete" else self._put(id, action))
        except InkseekError as error:
            return Outcome(action.id, about(action.id, error))

    def save(self, *, is_new: bool) -> None:
        if not self._pending:
            return
        tx, generation, uid = self._tx, self._generation, self._generation.uid
        kept = [{"uid": uid, "id": id, "source": source} for id, source in self._pending.items() if source]
        tx.upsert(table, kept)
        for ids in batched(id for id, source in self._pending.items() if source is None):
            tx.execute(delete(table).where(table.c.uid == uid, table.c.id.in_(ids)))
        generation.learn(self._inference)
        if is_new or generation != self._before:
            generation.save(tx, announce=is_new or generation.definition() != self._before.definition())
        tx.log(generation.definition().topic, *self._pending)

    def _put(self, id: str, action: Action) -> Result:
        exists = id in self._present
        source = resulting_source(action, self._old(id) if exists and action.verb != "index" else None)
        encoded = documents.encode(source)
        self._inference.admit(source)
        self._pending[id] = encoded
        if exists:
            return "updated"
        self._present.add(id)
        self._generation.size += 1
        return "created"

    def _delete(self, id: str) -> Result:
        if id not in self._present:
            return "not_found"
        self._present.remove(id)
        self._pending[id] = None
        self._generation.size -= 1
        return "deleted"

    def _old(self, id: str) -> Source:
        if pending := self._pending.get(id):
            return documents.decode(pending)
        return documents.fetch(self._tx.connection, self._generation.uid, [id])[id]
