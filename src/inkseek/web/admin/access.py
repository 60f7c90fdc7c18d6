"""Who gets in. An admin address needs the login that `permissions` asks for, and every POST a CSRF token."""

from typing import TYPE_CHECKING

from flask import g, request
from werkzeug.http import parse_cookie

from inkseek import limits
from inkseek.accounts.digests import digest, same
from inkseek.errors import Forbidden, Unauthorized
from inkseek.messages import Message
from inkseek.web.admin import cookies, permissions, tickets
from inkseek.web.context import current

if TYPE_CHECKING:
    from inkseek.app import Inkseek


def is_logged_in(app: "Inkseek", cookie_header: str) -> bool:
    return app.logins.find(parse_cookie(cookie_header).get(cookies.LOGIN, "")) is not None


def guard() -> None:
    if request.endpoint == "admin.static":
        return
    secret = request.cookies.get(cookies.LOGIN, "")
    # Readers' pages share this origin, so the cookie also goes with whatever a snippet's scripts ask for.
    is_ours = _is_visit() or same(request.headers.get("X-CSRF-Token", ""), csrf_token_of(secret))
    g.login = current().logins.find(secret) if is_ours else None
    largest = limits.BODY_BYTES if g.login else limits.ANONYMOUS_BODY_BYTES
    request.max_content_length = request.max_form_memory_size = largest
    if g.login:
        current().follower.poll()  # forms show what is stored now, whichever worker stored it
    if not g.login and not permissions.is_open():
        raise Unauthorized(Message("Your login has expired."))
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        _check_csrf()
    permissions.check_route()


def csrf_token() -> str:
    return csrf_token_of(request.cookies[cookies.LOGIN] if g.get("login") else cookies.device())


def csrf_token_of(secret: str) -> str:
    return digest(f"csrf {secret}")


def _is_visit() -> bool:
    """Whether the answer becomes a tab's page, which no script on another page can read."""
    destination = request.headers.get("Sec-Fetch-Dest", "document")
    through_service_worker = destination == "empty" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    return destination == "document" or through_service_worker


def _check_csrf() -> None:
    given = request.headers.get("X-CSRF-Token") or request.form.get("csrf_token", "")
    from_here = request.headers.get("Sec-Fetch-Site", "same-origin") in ("same-origin", "none")
    if not (from_here and (same(given, csrf_token()) or tickets.is_genuine())):
        raise Forbidden(Message("This form has expired. Go back, reload the page and try again."))
