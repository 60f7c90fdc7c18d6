"""What every kind of index offers the indexer. Each kind adds its own ways of being asked."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from inkseek.schema.definition import Change, Definition, Document


class DerivedIndex(Protocol):
    """One collection's index. It is made from the store, so it can be deleted and built again."""

    def position(self, definition: Definition, /) -> int | None:
        """How much of the change log it holds, or None if it must be built to suit `definition`.

        It raises IndexDamaged if it must be built because it was found damaged.
        """

    def apply(self, definition: Definition, changes: Sequence[Change], position: int, /) -> None:
        """Idempotent, and visible to every process on return."""

    def rebuild(self, definition: Definition, documents: Iterable[Document], position: int, /) -> None:
        """Build beside the live index, then switch to the new one at once."""

    def verify(self) -> None:
        """Look for damage, however long that takes, and raise if there is any."""

    def drop(self) -> None: ...


Index_co = TypeVar("Index_co", bound=DerivedIndex, covariant=True)


class IndexEngine(Protocol[Index_co]):
    """The indexes of one kind, by their collections' uids."""

    def index(self, uid: str, /) -> Index_co: ...

    def uids(self) -> set[str]: ...
