"""Which collections there are. Every process keeps their definitions in memory and follows the log."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import select

from inkseek.collections import documents
from inkseek.collections.generations import TOPIC, Generation, empty_dropped, find_live, lock_name, new_token
from inkseek.collections.names import NAME, check_name, missing
from inkseek.collections.options import CollectionOptions
from inkseek.collections.write_queue import WriteQueue
from inkseek.errors import BadInput, Conflict
from inkseek.schema.definition import ARTICLES, Change, Definition, Document
from inkseek.schema.site import ARTICLE_FIELDS, ARTICLE_SETTINGS
from inkseek.store import Follower, Store, Transaction
from inkseek.store.api_keys import end_keys
from inkseek.store.database import record
from inkseek.store.tables.collections import generations
from inkseek.store.tables.keys import api_keys


class Collections:
    def __init__(self, store: Store, follower: Follower) -> None:
        self._store = store
        self._follower = follower
        self.write = WriteQueue(store).write
        self._live: dict[str, Definition] = {}
        self._indexed: list[Definition] = []
        with follower.lock:
            follower.subscribe(TOPIC, lambda _names: self._reload())
            self._reload()
        if ARTICLES not in self._live:
            self._add_articles()

    def definitions(self) -> list[Definition]:
        """All that need indexes. A load's new generation is among them, under the live one's name."""
        return self._indexed

    def live(self) -> list[Definition]:
        return list(self._live.values())

    def known(self, name: str) -> Definition | None:
        """From memory alone, so it may lag another process by a moment."""
        return self._live.get(name)

    def get(self, name: str) -> Definition:
        if name not in self._live:
            self._follower.poll()  # another process may have made it just now
        if definition := self._live.get(name):
            return definition
        raise missing(name)

    def generation(self, name: str) -> Generation:
        """The live generation, as the store has it now."""
        with self._store.read() as connection:
            if NAME.fullmatch(name) and (generation := find_live(connection, name)):
                return generation
        raise missing(name)

    def count(self, definition: Definition) -> int:
        with self._store.read() as connection:
            return (
                connection.scalar(select(generations.c.size).where(generations.c.uid == definition.uid)) or 0
            )

    def scan(self, definition: Definition) -> Iterator[Document]:
        return documents.scan(self._store, definition.uid)

    def fetch(self, definition: Definition, ids: Sequence[str]) -> list[Change]:
        with self._store.read() as connection:
            found = documents.fetch(connection, definition.uid, ids)
        return [(id, found.get(id)) for id in ids]

    def create(self, name: str, options: CollectionOptions) -> Definition:
        check_name(name)
        with self._store.write(lock_name(name)) as tx:
            if find_live(tx.connection, name):
                raise AlreadyExists(f"The collection {name} exists already")
            generation = Generation(name)
            generation.configure(options)
            generation.save(tx)
        return generation.definition()

    def configure(self, name: str, options: CollectionOptions) -> Definition:
        with self._changing(name) as (generation, _):
            generation.configure(options)
        return generation.definition()

    def rebuild(self, name: str) -> Definition:
        """Have the indexer build the indexes afresh, beside those in use."""
        with self._changing(name) as (generation, _):
            generation.build = new_token()
        return generation.definition()

    def drop(self, name: str) -> None:
        if name == ARTICLES:
            raise BadInput("articles is the site, and cannot be dropped")
        with self._changing(name) as (generation, tx):
            generation.state = "dropped"
            end_keys(tx, api_keys.c.collection == name)  # or they would open the next one of that name
        empty_dropped(self._store)

    @contextmanager
    def _changing(self, name: str) -> Iterator[tuple[Generation, Transaction]]:
        self.get(name)
        with self._store.write(lock_name(name)) as tx:
            if not (generation := find_live(tx.connection, name)):
                raise missing(name)
            yield generation, tx
            generation.save(tx)

    def _add_articles(self) -> None:
        with self._store.write(lock_name(ARTICLES)) as tx:
            if not find_live(tx.connection, ARTICLES):
                Generation(ARTICLES, uid=ARTICLES, settings=ARTICLE_SETTINGS, fields=ARTICLE_FIELDS).save(tx)
        self._follower.poll()

    def _reload(self) -> None:
        query = select(generations).where(generations.c.state.in_(("indexing", "live")))
        with self._store.read() as connection:
            rows = connection.execute(query.order_by(generations.c.name)).all()
        found = [(row.state, record(row, Generation).definition()) for row in rows]
        # An unchanged definition stays the same object, so that what is memoised for it stays good.
        old = {definition.uid: definition for definition in self._indexed}
        found = [(state, old[new.uid] if old.get(new.uid) == new else new) for state, new in found]
        self._indexed = [definition for _, definition in found]
        self.changed_at = time.monotonic()
        self._live = {definition.name: definition for state, definition in found if state == "live"}


class AlreadyExists(Conflict):
    type = "resource_already_exists"
