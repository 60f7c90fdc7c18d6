"""What readers see: articles, lists, search, feeds and the theme's own files."""

from flask import Flask

from inkseek.app import Inkseek
from inkseek.errors import InkseekError
from inkseek.web.site import addresses, collection, crawlers, failures, search
from inkseek.web.site.theme import theme_of


def register(flask_app: Flask, inkseek: Inkseek) -> None:
    theme_of(inkseek)  # finds a broken override now
    for module in (addresses, collection, crawlers, search):
        flask_app.register_blueprint(module.blueprint)
    flask_app.register_error_handler(InkseekError, failures.error_page)
