"""The site's users and their roles."""

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from inkseek.accounts.roles import read_role
from inkseek.errors import BadInput
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.forms import Form
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, link, page
from inkseek.web.context import current

routes = Blueprint("users", __name__)


@routes.route("/users", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    users = current().users.all()
    form = Form({f"role.{user.name}": user.role for user in users})
    if request.method == "POST":
        with attempt():
            return _act(request.form.get("action", ""), form)
    return page("users.html", form=form, users=users)


def _act(action: str, form: Form) -> ResponseReturnValue:
    users, entered = current().users, request.form
    match action:
        case "add":
            role = read_role(entered.get("role", "author"))
            users.add(entered.get("username", ""), entered.get("password", ""), role)
            return done(_("The user is added."))
        case "remove":
            users.remove(entered.get("name", ""))
            return done(_("The user is removed."))
        case "role":
            for field, role in form.changes().items():
                users.set_role(field.removeprefix("role."), read_role(role))
            # Someone who has stepped down can no longer open this page.
            is_owner = users.get(g.login.user_name).role == "owner"
            return done(_("Saved."), "" if is_owner else link("dashboard.show"))
    raise BadInput(_("Choose an action."))
