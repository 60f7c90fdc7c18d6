from flask import Flask

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.web import admin, api, site
from inkseek.web.monitoring import health


def create_app(inkseek: Inkseek, *, index: bool = True) -> Flask:
    """The whole product as a WSGI app, which may be mounted under a path prefix.

    It indexes in a background thread when no other process does. `inkseek serve` turns that off, because it
    runs the indexer in a process of its own.
    """
    app = Flask("inkseek", static_folder=None, template_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = limits.BODY_BYTES
    app.extensions["inkseek"] = inkseek
    for part in (health, api, admin, site):
        part.register(app, inkseek)
    if index:
        inkseek.on_close.enter_context(inkseek.indexer.offering())
    return app
