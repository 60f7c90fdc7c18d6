"""A generation is one set of a collection's documents. A load fills a new one beside the live one."""

import secrets
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct, field
from sqlalchemy import Column, ColumnElement, Connection, bindparam, delete, select, update

from inkseek.collections.options import CollectionOptions, changed_settings
from inkseek.errors import BadInput, StorageFull
from inkseek.messages import Message
from inkseek.schema.definition import ARTICLES, CollectionSettings, Definition, FieldType
from inkseek.schema.inference import Inference, default_suggest
from inkseek.schema.paths import covers
from inkseek.schema.points import with_points
from inkseek.schema.site import ARTICLE_UNINDEXED
from inkseek.store import Store, Transaction
from inkseek.store.database import record
from inkseek.store.locks import ProcessLock
from inkseek.store.tables.collections import documents, generations
from inkseek.store.tables.log import changes

TOPIC = "collections"

# The indexer sees a generation from "indexing" on, and readers once it is "live".
State = Literal["filling", "indexing", "live", "dropped"]
UNFINISHED = ("filling", "indexing")

DELETED_AT_ONCE = 20_000

LIVE = select(generations).where(generations.c.name == bindparam("name"), generations.c.state == "live")


def new_token() -> str:
    return secrets.token_hex(6)


class Generation(Struct):
    name: str
    state: State = "live"
    uid: str = field(default_factory=new_token)
    build: str = field(default_factory=new_token)
    settings: CollectionSettings = CollectionSettings()
    fields: dict[str, FieldType] = {}
    declared: dict[str, FieldType] = {}  # by the user; these outlive the documents
    short_titles: list[str] = []
    size: int = 0

    def definition(self) -> Definition:
        suggest = self.settings.suggest or self._default_suggest(self.settings)
        settings = msgspec.structs.replace(self.settings, suggest=suggest)
        return Definition(self.name, self.uid, self.build, with_points(self.fields), settings)

    def _default_suggest(self, settings: CollectionSettings) -> tuple[str, ...]:
        return default_suggest([path for path in self.short_titles if not covers(settings.hidden, path)])

    def configure(self, options: CollectionOptions) -> None:
        settings = changed_settings(self.settings, options.settings)
        if self.name == ARTICLES and (options.mappings or not settings.public):
            raise BadInput("articles is the site: it is always public, and its fields are fixed")
        if self.name == ARTICLES and (settings.hidden or settings.distinct):
            raise BadInput("articles is the site: its pages show every field, and every article")
        for path, kind in options.mappings.items():
            if self.fields.get(path, kind) != kind and {self.fields[path], kind} != {"text", "keyword"}:
                raise BadInput(f"Field {path!r} has the type {self.fields[path]}, and cannot become {kind}")
        inference = Inference(self.fields)
        inference.declare(options.mappings)
        is_site = self.name == ARTICLES
        unindexed = ARTICLE_UNINDEXED if is_site else ()
        options.check_fields(inference.fields, complete=self.size > 0 or is_site, unindexed=unindexed)
        if options.settings.get("suggest") in ([], ()) and not options.inferred:
            for title in self._default_suggest(settings):
                raise BadInput(
                    Message(
                        "Choose a field to suggest from. With none, suggestions come from {field!r}.",
                        field=title,
                    )
                )
        self.settings, self.fields = settings, inference.fields
        self.declared = self.declared | options.mappings

    def learn(self, inference: Inference) -> None:
        self.fields = dict(inference.fields)
        self.short_titles = [*self.short_titles, *inference.short_titles()]

    def save(self, tx: Transaction, *, announce: bool = True) -> None:
        tx.upsert(generations, [msgspec.to_builtins(self) | {"touched_at": datetime.now(UTC)}])
        if announce:
            tx.log(TOPIC, self.name)


def lock_name(name: str) -> str:
    """Whoever changes a collection holds this lock, so that field types are settled in one order."""
    return f"collection {name}"


def find_live(connection: Connection, name: str) -> Generation | None:
    row = connection.execute(LIVE, {"name": name}).first()
    return record(row, Generation) if row else None


def load_lock(store: Store, uid: str) -> ProcessLock:
    """A load holds it for as long as it runs, so an unfinished generation without it is a killed load's."""
    return ProcessLock(store, f"load-{uid}")


def abandon(tx: Transaction, name: str, which: ColumnElement[bool]) -> None:
    unfinished = generations.c.state.in_(UNFINISHED)
    if tx.execute(update(generations).where(unfinished, which).values(state="dropped")).rowcount:
        tx.log(TOPIC, name)


def remove_leftovers(store: Store) -> None:
    """Delete what killed loads had written, and what dropped generations hold."""
    unfinished = select(generations.c.name, generations.c.uid).where(generations.c.state.in_(UNFINISHED))
    with store.read() as connection:
        loads = connection.execute(unfinished).all()
    for name, uid in loads:
        if (lock := load_lock(store, uid)).acquire():
            lock.discard()
            with store.write(lock_name(name)) as tx:
                abandon(tx, name, generations.c.uid == uid)
    empty_dropped(store)


def empty_dropped(store: Store) -> None:
    with store.read() as connection:
        uids = connection.scalars(select(generations.c.uid).where(generations.c.state == "dropped")).all()
    for uid in uids:
        _delete_owned(store, uid, documents.c.uid, documents.c.id)
        _delete_owned(store, uid, changes.c.topic, changes.c.key)
        with store.write() as tx:
            tx.execute(delete(generations).where(generations.c.uid == uid))
        store.disk.release_room()


def _delete_owned(store: Store, uid: str, owner: Column[str], key: Column[str]) -> None:
    """In short transactions, so that other writers get their turns, and shorter still on a full disk."""
    count, deleted = DELETED_AT_ONCE, None
    while deleted != 0:
        some = select(key).where(owner == uid).limit(count)
        try:
            with store.write(f"empty {uid}") as tx:
                deleted = tx.execute(delete(owner.table).where(owner == uid, key.in_(some))).rowcount
            store.disk.trim_log()
        except StorageFull:
            if not (count := count // 4):
                raise
