"""Interface text in the reader's language.

Catalogues are gettext sources at `<folder>/<language>/<domain>.po`, read as they are: nothing is compiled.
A large domain may be split by topic, into files such as `admin-editor.po`.
"""

from functools import lru_cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, pass_context
from jinja2.runtime import Context

from inkseek.errors import BadInput
from inkseek.web.locales import language_name, local_date, local_number, locale_of

SOURCE_LANGUAGE = "en"


class Catalogues:
    """One domain's translations. Later folders override earlier ones, message by message."""

    def __init__(self, domain: str, *folders: Path) -> None:
        self._files = [file for folder in folders for file in sorted(folder.glob(f"*/{domain}*.po"))]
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
        lines = file.read_text("utf-8-sig").split("\n")
        catalogue = read_po(lines, locale=locale_of(file.parent.name), abort_invalid=True)
        for message, errors in catalogue.check():
            raise ValueError(f"line {message.lineno}: {errors[0]}")
        catalogue.charset = "utf-8"
        write_mo(compiled, catalogue)
    except (PoFileError, ValueError) as error:
        raise BadInput(f"Cannot read the catalogue {file}: {error}") from None
    return GNUTranslations(BytesIO(compiled.getvalue()))
