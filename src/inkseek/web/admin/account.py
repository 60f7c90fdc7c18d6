"""A user's own profile, password, two-step login and logins. An owner sees everyone's logins."""

import re

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from inkseek.accounts.logins import Login
from inkseek.accounts.profiles import Profiles
from inkseek.articles.bylines import Profile
from inkseek.errors import BadInput, Forbidden, NotFound
from inkseek.web.admin import throttle
from inkseek.web.admin.appearance import check_picture
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.forms import Form
from inkseek.web.admin.language import _
from inkseek.web.admin.login import new_password
from inkseek.web.admin.media import upload
from inkseek.web.admin.pages import GET_AND_POST, done, link, page
from inkseek.web.admin.permissions import has_role
from inkseek.web.context import current

routes = Blueprint("account", __name__)

# In order, since each browser also claims to be those after it.
BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
SYSTEMS = re.compile("iPhone|iPad|Android|Windows|Macintosh|Linux(?!; Android)")


@routes.route("/account", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    app = current()
    site = app.site.current
    profile = site.profile(g.login.public_name)
    bios = {f"bio.{lang}": profile.bios.get(lang, "") for lang in site.languages}
    form = Form(
        {"public_name": g.login.public_name, "website": profile.website, "picture": profile.picture} | bios
    )
    if request.method == "POST":
        with attempt():
            action = request.form.get("action", "")
            return done(_save_profile(form, profile) if action == "profile" else _act(action))
    logins = [(login, _browser_name(login.browser)) for login in _logins()]
    return page("account.html", form=form, me=app.users.get(g.login.user_name), logins=logins)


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


def _logins() -> list[Login]:
    return [
        each for each in current().logins.all() if each.user_name == g.login.user_name or has_role("owner")
    ]


def _save_profile(form: Form, old: Profile) -> str:
    app = current()
    changes = form.changes()
    if file := request.files.get("file"):
        if not (picture := upload(file)).type.startswith("image/"):
            raise BadInput(_("That file is not a picture."))
        form.values["picture"] = picture.url
    elif changes.get("picture"):
        check_picture(changes["picture"])
    bios = old.bios | {lang: form.value(f"bio.{lang}") for lang in app.site.current.languages}
    profile = Profile(
        " ".join(form.value("public_name").split()),
        {lang: text for lang, text in bios.items() if text},
        form.value("website"),
        form.value("picture"),
    )
    if profile == Profile(profile.name) and profile.name != old.name:  # it may have come with an import
        profile = replace(app.site.current.profile(profile.name), name=profile.name)
    Profiles(app.store, app.articles).save(g.login.user_name, profile)
    return _("Saved.")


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
        case "end_login":
            if (id := form.get("id", "")) not in [login.id for login in _logins()]:
                raise NotFound(_("There is no such login. It may have ended already."))
            app.logins.end(id)
            return _("That login has ended.")
    raise BadInput(_("Choose an action."))


def _confirm_password() -> None:
    throttle.count_attempt(g.login.user_name)
    if not current().users.check_password(g.login.user_name, request.form.get("current_password", "")):
        raise Forbidden(_("Your current password is wrong."))


def _browser_name(user_agent: str) -> str:
    browser = [name for mark, name in BROWSERS.items() if mark in user_agent][:1]
    return " · ".join(browser + SYSTEMS.findall(user_agent)[:1]) or user_agent[:40]
