"""Keeps each collection's vectors in step with its documents. The indexer's updater drives it."""

from collections.abc import Iterable, Sequence
from time import monotonic

from msgspec.structs import replace

from inkseek.errors import NotFound
from inkseek.indexing.sources import Sources
from inkseek.schema.definition import Change, Definition, Document
from inkseek.semantic.model.encoder import Vector
from inkseek.semantic.model.registry import Models
from inkseek.semantic.passages import embedded_fields, passages, recipe
from inkseek.semantic.spaces import Space, Spaces
from inkseek.semantic.vectors.postgresql import PostgresqlVectors, require_pgvector
from inkseek.semantic.vectors.sqlite import SqliteVectors
from inkseek.semantic.vectors.table import PassageKey, VectorTable
from inkseek.store.database import batched

BATCH = 100  # documents that are compared with their rows at once
SAVE_SECONDS = 1  # the most work that a kill can undo


class VectorEngine:
    def __init__(self, sources: Sources, spaces: Spaces, models: Models) -> None:
        self.sources, self.spaces, self.models = sources, spaces, models
        self.model = sources.store.settings.embedding_model
        self._tables: dict[str, VectorTable] = {}

    def open(self) -> None:
        if not self.spaces.store.is_sqlite:
            require_pgvector(self.spaces.store)
        self.spaces.make()
        self.models.install(self.model)
        self.models.get(self.model)

    def index(self, uid: str) -> "VectorIndex":
        return VectorIndex(self, uid)

    def uids(self) -> set[str]:
        return {space.uid for space in self.spaces.all()}

    def table(self, space: Space) -> VectorTable:
        if space.name not in self._tables:
            kind = SqliteVectors if self.spaces.store.is_sqlite else PostgresqlVectors
            table = kind(self.spaces.store, space.name, self.models.get(space.model).dimensions)
            self._tables.setdefault(space.name, table)
        return self._tables[space.name]

    def prune(self) -> None:
        """Remove the vectors of dropped collections and of earlier models, once nothing can use them."""
        spaces, (wanted, _) = self.spaces.all(), self.sources.definitions()
        if all(self.index(each.uid).position(each) is not None for each in wanted):
            existing = {each.uid for each in self.sources.collections.definitions()}
            for space in spaces:
                if space.uid not in existing or space.model != self.model:
                    self.spaces.remove(space)
            kept = {space.name for space in spaces}
            self._tables = {name: table for name, table in self._tables.copy().items() if name in kept}
            self.models.keep_only(self.model)


class VectorIndex:
    """A passage whose text has a vector already, in any collection, is not embedded again."""

    def __init__(self, engine: VectorEngine, uid: str) -> None:
        self._engine = engine
        self._spaces = engine.spaces
        self._space = self._spaces.find(uid, engine.model)

    def position(self, definition: Definition) -> int | None:
        return self._space.position if self._space.recipe == recipe(definition) else None

    def apply(self, definition: Definition, changes: Sequence[Change], position: int) -> None:
        for batch in batched(changes, BATCH):
            self._update(definition, batch)
        self._save(position=position)

    def rebuild(self, definition: Definition, documents: Iterable[Document], position: int) -> None:
        """It mends the table in place, so searches go on, and a second try skips what the first one did."""
        table = self._engine.table(self._space)
        table.create()
        self._save(recipe="", scanned=0)
        unseen = table.ids()
        for batch in batched(documents, BATCH):
            scanned = self._space.scanned
            self._update(definition, batch, scanned)
            self._save(scanned=scanned + len(batch))
            unseen.difference_update(id for id, _ in batch)
        table.remove(list(table.entries(unseen).values()))
        table.optimise()
        self._save(recipe=recipe(definition), position=position, scanned=0)

    def verify(self) -> None:
        """The database looks after its own pages."""

    def drop(self) -> None:
        """Left to `prune`: the collection that replaces this one takes over its vectors."""

    def _update(self, definition: Definition, changes: Sequence[Change], scanned: int | None = None) -> None:
        table, fields = self._engine.table(self._space), embedded_fields(definition)
        wanted = {
            PassageKey(id, passage.digest, passage.place): (passage.text, done)
            for done, (id, source) in enumerate(changes)
            for passage in passages(source or {}, fields)
        }
        stored = table.entries(id for id, _ in changes)
        missing = [entry for entry in wanted if entry not in stored]
        known, encoder = (
            self._known({entry.digest for entry in missing}),
            self._engine.models.get(self._space.model),
        )
        unsaved, saved_at = {}, monotonic()
        for entry in missing:
            text, done = wanted[entry]
            if entry.digest not in known:
                known[entry.digest] = encoder.passage(text)
            unsaved[entry] = known[entry.digest]
            if entry is missing[-1] or monotonic() - saved_at > SAVE_SECONDS:
                table.add(unsaved)
                if scanned is not None:
                    self._save(scanned=scanned + done)
                unsaved, saved_at = {}, monotonic()
                if all(each.uid != definition.uid for each in self._engine.sources.definitions()[0]):
                    raise NotFound(f"{definition.name} is no longer searched by meaning.")
        table.remove([number for entry, number in stored.items() if entry not in wanted])

    def _known(self, digests: set[str]) -> dict[str, Vector]:
        known: dict[str, Vector] = {}
        for space in self._spaces.all() if digests else ():
            if space.model == self._space.model:
                known |= self._engine.table(space).by_digest(digests - known.keys())
        return known

    def _save(self, **changes: object) -> None:
        self._space = replace(self._space, **changes)
        self._spaces.save(self._space)
