"""What both kinds of search answer."""

from typing import Any

from msgspec import Struct

from inkseek.schema.definition import Source
from inkseek.search.highlighting import Highlighter


class Excerpt(Struct, omit_defaults=True):
    """The beginning of the passage that is nearest in meaning to a search."""

    field: str
    text: str
    anchor: str = ""  # in an article, the id of its section's heading


class Hit(Struct, gc=False):
    id: str
    score: float | None
    source: Source | None  # None if the request asked for none
    highlight: dict[str, list[str]] = {}  # by field: escaped HTML, only where something matched
    sort: list[Any] | None = None  # what `search_after` takes
    loose: bool = False  # it has only some of the typed words
    passage: Excerpt | None = None
    distance: float | None = None  # where the order is by distance: in metres, or in the unit of its sort
    variants: int | None = None  # with `distinct`: how many matches it stands for, itself included


class Completed(Struct):
    """What a completion suggester found for a text."""

    text: str
    options: list[tuple[str, Hit]]  # each text with its document


class Results(Struct):
    total: int
    hits: list[Hit]
    aggregations: dict[str, dict[str, Any]] = {}  # in Elasticsearch's shape
    did_you_mean: str | None = None  # the corrected text, if the hits are for that
    highlighter: Highlighter | None = None  # for callers that mark the text in their own way
    suggest: dict[str, Completed] = {}  # by the names in a body's `suggest`
    total_is_exact: bool = True  # or else there are more matches, which were not counted

    def counted_up_to(self, limit: int | None) -> "Results":
        if limit is not None and self.total > limit:
            self.total, self.total_is_exact = limit, False
        return self
