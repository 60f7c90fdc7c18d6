"""Suggestions for input with typos: each word is corrected, then the phrase is looked up as usual."""

from math import inf
from operator import itemgetter

from inkseek.suggest.collector import Collector, Match
from inkseek.suggest.key_bitmap import KeyBitmap
from inkseek.suggest.keys import KEY_BYTES
from inkseek.suggest.lookups import Input, beginning
from inkseek.suggest.stores.base import beginning_with
from inkseek.suggest.vocabulary import similar
from inkseek.text import typos

Option = tuple[float, float, str]  # the best score that it can lead to, its cost, and the corrected key

PHRASES = 30  # the likeliest beginnings of a phrase that are carried on to its next word
UNFINISHED = 0.8  # the cost of supposing that the last word goes on
MARGIN = 0.3  # corrections whose scores are this close are looked up together
RANK_BY_EDITS = 100  # more than any weight makes up for


class Correction:
    def __init__(self, typed: Input, collector: Collector, words: KeyBitmap, *, crowded: bool) -> None:
        """Among `crowded` words, many are misspellings themselves, so a common word may outrank a closer
        one. There only the likeliest corrections are given, though the list may have room for more."""
        self._typed, self._collector, self._words, self._crowded = typed, collector, words, crowded
        self._per_edit = 0 if crowded else RANK_BY_EDITS

    def run(self) -> None:
        if not (beginnings := self._beginnings()):
            return
        word, finished = self._typed.units[-1].rstrip(), self._typed.finished
        for quick in (True, False) if self._crowded else (False,):
            options = [
                (cost + bound, cost + more, key + ending)
                for bound, more, ending in self._endings(word, quick=quick)
                for cost, key in beginnings
                if cost or more or finished
            ]
            if options and (scored := self._look_up(sorted(options))):
                scored.sort(key=itemgetter(0))
                self._collector.add(map(itemgetter(1), scored))
                return
            if not options and typos.allowed(word) < 2:  # nothing was left out
                return

    def _cost(self, typed: str, word: str, edits: int) -> float:
        return (typos.cost(typed, word) or 0) + edits * self._per_edit

    def _beginnings(self) -> list[tuple[float, str]]:
        """The corrections of all units but the last, with their costs, that some key begins with."""
        store, found = self._collector.store, [(0.0, "")]
        units = self._typed.units[:-1]
        for done, unit in enumerate(units, 1):
            word, options = unit.rstrip(), {unit: 0.0}
            for other, edits, _, _ in similar(self._words, word, last=False):
                options[other + " "] = self._cost(word, other, edits)
            longer = sorted(
                (cost + more, key + other) for cost, key in found for other, more in options.items()
            )
            scans = store.scan([beginning_with(key.encode()[:KEY_BYTES], 1) for _, key in longer])
            found = [option for option, members in zip(longer, scans, strict=True) if members][:PHRASES]
            if not found or len(found[0][1].encode()) > KEY_BYTES:  # past a key, nothing tells them apart
                return [(cost, key + "".join(units[done:])) for cost, key in found]
        return found

    def _endings(self, word: str, *, quick: bool) -> list[Option]:
        """With `quick`, those are left out that could hardly be the best."""
        hopes = [
            (typos.score(0 if complete else UNFINISHED, heaviest), edits, other)
            for other, edits, complete, heaviest in similar(self._words, word, last=True, quick=quick)
        ]
        hopes.sort()
        endings, best = [(-inf, 0.0, word)], inf
        for hope, edits, other in hopes:
            if not quick or hope + edits * typos.LEAST < best + MARGIN:
                cost = self._cost(word, other, edits)
                endings.append((hope + cost, cost, other))
                best = min(best, hope + cost)
        return endings

    def _look_up(self, options: list[Option]) -> list[tuple[float, Match]]:
        """Goes on until no option that is left could change what is given."""
        collector, scored = self._collector, []
        scores: dict[object, float] = {}  # the best for each suggestion
        wanted = 1 if self._crowded else collector.room
        while options:
            if len(scores) >= wanted and options[0][0] > sorted(scores.values())[wanted - 1]:
                break
            reach = options[0][0] + MARGIN
            batch = {key: cost for bound, cost, key in options if bound <= reach}
            options = [option for option in options if option[2] not in batch]
            lookups = [beginning(key, "written") for key in batch]
            for (key, cost), lookup, entries in zip(
                batch.items(), lookups, collector.read(lookups), strict=True
            ):
                identities = set()
                for match in collector.matches(entries, lookup):
                    entry = match[0]
                    extra = self._extra(collector.text(entry), entry.start, entry.start + len(key))
                    score = typos.score(cost + extra, entry.weight)
                    scored.append((score, match))
                    identities.add(identity := collector.identity(entry))
                    scores[identity] = min(score, scores.get(identity, inf))
                    if len(identities) == collector.room:
                        break
        return scored

    def _extra(self, text: str, start: int, end: int) -> float:
        """What more a text costs, whose match lies about here."""
        accented = self._typed.is_ascii and not text[start:end].isascii()
        return UNFINISHED * text[end : end + 1].isalpha() + typos.ACCENTS * accented
