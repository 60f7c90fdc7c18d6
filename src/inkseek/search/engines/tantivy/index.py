"""One collection's index: a state file, and beside it the generation that the state names."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from secrets import token_hex

import tantivy
from msgspec.structs import replace

from inkseek.errors import IndexNotReady
from inkseek.schema.definition import Change, Definition, Document
from inkseek.search.columns import rows_stay_valid
from inkseek.search.engines.tantivy.failures import guarded
from inkseek.search.engines.tantivy.slots import assign, capacity_for, fits, schema_for
from inkseek.search.engines.tantivy.snapshot import Snapshot
from inkseek.search.engines.tantivy.state import State, read_state, write_state
from inkseek.search.engines.tantivy.writing import create, open_index, write

Stamp = tuple[int, int, int]


class TantivyIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / "state.json"
        self._path = str(self._file)
        self._newest: tuple[Stamp, Snapshot] | None = None
        self._files: set[str] = set()  # of the generation, when the newest commit was opened

    def position(self, definition: Definition) -> int | None:
        try:
            state = self._verified_state()
        except (IndexNotReady, FileNotFoundError):
            return None
        usable = (
            rows_stay_valid(state.definition, definition)
            and fits(definition, state.capacity)
            and assign(state.definition).items() <= assign(definition).items()
        )
        return state.position if usable else None

    def apply(self, definition: Definition, changes: Sequence[Change], position: int) -> None:
        snapshot = self.reading()
        filled = snapshot.state.filled
        if changes:
            with guarded:
                filled |= write(snapshot.index, definition, changes, fresh=False)
        write_state(
            self._file, replace(snapshot.state, definition=definition, filled=filled, position=position)
        )

    def rebuild(self, definition: Definition, documents: Iterable[Document], position: int) -> None:
        generation = self._folder / token_hex(8)
        generation.mkdir(parents=True)
        capacity = capacity_for(definition)
        try:
            with guarded:
                index = create(schema_for(definition, capacity), generation)
                filled = frozenset(write(index, definition, documents, fresh=True))
            write_state(self._file, State(generation.name, definition, capacity, filled, position))
        finally:
            self._sweep()

    def drop(self) -> None:
        self._file.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._newest = None

    def release_if_dropped(self) -> None:
        if not self._file.exists():
            self._newest = None

    def reading(self) -> Snapshot:
        """The newest commit. Looking at the state file costs a microsecond, and makes every read current."""
        stamp, known = self._stamp(), self._newest
        if known and known[0] == stamp:
            return known[1]
        while stamp and (state := read_state(self._file)):
            try:
                self._files = self._files_of(state)
                snapshot = Snapshot(self._open(state, known[1] if known else None), state)
            except (ValueError, FileNotFoundError):  # lost, damaged, of another version, or just replaced
                if stamp == (stamp := self._stamp()):
                    break
            else:
                self._newest = stamp, snapshot
                return snapshot
        self._newest = None
        raise IndexNotReady("The search index is being built. Try again in a moment.")

    def _verified_state(self) -> State:
        """Mapped files outlive their deletion, so a generation that lost any is opened afresh."""
        if not self._files_of(self.reading().state) >= self._files:
            self._newest = None
        return self.reading().state

    def _files_of(self, state: State) -> set[str]:
        return {file.name for file in (self._folder / state.generation).iterdir()}

    def _stamp(self) -> Stamp | None:
        try:
            status = os.stat(self._path)  # noqa: PTH116 (Path.stat takes twice as long)
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _open(self, state: State, previous: Snapshot | None) -> tantivy.Index:
        if previous and previous.state.generation == state.generation:
            previous.index.reload()
            return previous.index
        return open_index(self._folder / state.generation)

    def _sweep(self) -> None:
        """Remove every generation but the live one. Readers keep the files that they have open."""
        state = read_state(self._file)
        for entry in self._folder.glob("*"):
            if entry.is_dir() and (state is None or entry.name != state.generation):
                shutil.rmtree(entry, ignore_errors=True)
