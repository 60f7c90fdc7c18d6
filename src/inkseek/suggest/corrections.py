"""Corrects one misspelt word from the index's own vocabulary.

It serves large collections, where the search engine takes milliseconds to walk its words for a typo.
What counts as a typo, and how likely each is, comes from `text.typos` for both.
"""

from math import inf
from operator import itemgetter
from typing import NamedTuple

from inkseek.suggest.collector import Collector, Match
from inkseek.suggest.lookups import beginning
from inkseek.suggest.stores.base import StoreReader
from inkseek.suggest.vocabulary import similar
from inkseek.text import typos

MARGIN = 0.3  # corrections whose scores are this close to the best are given with it


class Candidate(NamedTuple):
    best_score: float  # that any of its suggestions can have
    cost: float
    word: str


def add_corrections(collector: Collector, typed: str, *, is_ascii: bool) -> None:
    """A large list of words has misspellings of its own, so a common word may outrank a closer one."""
    for quick in (True, False):
        candidates = _candidates(collector.store, typed, quick=quick)
        if scored := _look_up(collector, candidates, is_ascii):
            collector.add(map(itemgetter(1), sorted(scored, key=itemgetter(0))), corrected=True)
            return
        if not candidates and typos.allowed(typed) < 2:  # the quick look left nothing out
            return


def _candidates(store: StoreReader, typed: str, *, quick: bool) -> list[Candidate]:
    """The best first. With `quick`, those are left out that could hardly be the best."""
    bounds = sorted(
        (typos.score(0 if complete else typos.UNFINISHED, heaviest), edits, word)
        for word, edits, complete, heaviest in similar(store, typed, quick=quick)
    )
    candidates, best = [], inf
    for bound, edits, word in bounds:
        if not quick or bound + edits * typos.LEAST < best + MARGIN:
            cost = typos.cost(typed, word) or 0
            candidates.append(Candidate(bound + cost, cost, word))
            best = min(best, bound + cost)
    return sorted(candidates)


def _look_up(collector: Collector, candidates: list[Candidate], is_ascii: bool) -> list[tuple[float, Match]]:
    """Reads a few candidates at a time, until none that is left could score best."""
    scored, best = [], inf
    while candidates and candidates[0].best_score <= best:
        reach = candidates[0].best_score + MARGIN
        batch = {each.word: each.cost for each in candidates if each.best_score <= reach}
        candidates = [each for each in candidates if each.word not in batch]
        lookups = [beginning(word, "written") for word in batch]
        streams = collector.read(lookups)
        for (word, cost), lookup, entries in zip(batch.items(), lookups, streams, strict=True):
            identities = set()
            for match in collector.matches(entries, lookup):
                entry = match[0]
                text, end = collector.text(entry), entry.start + len(word)
                extra = typos.UNFINISHED * text[end : end + 1].isalpha()
                extra += typos.ACCENTS * (is_ascii and not text[entry.start : end].isascii())
                scored.append((score := typos.score(cost + extra, entry.weight), match))
                best = min(best, score)
                identities.add(collector.identity(entry))
                if len(identities) == collector.room:
                    break
    return scored
