"""Addresses made from titles."""

from textwrap import wrap

from inkseek.text.fold import fold
from inkseek.text.pinyin.readings import readings
from inkseek.text.tokens import spelling, split_words

LONGEST = 80

_SIGNS = str.maketrans({"+": "p", "#": "-sharp", ".": "dot"})  # of C++, C# and .NET


def slug(text: str) -> str:
    """`chong-qing-yin-hang` for 重庆银行. Other scripts keep their letters; a text with none gives ""."""
    folded = fold(text)
    spoken = "".join(
        f" {choices[0]} " if choices else character
        for character, choices in zip(folded, readings(folded), strict=True)
    )
    lines = wrap(spelling(" ".join(split_words(spoken))).translate(_SIGNS), LONGEST)
    return lines[0].replace(" ", "-") if lines else ""
