"""Cuts folded text into words, and words into the tokens that every engine indexes.

Scripts written without spaces have no reliable word boundaries, so a run of them becomes its characters
and pairs, interleaved: 图书馆 is 图 图书 书 书馆 馆. Any part of a run is then a phrase within it.
"""

import re
from collections.abc import Iterator
from operator import add

from Stemmer import Stemmer

from inkseek.text.fold import HAN, fold
from inkseek.text.memo import Memo

_KANA = "\u3041-\u3096\u3099-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff"
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
_SOUTHEAST_ASIAN = "\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3"
_UNSPACED = HAN + _KANA + _HANGUL + _SOUTHEAST_ASIAN
_INDIC = "\u0900-\u0963\u0971-\u0df3"  # their vowel signs are no letters to `\w`
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC}])"


def _word_pattern(letter: str) -> str:
    # C++, C# and .NET keep their signs. Engines refuse very long tokens, so these are cut into pieces.
    return rf"[a-z](?:\+\+|#(?![a-z]))|{letter}{{1,100}}(?:'{letter}{{1,20}}){{0,3}}|\.net(?![a-z])"


_WORD = r"[a-z0-9]{1,100}+(?![^\0-\x7f]|[+#'])|" + _word_pattern(_LETTER)  # the first is only a short cut
WORD = re.compile(rf"[{_UNSPACED}]+|{_WORD}")
_ASCII_WORD = re.compile(_word_pattern("[a-z0-9]"))  # the same words, found twice as fast

_AFTER_A_GAP = rf"(?<!{_LETTER})(?<!{_LETTER}')(?!(?<=\.)net(?![a-z]))"
_AROUND_DOT_NET = r"(?=\.)|(?<=\.net)(?![a-z])"
# The word that begins at an offset, or None in the middle of one.
word_at = re.compile(f"(?:{_AFTER_A_GAP}|{_AROUND_DOT_NET})(?:{_WORD})").match
_ANY_UNSPACED = re.compile(f"[{_UNSPACED}]")
is_unspaced, has_unspaced = _ANY_UNSPACED.match, _ANY_UNSPACED.search

ELISIONS = ("l'", "d'", "j'", "qu'", "un'", "dell'")  # l'amour is found by "amour"

# Too common to say what a long question is about.
_STOP_WORDS = """
a about am an and are as at be been but by can could did do does for from had has have how i if in into is
it its me my no not of on or our should so such than that the their then there these they this those to
was we were what when where which who whom why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def split_words(folded: str) -> list[str]:
    """The words of a folded text. An unspaced run counts as one."""
    return (_ASCII_WORD if folded.isascii() else WORD).findall(folded)


def tokens(text: str) -> list[str]:
    """A text's tokens in order: stems, characters and pairs."""
    return joined_tokens(split_words(fold(text))).split()


def joined_tokens(words: list[str]) -> str:
    """The tokens of these words, separated by spaces."""
    return " ".join(map(stem, words))


def located_tokens(folded: str, start: int) -> Iterator[tuple[str, int]]:
    """The tokens from `start` on, each with where it ends."""
    for word in WORD.finditer(folded, start):
        if not is_unspaced(folded, word.start()):
            yield stem(word[0]), word.end()
            continue
        for at in range(*word.span()):
            if at > word.start():
                yield folded[at - 1 : at + 1], at + 1
            yield folded[at], at + 1


def scored_tokens(word: str) -> list[str]:
    """A word's stem, or the pairs of a run. One character in common is no match for a longer run."""
    return (pairs(word) or [word]) if is_unspaced(word) else [stem(word)]


def spelling(word: str) -> str:
    """A word as it is completed and corrected: unstemmed, with no apostrophe."""
    return word.replace("'", "")


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


class _Tokens(Memo[str, str]):
    def __missing__(self, word: str) -> str:
        if word.isascii() or not is_unspaced(word):
            return super().__missing__(word)
        # Runs seldom repeat, so they are not kept. "图 图 图" + "书 书 书" has 图书 where the two meet.
        return word.translate(_THRICE)[2:-2]


def stem_afresh(word: str) -> str:
    if word.startswith(ELISIONS):
        word = word.partition("'")[2]
    bare = spelling(word.removesuffix("'s"))
    return _stem_english(bare) if bare.isascii() else bare


_THRICE = Memo[int, str](lambda code: " ".join(chr(code) * 3), 30_000)
_stem_english = Stemmer("english", 0).stemWord
stem = _Tokens(stem_afresh, 40_000).__getitem__  # a word's token; for an unspaced run, all its tokens
