"""Reads what a person typed. Quotes make a phrase and a minus excludes; nothing is a syntax error."""

import re

from msgspec import Struct

from inkseek.text import pinyin
from inkseek.text.fold import Span, fold, unfold
from inkseek.text.tokens import STOP_WORDS, WORD, is_unspaced, scored_tokens, spelling, split_words

# A query of this many words or fewer must match whole. Two unspaced characters count as one word.
SHORT_WORDS = 4

_OPERATORS = re.compile(
    r"""(?P<minus>(?<!\S)[-−])?
        (?: ["“„](?P<a>[^"“”„]*)["“”] | 「(?P<b>[^「」]*)」 | 『(?P<c>[^『』]*)』 | «(?P<d>[^«»]*)» )
      | (?<!\S)[-−](?P<word>(?:\w|\.net)\S*)""",
    re.VERBOSE,
)
_PIECES = re.compile(r"\d+|\D+")
_JOINERS = frozenset(["", "-", ".", "_", "/", ":", "@"])


class Word(Struct):
    """An unspaced run, or a word, or words joined as in `node.js`, which match only together."""

    parts: list[str]  # folded
    span: Span  # in the fold of the input
    unspaced: bool = False
    is_last: bool = False  # nothing follows it, so it may be unfinished
    # How else it may match. The steps of a search fill these in.
    completed: bool = False
    spelt: str = ""  # as pinyin
    synonyms: list[list[str]] = []
    lookalikes: list[str] = []  # the spellings that a typo may have meant

    @property
    def is_common(self) -> bool:
        return self.parts[0] in STOP_WORDS and len(self.parts) == 1

    @property
    def is_number(self) -> bool:
        """As in 1.5 or COVID-19, whose parts mean nothing apart."""
        return len(self.parts) > 1 and self.parts[-1].isdigit()


class Input(Struct):
    text: str
    words: list[Word] = []
    phrases: list[list[str]] = []
    excluded: list[list[str]] = []
    spelt: str = ""  # several words as one stretch of pinyin

    @property
    def is_short(self) -> bool:
        length, parts = 0.0, 0
        for word in self.words:
            length += len(word.parts[0]) / 2 if word.unspaced else not word.is_common
            parts += len(word.parts)
        return length <= SHORT_WORDS and parts <= 3 * SHORT_WORDS

    @property
    def telling_tokens(self) -> list[str]:
        """Stems and pairs, without the commonest words unless there are no others."""
        parts = self.parts
        telling = [part for part in parts if part not in STOP_WORDS] or parts
        return [token for part in telling for token in scored_tokens(part)]

    @property
    def parts(self) -> list[str]:
        return [part for word in self.words for part in word.parts]

    def original(self, word: Word) -> Span:
        return unfold(self.text, [word.span])[0]

    def allow_pinyin(self) -> None:
        for word in self.words:
            letters = spelling(pinyin.typed(self.text[slice(*self.original(word))]))
            word.spelt = letters if letters.isalpha() and letters.isascii() else ""
        if len(self.words) > 1 and all(word.spelt for word in self.words):
            self.spelt = "".join(word.spelt for word in self.words)


def parse(text: str) -> Input:
    typed, folded, done = Input(text), fold(text), 0
    for operator in _OPERATORS.finditer(folded):
        _add_words(typed.words, folded, done, operator.start())
        done = operator.end()
        if words := split_words(operator[operator.lastgroup or 0]):
            (typed.excluded if operator["minus"] or operator["word"] else typed.phrases).append(words)
    _add_words(typed.words, folded, done, len(folded))
    for word in typed.words:
        if len(word.parts) > 1:  # "spider-man" is also "spiderman", and "covid19" "COVID-19"
            word.synonyms = [] if word.parts[0].isdigit() and word.is_number else [["".join(word.parts)]]
        elif not word.parts[0].isalpha() and len(pieces := _PIECES.findall(word.parts[0])) > 1:
            word.synonyms = [pieces]
    if typed.words and (last := typed.words[-1]).span[1] == len(folded.rstrip()):
        last.is_last = not (last.unspaced or last.is_number)
    return typed


def _add_words(words: list[Word], text: str, start: int, end: int) -> None:
    last = None
    for found in WORD.finditer(text, start, end):
        unspaced = is_unspaced(found[0]) is not None
        if last and not (unspaced or last.unspaced) and text[last.span[1] : found.start()] in _JOINERS:
            last.parts.append(found[0])
            last.span = (last.span[0], found.end())
        else:
            words.append(last := Word([found[0]], found.span(), unspaced))
