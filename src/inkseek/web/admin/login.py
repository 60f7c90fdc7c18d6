"""Logging in and out, and creating the first user."""

from flask import Blueprint, g, jsonify, request
from flask.typing import ResponseReturnValue

from inkseek.accounts.digests import same
from inkseek.accounts.logins import AGE_LIMIT
from inkseek.accounts.users import canonical_name
from inkseek.articles.overview import Overview
from inkseek.articles.site import checked_changes
from inkseek.errors import BadInput, Forbidden, Unauthorized
from inkseek.web.admin import cookies, throttle
from inkseek.web.admin.access import csrf_token, csrf_token_of
from inkseek.web.admin.failures import attempt, wants_json
from inkseek.web.admin.forms import Form
from inkseek.web.admin.language import _, language
from inkseek.web.admin.pages import GET_AND_POST, done, link, page
from inkseek.web.admin.site_settings import time_zones
from inkseek.web.context import current

routes = Blueprint("login", __name__)


@routes.route("/login", methods=GET_AND_POST)
def log_in() -> ResponseReturnValue:
    if request.method == "POST":
        with attempt():
            secret = _start_login(_authenticated())
            return jsonify(csrf_token=csrf_token_of(secret)) if wants_json() else done(to=_destination())
    elif g.login:
        return done(to=_destination())
    return page("login.html", has_users=bool(current().users.all()))


@routes.get("/session")
def session() -> ResponseReturnValue:
    """Gives an open editor, whose login has expired, the token to log in with."""
    return jsonify(logged_in=bool(g.login), csrf_token=csrf_token())


@routes.post("/logout")
def log_out() -> ResponseReturnValue:
    current().logins.end(g.login.id)
    cookies.clear(cookies.LOGIN)
    return done(to=link("login.log_in"))


@routes.route("/setup", methods=GET_AND_POST)
def set_up() -> ResponseReturnValue:
    app = current()
    users = app.users
    token = users.setup_token()
    if not token or not same(request.args.get("token", ""), token):
        raise Forbidden(_("This set-up link is wrong, or has been used."))
    # An import may have set these already.
    stored, site = app.site.stored(), app.site.current
    form = Form(
        {
            "language": site.default_language if "languages" in stored else language(),
            "timezone": site.timezone,
            "comments": site.comments != "off",
        }
    )
    if request.method == "POST":
        with attempt():
            changes = form.changes()
            published = sorted(Overview(app.store).published_languages())
            languages = [form.value("language"), *(site.languages if "languages" in stored else published)]
            settings = {"languages": languages, "timezone": form.value("timezone")}
            if "comments" in changes:
                settings["comments"] = "moderated" if changes["comments"] else "off"
            checked_changes(settings)
            user = users.add(request.form.get("username", ""), new_password(), only_if_first=True)
            app.site.update(**settings)
            _start_login(user.name)
            return done(_("Welcome to Inkseek."), link("dashboard.show"))
    return page("setup.html", form=form, zones=time_zones(), has_zone="timezone" in stored)


def new_password() -> str:
    if (password := request.form.get("password", "")) != request.form.get("password_again", password):
        raise BadInput(_("The two passwords differ."))
    return password


def _authenticated() -> str:
    users, name = current().users, canonical_name(request.form.get("username", ""))
    throttle.count_attempt(name)
    if not (user := users.check_password(name, request.form.get("password", ""))):
        raise Unauthorized(_("Wrong user name or password."))
    if user.has_totp:
        if not (code := request.form.get("code", "")):
            raise Unauthorized(_("Enter your password together with the code from your authenticator."))
        throttle.count_code(name)
        if not users.use_code(name, code):
            raise Unauthorized(_("That code is wrong, or has been used."))
    return name


def _start_login(name: str) -> str:
    """A login that the browser has for this user is kept, so that its other tabs go on working."""
    logins, secret = current().logins, request.cookies.get(cookies.LOGIN, "")
    held = logins.find(secret)
    if not held or held.user_name != name:
        if held:
            logins.end(held.id)
        secret = logins.start(name, request.user_agent.string)
    throttle.note_success(name)
    cookies.put(cookies.LOGIN, secret, AGE_LIMIT)
    return secret


def _destination() -> str:
    wanted = request.args.get("next", "")
    inside = (
        wanted.startswith(f"{request.script_root}/admin/") and wanted.isprintable() and ".." not in wanted
    )
    return wanted if inside else link("dashboard.show")
