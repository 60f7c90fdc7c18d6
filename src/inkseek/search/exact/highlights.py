"""Tells the highlighter what an exact query looked for, in each field."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from rapidfuzz.distance import OSA, Levenshtein

from inkseek.schema.definition import Definition
from inkseek.search.columns import BUILT_IN, Kind, kind_of, path_of
from inkseek.search.highlighting import Finder, Highlighter
from inkseek.search.query import Fuzzy, Phrase, PhrasePrefix, Prefix, Query, Regexp, Term, Terms, leaves
from inkseek.search.regexps import matcher
from inkseek.text.fold import Span
from inkseek.text.highlight import MatchFinder

Leaf = Term | Terms | Phrase | PhrasePrefix | Prefix | Regexp | Fuzzy
Test = Callable[[str], bool]


def highlighter_for(definition: Definition, query: Query, *, in_any_field: bool) -> Highlighter:
    words: dict[str, list[Leaf]] = defaultdict(list)
    wholes: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in leaves(query, excluded=False):
        if isinstance(leaf, Leaf) and leaf.column not in BUILT_IN:
            kind, path = kind_of(leaf.column), path_of(leaf.column)
            if kind == Kind.KEYWORD:
                wholes[f"{path}.keyword" if definition.fields[path] == "text" else path].append(leaf)
            elif kind in (Kind.TOKENS, Kind.WORDS):
                words[path].append(leaf)
    finders: dict[str, Finder] = {path: _marker(found).spans for path, found in words.items()}
    if in_any_field:
        marker = _marker([leaf for found in words.values() for leaf in found])
        finders = {path: marker.spans for path, type in definition.fields.items() if type == "text"}
    return Highlighter(finders | {name: partial(_whole, _any_test(found)) for name, found in wholes.items()})


def _marker(found: list[Leaf]) -> MatchFinder:
    tokens: list[str] = []
    prefixes, phrases, others = [], [], []
    for leaf in found:
        if isinstance(leaf, PhrasePrefix) and len(leaf.tokens) == 1:  # a Prefix beside it marks its last word
            tokens += leaf.tokens
        elif isinstance(leaf, Phrase | PhrasePrefix):
            phrases.append(leaf.tokens)
        elif kind_of(leaf.column) == Kind.TOKENS and isinstance(leaf, Term | Terms | Prefix):
            tokens += [leaf.text] if isinstance(leaf, Prefix) else _values(leaf)
        elif isinstance(leaf, Prefix):
            prefixes.append(leaf.text)
        else:
            others.append(leaf)
    return MatchFinder(tokens, prefixes, phrases, _any_test(others) if others else None)


def _whole(test: Test, texts: Sequence[str]) -> dict[int, list[Span]]:
    return {index: [(0, len(text))] for index, text in enumerate(texts) if text and test(text)}


def _any_test(found: Sequence[Leaf]) -> Test:
    values = {value for leaf in found if isinstance(leaf, Term | Terms) for value in _values(leaf)}
    tests = [_test(leaf) for leaf in found if isinstance(leaf, Prefix | Regexp | Fuzzy)]
    return lambda text: text in values or any(test(text) for test in tests)


def _test(leaf: Prefix | Regexp | Fuzzy) -> Test:
    if isinstance(leaf, Prefix):
        return lambda text: text.startswith(leaf.text)
    if isinstance(leaf, Fuzzy):
        metric = OSA if leaf.transpositions else Levenshtein
        return lambda text: metric.distance(text, leaf.text) <= leaf.distance
    return matcher(leaf.pattern)


def _values(leaf: Term | Terms) -> list[str]:
    return [str(leaf.value)] if isinstance(leaf, Term) else list(map(str, leaf.values))
