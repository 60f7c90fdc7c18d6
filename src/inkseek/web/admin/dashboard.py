"""The first page: what is being read, and searched for."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.overview import Filter, Overview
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
    views = dict(app.views.top(days, ROWS))
    return page(
        "dashboard.html",
        periods=PERIODS,
        days=days,
        by_day=app.views.by_day(days),
        counts=overview.counts(),
        top=[(row, views[row.id]) for row in overview.rows(list(views))],
        recent=overview.rows(overview.newest(Filter(), limit=5)),
        searches=app.statistics.top(days=days, limit=ROWS),
        fruitless=app.statistics.top(days=days, limit=ROWS, empty=True),
    )
