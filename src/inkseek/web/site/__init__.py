"""What readers see: articles, lists, search, feeds and the theme's own files."""

from flask import Flask

from inkseek.app import Inkseek
from inkseek.errors import InkseekError
from inkseek.web.site import collection, comments, crawlers, failures, media_files, routing, search
from inkseek.web.site.theme import theme_of


def register(flask_app: Flask, inkseek: Inkseek) -> None:
    flask_app.extensions["inkseek.theme"] = theme = theme_of(inkseek)  # also finds a broken override now
    inkseek.notices.translate = theme.translate
    media_files.register(flask_app, inkseek)
    for module in (routing, collection, comments, crawlers, search):
        flask_app.register_blueprint(module.blueprint)
    flask_app.register_error_handler(InkseekError, failures.error_page)
