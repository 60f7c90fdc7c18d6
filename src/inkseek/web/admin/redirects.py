"""Old addresses, and where they lead."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.overview import Overview
from inkseek.errors import Conflict
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page
from inkseek.web.context import current

routes = Blueprint("redirects", __name__)

PAGE_SIZE = 50


@routes.route("/redirects", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    app, form = current(), request.form
    if request.method == "POST":
        with attempt():
            if source := form.get("remove"):
                now = app.redirects.get(source)
                if now and form.get("leads_to", now.leads_to) != now.leads_to:
                    raise Conflict(_("That redirect was changed meanwhile, so it was not removed."))
                app.redirects.remove(source)
                return done(_("The redirect is removed."))
            app.forwarding.add(form.get("source", ""), form.get("target", ""), request.url_root)
            return done(_("The redirect is added."))
    found = app.redirects.page(
        request.args.get("q", "").strip(), request.args.get("after", ""), PAGE_SIZE + 1
    )
    rows = Overview(app.store).rows([each.article_id for each in found if each.article_id])
    return page(
        "redirects.html",
        redirects=found[:PAGE_SIZE],
        has_more=len(found) > PAGE_SIZE,
        articles={row.id: row for row in rows},
    )
