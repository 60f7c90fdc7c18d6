"""Reads a search body's `suggest`, and runs its completion suggesters."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace
from rapidfuzz.distance import OSA, Levenshtein

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.completions import completion_key, valid_completions
from inkseek.schema.definition import Definition
from inkseek.search.columns import value_column, weights_column
from inkseek.search.cost import Cost, Output, estimate
from inkseek.search.engine import IndexSearcher, Match, Order, Plan
from inkseek.search.exact.options import Strict, read
from inkseek.search.exact.term_clauses import Fuzziness
from inkseek.search.highlighting import Highlighter
from inkseek.search.query import NOTHING, Fuzzy, Prefix, Query, narrowed
from inkseek.search.result_options import View
from inkseek.search.results import Completed
from inkseek.search.sample import Sample

Text = Annotated[str, Meta(max_length=limits.QUERY_CHARS)]
Option = tuple[float, str, str, Match]  # a score, the text's key, the text and its document

MOST_CANDIDATES = 1000  # documents, the heaviest first


class _Fuzzy(Strict, kw_only=True):
    fuzziness: Fuzziness = 1
    transpositions: bool = True
    min_length: Annotated[int, Meta(ge=0)] = 3
    prefix_length: Annotated[int, Meta(ge=0)] = 1
    unicode_aware: bool = True  # an edit is always of a character, never of a byte


class _Completion(Strict, kw_only=True):
    field: str
    size: Annotated[int, Meta(ge=1, le=limits.SUGGESTION_COUNT)] = 5
    skip_duplicates: bool = False
    fuzzy: _Fuzzy | bool = False


class _Request(Strict, kw_only=True):
    completion: _Completion
    prefix: Text | None = None
    text: Text | None = None


def parse_suggesters(definition: Definition, given: dict[str, Any]) -> dict[str, "Suggester"]:
    if len(given) > limits.PATTERN_COUNT:
        raise BadInput(f"A search can have at most {limits.PATTERN_COUNT} suggesters.")
    shared = {"text": given["text"]} if isinstance(given.get("text"), str) else {}
    return {
        name: Suggester(
            definition, read("suggest", shared | read("suggest", entry, dict[str, Any]), _Request)
        )
        for name, entry in given.items()
        if name not in shared
    }


class Suggester:
    def __init__(self, definition: Definition, request: _Request) -> None:
        self._definition = definition
        self._options = options = request.completion
        if definition.fields.get(options.field) != "completion":
            raise BadInput(f'In `suggest`: {options.field!r:.80} is not mapped as {{"type": "completion"}}.')
        if (text := request.text if request.prefix is None else request.prefix) is None:
            raise BadInput("In `suggest`: a suggester needs a `prefix`.")
        self._text, self._key = text, completion_key(text)
        fuzzy = options.fuzzy if isinstance(options.fuzzy, _Fuzzy) else _Fuzzy()
        self._transpositions, self._edits, self._fixed = fuzzy.transpositions, 0, self._key
        if options.fuzzy and len(self._key) >= fuzzy.min_length and fuzzy.fuzziness not in (0, "0"):
            self._edits = 2 if fuzzy.fuzziness in (2, "2") else 1  # here Elasticsearch's AUTO is always 1
            self._fixed = self._key[: fuzzy.prefix_length]

    def estimate(self, sample: Sample, scope: Sequence[Query]) -> Cost:
        """It is sent for each keystroke, so it does not count as costly."""
        plan = self._plan(scope, MOST_CANDIDATES)
        return estimate(sample, plan, Output(), lambda: sample.documents)._replace(costly=False)

    def _plan(self, scope: Sequence[Query], size: int, *, breaks_ties: bool = True) -> Plan:
        """The candidates, by the weight of their heaviest text. That one may not be the text that matches."""
        path = self._options.field
        column = value_column(path, "completion")
        query: Query = Prefix(column, self._fixed) if self._key else NOTHING
        if self._edits and len(self._key) >= 2 * self._edits:  # or nearly anything is within reach
            near = Fuzzy(column, self._key, self._edits, self._transpositions, prefix=True)
            query = narrowed(near, [query] if len(self._fixed) > 1 else [])  # one letter is slow to look up
        order = [Order(weights_column(path), descending=True), *([Order(column)] if breaks_ties else [])]
        return Plan(narrowed(query, scope), size=size, order=order)

    def complete(self, index: IndexSearcher, scope: Sequence[Query], view: View) -> Completed:
        """Reads candidates until no other could score more. Equal scores are in the order of their texts."""
        wanted = self._options.size
        greatest_boost = max(len(self._key) - self._edits, len(self._fixed), 1) if self._options.fuzzy else 1
        breaks_ties = False  # that runs the query several times, so it waits until a tie is in the way
        for size in (2 * wanted, 8 * wanted, MOST_CANDIDATES):
            breaks_ties |= size == MOST_CANDIDATES
            found = index.search(self._plan(scope, size, breaks_ties=breaks_ties))
            options = self._best(found.matches)[:wanted]
            if found.total <= size:
                break
            texts = valid_completions(found.matches[-1].source, self._options.field)
            within_reach = greatest_boost * max((weight for _, weight in texts), default=0)
            if len(options) == wanted and options[-1][0] >= within_reach + (not breaks_ties):
                break
            breaks_ties |= bool(options) and options[-1][0] == within_reach
        matches = [Match(match.id, score, match.source) for score, _, _, match in options]
        hits = replace(view, sort=()).hits(self._definition, matches, Highlighter({}))
        return Completed(self._text, [(option[2], hit) for option, hit in zip(options, hits, strict=True)])

    def _best(self, matches: list[Match]) -> list[Option]:
        """Each document once, by its best text, and the best first."""
        options: list[Option] = []
        for match in matches:
            for text, weight in valid_completions(match.source, self._options.field):
                if boost := self._boost(key := completion_key(text)):
                    options.append((float(weight * boost), key, text, match))
        kept: dict[str, Option] = {}
        texts = set()
        for option in sorted(options, key=lambda option: (-option[0], option[1])):
            _, _, text, match = option
            if match.id not in kept and not (self._options.skip_duplicates and text in texts):
                kept[match.id] = option
                texts.add(text)
        return list(kept.values())

    def _boost(self, key: str) -> int:
        """0 is no match. As in Lucene, a fuzzy match counts by how many letters precede its first edit."""
        if not key.startswith(self._fixed):
            return 0
        if not self._options.fuzzy:
            return 1
        metric, typed, fixed = OSA if self._transpositions else Levenshtein, self._key, len(self._fixed)
        for end in range(max(len(typed) - self._edits, fixed), len(typed) + self._edits + 1):
            if metric.distance(key[fixed:end], typed[fixed:]) <= self._edits:
                shared = takewhile(lambda pair: pair[0] == pair[1], zip(key[:end], typed, strict=False))
                return max(len(list(shared)), 1)
        return 0
