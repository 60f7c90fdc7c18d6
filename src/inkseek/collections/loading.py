"""Loads many documents, all or nothing.

They fill a new generation in short transactions, where no reader sees them. One last transaction then makes
that generation the live one, or moves its documents into the live one.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError

from inkseek import limits
from inkseek.collections import documents
from inkseek.collections.generations import (
    UNFINISHED,
    Generation,
    abandon,
    empty_dropped,
    find_live,
    load_lock,
    lock_name,
    new_token,
    remove_leftovers,
)
from inkseek.collections.names import check_name
from inkseek.collections.options import CollectionOptions, changed_settings, named_fields
from inkseek.collections.registry import AlreadyExists
from inkseek.errors import BadInput, Conflict, InkseekError, Unavailable
from inkseek.schema.definition import ARTICLES, Definition, Source
from inkseek.schema.inference import Inference
from inkseek.store import Store, Transaction
from inkseek.store.tables.collections import documents as table
from inkseek.store.tables.collections import generations

Mode = Literal["create", "replace", "append"]
Record = tuple[int, Any, Source]  # where a document stands in its source, its id or None, and itself
Row = dict[str, Any]

BATCH_ROWS = 20_000
BATCH_BYTES = 8 * limits.MB
LOGGED_ROWS = 20_000  # past this, building the indexes afresh beats updating them
ROW_OVERHEAD_BYTES = 100  # of a row's uid and id, in the table and in its index, with pages part empty


class Load:
    def __init__(
        self, store: Store, name: str, options: CollectionOptions, mode: Mode, unit: str = "document"
    ) -> None:
        """`unit` is what a record's number counts, for messages."""
        check_name(name)
        if name == ARTICLES:
            raise BadInput(
                "articles is the site. Bring posts in with `inkseek import`, or choose another name."
            )
        self._store, self._name, self._options, self._mode, self._unit = store, name, options, mode, unit
        with store.read() as connection:
            self._old = self._check_free(find_live(connection, name))
        self._new = self._plan()

    def run(self, records: Iterable[Record], index: Callable[[Definition], object]) -> int:
        """`index` returns once a definition's indexes are up to date. Gives the number of documents read."""
        lock = load_lock(self._store, self._new.uid)
        lock.acquire()
        try:
            self._begin()
            self._fill(records)
            if self._old and self._mode == "append":
                index(self._merge())
            else:
                # Indexing first means that the old documents answer until the new ones can.
                with self._step():
                    self._new.state = "indexing"
                try:
                    index(self._new.definition())
                except Unavailable as error:
                    raise type(error)(f"Nothing was loaded. {error}") from None
                self._switch()
        finally:
            lock.discard()
            with suppress(InkseekError):  # the indexer clears up later, if the store is failing now
                with self._store.write(lock_name(self._name)) as tx:
                    abandon(tx, self._name, generations.c.uid == self._new.uid)
                empty_dropped(self._store)
        return self._new.size

    def _check_free(self, live: Generation | None) -> Generation | None:
        if live and self._mode == "create":
            raise AlreadyExists(f"The collection {self._name} exists already. Add --replace or --append.")
        return live

    def _plan(self) -> Generation:
        new = Generation(self._name, "filling")
        if old := self._old:
            new.settings, new.declared = old.settings, old.declared
            new.fields = old.fields if self._mode == "append" else old.declared
        new.fields = self._options.inferred | new.fields
        new.configure(self._options)
        return new

    def _begin(self) -> None:
        """This load supersedes any unfinished one of the same name."""
        remove_leftovers(self._store)
        with self._store.write(lock_name(self._name)) as tx:
            abandon(tx, self._name, generations.c.name == self._name)
            self._new.save(tx, announce=False)

    def _fill(self, records: Iterable[Record]) -> None:
        new, inference = self._new, Inference(self._new.fields)
        # Made-up ids count upward, which keeps the file's order and lets the database append.
        prefix = secrets.token_hex(4)
        rows: list[Row] = []
        numbers: list[int] = []
        size = 0
        for count, (number, id, source) in enumerate(records):
            try:
                encoded = documents.encode(source)
                inference.admit(source)
                key = f"{prefix}{count:06x}" if id is None else documents.as_id(id)
            except InkseekError as error:
                which = f" (id {str(id)[:80]!r})" if id else ""
                raise type(error)(f"{self._unit.capitalize()} {number}{which}: {error}") from None
            rows.append({"uid": new.uid, "id": key, "source": encoded})
            numbers.append(number)
            size += len(encoded)
            if len(rows) == BATCH_ROWS or size > BATCH_BYTES:
                self._insert(rows, numbers)
                rows, numbers, size = [], [], 0
        self._insert(rows, numbers)
        new.learn(inference)
        self._check_settings()

    def _insert(self, rows: list[Row], numbers: list[int]) -> None:
        self._store.disk.require_room(sum(len(row["source"]) + ROW_OVERHEAD_BYTES for row in rows))
        try:
            with self._step() as tx:
                tx.insert(table, rows)
        except IntegrityError:
            rows = self._without_repeats(rows, numbers)
            with self._step() as tx:
                tx.insert(table, rows)
        self._new.size += len(rows)

    def _without_repeats(self, rows: list[Row], numbers: list[int]) -> list[Row]:
        """A document given twice is harmless, but two with one id would lose one of them."""
        with self._store.read() as connection:
            seen = documents.fetch(connection, self._new.uid, [row["id"] for row in rows])
        fresh = []
        for number, row in zip(numbers, rows, strict=True):
            id, source = row["id"], documents.decode(row["source"])
            if id not in seen:
                seen[id] = source
                fresh.append(row)
            elif seen[id] != source:
                raise BadInput(
                    f"{self._unit.capitalize()} {number}: an earlier document has the id {id[:80]!r} too. "
                    "Name another field with --id FIELD, or have ids made up with --id ''."
                )
        return fresh

    def _check_settings(self) -> None:
        new = self._new
        if self._mode == "replace":  # a kept setting lapses with the field that it names
            lapsed = {
                setting: None
                for setting, field, kinds in named_fields(new.settings)
                if new.fields.get(field) not in kinds and setting not in self._options.settings
            }
            new.settings = changed_settings(new.settings, lapsed)
        self._options.check_fields(new.fields, complete=new.size > 0)

    def _switch(self) -> None:
        with self._step() as tx:
            if live := self._check_free(find_live(tx.connection, self._name)):
                if self._mode == "append":
                    raise Conflict(f"{self._name} was created during the load. Load it again.")
                if "public" not in self._options.settings and not live.settings.public:
                    self._new.configure(
                        CollectionOptions({"public": False})
                    )  # it may have been made private meanwhile
                if "hidden" not in self._options.settings:  # and a field may have been hidden meanwhile
                    self._new.settings = changed_settings(
                        self._new.settings, {"hidden": live.settings.hidden}
                    )
                live.state = "dropped"
                live.save(tx)
            self._new.state = "live"

    def _merge(self) -> Definition:
        """Writes that reached the live generation during the load stay."""
        new = self._new
        with self._step() as tx:
            live = find_live(tx.connection, self._name)
            if not live or not self._old or live.uid != self._old.uid:
                raise Conflict(f"{self._name} was dropped or replaced during the load")
            inference = Inference(live.fields)
            inference.absorb(new.fields)
            live.fields = inference.fields
            live.short_titles = list(dict.fromkeys(live.short_titles + new.short_titles))
            live.configure(self._options)
            ids = select(table.c.id).where(table.c.uid == new.uid)
            replaced = tx.execute(delete(table).where(table.c.uid == live.uid, table.c.id.in_(ids))).rowcount
            if new.size > LOGGED_ROWS:
                live.build = new_token()
            elif new.size:
                tx.log(live.definition().topic, *tx.execute(ids).scalars())
            tx.execute(update(table).where(table.c.uid == new.uid).values(uid=live.uid))
            live.size += new.size - replaced
            live.save(tx)
        return live.definition()

    @contextmanager
    def _step(self) -> Iterator[Transaction]:
        with self._store.write(lock_name(self._name)) as tx:
            state = tx.execute(select(generations.c.state).where(generations.c.uid == self._new.uid)).scalar()
            if state not in UNFINISHED:
                raise Conflict(f"A later load of {self._name} took over from this one")
            yield tx
            self._new.save(tx, announce=self._new.state != "filling")
