"""Finds what a query matched in the original text, and marks it. One highlighter serves every engine."""

from collections.abc import Callable, Iterable, Sequence
from html import escape as escape_html
from itertools import islice

from inkseek.text.fold import Folded, Span
from inkseek.text.tokens import WORD, is_unspaced, located_tokens, spelling, stem

MARK = ("<mark>", "</mark>")


class Marker:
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
        self._phrases = [(Marker(phrase[:1]), list(phrase)) for phrase in phrases]
        self._accepts = accepts
        self._anchors = {*map(_anchor, self._stems), *self._prefixes}

    def spans(self, text: str) -> list[Span]:
        """The matched parts of `text`, in order, with those that touch joined."""
        folded = Folded(text)
        found = self._find(folded.text)
        return merge(found if text.isascii() else [folded.span(*span) for span in found]) if found else found

    def _find(self, text: str) -> list[Span]:
        # `str.find` leads to the few words worth stemming, many times faster than cutting the whole text.
        found = []
        for run in self._runs:
            at = text.find(run)
            while at >= 0:
                found.append((at, at + len(run)))
                at = text.find(run, at + 1)
        for opening, phrase in self._phrases:
            for start, _ in opening._find(text):
                following = list(islice(located_tokens(text, start), len(phrase)))
                if [token for token, _ in following] == phrase:
                    found.append((start, following[-1][1]))
        if self._accepts:
            return found + [word.span() for word in WORD.finditer(text) if self._wants(word[0])]
        for anchor in self._anchors:
            at = text.find(anchor)
            while at >= 0:
                if _starts_word(text, at) and (word := WORD.match(text, at)) and self._wants(word[0]):
                    found.append(word.span())
                at = text.find(anchor, at + 1)
        at = text.find("'")  # an apostrophe can hide an anchor: "o'brien" is the word "obrien"
        while at >= 0:
            start = at
            while start and text[start - 1].isalnum() and not is_unspaced(text, start - 1):
                start -= 1
            if (word := WORD.match(text, start)) and self._wants(word[0]):
                found.append(word.span())
            at = text.find("'", at + 1)
        return found

    def _wants(self, word: str) -> bool:
        if stem(word) in self._stems:
            return True
        word = spelling(word)
        return word.startswith(self._prefixes) or (self._accepts is not None and self._accepts(word))


def _anchor(token: str) -> str:
    """How every word with this stem begins. Stemming may change the end: happy, happi; dying, die."""
    if len(token) == 3 and token.endswith("ie"):
        return token[0]
    return token[:-1] if len(token) > 2 and token[-1] in "eily" else token


def _starts_word(text: str, at: int) -> bool:
    before = text[at - 1 : at]
    if before == "'":
        before = text[at - 2 : at - 1]
    return not before.isalnum() or text[at] == "." or is_unspaced(before) is not None


def merge(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def mark(text: str, spans: Sequence[Span], tags: tuple[str, str] = MARK, *, escape: bool = True) -> str:
    """`text` with tags around the spans, which are in order and apart. It is HTML unless `escape` is off."""
    clean: Callable[[str], str] = escape_html if escape else str
    parts: list[str] = []
    done = 0
    for start, end in spans:
        parts += (clean(text[done:start]), tags[0], clean(text[start:end]), tags[1])
        done = end
    parts.append(clean(text[done:]))
    return "".join(parts)
