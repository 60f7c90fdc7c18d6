"""Cuts a document into the passages that are embedded."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from math import ceil

from msgspec import Struct

from inkseek.markup.plain_text import shorten
from inkseek.schema.definition import SECTIONS, Definition, Source
from inkseek.schema.paths import values
from inkseek.search.columns import title_field

FORMAT = 1  # raise it when passages are cut in another way
# About 400 tokens, in Chinese and in English alike: a Chinese character is three bytes and most of a token.
PASSAGE_BYTES = 1800
TITLE_CHARS = 150
ID_FIELDS = ("id", "objectID")  # they mean nothing, and would cost a new vector whenever they change
SENTENCE = re.compile(r".{1,200}(?:\n|[。！？；]|[.!?;] |$)|.{1,200} |.{1,200}", re.DOTALL)


class PassageStart(Struct, frozen=True, array_like=True):
    """Where a passage begins. Its text is not kept, so a result can only show what the document says now."""

    field: str
    offset: int = 0
    anchor: str = ""  # of its section's heading


class Passage(Struct, frozen=True):
    text: str
    place: PassageStart

    @property
    def digest(self) -> str:
        return hashlib.blake2b(self.text.encode(), digest_size=12).hexdigest()


def embedded_fields(definition: Definition) -> list[str]:
    """The text fields that typed search looks in, with the title first."""
    weights, title = definition.settings.field_weights, title_field(definition)
    fields = definition.visible.fields
    texts = [path for path, type in fields.items() if type == "text" and weights.get(path, 1) > 0]
    return sorted((path for path in texts if path not in ID_FIELDS), key=lambda path: path != title)


def recipe(definition: Definition) -> str:
    """When this changes, every document is read again."""
    return repr((FORMAT, definition.build, embedded_fields(definition)))


def field_text(source: Source, field: str) -> str:
    return ", ".join(value for value in values(source, field) if isinstance(value, str))


def passages(source: Source, fields: Sequence[str]) -> list[Passage]:
    """The first field is the title, and heads every passage. Short fields share a passage."""
    title = field_text(source, fields[0])[:TITLE_CHARS] if fields else ""
    groups: list[list[Passage]] = [[]]
    for field in fields:
        text, sections = field_text(source, field), source.get(SECTIONS, {}).get(field)
        if field == fields[0] and text == title:
            continue
        starts = [(0, ""), *(sections or ())]
        for (start, anchor), (end, _) in zip(starts, [*starts[1:], (len(text), "")], strict=True):
            if sections is not None:
                groups.append([])
            for offset, piece in _pieces(text[start:end]):
                if sum(_size(each.text) for each in groups[-1]) + _size(piece) > PASSAGE_BYTES:
                    groups.append([])
                groups[-1].append(Passage(piece.strip(), PassageStart(field, start + offset, anchor)))
    found = [
        Passage("\n".join([title, *(each.text for each in group)]).strip(), max(group, key=_length).place)
        for group in groups
        if group
    ]
    return found or ([Passage(title, PassageStart(fields[0]))] if title.strip() else [])


def excerpt(source: Source, place: PassageStart) -> str:
    """How the passage begins."""
    text = field_text(source, place.field)[place.offset :]
    return shorten(text)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Of about equal size, and cut between sentences."""
    if not text.strip():
        return
    even = _size(text) / ceil(_size(text) / PASSAGE_BYTES)
    start = size = 0
    for sentence in SENTENCE.finditer(text):
        size += _size(sentence[0])
        if size >= even or sentence.end() == len(text):
            if (piece := text[start : sentence.end()]).strip():
                yield start, piece
            start, size = sentence.end(), size - int(even)


def _size(text: str) -> int:
    return len(text.encode())


def _length(passage: Passage) -> int:
    return len(passage.text)
