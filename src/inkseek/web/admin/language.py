"""The admin's own language: chosen by `?lang=`, remembered in a cookie, else the browser's."""

from functools import lru_cache
from pathlib import Path

from flask import g, request

from inkseek.web.admin import cookies
from inkseek.web.context import current
from inkseek.web.i18n import SOURCE_LANGUAGE, Catalogues


@lru_cache(maxsize=8)
def catalogues(data: Path) -> Catalogues:
    return Catalogues("admin", Path(__file__).with_name("locales"), data / "theme" / "locales")


def language() -> str:
    if "lang" not in g:
        known = catalogues(current().settings.data).languages()
        if (asked := request.args.get("lang", "")) in known:
            cookies.put(cookies.LANGUAGE, asked)
        preferred = [code for tag in request.accept_languages.values() for code in (tag, tag.split("-")[0])]
        wishes = (asked, request.cookies.get(cookies.LANGUAGE), *preferred)
        g.lang = next((wish for wish in wishes if wish in known), SOURCE_LANGUAGE)
    return str(g.lang)


def _(message: str) -> str:
    return catalogues(current().settings.data).get(language()).gettext(message)
