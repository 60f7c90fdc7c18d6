"""How far a typed word may be from the intended one, and how likely each slip is. Words must be folded."""

from itertools import permutations
from math import log

from rapidfuzz.distance import OSA, Prefix

# What each kind of slip costs. People drop and swap letters far more often than they invent them.
SWAP = 0.6
OMISSION = 0.7
DOUBLE_OMISSION = 0.5  # ocur
DOUBLING = 0.6  # untill
INSERTION = 1.2
NEAR_INSERTION = 1.0  # the finger hit two keys, or a letter close by came again: funcntion
SUBSTITUTION = 1.4
NEAR_SUBSTITUTION = 1.2  # a neighbouring key
SOUND_SUBSTITUTION = 1.0  # seperate, sertain
AT_THE_START = 0.4  # extra: the first letter is seldom wrong
AT_THE_END = 0.2  # extra: another ending is more often another word
ACCENTS = 0.8  # extra: the word has accents, and none were typed
UNFINISHED = 0.8  # extra: the word goes on past what was typed
LEAST = DOUBLE_OMISSION

LONGEST = 40  # letters of a word that is corrected
POPULARITY = 0.14  # how much cost a word makes up for, by being e times as common

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_PLACES = {key: (row, column + row / 3) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)}
_NEIGHBOURS = {
    a + b
    for (a, (a_row, a_column)), (b, (b_row, b_column)) in permutations(_PLACES.items(), 2)
    if abs(a_row - b_row) <= 1 and abs(a_column - b_column) <= 1
}
_SOUNDS = {
    a + b
    for alike in ("aeiouy", "cks", "sz", "dt", "mn", "gj", "fv", "bp")
    for a, b in permutations(alike, 2)
}
# The letters of the typed word that a slip uses, and those of the intended word.
_SLIPS = ((2, 2), (0, 1), (1, 0), (1, 1))
_LAST_SLIPS = {more: [slip for slip in _SLIPS if slip[0] - slip[1] == more] for more in (-1, 0, 1)}


def allowed(typed: str) -> int:
    """How many typos are forgiven in a word: one from 4 letters, two from 8.

    None are in a word with a digit, since AX5000 is another product than AX3000.
    """
    if not 4 <= len(typed) <= LONGEST or any(map(str.isdigit, typed)):
        return 0
    return 1 if len(typed) < 8 else 2


def cost(typed: str, word: str) -> float | None:
    """How unlikely it is that `typed` meant `word`: about 1 a typo. None past the allowance."""
    edits = OSA.distance(typed, word)
    return _cheapest(typed, word, edits, first=True) if edits <= allowed(typed) else None


def score(cost: float, frequency: float) -> float:
    """Ranks corrections, the lowest first: a common word makes up for a less likely slip."""
    return cost - POPULARITY * log(1 + frequency) if frequency > 0 else cost


def _cheapest(typed: str, word: str, edits: int, *, first: bool) -> float:
    """Tries each slip that could explain the first difference, and leaves the fewest edits for the rest."""
    if not edits:
        return 0
    at = Prefix.similarity(typed, word)
    got, meant = typed[at : at + 1], word[at : at + 1]
    before = typed[at - 1] if at else ""
    least = 9.0
    for used, needed in _SLIPS if edits > 1 else _LAST_SLIPS[len(typed) - len(word)]:
        rest_typed, rest = typed[at + used :], word[at + needed :]
        if (rest_typed != rest) if edits == 1 else OSA.distance(rest_typed, rest) != edits - 1:
            continue
        if used == 2:
            if typed[at : at + 2] != word[at : at + 2][::-1]:
                continue
            slip = SWAP
        elif not used:
            slip = DOUBLE_OMISSION if meant == before else OMISSION
        elif not needed:
            near = before + got in _NEIGHBOURS or got + meant in _NEIGHBOURS
            echo = got in typed[max(at - 2, 0) : at] or got in rest_typed[:2]
            slip = DOUBLING if got == before else NEAR_INSERTION if near or echo else INSERTION
        elif got + meant in _SOUNDS:
            slip = SOUND_SUBSTITUTION
        else:
            slip = NEAR_SUBSTITUTION if got + meant in _NEIGHBOURS else SUBSTITUTION
        if first and not at:
            slip += AT_THE_START
        elif used < 2 and not rest_typed and not rest:
            slip += AT_THE_END
        if edits > 1:  # a common letter in front lets the next slip see what stands before it
            lead = word[at + needed - 1 : at + needed] or " "
            slip += _cheapest(lead + rest_typed, lead + rest, edits - 1, first=False)
        least = min(least, slip)
    return least
