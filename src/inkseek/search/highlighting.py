"""Marks a query's matches in the fields of its hits."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any

from msgspec import Struct

from inkseek.schema.coercion import to_text
from inkseek.schema.definition import Source
from inkseek.schema.paths import base_path, values
from inkseek.text.fold import Span
from inkseek.text.highlight import MARK, mark
from inkseek.text.snippets import snippets

Finder = Callable[[Sequence[str]], dict[int, list[Span]]]  # as `Marker.spans`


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
        return find([text]).get(0, []) if find else []

    def highlights(
        self, sources: Sequence[Source], wanted: Mapping[str, Highlight]
    ) -> list[dict[str, list[str]]]:
        """For each source, escaped HTML of the wanted fields that match. Each must be among the `finders`."""
        marked: list[dict[str, list[str]]] = [{} for _ in sources]
        for field, style in wanted.items():
            texts, owners = _texts(sources, field)
            for index, spans in self.finders[field](texts).items():
                text = texts[index]
                if len(text) <= style.size or not style.count:
                    parts = [mark(text, spans, style.tags)]
                else:
                    parts = snippets(
                        text, spans, style.size, style.count, style.tags, ellipsis=style.ellipsis
                    )
                if (known := marked[owners[index]].setdefault(field, parts)) is not parts:
                    known += parts
        return marked


def _texts(sources: Sequence[Source], field: str) -> tuple[list[str], Sequence[int]]:
    """The field's texts in all the sources, and which source each is from."""
    plain: list[Any] = [source.get(field) for source in sources]
    shapes = set(map(type, plain))
    if shapes == {str}:
        return plain, range(len(plain))
    if shapes != {list} or set(map(type, chain(*plain))) - {str}:
        path = base_path(field)
        plain = [list(map(to_text, values(source, field) or values(source, path))) for source in sources]
    return list(chain(*plain)), [owner for owner, texts in enumerate(plain) for _ in texts]
