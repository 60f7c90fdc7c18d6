from flask import current_app

from inkseek.app import Inkseek


def current() -> Inkseek:
    """The Inkseek behind the Flask app that is answering this request."""
    inkseek: Inkseek = current_app.extensions["inkseek"]
    return inkseek
