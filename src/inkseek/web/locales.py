"""How a language writes dates, numbers and its own name.

Babel knows that of every language, but its tables take 6 MB in each worker. English and Chinese do without.
"""

from datetime import date, datetime
from functools import lru_cache
from typing import Literal

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_skeleton
from babel.numbers import format_decimal

Length = Literal["day", "medium", "long"]  # "day" leaves the year out

NAMES = {"en": "English", "zh": "中文"}
MONTHS = "January February March April May June July August September October November December"
DATES = {
    "en": {"day": "{name:.3} {day}", "medium": "{name:.3} {day}, {year}", "long": "{name} {day}, {year}"},
    "zh": {
        "day": "{month}月{day}日",
        "medium": "{year}年{month}月{day}日",
        "long": "{year}年{month}月{day}日",
    },
}


def locale_of(lang: str) -> Locale:
    return _known(lang) or _known(lang.replace("_", "-").partition("-")[0]) or Locale("en")


def language_name(lang: str) -> str:
    name = NAMES.get(lang) or ((locale := _known(lang)) and locale.get_display_name())
    return name[0].upper() + name[1:] if name else lang


def text_direction(lang: str) -> str:
    return "ltr" if lang in NAMES else locale_of(lang).text_direction


def local_date(day: date, lang: str, length: Length = "medium") -> str:
    if lang in DATES:
        name = MONTHS.split()[day.month - 1]
        return DATES[lang][length].format(year=day.year, month=day.month, day=day.day, name=name)
    if length == "day":
        return format_skeleton("MMMd", datetime.fromordinal(day.toordinal()), locale=locale_of(lang))
    return format_date(day, length, locale_of(lang))


def local_number(number: int, lang: str) -> str:
    return f"{number:,}" if lang in NAMES else format_decimal(number, locale=locale_of(lang))


@lru_cache(maxsize=256)
def _known(lang: str) -> Locale | None:
    try:
        return Locale.parse(lang.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return None
