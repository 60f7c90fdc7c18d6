"""The keys under which Chinese text is found as pinyin: in full, by initials, and with tones."""

from collections.abc import Sequence

from inkseek.suggest.entries import EQUIVALENT, EXACT, PINYIN, PINYIN_MIDDLE
from inkseek.suggest.text_keys import KEY_BYTES, Keys, SplitText
from inkseek.text import pinyin
from inkseek.text.pinyin.own_readings import own_choices, toned
from inkseek.text.pinyin.readings import Choices

TONED = "\1"  # begins a key with tones, which nothing else that is typed can
VOWELS = "aeo"  # pinyin has an apostrophe before a syllable that begins with one: xi'an is not xian

READINGS = 12  # of one text
LEAD = 3  # a less likely reading is found from the start of the text, and from so many characters before it


def add_pinyin(keys: Keys, cut: SplitText, own: Sequence[str], *, main: bool) -> str:
    """Returns those of the document's own readings that fit the text, and so replace the derived ones."""
    fitting = []
    for reading in own:
        syllables = pinyin.typed(reading)
        if choices := own_choices(cut.folded, syllables):
            fitting.append(syllables)
            _add_readings(keys, cut, choices)
        if syllables and (choices or main):  # "nǐhǎo" does not say where a syllable ends, yet is whole pinyin
            keys.setdefault(syllables.replace("'", ""), (0, EQUIVALENT, PINYIN))
            if key := toned(reading):
                keys[TONED + key] = 0, EXACT, PINYIN
    # In a dictionary, the characters that a definition mentions are not worth spelling.
    if not fitting and (main or not own) and any(derived := pinyin.readings(cut.folded)):
        _add_readings(keys, cut, derived)
    return " ".join(fitting)


def _add_readings(keys: Keys, cut: SplitText, choices: Sequence[Choices]) -> None:
    units = cut.units
    heard = [
        choices[offset] or (unit,) if len(unit) == 1 else (unit.rstrip("+# "),)
        for unit, offset in zip(units, cut.offsets, strict=True)
    ]
    likeliest, *others = pinyin.spellings(heard, READINGS)
    end = len(units)
    while end and len(units[end - 1]) > 1:  # past the last character, there is nothing to spell
        end -= 1
    _add_spelling(keys, cut, likeliest, range(1, end))
    for syllables in others:
        differs = next(index for index, syllable in enumerate(syllables) if syllable != likeliest[index])
        _add_spelling(keys, cut, syllables, range(max(1, differs - LEAD), differs + 1))


def _add_spelling(keys: Keys, cut: SplitText, syllables: list[str], middles: range) -> None:
    add, starts = keys.setdefault, cut.starts
    add("".join(syllables[:KEY_BYTES]), (starts[0], EQUIVALENT, PINYIN))
    if len(syllables) == 1:
        return
    # A word of another script stands for itself, among initials too.
    pairs = list(zip(cut.units, syllables, strict=True))
    initials = [part[0] if len(unit) == 1 else part for unit, part in pairs]
    add("".join(initials[:KEY_BYTES]), (starts[0], PINYIN, PINYIN))
    if "z" in initials or "c" in initials or "s" in initials:
        longer = [part[: 1 + (part[1:2] == "h")] if len(unit) == 1 else part for unit, part in pairs]
        add("".join(longer[:KEY_BYTES]), (starts[0], PINYIN, PINYIN))
    marked = []
    if "a" in initials or "e" in initials or "o" in initials:
        marked = [f"'{part}" if len(unit) == 1 and part[0] in VOWELS else part for unit, part in pairs]
        add("".join(marked[:KEY_BYTES]).lstrip("'"), (starts[0], EQUIVALENT, PINYIN))
    for index in middles:
        middle = starts[index], PINYIN_MIDDLE, PINYIN_MIDDLE
        add("".join(syllables[index : index + KEY_BYTES]), middle)
        if index + 1 < len(syllables):  # a lone initial begins the syllable's own key
            add("".join(initials[index : index + KEY_BYTES]), middle)
            if marked:
                add("".join(marked[index : index + KEY_BYTES]).lstrip("'"), middle)
