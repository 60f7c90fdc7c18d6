"""Typed input as words, each with the other ways in which it may be read."""

import re

from msgspec import Struct

from inkseek.text import hangul, typos
from inkseek.text.fold import Span, unfold
from inkseek.text.tokens import STOP_WORDS, scored_tokens, spelling

SHORT_WORDS = 4  # more make a question, which few documents match whole. Two characters count as a word.
LOOKALIKES = 3
# Past these, a run or a chain of joined parts goes on as another word. Each costs the engine clauses.
LONGEST_RUN, MOST_PARTS = 60, 12

is_measure = re.compile(r"\d+[a-z]{2,}").fullmatch  # a number and its unit, which may be cut short: 55in


class Join(Struct, frozen=True):
    """A word written together with its neighbours."""

    text: str
    unfinished: bool
    words: int = 1  # that were typed apart


class Word(Struct):
    """An unspaced run, or a word, or words joined as in `node.js`, which match only together."""

    parts: list[str]  # folded
    span: Span  # in the fold of the input
    unspaced: bool = False
    is_alone: bool = False  # it is all of the input
    is_last: bool = False  # nothing follows it, not even a space

    # How else it may match.
    completed: bool = False  # as the beginning of a word
    joined: str = ""  # its parts as one, which may be several words of a name
    joins: list[Join] = []
    synonyms: list[list[str]] = []
    spelt: str = ""  # as pinyin
    has_tones: bool = False
    spelt_with_tone: str = ""  # as pinyin, should the digit of `beijing1` turn out to be no number

    # Guesses, which are added only when the input finds nothing without them.
    relaxed: bool = False  # taken apart
    guessed: bool = False  # as pinyin with a slip
    cut_short: bool = False  # as the beginning of a word of a name, though more follows it
    mixed: bool = False  # as pinyin joined to a name's own letters or digits
    lookalikes: list[str] = []  # the words that a typo may have meant, the likeliest first

    @property
    def is_common(self) -> bool:
        return self.parts[0] in STOP_WORDS and len(self.parts) == 1

    @property
    def is_number(self) -> bool:
        """As in 1.5 or COVID-19, whose parts mean nothing apart."""
        return len(self.parts) > 1 and self.parts[-1].isdigit()

    @property
    def is_measure(self) -> bool:
        return is_measure(self.joined) is not None

    @property
    def may_go_on(self) -> bool:
        return self.is_last and (not self.unspaced or hangul.RUN.fullmatch(self.parts[0]) is not None)

    @property
    def correctable(self) -> str:
        """Its spelling, if that may have a typo."""
        text = spelling(self.parts[0])
        is_plain = len(self.parts) == 1 and not (self.unspaced or self.is_common)
        return text if is_plain and typos.allowed(text) else ""

    def relax(self) -> None:
        self.relaxed, self.completed = True, self.may_go_on

    def correct(self, meant: list[str]) -> None:
        self.parts, self.lookalikes = meant[0].split(), meant[:LOOKALIKES]
        self.joined = "" if self.unspaced else "".join(self.parts)
        self.completed = self.is_last = self.relaxed = False


class Input(Struct):
    text: str
    words: list[Word] = []
    phrases: list[list[str]] = []
    excluded: list[list[str]] = []

    @property
    def is_short(self) -> bool:
        length, parts = 0.0, 0
        for word in self.words:
            length += len(word.parts[0]) / 2 if word.unspaced else not word.is_common
            parts += len(word.parts)
        return length <= SHORT_WORDS and parts <= 3 * SHORT_WORDS

    @property
    def has_several_words(self) -> bool:
        count = len(self.words) + len(self.phrases)
        return count > 1 or any(word.unspaced and len(word.parts[0]) > 2 for word in self.words)

    @property
    def telling_tokens(self) -> list[str]:
        """Stems and pairs, without the commonest words unless there are no others."""
        parts = self.parts
        telling = [part for part in parts if part not in STOP_WORDS] or parts
        return [token for part in telling for token in scored_tokens(part)]

    @property
    def parts(self) -> list[str]:
        return [part for word in self.words for part in word.parts]

    @property
    def spelt(self) -> str:
        """All of it as pinyin, if it can be."""
        spelt = [word.spelt for word in self.words]
        return "'".join(spelt) if all(spelt) else ""

    @property
    def corrected_text(self) -> str | None:
        """The text with its typos corrected, if it had any."""
        text = self.text
        for word in reversed(self.words):
            if word.lookalikes:
                start, end = self.original(word)
                text = text[:start] + word.lookalikes[0] + text[end:]
        return None if text == self.text else text

    def original(self, word: Word) -> Span:
        return unfold(self.text, [word.span])[0]
