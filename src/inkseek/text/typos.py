"""How far a typed word may be from the intended one, and how likely each slip is. Words must be folded."""

from math import log

from rapidfuzz.distance import OSA


def allowed(typed: str) -> int:
    """How many typos are forgiven in a word: one from 4 letters, two from 8."""
    return 0 if len(typed) < 4 else 1 if len(typed) < 8 else 2


def cost(typed: str, word: str) -> float | None:
    """How unlikely it is that `typed` meant `word`, or None past the allowance. A typo costs about 1."""
    edits = OSA.distance(typed, word)
    return float(edits) if edits <= allowed(typed) else None


def score(cost: float, frequency: float) -> float:
    """Ranks corrections, the lowest first: a common word makes up for a less likely slip."""
    return cost - 0.1 * log(1 + max(frequency, 0))
