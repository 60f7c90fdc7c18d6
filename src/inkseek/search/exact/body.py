"""Reads the parts of a search body that stand beside its query."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from inkseek.errors import BadInput
from inkseek.schema.definition import Definition
from inkseek.schema.paths import Scalar
from inkseek.search.exact.geo_clauses import distance_key
from inkseek.search.exact.options import Strict, listed, read
from inkseek.search.highlighting import Highlight
from inkseek.search.query import Value
from inkseek.search.result_options import SortKey, View, sort_keys

Patterns = Annotated[list[str], Meta(max_length=200)] | str
Tags = Annotated[list[Annotated[str, Meta(max_length=100)]], Meta(min_length=1)]


class _Source(Strict, kw_only=True):
    includes: Patterns = field(default_factory=list)
    excludes: Patterns = field(default_factory=list)
    exclude_vectors: bool = False  # no field has the type that this is about


class _Style(Strict, kw_only=True):
    pre_tags: Tags = field(default_factory=lambda: ["<em>"])
    post_tags: Tags = field(default_factory=lambda: ["</em>"])
    fragment_size: Annotated[int, Meta(ge=0)] = 100
    number_of_fragments: Annotated[int, Meta(ge=0, le=100)] = 5
    encoder: Literal["html"] = "html"


class _Sort(Strict, kw_only=True):
    order: str | None = None
    missing: Literal["_last"] = "_last"
    mode: Literal["min", "max"] | None = None


class _Collapse(Strict, kw_only=True):
    field: str


class Body(Strict, kw_only=True):
    query: Any = None
    post_filter: Any = None
    offset: int = field(name="from", default=0)
    size: int = 10
    sort: Any = None
    search_after: list[Scalar | None] | None = None
    source: Any = field(name="_source", default=True)
    highlight: dict[str, Any] = field(default_factory=dict)
    aggs: dict[str, Any] = field(default_factory=dict)
    aggregations: dict[str, Any] = field(default_factory=dict)
    collapse: _Collapse | None = None
    suggest: dict[str, Any] = field(default_factory=dict)
    track_total_hits: bool | int | None = None
    timeout: str = ""  # it lets Elasticsearch give a partial reply. One here is always whole.

    def view(self, definition: Definition) -> View:
        includes, excludes = source_patterns(self.source)
        return View(includes, excludes, self.source is not False, self._highlights(), self._sort(definition))

    @property
    def highlights_any_field(self) -> bool:
        return not read("require_field_match", self.highlight.get("require_field_match", True), bool)

    def after(self, keys: list[SortKey]) -> list[Value | None] | None:
        if self.search_after is None:
            return None
        if not keys or len(keys) != len(self.search_after):
            raise BadInput("`search_after` needs a `sort`, and one value for each of its keys.")
        if self.collapse:
            raise BadInput("`search_after` does not go with `collapse`. Page with `from`.")
        if self.offset:
            raise BadInput("`from` must be 0 with `search_after`.")
        return [_sort_value(key, value) for key, value in zip(keys, self.search_after, strict=True)]

    def _sort(self, definition: Definition) -> list[SortKey]:
        keys: list[tuple[str, str | None] | SortKey] = []
        for entry in listed(self.sort):
            for name, how in (
                {entry: {}} if isinstance(entry, str) else read("sort", entry, dict[str, Any])
            ).items():
                if name == "_geo_distance":
                    keys.append(distance_key(definition, how))
                    continue
                options = _Sort(order=how) if isinstance(how, str) else read("sort", how, _Sort)
                order = options.order and options.order.lower()
                if options.mode == ("min" if order == "desc" else "max"):
                    raise BadInput("In `sort`: the `mode` is min when ascending, and max when descending.")
                keys.append((name, order))
        return sort_keys(definition, keys)

    def _highlights(self) -> list[Highlight]:
        if not self.highlight:
            return []
        shared = {
            key: value
            for key, value in self.highlight.items()
            if key not in ("fields", "require_field_match")
        }
        read("highlight", shared, _Style)
        highlights = []
        for entry in listed(self.highlight.get("fields")):
            for name, own in read("highlight.fields", entry, dict[str, dict[str, Any]]).items():
                style = read("highlight", shared | own, _Style)
                count = style.number_of_fragments if style.fragment_size else 0
                highlights.append(
                    Highlight([name], style.fragment_size, count, (style.pre_tags[0], style.post_tags[0]))
                )
        return highlights


def source_patterns(given: Any) -> tuple[list[str] | None, list[str]]:
    """What a body's `_source` includes (None is everything) and excludes."""
    if given is None or isinstance(given, bool):
        return None, []
    source = read("_source", given if isinstance(given, dict) else {"includes": given}, _Source)
    return listed(source.includes) or None, listed(source.excludes)


def _sort_value(key: SortKey, given: Scalar | None) -> Value | None:
    if key.origin and given in (None, "Infinity"):
        return None
    if key.field is None or key.origin:
        if not isinstance(given, int | float) or not abs(given) < 1e38:
            raise BadInput(f"In `search_after`: a score or a distance must be a number, not {given!r:.80}.")
        return float(given)
    if given is None:
        return None
    return key.field.bound(bool(given) if key.field.type == "boolean" and given in (0, 1) else given)
