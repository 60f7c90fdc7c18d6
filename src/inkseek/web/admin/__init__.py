"""/admin: writing and running the site, on pages that the server renders."""

from typing import TYPE_CHECKING

from flask import Blueprint, Flask

from inkseek.web.admin import (
    access,
    account,
    article_list,
    assets,
    collections,
    comments,
    dashboard,
    editor,
    failures,
    history,
    imports,
    keys,
    login,
    media,
    pages,
    previews,
    redirects,
    site_settings,
    tickets,
    users,
)

if TYPE_CHECKING:
    from inkseek.app import Inkseek

SECTIONS = (login, dashboard, article_list, editor, previews, history, comments, media)
SETTINGS = (site_settings, redirects, keys, collections, imports, users, account)


def register(flask_app: Flask, inkseek: "Inkseek") -> None:
    admin = Blueprint("admin", __name__, url_prefix="/admin")
    admin.before_request(access.guard)
    admin.before_request(failures.skip_repeat)
    admin.after_request(tickets.release_if_refused)
    admin.after_request(pages.finish)
    admin.add_url_rule("/static/<version>/<name>", "static", assets.serve)
    failures.handle_on(admin)
    for section in (*SECTIONS, *SETTINGS):
        admin.register_blueprint(section.routes)
    flask_app.register_blueprint(admin)
