"""The comments in which the block editor keeps each block's name and attributes."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

# WordPress escapes "--" and angle brackets inside the attributes.
DELIMITER = re.compile(r"<!--\s++(/?)wp:([\w/-]++)\s++(\{(?:(?!-->|<!--).)*\}\s++)?(/?)-->", re.S)


class Delimiter(NamedTuple):
    name: str
    attributes: dict[str, Any]
    depth_change: int  # 1 opens a block, -1 closes one, and 0 is a whole block with no content
    start: int
    end: int


def delimiters(text: str) -> Iterator[Delimiter]:
    for found in DELIMITER.finditer(text):
        closing, name, written, void = found.groups()
        try:
            attributes = json.loads(written or "{}")
        except ValueError:
            attributes = {}  # as WordPress reads them too
        yield Delimiter(name, attributes, -1 if closing else 0 if void else 1, *found.span())


def without_hidden(text: str) -> str:
    """The text without the blocks that nobody was shown. One that is never closed hides the rest."""
    if "blockVisibility" not in text:
        return text
    kept, start, depth = [], 0, 0
    for delimiter in delimiters(text):
        if not depth:
            if not _is_hidden(delimiter.attributes):
                continue
            kept.append(text[start : delimiter.start])
        depth += delimiter.depth_change
        start = delimiter.end
    return "".join(kept) + ("" if depth else text[start:])


def _is_hidden(attributes: dict[str, Any]) -> bool:
    match attributes:
        case {"metadata": {"blockVisibility": False}}:  # WordPress 6.9
            return True
        case {"blockVisibility": {"hideBlock": True}}:  # the Block Visibility plugin
            return True
    return False
