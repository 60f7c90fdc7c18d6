"""Passwords, two-step login, other users, and where everyone is logged in."""

import re

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from inkseek.errors import BadInput, Forbidden
from inkseek.web.admin import throttle
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.login import new_password
from inkseek.web.admin.pages import GET_AND_POST, done, link, page
from inkseek.web.context import current

routes = Blueprint("account", __name__)

# In order, since each browser also claims to be those after it.
BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
SYSTEMS = re.compile("iPhone|iPad|Android|Windows|Macintosh|Linux(?!; Android)")


@routes.route("/account", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    app = current()
    if request.method == "POST":
        with attempt():
            return done(_act(request.form.get("action", "")))
    logins = [(login, _browser_name(login.browser)) for login in app.logins.all()]
    return page("account.html", me=app.users.get(g.login.user_name), users=app.users.all(), logins=logins)


@routes.route("/account/two-step", methods=GET_AND_POST)
def two_step() -> ResponseReturnValue:
    import pyotp
    import segno

    app, name = current(), g.login.user_name
    secret = request.form.get("secret", "")[:32] or pyotp.random_base32()
    if request.method == "POST":
        with attempt():
            _confirm_password()
            app.users.enable_totp(name, secret, request.form.get("code", ""), keep_login=g.login.id)
            return done(_("Two-step login is on."), link("account.show"))
    address = pyotp.utils.build_uri(secret, name, issuer=request.host.split(":")[0] or "Inkseek")
    picture = segno.make(address, micro=False).svg_data_uri(scale=5, light="white")
    return page("two_step.html", secret=secret, address=address, picture=picture)


def _act(action: str) -> str:
    app, form, me = current(), request.form, g.login
    match action:
        case "password":
            _confirm_password()
            app.users.set_password(me.user_name, new_password(), keep_login=me.id)
            return _("Your password is changed, and your other logins have ended.")
        case "two_step_off":
            _confirm_password()
            app.users.disable_totp(me.user_name)
            return _("Two-step login is off.")
        case "add_user":
            app.users.add(form.get("username", ""), form.get("password", ""))
            return _("The user is added.")
        case "remove_user":
            app.users.remove(form.get("name", ""))
            return _("The user is removed.")
        case "end_login":
            app.logins.end(form.get("id", ""))
            return _("That login has ended.")
    raise BadInput(_("Choose an action."))


def _confirm_password() -> None:
    throttle.count_attempt(g.login.user_name)
    if not current().users.check_password(g.login.user_name, request.form.get("current_password", "")):
        raise Forbidden(_("Your current password is wrong."))


def _browser_name(user_agent: str) -> str:
    browser = [name for mark, name in BROWSERS.items() if mark in user_agent][:1]
    return " · ".join(browser + SYSTEMS.findall(user_agent)[:1]) or user_agent[:40]
