"""The record in which an index describes itself."""

from msgspec import Struct
from msgspec.msgpack import Decoder

from inkseek.schema.definition import Definition
from inkseek.suggest.stores.base import StoreReader, missing

FORMAT = 8  # raising this has every index rebuilt
STATE = b"."


class State(Struct):
    signature: str
    position: int
    documents: int = 0
    facets: list[str] = []  # their tags, in the order of their bytes


def signature(definition: Definition) -> str:
    """All that the keys and their order depend on."""
    settings = definition.settings
    return repr((FORMAT, definition.build, tuple(settings.suggest), settings.weight, settings.pinyin))


def read_state(store: StoreReader) -> State:
    if not (record := store.get([STATE])[0]):
        raise missing()
    return _decode(record)


_decode = Decoder(State).decode
