"""Words that people write apart or together: OtterBox and otter box, 64GB and 64 gb, icecream."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from inkseek.text.fold import Span, fold, unfold
from inkseek.text.tokens import WORD, is_unspaced, spelling, split_words

_SEAM = re.compile(
    r"""(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])                       # otter|Box
      | (?<=[A-Z])(?=[A-Z][a-z]{2})                     # HTTP|Server, but not PC|Ie
      | (?<=\d)(?=[^\W\d_]) | (?<=[^\W\d_])(?=\d)       # 64|GB, S|7
      | (?<=\w['’])(?=\w{3})                            # dell'|arte, but not Ann'|s
    """,
    re.VERBOSE,
)
_WITHIN_NUMBER = re.compile(r"(?<=\d\d)(?=\d\d)")  # 15 is still not 1.5
DECIMAL = re.compile(r"(?<![0-9])[0-9]{1,20}(?:\.[0-9]{1,20}){1,3}")
THOUSANDS = re.compile(r"(?<![0-9,.])[0-9]{1,3}(?:,[0-9]{3}){1,4}(?![0-9])")
LONGEST_COMPOUND = 30
SHORTEST_HALF = 2  # letters: a single one can be cut off too many words
SHORTEST_NUMBER = 3  # digits of two numbers that may be joined: 1.5 is not 15, but 555 0100 is 5550100


def pieces(text: str) -> list[str]:
    """The text's folded words, cut again where case, digits or an elision show a seam."""
    return split_words(fold(_SEAM.sub(" ", text)))


def joins(words: Sequence[str], count: int) -> Iterator[tuple[int, str]]:
    """Each `count` neighbours written as one word, with the index of the first."""
    joinable = 0  # how many words before this one it continues
    for index in range(1, len(words)):
        joinable = joinable + 1 if _may_join(words[index - 1], words[index]) else 0
        if joinable >= count - 1:
            yield index - count + 1, spelling("".join(words[index - count + 1 : index + 1]))


def splits(word: str) -> list[tuple[str, str]]:
    """The ways to cut a word in two."""
    cuts = range(SHORTEST_HALF, len(word) - SHORTEST_HALF + 1) if len(word) <= LONGEST_COMPOUND else ()
    return [(word[:at], word[at:]) for at in cuts if _may_join(word[:at], word[at:])]


def number_splits(word: str) -> list[tuple[str, str]]:
    """The ways to cut a word within a number, where a hyphen or a point was left out: 1635mm, 80211ac."""
    cuts = _WITHIN_NUMBER.finditer(word) if len(word) <= LONGEST_COMPOUND else ()
    return [(word[: cut.start()], word[cut.start() :]) for cut in cuts]


def find(text: str, word: str, *, unfinished: bool) -> list[Span]:
    """Where whole pieces of the text spell the word, or begin to if it is `unfinished`."""
    spans, start = list[Span](), 0
    for end in [*(seam.start() for seam in _SEAM.finditer(text)), len(text)]:
        part = text[start:end]
        located = unfold(part, [piece.span() for piece in WORD.finditer(fold(part))])
        spans += [(start + first, start + last) for first, last in located]
        start = end
    spelt = [spelling(fold(text[start:end])) for start, end in spans]
    joined, offsets = "".join(spelt), list(accumulate(map(len, spelt), initial=0))
    found = []
    for first, offset in enumerate(offsets):
        if joined.startswith(word, offset):
            after = next(index for index, end in enumerate(offsets) if end >= offset + len(word))
            if unfinished or offsets[after] == offset + len(word):
                found.append((spans[first][0], spans[after - 1][1]))
    return found


def _may_join(first: str, second: str) -> bool:
    if first[-1].isdigit() and second[0].isdigit():
        return min(len(first), len(second)) >= SHORTEST_NUMBER
    return first[-1].isalnum() and second[0].isalnum() and not (is_unspaced(first) or is_unspaced(second))
