"""Finds a column's terms by a piece of their middle, for which tantivy would have to visit every one."""

import tantivy

MOST_DOCUMENTS, MOST_TERMS = 500_000, 200_000  # beyond these, a lexicon would take too much memory
MOST_FOUND_BYTES = 32_000  # with more, visiting every term is as quick

_BETWEEN = b"\xff"  # UTF-8 has no such byte


class Lexicon:
    def __init__(self, terms: list[str]) -> None:
        self._text = _BETWEEN.join([b"", *map(str.encode, terms), b""])
        self._lowered = self._text.lower()

    def containing(self, piece: str) -> list[str] | None:
        """The terms that have it, whatever the case of its ASCII letters. None if they are too many."""
        text, find, wanted = self._text, self._lowered.find, piece.encode().lower()
        found, size, end = [], 0, 0
        while (at := find(wanted, end)) >= 0:
            start, end = text.rfind(_BETWEEN, 0, at) + 1, find(_BETWEEN, at)
            if (size := size + end - start) > MOST_FOUND_BYTES:
                return None
            found.append(text[start:end].decode())
        return found


def read_lexicon(searcher: tantivy.Searcher, slot: str) -> Lexicon | None:
    if searcher.num_docs > MOST_DOCUMENTS:
        return None
    terms = searcher.terms_with_prefix(slot, "", limit=MOST_TERMS + 1)
    return Lexicon([term for term, _ in terms]) if len(terms) <= MOST_TERMS else None
