"""Reads what a person typed. Quotes make a phrase and a minus excludes; nothing is a syntax error."""

import re

from msgspec import Struct

from inkseek.text.fold import Folded, Span
from inkseek.text.tokens import STOP_WORDS, WORD, is_unspaced, split_words

# A query of this many words or fewer must match whole. Two unspaced characters count as one word.
SHORT_WORDS = 4

_OPERATORS = re.compile(
    r"""(?P<minus>(?<!\S)[-−])?(?:["“„](?P<a>[^"“”]*)["“”]|「(?P<b>[^「」]*)」|『(?P<c>[^『』]*)』|«(?P<d>[^«»]*)»)
      | (?<!\S)[-−](?P<word>(?:\w|\.net)\S*)""",
    re.VERBOSE,
)
_JOINERS = frozenset(["", "-", ".", "_", "/", ":", "@"])


class Word(Struct):
    """An unspaced run, or a word, or words joined as in `node.js`, which match only together."""

    parts: list[str]  # folded
    span: Span  # in the fold of the input
    unspaced: bool = False
    unfinished: bool = False
    synonyms: list[list[str]] = []
    lookalikes: list[str] = []  # less likely corrections of a typo

    @property
    def is_common(self) -> bool:
        return self.parts[0] in STOP_WORDS and len(self.parts) == 1


class Input(Struct):
    text: str
    folded: Folded
    words: list[Word]
    phrases: list[list[str]]
    excluded: list[list[str]]

    @property
    def is_short(self) -> bool:
        length = sum(
            len(word.parts[0]) / 2 if word.unspaced else 0 if word.is_common else 1 for word in self.words
        )
        return length <= SHORT_WORDS and sum(len(word.parts) for word in self.words) <= 3 * SHORT_WORDS

    def original(self, word: Word) -> Span:
        return self.folded.span(*word.span)


def parse(text: str) -> Input:
    folded = Folded(text)
    parsed, done = Input(text, folded, [], [], []), 0
    for operator in _OPERATORS.finditer(folded.text):
        _add_words(parsed.words, folded.text, done, operator.start())
        done = operator.end()
        if words := split_words(operator[operator.lastgroup or 0]):
            (parsed.excluded if operator["minus"] or operator["word"] else parsed.phrases).append(words)
    _add_words(parsed.words, folded.text, done, len(folded.text))
    if parsed.words and (last := parsed.words[-1]).span[1] == len(folded.text.rstrip()):
        last.unfinished = not last.unspaced
    return parsed


def _add_words(words: list[Word], text: str, start: int, end: int) -> None:
    for found in WORD.finditer(text, start, end):
        unspaced = is_unspaced(found[0]) is not None
        last = words[-1] if words else None
        if last and not (unspaced or last.unspaced) and text[last.span[1] : found.start()] in _JOINERS:
            last.parts.append(found[0])
            last.span = (last.span[0], found.end())
        else:
            words.append(Word([found[0]], found.span(), unspaced))
