"""Reads what a person typed. Quotes make a phrase and a minus excludes; nothing is a syntax error."""

import re
from itertools import pairwise

from inkseek.search.typed.input import LONGEST_RUN, MOST_PARTS, Input, Join, Word, is_measure
from inkseek.search.typed.synonyms import Synonyms
from inkseek.text import compounds, pinyin
from inkseek.text.fold import fold
from inkseek.text.pinyin.own_readings import toned
from inkseek.text.tokens import WORD, is_unspaced, spelling, split_words

_OPERATORS = re.compile(
    r"""(?P<minus>(?<!\S)[-−])?
        (?: ["“„](?P<a>[^"“”„]*)["“”] | 「(?P<b>[^「」]*)」 | 『(?P<c>[^『』]*)』 | «(?P<d>[^«»]*)» )
      | (?<!\S)[-−](?P<word>(?:\w|\.net)\S*)""",
    re.VERBOSE,
)
_JOINERS = frozenset(["", "-", ".", "_", "/", ":", "@"])


def parse(text: str, synonyms: Synonyms | None = None, *, completes_letter: bool = False) -> Input:
    """Unless `completes_letter`, "vitamin c" does not also mean "vitamin cure"."""
    typed, folded, done = Input(text), fold(text), 0
    for operator in _OPERATORS.finditer(folded):
        _add_words(typed.words, folded, done, operator.start())
        done = operator.end()
        if words := split_words(operator[operator.lastgroup or 0]):
            (typed.excluded if operator["minus"] or operator["word"] else typed.phrases).append(words)
    _add_words(typed.words, folded, done, len(folded))
    if synonyms:
        typed.words = synonyms.applied(typed.words)
    if typed.words:
        last = typed.words[-1]
        last.is_alone, last.is_last = len(typed.words) == 1, last.span[1] == len(folded)
        is_letter = len(last.parts[-1]) == 1 and not last.unspaced
        last.completed = last.may_go_on and (completes_letter or not is_letter or not typed.is_short)
    for word in typed.words:
        if not word.unspaced:
            _add_spellings(word, text[slice(*typed.original(word))])
    _add_joins(typed.words)
    return typed


def _add_words(words: list[Word], text: str, start: int, end: int) -> None:
    last = None  # the word that the next one may be joined to
    for found in WORD.finditer(text, start, end):
        if is_unspaced(found[0]):
            for at in range(found.start(), found.end(), LONGEST_RUN):
                stop = min(at + LONGEST_RUN, found.end())
                words.append(Word([text[at:stop]], (at, stop), unspaced=True))
            last = None
        elif last and len(last.parts) < MOST_PARTS and _continues(text, last, found.start()):
            last.parts.append(found[0])
            last.span = (last.span[0], found.end())
        else:
            words.append(last := Word([found[0]], found.span()))


def _continues(text: str, word: Word, start: int) -> bool:
    """Whether what begins at `start` is another part of the word."""
    between = text[word.span[1] : start]
    if between == ",":
        number = compounds.THOUSANDS.match(text, word.span[0])
        return number is not None and number.end() > start
    return between in _JOINERS


def _add_spellings(word: Word, original: str) -> None:
    if original.isascii() and original.isalpha() and len(word.parts) == 1:  # as most are
        word.joined = word.spelt = word.parts[0]
        return
    if len(word.parts) == 1:
        word.joined = spelling(word.parts[0])
    elif compounds.THOUSANDS.fullmatch(original) or any(compounds.joins(word.parts, len(word.parts))):
        word.joined = spelling("".join(word.parts))  # spider-man is also Spiderman, and 5,000 is 5000
        word.joins = [Join(word.joined, word.completed)]
    if word.parts[0].isdigit() if len(word.parts) > 1 else not word.joined.isalpha():
        pieces = compounds.pieces(spelling(" ".join(word.parts)))
        if len(word.parts) < len(pieces) <= MOST_PARTS:
            word.synonyms = [*word.synonyms, pieces]  # covid19 is also COVID-19, and 1.5l is 1.5 L
    spelt = pinyin.typed(original)
    if spelt.isascii() and spelling(spelt).isalpha():
        word.has_tones = not original.isalpha() and bool(toned(original))
        word.spelt, word.spelt_with_tone = ("", spelt) if pinyin.has_number(original) else (spelt, "")


def _add_joins(words: list[Word]) -> None:
    """Each two and three neighbours may be one word of a document: note book, 64 gb."""
    for number, unit in pairwise(words):
        if number.is_number and not number.joined and unit.joined.isalpha() and not unit.is_common:
            together = [*number.parts[:-1], number.parts[-1] + unit.joined]  # 2.4GHz is cut at its point
            number.synonyms, unit.synonyms = [*number.synonyms, together], [*unit.synonyms, together]
    spellings = [word.joined or "-" for word in words]  # the dash joins with nothing
    for count in (2, 3):
        for first, text in compounds.joins(spellings, count):
            joined = words[first : first + count]
            if count > 2 and any(word.is_common for word in joined):
                continue
            join = Join(text, joined[-1].completed or is_measure(text) is not None, count)
            for word in joined:
                word.joins = [*word.joins, join]
