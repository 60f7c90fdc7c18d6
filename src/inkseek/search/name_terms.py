"""The terms under which a document's names are indexed. Its names are its title and suggest fields.

People type names from memory, so these are indexed in more ways than other text. For "OtterBox Case 西湖":

    NAMES    otterbox otter box case 西 西湖 湖
    JOINED   otter box otterboxcase boxcase: the words that its text lacks
    PINYIN   xi hu xi'hu, and the initials ^xh
    WHOLE    the name as one term, and likewise each of its senses and its reading
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from inkseek.search.columns import JOINED, NAMES, PINYIN, WHOLE
from inkseek.search.query import Column
from inkseek.text import compounds, hangul, pinyin
from inkseek.text.fold import Span, fold
from inkseek.text.pinyin.own_readings import own_choices, own_readings, toned
from inkseek.text.pinyin.readings import Choices
from inkseek.text.senses import senses
from inkseek.text.tokens import is_unspaced, spelling, split_words, stem

Terms = dict[Column, set[str]]

REACH = 1000  # a name is matched within so many characters from its start
KEY_CHARS = 100
ARTICLES = ("the", "a", "an")
RUN_KEY = 12  # characters whose initials or keystrokes make one term
MID_NAME_INITIALS = 3  # two letters are the initials of something in most names

# What begins a term of WHOLE.
TITLE, SENSE, MAIN_SENSE, SPECIAL_SENSE, READING = "^", "+", "*", "(", "="
# What begins a term of PINYIN that is not syllables.
FIRST_INITIALS, LATER_INITIALS = "^", "~"
ANY_READING = "*"  # tells whether a collection has any


def whole_key(words: Sequence[str]) -> str:
    """People leave out a name's opening article, and its spaces too: Spiderman."""
    kept = words[1:] if len(words) > 1 and words[0] in ARTICLES else words
    return spelling("".join(kept))[:KEY_CHARS]


def no_terms() -> Terms:
    return {NAMES: set(), JOINED: set(), PINYIN: set(), WHOLE: set()}


def add_name(terms: Terms, name: str, own: Sequence[object], *, is_title: bool, has_senses: bool) -> None:
    """`own` has the values of the document's pinyin field."""
    name = name[:REACH]
    folded = fold(name)
    words = split_words(folded)
    add_words(terms, name, words, is_title=is_title)
    terms[WHOLE].add((TITLE if is_title else SENSE) + whole_key(words))
    if has_senses and (";" in name or "(" in name or name.startswith("to ")):
        for sense in senses(name):
            terms[WHOLE].add(
                (SENSE if sense.is_usual else SPECIAL_SENSE) + whole_key(split_words(fold(sense.text)))
            )
    if not folded.isascii():
        for run in hangul.RUN.findall(folded):
            terms[NAMES].update(hangul.keystrokes(run[at : at + RUN_KEY]) for at in range(len(run)))
        if is_title or not own:  # in a dictionary, the characters that a definition mentions are not its name
            _add_readings(terms, folded, own_readings(name, own))


def add_main_senses(terms: Terms) -> None:
    """A sense that another one builds on, as "to go to" does on "to go", is central to its word."""
    keys = sorted(key.removeprefix(SENSE) for key in terms[WHOLE] if key.startswith(SENSE))
    terms[WHOLE].update(MAIN_SENSE + key for key, later in pairwise(keys) if later.startswith(key))


def add_words(terms: Terms, name: str, words: list[str], *, is_title: bool) -> None:
    """The terms of NAMES and JOINED that are words."""
    names, joined = terms[NAMES], terms[JOINED]
    is_plain = len(words) == 1 and name == words[0] and name.isalpha()  # as in a list of words
    pieces = words if is_plain else compounds.pieces(name)
    for word in {*words, *pieces}:
        names.update(stem(word).split() if is_unspaced(word) else (stem(word), spelling(word)))
    if "'" in name or not name.isascii():  # Horning's is also Horning, which is not its stem
        names.update(spelling(word[:-2]) for word in words if word.endswith("'s"))
    if pieces != words:
        joined.update(form for piece in set(pieces) - set(words) for form in (stem(piece), spelling(piece)))
    if len(pieces) > 1:
        if "." in name:
            names.update(compounds.DECIMAL.findall(name))
        if "," in name:
            joined.update(number.replace(",", "") for number in compounds.THOUSANDS.findall(name))
        if " & " in name:
            names.add("and")
            joined.add("and")
        for each in (words, pieces) if pieces != words else (words,):
            joined.update(word for _, word in compounds.joins(each, 2))
        if is_title and len(words) > 2:
            joined.update(word for _, word in compounds.joins(words, 3))
            joined.update(word[:KEY_CHARS] for _, word in compounds.joins(words, len(words)))
            joined.add(whole_key(words))


def _add_readings(terms: Terms, folded: str, own: list[str]) -> None:
    fitting = []
    for reading in own:
        syllables = pinyin.typed(reading)
        if choices := own_choices(folded, syllables):
            fitting.append(choices)
        # "nǐhǎo" does not say where a syllable ends, and yet is the whole reading.
        _add_whole_reading(terms, syllables)
        if tones := toned(reading):
            terms[WHOLE].add(READING + tones[:KEY_CHARS])
    for choices in fitting or [pinyin.readings(folded)]:
        if any(choices):
            terms[PINYIN].update([ANY_READING, *(term for term, _ in pinyin_terms(choices))])
        for spelt in pinyin.spellings(choices) if all(choices) else ():
            _add_whole_reading(terms, "'".join(spelt))


def _add_whole_reading(terms: Terms, spelt: str) -> None:
    terms[WHOLE].update(
        READING + key[:KEY_CHARS] for key in (spelling(spelt), pinyin.with_needed_breaks(spelt))
    )


def pinyin_terms(choices: Sequence[Choices]) -> Iterator[tuple[str, Span]]:
    """The syllables of a text, their pairs and their initials, each with the characters that it reads."""
    start = 0
    for at, syllables in enumerate([*choices, ()]):
        if syllables:
            yield from ((syllable, (at, at + 1)) for syllable in syllables)
            if at > start:
                yield from ((f"{a}'{b}", (at - 1, at + 1)) for a, b in product(choices[at - 1], syllables))
            continue
        for spelt in pinyin.spellings(choices[start:at]) if at - start > 1 else ():
            initials = "".join([syllable[0] for syllable in spelt])
            yield FIRST_INITIALS + initials[:RUN_KEY], (start, at)
            for skipped in range(1, len(initials) - MID_NAME_INITIALS + 1):
                yield LATER_INITIALS + initials[skipped : skipped + RUN_KEY], (start + skipped, at)
        start = at + 1
