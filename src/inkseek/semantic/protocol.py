"""What other processes ask the embedder: one question a connection, over a socket in the data folder."""

from msgspec import Struct

from inkseek.semantic.passages import PassageStart

SOCKET = "embedder.sock"
LOCK = "embedder.lock"  # held by the process that listens there


class Question(Struct):
    """With no `uid`, it asks only whether all is well."""

    uid: str = ""
    text: str = ""  # find what is nearest to this,
    like: str | None = None  # or to the document with this id
    count: int = 0  # of passages. A document may have several of them.
    among: list[str] | None = None  # only these documents


class Neighbour(Struct, array_like=True, gc=False):
    id: str
    cosine: float
    place: PassageStart  # of its nearest passage


class Answer(Struct):
    neighbours: list[Neighbour] = []  # the nearest first
    floor: float = -1  # a cosine below this shows nothing in common
    is_all: bool = True  # whether asking for more would give no more
    fault: str = ""
    is_starting: bool = False  # the model is still being fetched or loaded
