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
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page
from inkseek.web.context import current

routes = Blueprint("settings", __name__)

MENU_URL = re.compile(r"(?:/|https?://|mailto:)\S*")
time_zones = cache(lambda: sorted(available_timezones()))


@routes.route("/settings", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    app = current()
    site, fixed_base_url = app.site.current, bool(app.settings.base_url)
    if request.method == "POST":
        with attempt():
            app.site.update(**_changes(site))
            return done(_("Saved."))
    menu = _typed_menu() or [*site.menu, MenuItem("", ""), MenuItem("", "")]
    return page("settings.html", menu=menu, zones=time_zones(), fixed_base_url=fixed_base_url)


def _changes(site: SiteSettings) -> dict[str, Any]:
    form = {name: value.replace("\r\n", "\n").strip() for name, value in request.form.items()}
    menu = [item for item in _typed_menu() if item.label or item.url]
    for item in menu:
        if not item.label or not MENU_URL.fullmatch(item.url):
            raise BadInput(_("Each menu item needs a label, and an address that starts with / or https://."))
    changes: dict[str, Any] = {
        name: form[name] for name in ("snippet", "base_url", "timezone") if name in form
    }
    for name in ("titles", "descriptions", "footers"):
        typed = {lang: form[f"{name}.{lang}"] for lang in site.languages if f"{name}.{lang}" in form}
        changes[name] = {lang: text for lang, text in (getattr(site, name) | typed).items() if text}
    languages = [clean_language(code) for code in re.findall(r"[^\s,，、]+", form.get("languages", ""))]
    if dropped := Overview(current().store).published_languages().difference(languages):
        # Their lists and tag pages would be gone.
        message = _("Published articles are in %(languages)s, so it must stay among the languages.")
        raise BadInput(message % {"languages": ", ".join(sorted(dropped))})
    return changes | {"menu": menu, "languages": languages, "mixed_languages": "mixed_languages" in form}


def _typed_menu() -> list[MenuItem]:
    columns = (request.form.getlist(name) for name in ("label", "url", "menu_language"))
    return [MenuItem(*map(str.strip, row)) for row in zip(*columns, strict=False)]
