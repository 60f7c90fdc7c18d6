"""The small file that says which generation of an index is live, and how far it has followed the log.

It is replaced after each commit. A crash in between leaves it behind the data, which replaying mends.
"""

import os
from pathlib import Path

import msgspec

from inkseek.schema.definition import Definition
from inkseek.search.engines.tantivy.slots import Capacity
from inkseek.search.row_builder import FORMAT


class State(msgspec.Struct, frozen=True):
    generation: str
    definition: Definition
    capacity: Capacity
    filled: frozenset[str]  # the slots that were ever given a value; the others need no look-up
    position: int
    format: int = FORMAT


def read_state(file: Path) -> State | None:
    try:
        state = msgspec.json.decode(file.read_bytes(), type=State)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return state if state.format == FORMAT else None


def write_state(file: Path, state: State) -> None:
    draft = file.with_suffix(".new")
    with draft.open("wb") as stream:
        stream.write(msgspec.json.encode(state))
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)
