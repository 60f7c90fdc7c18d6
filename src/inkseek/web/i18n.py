"""Interface text, dates and numbers in the reader's language.

Catalogues are gettext sources at `<folder>/<language>/<domain>.po`, read as they are: nothing is compiled.
"""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.dates import format_date
from babel.numbers import format_decimal
from jinja2 import Environment, pass_context
from jinja2.runtime import Context

from inkseek.errors import BadInput

SOURCE_LANGUAGE = "en"


class Catalogues:
    """One domain's translations. Later folders override earlier ones, message by message."""

    def __init__(self, domain: str, *folders: Path) -> None:
        self._files = [file for folder in folders for file in sorted(folder.glob(f"*/{domain}.po"))]
        self.get = lru_cache(maxsize=64)(self._read)

    def languages(self) -> list[str]:
        return sorted({SOURCE_LANGUAGE, *(file.parent.name for file in self._files)})

    def install(self, environment: Environment) -> None:
        """Give templates `_`, `ngettext` and the filters `date` and `number`, for their variable `lang`."""

        @pass_context
        def gettext(context: Context, message: str) -> str:
            return self.get(context["lang"]).gettext(message)

        @pass_context
        def ngettext(context: Context, singular: str, plural: str, count: int) -> str:
            return self.get(context["lang"]).ngettext(singular, plural, count)

        environment.add_extension("jinja2.ext.i18n")
        environment.install_gettext_callables(gettext, ngettext, newstyle=True)  # type: ignore[attr-defined]
        environment.filters.update(date=local_date, number=local_number, language_name=language_name)

    def _read(self, lang: str) -> NullTranslations:
        exact = _normal(lang)
        chain = NullTranslations()
        for name in dict.fromkeys([exact, exact.partition("_")[0]]):
            for file in reversed(self._files):
                if _normal(file.parent.name) == name:
                    chain.add_fallback(_compile(file))
        return chain


def _normal(lang: str) -> str:
    return lang.lower().replace("-", "_")


def _compile(file: Path) -> GNUTranslations:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import PoFileError, read_po

    compiled = BytesIO()
    try:
        lines: Iterable[str] = file.read_text("utf-8-sig").splitlines()
        write_mo(compiled, read_po(lines, locale=_locale(file.parent.name), abort_invalid=True))
    except (PoFileError, ValueError) as error:
        raise BadInput(f"Cannot read the catalogue {file}: {error}") from None
    return GNUTranslations(BytesIO(compiled.getvalue()))


@lru_cache(maxsize=256)
def _known_locale(lang: str) -> Locale | None:
    try:
        return Locale.parse(_normal(lang))
    except (UnknownLocaleError, ValueError):
        return None


def _locale(lang: str) -> Locale:
    return _known_locale(lang) or _known_locale(_normal(lang).partition("_")[0]) or Locale(SOURCE_LANGUAGE)


def language_name(lang: str) -> str:
    """A language's name for itself, such as 中文."""
    name = (locale := _known_locale(lang)) and locale.get_display_name()
    return name[0].upper() + name[1:] if name else lang


def text_direction(lang: str) -> str:
    return _locale(lang).text_direction


def local_date(day: date, lang: str, pattern: str = "medium") -> str:
    """`pattern` is one of Babel's named lengths, or a pattern such as `LLLL`."""
    return _formatted_day(day.toordinal(), lang, pattern)


@lru_cache(maxsize=4096)  # a page shows some twenty dates, and Babel is slow beside the rest of it
def _formatted_day(ordinal: int, lang: str, pattern: str) -> str:
    return format_date(date.fromordinal(ordinal), pattern, _locale(lang))


def local_number(number: int, lang: str) -> str:
    return str(number) if abs(number) < 1000 else format_decimal(number, locale=_locale(lang))
