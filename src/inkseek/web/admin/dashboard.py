"""The first page: what is being read, and searched for."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.overview import ArticleFilter, Overview
from inkseek.comments.moderation_queue import ModerationQueue
from inkseek.schema.definition import ARTICLES
from inkseek.web.admin import permissions
from inkseek.web.admin.pages import page
from inkseek.web.context import current

routes = Blueprint("dashboard", __name__)

PERIODS = (7, 30, 90)
ROWS = 10


@routes.get("/", strict_slashes=False)
def show() -> ResponseReturnValue:
    app = current()
    overview = Overview(app.store)
    days = asked if (asked := request.args.get("days", 0, int)) in PERIODS else 30
    app.views.flush()
    views, among = dict(app.views.top(days, ROWS)), permissions.visible_articles()
    editable = permissions.may_edit(list(views))
    # What is searched for in other collections may be private.
    collection = None if permissions.may_open("collections.one") else ARTICLES
    return page(
        "dashboard.html",
        periods=PERIODS,
        days=days,
        by_day=app.views.by_day(days),
        counts=overview.counts(among),
        waiting=ModerationQueue(app.store, among).counts().get("pending", 0),
        top=[(row, views[row.id]) for row in overview.rows(list(views)) if row.id in editable],
        recent=overview.rows(overview.newest(ArticleFilter(among=among), limit=5)),
        searches=app.statistics.top(collection, days=days, limit=ROWS),
        fruitless=app.statistics.top(collection, days=days, limit=ROWS, empty=True),
    )
