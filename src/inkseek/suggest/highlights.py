"""Marks the part of a suggestion that was typed."""

from html import escape

from inkseek.suggest.entries import PINYIN, PREFIX, Entry
from inkseek.text import pinyin
from inkseek.text.fold import Span, fold, unfold
from inkseek.text.highlight import mark
from inkseek.text.pinyin.own_readings import own_choices
from inkseek.text.pinyin.readings import Choices

CHARACTERS_A_LETTER = 4  # a letter and its separate accents
PUNCTUATION = 200  # characters of it that a match may span


def highlight(text: str, entry: Entry, typed: str) -> str:
    """`typed` is a key's beginning, or pinyin as `pinyin.typed` gives it."""
    start = entry.start
    end = start + len(typed)
    part = text[start:end]
    if (part == typed or part.lower() == typed) and text.isalnum():  # as most are, with nothing to escape
        return f"{text[:start]}<mark>{part}</mark>{text[end:]}"
    if entry.usual_group >= PINYIN:
        if entry.group < PREFIX and text.isalnum():
            return f"<mark>{text}</mark>"
    elif fold(part) == typed and (end >= len(text) or text[end].isalnum() or text[end].isascii()):
        return mark(text, [(start, end)])
    found = span(text, entry, typed)
    return mark(text, [found]) if found else escape(text)


def span(text: str, entry: Entry, typed: str) -> Span | None:
    written = entry.usual_group < PINYIN and _written_span(text, entry.start, typed)
    return written or spelt_span(text, entry, typed)


def _written_span(text: str, start: int, typed: str) -> Span | None:
    """Between the characters of a key, the text may have punctuation."""
    wanted = typed.replace(" ", "")
    part = _within_reach(text, start, typed)
    folded, end = fold(part), 0
    for character in wanted:
        found = folded.find(character, end)
        if found < 0 or (found > end and any(map(str.isalnum, folded[end:found]))):
            return None
        end = found + 1
    return start, start + _unfolded(part, folded, end)


def spelt_span(text: str, entry: Entry, typed: str) -> Span | None:
    start, spelt = entry.start, typed.replace(" ", "'")
    part = _within_reach(text, start, typed)
    folded = fold(part)
    readings: list[list[Choices] | None] = [None]
    if entry.syllables and (whole := fold(text)).endswith(folded):
        skipped = len(whole) - len(folded)
        readings = [(own_choices(whole, reading) or [])[skipped:] for reading in entry.syllables.split()]
    for choices in readings:
        if end := pinyin.match(folded, spelt, 0, choices):
            return start, start + _unfolded(part, folded, end)
    return None


def _within_reach(text: str, start: int, typed: str) -> str:
    """Spares folding all of a long text."""
    return text[start : start + len(typed) * CHARACTERS_A_LETTER + PUNCTUATION]


def _unfolded(text: str, folded: str, end: int) -> int:
    """Where the text ends whose fold ends here."""
    return end if len(text) == len(folded) and text.isalpha() else unfold(text, [(0, end)])[0][1]
