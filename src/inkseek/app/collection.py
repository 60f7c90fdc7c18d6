"""A collection with every right: what `app.collection(name)` gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import msgspec

from inkseek import limits
from inkseek.app.collection_reader import CollectionReader
from inkseek.collections.actions import Action, Outcome
from inkseek.collections.documents import as_id, as_source
from inkseek.collections.ids import ID_NAMES, id_in, id_name
from inkseek.collections.loading import Load, Mode, Record
from inkseek.collections.options import read_options
from inkseek.errors import Conflict, InkseekError, Unavailable
from inkseek.schema.definition import Source
from inkseek.schema.mappings import write_mappings
from inkseek.semantic.client import Progress
from inkseek.store.database import batched


class Collection(CollectionReader):
    """Writes are durable on return and, unless `wait` is false, searchable too."""

    sees_everything = True

    def create(self, **options: Any) -> Self:
        """Takes the settings (`public`, `suggest`, `weight`...) and `mappings`."""
        self._app.collections.create(self.name, read_options(options))
        self.wait()
        return self

    def configure(self, **options: Any) -> None:
        """Change the settings that are named. None puts one back to its default."""
        self._app.collections.configure(self.name, read_options(options))
        self.wait()

    def options(self) -> dict[str, Any]:
        """What `load` takes, beside the documents, to make this collection again."""
        generation = self._app.collections.generation(self.name)
        types = {
            "mappings": write_mappings(generation.declared),
            "inferred": write_mappings(generation.fields),
        }
        return {**msgspec.to_builtins(generation.settings), **types}

    def records(self) -> Iterator[Record]:
        """Every document as `load` takes it. A drop meanwhile raises, so no part passes for the whole."""
        collections = self._app.collections
        definition = collections.generation(self.name).definition()
        for number, (id, source) in enumerate(collections.scan(definition), 1):
            yield number, id, source
        if collections.generation(self.name).uid != definition.uid:
            raise Conflict(f"{self.name} was replaced while it was being read")

    def drop(self) -> None:
        self._app.collections.drop(self.name)

    def add(self, documents: Iterable[Mapping[str, Any]], *, wait: bool = True) -> list[str]:
        """Add documents, or replace those with the same `id` field, and give their ids.

        A refused document raises its error once the others are saved.
        """
        sources = map(as_source, [documents] if isinstance(documents, Mapping) else documents)
        actions = (Action("index", own_id(source), source) for source in sources)
        outcomes = [outcome for batch in batched(actions, 5000) for outcome in self.write(batch)]
        self._finish(outcomes, wait)
        return [outcome.id or "" for outcome in outcomes]

    def put(self, id: str | int, document: Mapping[str, Any], *, wait: bool = True) -> None:
        self._finish(self.write([Action("index", as_id(id), as_source(document))]), wait)

    def delete(self, id: str | int, *, wait: bool = True) -> bool:
        """Whether there was such a document."""
        [outcome] = self._finish(self.write([Action("delete", as_id(id))]), wait)
        return outcome.result == "deleted"

    def delete_by_query(
        self, query: Mapping[str, Any], *, wait: bool = True, timeout: float | None = None
    ) -> int:
        """Delete what a query of the exact language matches, and give their number."""
        self.wait(timeout)  # so that no document is judged by what it used to be
        actions = (Action("delete", hit.id) for hit in self.scan({"query": query, "_source": False}))
        count = sum(
            outcome.result == "deleted"
            for batch in batched(actions, limits.PLAIN_HITS)
            for outcome in self._finish(self.write(batch), wait=False)
        )
        if wait and count:
            self.wait(timeout)
        return count

    def write(self, actions: Sequence[Action]) -> list[Outcome]:
        """An outcome for each action, with no waiting for the indexes."""
        return self._app.collections.write(self.name, actions)

    def load(
        self,
        records: Iterable[Record],
        *,
        options: Mapping[str, Any] | None = None,
        mode: Mode = "create",
        unit: str = "document",
    ) -> int:
        """Load any number of documents, all or nothing, and give their number."""
        load = Load(self._app.store, self.name, read_options(options or {}, may_be_copy=True), mode, unit)
        count = load.run(records, self._app.indexer.wait)
        self.wait()
        return count

    def wait(self, timeout: float | None = None) -> None:
        """Return once all that was written so far is searchable."""
        try:
            self._app.indexer.wait(self.definition, timeout)
        except Unavailable as error:
            raise Unavailable(f"Saved, but not yet searchable. {error}") from error

    def wait_for_vectors(self, show: Callable[[Progress], object] = lambda _: None) -> None:
        """Return once all that was written so far can be found by meaning, if that is on."""
        try:
            self._app.semantic.wait(self.definition, show)
        except Unavailable as error:
            raise Unavailable(f"Saved, and searchable by words, but not yet by meaning. {error}") from error

    def _finish(self, outcomes: list[Outcome], wait: bool) -> list[Outcome]:
        if wait and any(not isinstance(outcome.result, InkseekError) for outcome in outcomes):
            self.wait()
        for outcome in outcomes:
            if isinstance(outcome.result, InkseekError):
                raise outcome.result
        return outcomes


def own_id(source: Source) -> str | None:
    id = id_in(source, id_name(source, ID_NAMES))
    return None if id is None else as_id(id)
