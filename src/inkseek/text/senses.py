"""The senses in a dictionary's definition: `to eat; (of a ship) to draw` has "eat" and "draw"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NOTES = r"(?:\s*\([^()]*\))*"
_SENSE = re.compile(rf"(?:^|;)({_NOTES})\s*(?:to )?([^;()]+){_NOTES}")


class Sense(NamedTuple):
    text: str
    start: int
    is_usual: bool  # a note in front, such as (dialect), marks a special use


def senses(definition: str) -> Iterator[Sense]:
    return (Sense(found[2], found.start(2), not found[1]) for found in _SENSE.finditer(definition))
