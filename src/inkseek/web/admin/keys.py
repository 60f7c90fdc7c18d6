"""API keys."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page
from inkseek.web.context import current

routes = Blueprint("keys", __name__)


@routes.route("/keys", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    app, form, secret = current(), request.form, ""
    if request.method == "POST":
        with attempt():
            if id := form.get("revoke"):
                app.keys.revoke(id)
                return done(_("The key is revoked."))
            if collection := form.get("collection"):
                app.collections.get(collection)  # it may have been deleted while the form was open
            # No redirect: the secret is shown once, and travels in no cookie or address.
            secret = app.keys.create(
                "write" if form.get("scope") == "write" else "read",
                collection or None,
                [text] if (text := form.get("filter", "").strip()) else [],
                form.get("label", "").strip(),
                maker=g.login.user_name,
            )
    names = [(definition.name, definition.name) for definition in app.collections.live()]
    return page("keys.html", keys=app.keys.all(), secret=secret, collections=names)
