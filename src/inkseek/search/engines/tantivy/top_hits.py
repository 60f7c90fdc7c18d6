"""The best matches by score. The binding scores every match, so it is asked about as few as will do."""

from collections.abc import Callable, Mapping
from functools import partial
from math import inf
from operator import itemgetter
from typing import Any

import tantivy
from tantivy import Query as Native

from inkseek.search.columns import POPULARITY, SHUFFLE
from inkseek.search.engine import RESCORED, Plan
from inkseek.search.engines.tantivy.aggregations import count
from inkseek.search.engines.tantivy.compiler import MUST, NOTHING, SHOULD
from inkseek.search.engines.tantivy.slots import place
from inkseek.search.engines.tantivy.sorting import Entry
from inkseek.search.engines.tantivy.statistics import Statistics
from inkseek.search.query import (
    Bool,
    Column,
    Constant,
    Fuzzy,
    Phrase,
    PhrasePrefix,
    Query,
    Regexp,
    Terms,
    any_of,
    leaves,
    narrowed,
)

MANY = 50_000  # matches. Scoring fewer takes no longer than finding the leaders and counting the rest.
# Of the matches, so many are scored in the hope of sparing the rest. The second is a last resort.
LEADING_SHARE, LAST_SHARE = 0.05, 0.4
FEWEST = 10  # leaders, which fill a usual page
SLOW = Phrase | PhrasePrefix | Regexp | Fuzzy  # too slow to be run twice
ROUNDING = 1.0001  # tantivy adds up scores in 32 bits


class TopHits:
    def __init__(
        self,
        searcher: tantivy.Searcher,
        compile: Callable[[Query], Native],
        slots: Mapping[Column, str],
        statistics: Statistics,
        greatest_popularity: Callable[[], float],
        plan: Plan,
        native: Native,  # the plan's own query
    ) -> None:
        self._searcher = searcher
        self._compile = compile
        self._slots = slots
        self._statistics = statistics
        self._plan = plan
        self._native = native
        weight = slots.get(POPULARITY) if plan.weighted else None
        self._search: Any = partial(searcher.search, weight_by_field=weight)
        self._greatest_factor = ROUNDING * (greatest_popularity() if weight else 1)

    def page(self) -> tuple[int, list[Entry]]:
        """The number of matches, and those that the plan asks for."""
        plan = self._plan
        end, rescore = plan.offset + plan.size, plan.rescore if plan.offset < RESCORED else None
        bonus = self._greatest_factor * self._statistics.best_score(rescore) if rescore else 0
        hits, of_others = self._leaders()
        if end <= len(hits) and hits[end - 1][0] > of_others + bonus:
            total = self._total()
        elif hits or rescore:
            result = self._search(self._native, max(end, RESCORED))
            # Rounding may break a tie in another way, and the leaders must not come again on a later page.
            leading = {place(address) for _, address in hits}
            hits += [hit for hit in result.hits if place(hit[1]) not in leading] if hits else result.hits
            total = result.count
        else:
            result = self._search(self._native, plan.size, offset=plan.offset)
            return result.count, result.hits
        if rescore and len(hits) > 1:
            # Only these can be lifted into the page.
            least = hits[min(end, len(hits)) - 1][0] - bonus
            near = [hit for hit in hits[:RESCORED] if hit[0] >= least]
            hits[: len(near)] = self._rescored(near, rescore)
        return total, hits[plan.offset : end]

    def _leaders(self) -> tuple[list[Entry], float]:
        """The best hits, as far as the query's rare parts can show them, and the most that others can score.

        They are the same for every page. A document with none of those parts has only the others' scores.
        """
        query, statistics = self._plan.query, self._statistics
        if statistics.documents < MANY or (matches := statistics.likely_matches(query)) < MANY:
            return [], inf
        if any(isinstance(leaf, SLOW) for leaf in leaves(query)):
            return [], inf
        parts = sorted(statistics.scoring_parts(query), key=itemgetter(0), reverse=True)
        chosen, likely = [], 0
        for _, part in parts:
            more = statistics.likely_matches(part)
            if likely + more > matches * (LAST_SHARE if likely < FEWEST else LEADING_SHARE):
                break
            chosen.append(part)
            likely += more
        of_others = statistics.best_score(query, set(map(id, chosen)))
        if likely < FEWEST or 2 * of_others > parts[0][0]:  # a word seldom scores half of what it could
            return [], inf
        of_others *= self._greatest_factor
        hits = self._search(self._compile(narrowed(query, [any_of(chosen)])), RESCORED).hits
        return [hit for hit in hits if hit[0] > of_others], of_others

    def _total(self) -> int:
        enough = self._plan.exact_up_to
        if enough is not None and (fewest := self._statistics.fewest_matches(self._plan.query)) > enough:
            return fewest
        return count(self._searcher, self._native)

    def _rescored(self, hits: list[Entry], bonus: Query) -> list[Entry]:
        # The binding cannot search among addresses, but the hashes of their ids single them out.
        hashes: Any = self._searcher.fast_field_values(self._slots[SHUFFLE], [address for _, address in hits])
        among = self._compile(Constant(Terms(SHUFFLE, hashes), 0))
        if isinstance(bonus, Bool) and bonus == any_of(bonus.should):
            for part in map(self._compile, bonus.should):  # one by one, for the reason in skipping.py
                among = among if part is NOTHING else Native.boolean_query([(MUST, among), (SHOULD, part)])
        else:
            among = Native.boolean_query([(MUST, among), (MUST, self._compile(bonus))])
        bonuses = self._search(among, 2 * RESCORED).hits  # with room for equal hashes
        added = {place(address): score for score, address in bonuses}
        rescored = [(score + added.get(place(address), 0), address) for score, address in hits]
        return sorted(rescored, key=itemgetter(0), reverse=True)
