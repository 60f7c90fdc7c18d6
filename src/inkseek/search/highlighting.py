"""Marks a query's matches in the fields of its hits."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from inkseek.schema.coercion import to_text
from inkseek.schema.definition import Source
from inkseek.schema.paths import values
from inkseek.text.fold import Span
from inkseek.text.highlight import MARK, mark
from inkseek.text.snippets import snippets

Finder = Callable[[str], list[Span]]


class Highlight(Struct, frozen=True):
    fields: Sequence[str] = ("*",)
    size: int = 160  # characters of a snippet
    count: int = 1  # snippets of a field; 0 gives its whole text
    tags: tuple[str, str] = MARK
    ellipsis: str = ""  # shown where a snippet was cut


class Highlighter:
    def __init__(self, finders: Mapping[str, Finder]) -> None:
        self.finders = finders

    def spans(self, field: str, text: str) -> list[Span]:
        """Where the query matched this text of this field, as offsets in code points."""
        find = self.finders.get(field)
        return find(text) if find else []

    def highlights(self, source: Source, wanted: Mapping[str, Highlight]) -> dict[str, list[str]]:
        """Escaped HTML for each wanted field that has a match. Each must be among the `finders`."""
        marked = {}
        for field, style in wanted.items():
            find, value = self.finders[field], source.get(field)
            if type(value) is str:
                if spans := find(value):
                    marked[field] = _render(value, spans, style)
                continue
            texts = list(
                map(to_text, values(source, field) or values(source, field.removesuffix(".keyword")))
            )
            if parts := [
                part for text in texts if (spans := find(text)) for part in _render(text, spans, style)
            ]:
                marked[field] = parts
        return marked


def _render(text: str, spans: list[Span], style: Highlight) -> list[str]:
    if not style.count or len(text) <= style.size:
        return [mark(text, spans, style.tags)]
    return snippets(text, spans, style.size, style.count, style.tags, ellipsis=style.ellipsis)
