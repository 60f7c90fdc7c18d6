"""One collection's index: a state file, and beside it the generation that the state names."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

import tantivy
from msgspec.structs import replace

from inkseek.errors import IndexDamaged, IndexNotReady, Unavailable
from inkseek.schema.definition import Change, Definition, Document
from inkseek.search.columns import rows_stay_valid
from inkseek.search.engines.tantivy.checksums import Checksums
from inkseek.search.engines.tantivy.failures import Guard, no_room
from inkseek.search.engines.tantivy.index_writer import create, open_index, write
from inkseek.search.engines.tantivy.slots import assign, capacity_for, fits, schema_for
from inkseek.search.engines.tantivy.snapshot import Snapshot
from inkseek.search.engines.tantivy.state import State, read_state, write_state
from inkseek.store.disk import FULL_BYTES

Stamp = tuple[int, int, int]

DAMAGED = "damaged"  # an empty file in a generation, by which one process tells the others
# A failing disk can damage a file without changing its date. So all files are checked again daily, and after
# a failed search.
RECHECK_SECONDS = 24 * 3600
RECHECK_AFTER_FAILURE_SECONDS = 10


class TantivyIndex:
    def __init__(self, folder: Path, checksums: Checksums) -> None:
        self._folder = folder
        self._checksums = checksums
        self._file = folder / "state.json"
        self._path = str(self._file)
        self._newest: tuple[Stamp, Snapshot] | None = None

    def position(self, definition: Definition) -> int | None:
        """Once an index is known to open, this leaves it closed: the indexer asks of every idle one."""
        self._checksums.forget(older_than=RECHECK_SECONDS)
        if not (state := read_state(self._file)):
            return None
        try:
            if self._checksums.generation != state.generation:
                self._newest = None
                state = self.searcher().state
            self._check(state)
        except IndexDamaged:
            raise
        except (IndexNotReady, FileNotFoundError):
            self._newest = None  # mapped files outlive their deletion
            return None
        usable = (
            rows_stay_valid(state.definition, definition)
            and fits(definition, state.capacity)
            and assign(state.definition).items() <= assign(definition).items()
        )
        return state.position if usable else None

    def apply(self, definition: Definition, changes: Sequence[Change], position: int) -> None:
        snapshot = self.searcher()
        filled = snapshot.state.filled
        if changes:
            with self._writing(snapshot.guard):
                filled |= write(snapshot.index, definition, changes, fresh=False)
        write_state(
            self._file, replace(snapshot.state, definition=definition, filled=filled, position=position)
        )

    def rebuild(self, definition: Definition, documents: Iterable[Document], position: int) -> None:
        generation = self._folder / token_hex(8)
        generation.mkdir(parents=True)
        capacity = capacity_for(definition)
        try:
            with self._writing(Guard()):
                index = create(schema_for(definition, capacity), generation)
                filled = frozenset(write(index, definition, documents, fresh=True))
            write_state(self._file, State(generation.name, definition, capacity, filled, position))
        finally:
            self._sweep()

    def verify(self) -> None:
        self._checksums.forget()
        self._newest = None
        self.searcher()

    def drop(self) -> None:
        self._file.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)
        self._newest = None

    def release_if_dropped(self) -> None:
        if not self._file.exists():
            self._newest = None

    def searcher(self) -> Snapshot:
        """The newest commit. Looking at the state file costs a microsecond, and makes every read current."""
        stamp, known = self._stamp(), self._newest
        if known and known[1].guard.has_failed:
            self._checksums.forget(older_than=RECHECK_AFTER_FAILURE_SECONDS)
            known = self._newest = None
        if known and known[0] == stamp:
            return known[1]
        while stamp and (state := read_state(self._file)):
            try:
                snapshot = Snapshot(self._open(state, known[1] if known else None), state)
            except (ValueError, FileNotFoundError):  # lost, of another version, or just replaced
                if stamp == (stamp := self._stamp()):
                    break
            else:
                self._newest = stamp, snapshot
                return snapshot
        self._newest = None
        self._checksums.forget()
        raise IndexNotReady("The search index is being built. Try again in a moment.")

    @contextmanager
    def _writing(self, guard: Guard) -> Iterator[None]:
        try:
            with guard:
                yield
        except Unavailable as error:  # tantivy does not always pass on why its writing thread failed
            if shutil.disk_usage(self._folder).free < FULL_BYTES:
                raise no_room() from error
            raise

    def _check(self, state: State, *, thoroughly: bool = True) -> None:
        generation = self._folder / state.generation
        if not (generation / DAMAGED).exists():
            if not thoroughly or self._checksums.are_right(generation):
                return
            with suppress(OSError):
                (generation / DAMAGED).touch()
                os.utime(self._file)  # so that the processes which have it open look again
        self._newest = None
        raise IndexDamaged(
            "A file of the search index is damaged. A server, or `inkseek reindex`, rebuilds it."
        )

    def _stamp(self) -> Stamp | None:
        try:
            status = os.stat(self._path)  # noqa: PTH116 (Path.stat takes twice as long)
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def _open(self, state: State, previous: Snapshot | None) -> tantivy.Index:
        if previous and previous.state.generation == state.generation:
            self._check(state, thoroughly=False)  # the indexer checks what it adds
            previous.index.reload()
            return previous.index
        self._check(state)
        return open_index(self._folder / state.generation)

    def _sweep(self) -> None:
        """Remove every generation but the live one. Readers keep the files that they have open."""
        state = read_state(self._file)
        for entry in self._folder.glob("*"):
            if entry.is_dir() and (state is None or entry.name != state.generation):
                shutil.rmtree(entry, ignore_errors=True)
