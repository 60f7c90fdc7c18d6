"""Corrects typos from the words of documents that the request may see, so that a correction leaks nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, islice
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Hamming

from inkseek.schema.coercion import coerce_all, to_text
from inkseek.schema.definition import Source
from inkseek.schema.paths import values
from inkseek.search import name_terms
from inkseek.search.columns import JOINED, NAMES
from inkseek.search.engine import IndexSearcher, Plan
from inkseek.search.query import Bool, Column, Constant, Fuzzy, Prefix, Query, Term, Terms, any_of, narrowed
from inkseek.search.typed.input import Word
from inkseek.search.typed.pinyin import homophones, sounds
from inkseek.search.typed.profile import SearchProfile
from inkseek.search.typed.words import phrase_query, pinyin_ways
from inkseek.text import compounds, pinyin, typos
from inkseek.text.fold import fold
from inkseek.text.tokens import spelling, split_words, stem

SAMPLE = 8  # documents read at a time, to learn which words a fuzzy query matched
ROUNDS = 3
LONGEST_HOMOPHONE = 20  # characters
UNFINISHED_FROM = 5  # letters: with fewer, a typo in a beginning could be almost any word
JOINED_FROM = 7  # letters: with fewer, too many pairs of words are one typo away
SURE_HALF_FROM = 3  # letters of the word that is right, where two were joined
MOST_CUTS = 3  # of one word, that are tried
KEPT_SCORE = 100  # far more than sounding alike scores

Costs = dict[str, float]  # of each word that may have been meant


class Neighbourhood(NamedTuple):
    """Words near a typed one: the documents that have any, and how to pick them from a document's words."""

    query: Query
    columns: Sequence[Column]
    costs: Callable[[list[str]], Costs]


class Corrector:
    def __init__(self, index: IndexSearcher, profile: SearchProfile, scope: Sequence[Query]) -> None:
        self._index = index
        self._profile = profile
        self._scope = scope
        self._columns = [] if profile.names_only else [place.words for place in profile.places]
        self._columns += [NAMES] if profile.has_names else []

    def candidates(self, word: Word, others: list[Query]) -> list[str]:
        """For a word that no document has, the likeliest first. Those found with `others` are preferred."""
        if word.unspaced:
            return self._homophones(word.parts[0], others)
        if not (wrong := word.correctable):
            return []
        for context in (others, []) if others else ([],):
            for tried, near in enumerate(self._neighbourhoods(wrong, word)):
                if tried == 1 and word.guessed and self._is_pinyin(word, context):
                    return []
                if found := self.likeliest(near, context):
                    return found
        return []

    def as_two_words(self, word: Word) -> list[str]:
        """For words that were joined, one of them with a typo: `ratelimt`. Some text must have the pair."""
        if len(wrong := word.correctable) < JOINED_FROM:
            return []
        cuts = [
            (halves, at)
            for halves in compounds.splits(wrong)
            for at in (0, 1)
            if len(halves[at]) >= SURE_HALF_FROM and typos.allowed(halves[1 - at])
        ]
        cuts.sort(key=lambda cut: -len(cut[0][cut[1]]))
        sure = [narrowed(_having(self._columns, [halves[at]]), self._scope) for halves, at in cuts]
        counts = self._index.count(sure) if sure else []
        for (halves, at), having in islice(compress(zip(cuts, sure, strict=True), counts), MOST_CUTS):
            near = self.likeliest(_typos(halves[1 - at], self._columns, 1), [having])
            pairs = [(right, halves[1]) if at else (halves[0], right) for right in near]
            together = [narrowed(phrase_query(self._profile, pair), self._scope) for pair in pairs]
            for pair in compress(pairs, self._index.count(together) if together else ()):
                return [" ".join(pair)]
        return []

    def nearby_in_names(self, word: Word) -> Neighbourhood | None:
        """For a word that some document has, but none with the rest of the input."""
        wrong = word.correctable
        return _typos(wrong, [NAMES], 1) if wrong and self._profile.has_names else None

    def _neighbourhoods(self, wrong: str, word: Word) -> Iterator[Neighbourhood]:
        """Ever less likely corrections."""
        columns = self._columns
        yield _typos(wrong, columns, 1)
        if not word.completed:  # people also cut short a word that is not the last
            begun = any_of([Prefix(column, wrong) for column in columns])
            yield Neighbourhood(begun, columns, partial(_completion_costs, wrong))
        if typos.allowed(wrong) > 1:
            yield _typos(wrong, columns, 2)
        if word.completed and len(wrong) >= UNFINISHED_FROM:
            begun = any_of([Fuzzy(column, wrong, typos.allowed(wrong), prefix=True) for column in columns])
            yield Neighbourhood(begun, columns, partial(_beginning_costs, wrong))
        if len(wrong) >= JOINED_FROM and self._profile.has_names:
            yield _typos(wrong, [JOINED], 1)

    def _is_pinyin(self, word: Word, others: list[Query]) -> bool:
        ways = [way.query for way in pinyin_ways(word)]
        return bool(ways and self._index.count([narrowed(any_of(ways), [*self._scope, *others])])[0])

    def likeliest(self, near: Neighbourhood, others: list[Query]) -> list[str]:
        """Engines say which documents a fuzzy query matches, but not which words, so some are read."""
        costs: Costs = {}
        counts: Counter[str] = Counter()
        weights: dict[str, float] = {}
        stems: Costs = {}  # NAMES has these too. Documents that match only by one must not fill each sample.
        is_whole = True  # the first sample has every document
        for _ in range(ROUNDS):
            seen = [_having(near.columns, [*costs, *stems])] if costs or stems else []
            total, sources = self._sample(Bool(must=[near.query], filter=others, must_not=seen))
            for source in sources:
                words = self._words_of(source, near.columns)
                if not (found := near.costs(words)):
                    stems |= near.costs(list(map(stem, words)))
                costs |= found
                counts.update(found.keys())
                weights |= {right: max(weights.get(right, 0), self._weight_of(source)) for right in found}
            if total <= SAMPLE or not (costs or stems):
                break
            is_whole = False
        if len(costs) > 1 and not is_whole:
            having = [narrowed(_having(near.columns, [right]), self._scope) for right in costs]
            counts = Counter(dict(zip(costs, self._index.count(having), strict=True)))
        return sorted(costs, key=lambda each: (typos.score(costs[each], counts[each] + weights[each]), each))

    def _homophones(self, run: str, others: list[Query]) -> list[str]:
        if not (1 < len(run) <= LONGEST_HOMOPHONE and self._profile.name_score):
            return []
        # The fewer characters are wrong, the likelier: 深证 is 深圳, though 生镇 sounds like it too.
        kept = [Constant(Term(NAMES, character), KEPT_SCORE) for character in dict.fromkeys(run)]
        _, sources = self._sample(Bool(must=[homophones(run)], should=kept, filter=others))
        meant = Counter(_as_written(run, self._texts(each, self._profile.name_fields)) for each in sources)
        del meant[run]
        return sorted(meant, key=lambda each: (Hamming.distance(run, each), -meant[each]))[:1]

    def _sample(self, query: Query) -> tuple[int, list[Source]]:
        weighted = self._profile.is_weighted
        found = self._index.search(
            Plan(narrowed(query, self._scope), size=SAMPLE, weighted=weighted, exact_up_to=SAMPLE)
        )
        return found.total, [match.source for match in found.matches]

    def _words_of(self, source: Source, columns: Sequence[Column]) -> list[str]:
        """The words that a document has in these columns."""
        profile, words = self._profile, list[str]()
        for name in self._texts(source, profile.name_fields):
            if JOINED in columns:
                name_terms.add_words(
                    terms := name_terms.no_terms(), name, split_words(fold(name)), is_title=True
                )
                words += terms[JOINED]
            else:
                words += compounds.pieces(name)
        if JOINED not in columns:
            words += [word.removesuffix("'s") for word in words]
            fields = profile.name_fields if columns == [NAMES] else profile.fields
            words += split_words(fold(" ".join(self._texts(source, fields))))
        return list(map(spelling, set(words)))

    def _weight_of(self, source: Source) -> float:
        weight = self._profile.definition.settings.weight
        return max([0.0, *coerce_all("double", values(source, weight))]) if weight else 0

    @staticmethod
    def _texts(source: Source, fields: Sequence[str]) -> Iterator[str]:
        return (to_text(value) for path in fields for value in values(source, path))


def _having(columns: Sequence[Column], words: list[str]) -> Query:
    return any_of([Terms(column, words) for column in columns])


def _typos(wrong: str, columns: Sequence[Column], distance: int) -> Neighbourhood:
    near = any_of([Fuzzy(column, wrong, distance) for column in columns])
    return Neighbourhood(near, columns, partial(_typo_costs, wrong))


def _typo_costs(wrong: str, words: list[str]) -> Costs:
    near = process.extract(wrong, words, scorer=OSA.distance, score_cutoff=typos.allowed(wrong), limit=None)
    return {word: cost for word, edits, _ in near if edits and (cost := typos.cost(wrong, word)) is not None}


def _completion_costs(begun: str, words: list[str]) -> Costs:
    return {word: 0 for word in words if word.startswith(begun)}


def _beginning_costs(wrong: str, words: list[str]) -> Costs:
    costs: Costs = {}
    for length in range(len(wrong) - typos.allowed(wrong), len(wrong) + typos.allowed(wrong) + 1):
        near = _typo_costs(wrong, [word[:length] for word in words])
        for word in words:
            if (cost := near.get(word[:length])) is not None:
                costs[word] = min(cost, costs.get(word, cost))
    return costs


def _as_written(run: str, texts: Iterable[str]) -> str:
    """The run, with each pair of characters that the texts lack replaced by one of theirs that sounds so."""
    text = fold(" ".join(texts))
    theirs = {term: text[slice(*span)] for term, span in name_terms.pinyin_terms(pinyin.readings(text))}
    right = {at + step for at in range(len(run) - 1) if run[at : at + 2] in text for step in (0, 1)}
    meant = list(run)
    for start, end, terms in sounds(run):
        if written := [theirs[term] for term in terms if term in theirs]:
            for at in {start, end - 1} - right:
                meant[at] = written[0][at - start]
    return "".join(meant)
