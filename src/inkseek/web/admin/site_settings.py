"""What the author says about the site as a whole."""

import re
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.overview import Overview
from inkseek.articles.site import MenuItem, SiteSettings
from inkseek.articles.validation import clean_language
from inkseek.errors import BadInput
from inkseek.web.admin import appearance, comment_settings
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.forms import Form, InputTable, Value
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page
from inkseek.web.context import current

routes = Blueprint("settings", __name__)
routes.add_url_rule("/settings/appearance", "appearance", appearance.show, methods=GET_AND_POST)
routes.add_url_rule("/settings/comments", "comments", comment_settings.show, methods=GET_AND_POST)

PLAIN = ("snippet", "head_snippet", "post_snippet", "base_url", "timezone", "mixed_languages")
BY_LANGUAGE = ("titles", "descriptions", "footers")
MENU_URL = re.compile(r"(?:/|https?://|mailto:)\S*")
time_zones = cache(lambda: sorted(available_timezones()))


@routes.route("/settings", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    app = current()
    site = app.site.current
    form = Form(_fields(site))
    if request.method == "POST":
        with attempt():
            app.site.update(**_settings(form.changes(), site))
            return done(_("Saved."))
    return page("settings.html", form=form, zones=time_zones(), fixed_base_url=bool(app.settings.base_url))


def _fields(site: SiteSettings) -> dict[str, Value]:
    texts = {
        f"{name}.{lang}": getattr(site, name).get(lang, "") for name in BY_LANGUAGE for lang in site.languages
    }
    menu = InputTable(
        ("label", "url", "menu_language"), [(item.label, item.url, item.lang) for item in site.menu]
    )
    plain = {name: getattr(site, name) for name in PLAIN}
    return plain | texts | {"languages": ", ".join(site.languages), "menu": menu}


def _settings(changes: dict[str, Any], site: SiteSettings) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for field, value in changes.items():
        match field.split("."):
            case ["menu"]:
                settings["menu"] = _menu(value)
            case ["languages"]:
                settings["languages"] = _languages(value)
            case [name, lang]:
                texts = settings.get(name, getattr(site, name)) | {lang: value}
                settings[name] = {lang: text for lang, text in texts.items() if text}
            case _:
                settings[field] = value
    return settings


def _menu(entered: InputTable) -> list[MenuItem]:
    menu = [MenuItem(*row) for row in entered.rows if any(row[:2])]
    if not all(item.label and MENU_URL.fullmatch(item.url) for item in menu):
        raise BadInput(_("Each menu item needs a label, and an address that starts with / or https://."))
    return menu


def _languages(entered: str) -> list[str]:
    languages = [clean_language(code) for code in re.findall(r"[^\s,，、]+", entered)]
    if dropped := Overview(current().store).published_languages().difference(languages):
        # Their lists and tag pages would be gone.
        message = _("Published articles are in %(languages)s, so it must stay among the languages.")
        raise BadInput(message % {"languages": ", ".join(sorted(dropped))})
    return languages
