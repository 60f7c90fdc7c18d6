"""Suggestions for input with typos: each word is corrected, then the phrase is looked up as usual."""

from collections.abc import Iterator
from itertools import repeat
from math import inf
from operator import itemgetter

from inkseek.suggest.gathering import Gathering, Match
from inkseek.suggest.keys import KEY_BYTES
from inkseek.suggest.lookups import Input, written
from inkseek.suggest.stores.base import Reader, beginning_with
from inkseek.suggest.vocabulary import similar
from inkseek.text import typos

PHRASES = 30  # the likeliest beginnings of a phrase that are carried on to its next word
UNFINISHED = 0.8  # the cost of supposing that the last word goes on
MARGIN = 0.5  # a correction this much costlier than another seldom outranks it


def correct(typed: Input, gathering: Gathering, *, thorough: bool) -> None:
    """Unless `thorough`, it stops at the likeliest corrections, though there may be room for more."""
    *leading, last = typed.units
    beginnings = _beginnings(gathering.store, leading)
    for far in (True,) if thorough else (False, True) if typos.allowed(last.rstrip()) > 1 else (False,):
        endings = _endings(gathering.store, last, far=far) if beginnings else []
        options = sorted(
            (cost + least, cost + more, key + ending)
            for cost, key in beginnings
            for least, more, ending in endings
            if cost or more or typed.finished
        )
        if scored := _look_up(options, gathering, thorough=thorough):
            gathering.add(match for _, match in sorted(scored, key=itemgetter(0)))
            return


def _beginnings(store: Reader, units: list[str]) -> list[tuple[float, str]]:
    """The corrections of these units, with their costs, that some key begins with."""
    found = [(0.0, "")]
    for unit in units:
        word = unit.rstrip()
        others = similar(store, word, far=True, unfinished=False)
        options = {unit: 0.0} | {other + " ": typos.cost(word, other) or 0.0 for other in others}
        longer = sorted(
            (cost + more, key + option) for cost, key in found for option, more in options.items()
        )
        if len(options) > 1:
            scans = store.scan([beginning_with(key.encode()[:KEY_BYTES], 1) for _, key in longer])
            longer = [option for option, members in zip(longer, scans, strict=True) if members]
        if not (found := longer[:PHRASES]):
            break
    return found


def _endings(store: Reader, unit: str, *, far: bool) -> list[tuple[float, float, str]]:
    """For each correction of the last unit: the least that a match can cost, its own cost, and itself."""
    word = unit.rstrip()
    endings = [(0.0, 0.0, word)]
    for other, complete in similar(store, word, far=far, unfinished=True).items():
        cost = typos.cost(word, other) or 0.0
        endings.append((cost if complete else cost + UNFINISHED, cost, other))
    return endings


def _look_up(
    options: list[tuple[float, float, str]], gathering: Gathering, *, thorough: bool
) -> list[tuple[float, Match]]:
    scored: list[tuple[float, Match]] = []
    costs: dict[object, float] = {}  # the least for each suggestion
    enough = gathering.room if thorough else 1
    while options:
        reach = sorted(costs.values())[enough - 1] if len(costs) >= enough else inf
        reach = min(reach, options[0][0]) + MARGIN
        if not (batch := [option for option in options if option[0] <= reach]):
            break
        options = options[len(batch) :]
        lookups = [written(key) for _, _, key in batch]
        for (_, cost, key), lookup, entries in zip(batch, lookups, gathering.read(lookups), strict=True):
            for match in _first(gathering, gathering.matches(zip(entries, repeat(lookup)))):
                entry, text, _ = match
                total = cost + UNFINISHED * text[entry.start + len(key) :][:1].isalpha()
                identity = gathering.identity(entry)
                costs[identity] = min(total, costs.get(identity, inf))
                scored.append((typos.score(total, entry.weight), match))
    return scored


def _first(gathering: Gathering, matches: Iterator[Match]) -> Iterator[Match]:
    """As many as could fit in the list."""
    identities = set()
    for match in matches:
        yield match
        identities.add(gathering.identity(match[0]))
        if len(identities) == gathering.room:
            return
