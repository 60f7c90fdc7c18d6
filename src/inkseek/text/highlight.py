"""Finds what a query matched in the original text, and marks it. One highlighter serves every engine."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from html import escape as escape_html
from itertools import accumulate

from inkseek.text.fold import Span, fold, unfold
from inkseek.text.tokens import ELISIONS, WORD, is_unspaced, located_tokens, spelling, stem, word_at

MARK = ("<mark>", "</mark>")

_BETWEEN = "\0"


class MatchFinder:
    """What to look for, all of it folded."""

    def __init__(
        self,
        tokens: Iterable[str] = (),
        prefixes: Iterable[str] = (),
        phrases: Iterable[Sequence[str]] = (),  # tokens that count only together
        accepts: Callable[[str], bool] | None = None,  # any other test of a word's spelling
    ) -> None:
        self._stems: set[str] = set()
        self._runs: set[str] = set()
        for token in tokens:
            (self._runs if is_unspaced(token) else self._stems).add(token)
        self._prefixes = tuple(prefixes)
        self._phrases = [(MatchFinder(phrase[:1]), list(phrase)) for phrase in phrases]
        self._accepts = accepts
        self._anchors = _shortest([*map(_anchor, self._stems), *self._prefixes])

    def spans(self, texts: Sequence[str]) -> dict[int, list[Span]]:
        """By index, the matched parts of each text that has any: in order, with those that touch joined."""
        # Most texts of a page of hits have no match, and searching them as one makes those nearly free.
        folds, joined = texts, _BETWEEN.join(texts)
        if joined.isascii():
            joined = joined.lower()
        else:
            folds = [text.lower() if text.isascii() else fold(text) for text in texts]
            joined = _BETWEEN.join(folds)
        if not (found := self._find(joined)):
            return {}
        starts = list(accumulate([len(folded) + 1 for folded in folds], initial=0))
        spans: dict[int, list[Span]] = {}
        offset = limit = 0
        for start, end in merge(found):
            if start >= limit:
                index = bisect_right(starts, start) - 1
                offset, limit = starts[index], starts[index + 1]
                current = spans[index] = []
            current.append((start - offset, end - offset))
        for index in spans:
            if not texts[index].isascii():
                spans[index] = merge(unfold(texts[index], spans[index]))
        return spans

    def _find(self, text: str) -> list[Span]:
        found, find = [], text.find
        for run in self._runs:
            at = find(run)
            while at >= 0:
                found.append((at, at + len(run)))
                at = find(run, at + 1)
        for opening, phrase in self._phrases:
            for start, _ in opening._find(text):
                if (end := _end_of(phrase, text, start)) and find(_BETWEEN, start, end) < 0:
                    found.append((start, end))
        if self._accepts:
            return found + [word.span() for word in WORD.finditer(text) if self._wants(word[0])]
        # `str.find` leads to the few words worth a look, many times faster than cutting up the whole text.
        stems = self._stems
        anchors = (
            self._anchors | _broken_by_apostrophes(self._anchors, text) if "'" in text else self._anchors
        )
        for anchor in anchors:
            at = find(anchor)
            while at >= 0:
                if (word := word_at(text, at)) and (stem(word[0]) in stems or self._wants(word[0])):
                    found.append(word.span())
                at = find(anchor, at + 1)
        return found

    def _wants(self, word: str) -> bool:
        if stem(word) in self._stems:
            return True
        word = spelling(word)
        return word.startswith(self._prefixes) or (self._accepts is not None and self._accepts(word))


def _end_of(phrase: list[str], text: str, start: int) -> int | None:
    for number, (token, end) in enumerate(located_tokens(text, start), 1):
        if token != phrase[number - 1]:
            break
        if number == len(phrase):
            return end
    return None


def _anchor(token: str) -> str:
    """How every word with this stem begins. Stemming may change the end: happy, happi; dying, die."""
    if len(token) == 3 and token.endswith("ie"):
        return token[0]
    return token[:-1] if len(token) > 2 and token[-1] in "eily" else token


def _shortest(anchors: list[str]) -> set[str]:
    """Without those that begin with another, which leads to the same words."""
    kept: list[str] = []
    for anchor in sorted(anchors):
        if not (kept and anchor.startswith(kept[-1])):
            kept.append(anchor)
    return set(kept)


def _broken_by_apostrophes(anchors: set[str], text: str) -> set[str]:
    """The word "obrien" may be written "o'brien", and is then found by `o'`."""
    elided = set(ELISIONS if any(f"'{anchor}" in text for anchor in anchors) else ())
    bare = text.replace("'", "")
    hidden = [anchor for anchor in anchors if bare.count(anchor) != text.count(anchor)]
    return {f"{anchor[:length]}'" for anchor in hidden for length in range(1, len(anchor))} | elided


def merge(spans: list[Span]) -> list[Span]:
    """In order, with those that touch or overlap joined."""
    if len(spans) < 2:
        return spans
    merged: list[Span] = []
    reached = -1
    for span in sorted(spans):
        if span[0] > reached:
            merged.append(span)
            reached = span[1]
        elif span[1] > reached:
            reached = span[1]
            merged[-1] = (merged[-1][0], reached)
    return merged


def mark(text: str, spans: Sequence[Span], tags: tuple[str, str] = MARK, *, escape: bool = True) -> str:
    """`text` with tags around the spans, which are in order and apart. It is HTML unless `escape` is off."""
    opening, closing = tags
    marked, done = "", 0
    if escape and ("'" in text or '"' in text or "&" in text or "<" in text or ">" in text):
        for start, end in spans:
            marked += f"{escape_html(text[done:start])}{opening}{escape_html(text[start:end])}{closing}"
            done = end
        return marked + escape_html(text[done:])
    for start, end in spans:
        marked += f"{text[done:start]}{opening}{text[start:end]}{closing}"
        done = end
    return marked + text[done:]
