"""Synonyms are added to the query, never to the index, so a change holds from the next search.

`tv, television` works both ways. `phone => iphone, pixel` finds those for "phone", but not the reverse.
"""

from collections.abc import Iterator, Sequence

from inkseek.search.typed.input import LONGEST_RUN, Word
from inkseek.text.fold import fold
from inkseek.text.tokens import is_unspaced, split_words, stem

Key = tuple[str, ...]


class Synonyms:
    def __init__(self, rules: Sequence[str]) -> None:
        self._meanings: dict[Key, list[list[str]]] = {}
        for rule in rules:
            left, arrow, right = fold(rule).replace("、", ",").partition("=>")
            for typed in _terms(left):
                meanings = self._meanings.setdefault(tuple(_units(typed)), [])
                meanings += [
                    term for term in _terms(right if arrow else left) if term not in (typed, *meanings)
                ]
        self._longest = max(map(len, self._meanings), default=0)

    def applied(self, words: list[Word]) -> list[Word]:
        """The words, regrouped so that each longest stretch with synonyms is one word that carries them."""
        atoms = [atom for word in words for atom in _atoms(word)]
        units = [tuple(_units(atom.parts)) for atom in atoms]
        regrouped: list[Word] = []
        start = 0
        while start < len(atoms):
            ends = range(min(start + self._longest, len(atoms)), start, -1)
            end, meanings = next(
                ((end, found) for end in ends if (found := self._meanings.get(sum(units[start:end], ())))),
                (start + 1, []),
            )
            word = atoms[start]
            for atom in atoms[start + 1 : end]:
                word = _joined(word, atom)
            word.synonyms = word.synonyms + meanings
            if regrouped and _continues(regrouped[-1], word) and not (regrouped[-1].synonyms or meanings):
                word = _joined(regrouped.pop(), word)
            regrouped.append(word)
            start = end
        return regrouped


def _terms(listed: str) -> list[list[str]]:
    return [words for term in listed.split(",") if (words := split_words(term))]


def _units(words: list[str]) -> Iterator[str]:
    for word in words:
        yield from word if is_unspaced(word) else [stem(word)]


def _atoms(word: Word) -> list[Word]:
    """A synonym may be any part of an unspaced run, so that is taken apart."""
    if not word.unspaced:
        return [word]
    return [Word([part], (at, at + 1), unspaced=True) for at, part in enumerate(word.parts[0], word.span[0])]


def _continues(first: Word, second: Word) -> bool:
    touch = first.unspaced and second.unspaced and first.span[1] == second.span[0]
    return touch and len(first.parts[0]) < LONGEST_RUN


def _joined(first: Word, second: Word) -> Word:
    span = (first.span[0], second.span[1])
    if first.span[1] == second.span[0] and is_unspaced(first.parts[-1]) and second.unspaced:
        return Word([*first.parts[:-1], first.parts[-1] + second.parts[0]], span, first.unspaced)
    return Word(first.parts + second.parts, span)
