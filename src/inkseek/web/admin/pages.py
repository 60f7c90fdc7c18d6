"""Renders the admin's pages and sets their headers."""

from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

from flask import Response, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import Environment, PackageLoader

from inkseek.media import thumbnail_url
from inkseek.web.admin import assets, cookies, permissions, tickets
from inkseek.web.admin.access import csrf_token
from inkseek.web.admin.forms import Form
from inkseek.web.admin.language import catalogues, language
from inkseek.web.context import current
from inkseek.web.site.links import under

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' https: data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}
GET_AND_POST = ["GET", "POST"]


def page(template: str, **values: Any) -> Response:
    """If an action failed on the way here, the page shows why and takes its status."""
    app = current()
    if notice := unquote(request.cookies.get(cookies.NOTICE, "")):
        cookies.clear(cookies.NOTICE)
    error, status = g.get("failure", ("", 200))
    html = (
        _environment(app.settings.data)
        .get_template(template)
        .render(
            {"form": Form({})} | values,
            lang=language(),
            languages=catalogues(app.settings.data).languages(),
            site=app.site.current,
            login=g.get("login"),
            csrf_token=csrf_token(),
            ticket=tickets.issue(),
            root=request.script_root,
            notice=notice,
            error=error,
        )
    )
    return Response(html, status, mimetype="text/html")


def done(notice: str = "", to: str = "") -> ResponseReturnValue:
    """After a POST: on to another page, or back to this one, with a word on what happened."""
    announce(notice)
    return redirect(to or here(), 303)


def announce(notice: str) -> None:
    if notice:
        cookies.put(cookies.NOTICE, quote(notice), timedelta(minutes=1))


def link(view: str, **values: Any) -> str:
    return url_for(f"admin.{view}", **values)


def here(**changes: Any) -> str:
    """This page's address, with some parameters changed."""
    query = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    return quote(request.script_root + request.path) + (f"?{urlencode(query)}" if query else "")


def page_number() -> int:
    return min(max(request.args.get("page", 1, int), 1), 1_000_000)


def finish(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if seconds := g.get("retry_after"):
        response.retry_after = seconds
    return response


def _moment(moment: datetime) -> str:
    return f"{moment.astimezone(current().site.current.zone):%Y-%m-%d %H:%M}"


def _local(url: str) -> str:
    return under(request.script_root, url)


@lru_cache(maxsize=8)
def _environment(data: Path) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    catalogues(data).install(environment)
    environment.globals.update(link=link, here=here, asset=assets.url, request=request)
    environment.globals.update(has_role=permissions.has_role, may_open=permissions.may_open)
    environment.filters.update(moment=_moment, local=_local, thumbnail=thumbnail_url)
    return environment
