"""Which syllables a character may stand for, alone and in its context. Texts must be folded."""

from collections.abc import Sequence
from typing import NamedTuple

from inkseek.text.memo import Memo
from inkseek.text.pinyin.table import table

Choices = tuple[str, ...]  # syllables, the likeliest first

LONGEST_WORD = 10


class Character(NamedTuple):
    everyday: Choices
    possible: Choices  # adds those that only a few words use


def readings(folded: str) -> list[Choices]:
    """The choices for each character, narrowed by the words it stands in. Other scripts have none."""
    characters = [CHARACTERS[character] for character in folded]
    choices = [character.everyday for character in characters]
    doubtful = [index for index, character in enumerate(characters) if len(character.possible) > 1]
    start = 0
    while doubtful and start <= doubtful[-1]:
        words = table().prefixes(folded[start : start + LONGEST_WORD]) if choices[start] else []
        word = words[-1] if words else folded[start]
        if len(word) > 1:
            for index, syllables in enumerate(table()[word][0].decode().split(), start):
                # In a longer text these characters may belong to two words, so the usual reading stays.
                usual = choices[index][:1] if word != folded else ()
                choices[index] = tuple(dict.fromkeys([*syllables.split("/"), *usual]))
        start += len(word)
    return choices


def spellings(choices: Sequence[Choices], limit: int = 4) -> list[list[str]]:
    """The likeliest syllable for each character, then variants of that which differ in one character."""
    likeliest = [syllables[0] for syllables in choices]
    found = [likeliest]
    for index, syllables in enumerate(choices):
        for other in syllables[1:]:
            if len(found) == limit:
                return found
            found.append([*likeliest[:index], other, *likeliest[index + 1 :]])
    return found


def _character(character: str) -> Character:
    entry = table().get(character) if character >= "\u3007" and character.isalnum() else None
    if not entry:
        return Character((), ())
    everyday, others = (tuple(filter(None, part.split("/"))) for part in entry[0].decode().split(" "))
    return Character(everyday, everyday + others)


CHARACTERS = Memo(_character, 20_000)
