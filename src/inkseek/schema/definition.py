"""What a collection is: all that an index needs to know about it."""

from typing import Any, Literal

from msgspec import Struct

Source = dict[str, Any]
Document = tuple[str, Source]
Change = tuple[str, Source | None]  # None deletes the document

# A text field can also be matched whole, as `name.keyword`.
FieldType = Literal["text", "keyword", "long", "double", "date", "boolean"]

# Where a corpus says how a long field divides: {field: [(offset, anchor), ...]}. No field has this name.
SECTIONS = "\0sections"

ARTICLES = "articles"  # the name, uid and log topic of the site's own collection


class CollectionSettings(Struct, frozen=True, forbid_unknown_fields=True):
    public: bool = False
    suggest: tuple[str, ...] = ()
    weight: str | None = None
    pinyin: str | None = None  # the field whose readings override the derived ones
    field_weights: dict[str, float] = {}
    synonyms: tuple[str, ...] = ()  # "a, b" works both ways, "a => b" one way
    returned: tuple[str, ...] | None = None  # None returns every field
    popularity: float = 0.1  # how much `weight` counts in a search, from 0 to 1
    semantic: bool = False  # whether it is also searched by meaning


class Definition(Struct, frozen=True):
    name: str
    uid: str  # names the indexes, so a dropped collection's data never shows under a reused name
    build: str  # changes when the indexes must be built afresh
    fields: dict[str, FieldType]  # by dotted path, in order of first sight
    settings: CollectionSettings

    @property
    def topic(self) -> str:
        """Where the change log lists this collection's changed documents."""
        return self.uid
