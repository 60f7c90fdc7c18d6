"""What a collection is: all that an index needs to know about it."""

from functools import cached_property
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

Source = dict[str, Any]
Document = tuple[str, Source]
Change = tuple[str, Source | None]  # None deletes the document

# A text field can also be matched whole, as `name.keyword`.
FieldType = Literal["text", "keyword", "long", "double", "date", "boolean", "geo_point", "completion"]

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
    distinct: str | None = None  # the field for each value of which a typed search gives one hit
    hidden: tuple[str, ...] = ()  # the fields that only a write key can see or query
    algolia: dict[str, Any] = {}  # what Algolia's clients have set, in their words


class Definition(Struct, frozen=True, dict=True):
    name: str
    uid: str  # names the indexes, so a dropped collection's data never shows under a reused name
    build: str  # changes when the indexes must be built afresh
    fields: dict[str, FieldType]  # by dotted path, in order of first sight
    settings: CollectionSettings

    @property
    def topic(self) -> str:
        """Where the change log lists this collection's changed documents."""
        return self.uid

    @property
    def visible(self) -> "Definition":
        """Without its hidden fields: all that a caller without a write key gets to know."""
        return self._without_hidden if self.settings.hidden else self

    @cached_property
    def _without_hidden(self) -> "Definition":
        from inkseek.schema.paths import covers  # these two modules need the names above
        from inkseek.schema.points import point_of

        hidden = {path for path in self.fields if covers(self.settings.hidden, path)}
        hidden |= {point_of(self.fields, path) or path for path in hidden}  # distances would give it away
        return replace(self, fields={path: kind for path, kind in self.fields.items() if path not in hidden})
