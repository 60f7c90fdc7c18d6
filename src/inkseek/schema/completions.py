"""The values of a `completion` field: a text, an object with an `input` and a `weight`, or a list of them."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from inkseek.schema.definition import Source
from inkseek.schema.paths import Scalar
from inkseek.text.fold import fold
from inkseek.text.tokens import spelling, split_words

KEY_CHARS = 256


class _Entry(Struct, forbid_unknown_fields=True):
    input: str | list[str]
    weight: Annotated[int, Meta(ge=0, lt=2**31)] = 1


def completion_key(text: Scalar) -> str:
    """What a prefix is compared with: the text's words, folded."""
    return spelling(" ".join(split_words(fold(str(text)))))[:KEY_CHARS]


def completions_in(source: Source, path: str) -> list[tuple[str, int]]:
    """Each text with its weight. A value of another shape is a ValueError."""
    given = [{"input": each} if isinstance(each, str) else each for each in _at(source, path)]
    entries = msgspec.convert(given, list[_Entry], strict=False)
    return [
        (text, entry.weight)
        for entry in entries
        for text in ([entry.input] if isinstance(entry.input, str) else entry.input)
    ]


def valid_completions(source: Source, path: str) -> list[tuple[str, int]]:
    """A document can be older than its field's type, and then has none."""
    try:
        return completions_in(source, path)
    except ValueError:
        return []


def _at(value: Any, path: str) -> list[Any]:
    if isinstance(value, list):
        return [found for item in value for found in _at(item, path)]
    if not path:
        return [] if value is None else [value]
    return [
        found
        for key, inner in (value.items() if isinstance(value, dict) else ())
        if path == key or path.startswith(f"{key}.")
        for found in _at(inner, path[len(key) + 1 :])
    ]
