"""Derives the table of readings from pypinyin's data, and writes it to standard output.

It runs as a process of its own, so that the memory it needs goes back to the system.
"""

import json
import sys
from collections import Counter, defaultdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from unicodedata import normalize

from marisa_trie import BytesTrie

from inkseek.text.fold import fold
from inkseek.text.pinyin import overrides

# A reading that so few words use is known in those words, and not offered for the character elsewhere.
RARE = 3


def entries() -> dict[str, str]:
    """Words with a syllable for each character, and characters with their everyday and other readings."""
    words = {
        fold(word): " ".join("/".join(_toneless(choices)) for choices in syllables)
        for word, syllables in _data("phrases_dict.json").items()
        if len(word) == len(syllables) > 1
    } | overrides.WORDS
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for word, reading in words.items():
        for character, choices in zip(word, reading.split(), strict=True):
            uses[character].update(choices.split("/"))

    characters = {}
    for code, listed in _data("pinyin_dict.json").items():
        character = chr(int(code))
        known = _toneless(listed.split(","))
        frequent = [syllable for syllable, count in uses[character].most_common() if count > RARE]
        everyday = overrides.CHARACTERS.get(character, "/".join(dict.fromkeys([known[0], *frequent])))
        others = [syllable for syllable in uses[character] if syllable not in everyday.split("/")]
        characters[character] = f"{everyday} {'/'.join(others)}"
    return words | characters


def _data(name: str) -> Any:
    return json.loads(Path(str(distribution("pypinyin").locate_file(f"pypinyin/{name}"))).read_bytes())


def _toneless(syllables: list[str]) -> list[str]:
    plain = [fold(normalize("NFD", syllable).replace("u\u0308", "v")) for syllable in syllables]
    # Nothing else is spelt lue or nue, so keyboards take those too.
    loose = [syllable.replace("ve", "ue") for syllable in plain]
    return list(dict.fromkeys(plain + loose))


if __name__ == "__main__":
    sys.stdout.buffer.write(BytesTrie((key, value.encode()) for key, value in entries().items()).tobytes())
