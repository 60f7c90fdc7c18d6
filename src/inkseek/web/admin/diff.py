"""Two texts compared by line, and within changed lines by word, or by character in Chinese."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

WORD = re.compile(r"[0-9A-Za-zÀ-ɏЀ-ӿ]+|.", re.DOTALL)
CONTEXT = 2
MOST_PAIRS = 20_000**2  # comparing takes a bit for each pair; past this, all is shown as replaced

Piece = tuple[str, str]  # "", "del" or "ins", and the text


class Hunk(Struct, frozen=True):
    kind: str  # "same", "changed", or "gap" for lines left out
    pieces: list[Piece]


def compare(old: str, new: str) -> list[Hunk]:
    """Empty if the texts are the same."""
    if old == new:
        return []
    blocks = []
    for same, removed, added in _runs(old.splitlines(), new.splitlines()):
        if not same:
            blocks.append(Hunk("changed", list(_words("\n".join(removed), "\n".join(added)))))
        elif len(added) > 2 * CONTEXT + 1:
            blocks += [_same(added[:CONTEXT]), Hunk("gap", []), _same(added[-CONTEXT:])]
        else:
            blocks.append(_same(added))
    return blocks


def _same(lines: Sequence[str]) -> Hunk:
    return Hunk("same", [("", "\n".join(lines))])


def _words(old: str, new: str) -> Iterator[Piece]:
    for same, removed, added in _runs(WORD.findall(old), WORD.findall(new)):
        pieces = [("", added)] if same else [("del", removed), ("ins", added)]
        yield from ((kind, "".join(words)) for kind, words in pieces if words)


def _runs(old: list[str], new: list[str]) -> list[tuple[bool, list[str], list[str]]]:
    """Stretches that are the same in both, alternating with stretches that differ."""
    from rapidfuzz.distance import Indel

    if len(old) * len(new) > MOST_PAIRS:
        return [(False, old, new)]
    runs = []
    for same, group in groupby(Indel.opcodes(old, new), key=lambda step: step.tag == "equal"):
        steps = list(group)
        first, last = steps[0], steps[-1]
        runs.append((same, old[first.src_start : last.src_end], new[first.dest_start : last.dest_end]))
    return runs
