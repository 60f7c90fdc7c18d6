"""How Chinese characters are typed. Syllables have no tones, and ü is `v`, as on a keyboard."""

from inkseek.text.pinyin.alignment import find, has_number, match, typed, with_needed_breaks
from inkseek.text.pinyin.readings import readings, spellings
from inkseek.text.pinyin.slugs import slug

__all__ = ["find", "has_number", "match", "readings", "slug", "spellings", "typed", "with_needed_breaks"]
