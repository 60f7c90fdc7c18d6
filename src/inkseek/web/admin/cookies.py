"""The admin's cookies. They are sent to /admin alone, so readers' pages never see one."""

import secrets
from datetime import timedelta

from flask import Response, after_this_request, g, request

LOGIN = "inkseek_login"
DEVICE = "inkseek_device"  # random; the login form's CSRF token is made from it
KNOWN_DEVICE = "inkseek_known"
LANGUAGE = "inkseek_language"
NOTICE = "inkseek_notice"

YEAR = timedelta(days=365)


def put(name: str, value: str, age: timedelta = YEAR) -> None:
    # The browser knows that it is on https even when a proxy has not been configured to say so.
    secure = request.is_secure or (request.origin or "").startswith("https://")

    @after_this_request
    def set_cookie(response: Response) -> Response:
        path = f"{request.script_root}/admin"
        response.set_cookie(name, value, age, path=path, secure=secure, httponly=True, samesite="Lax")
        return response


def clear(name: str) -> None:
    put(name, "", timedelta())


def device() -> str:
    if "device" not in g:
        g.device = request.cookies.get(DEVICE) or secrets.token_urlsafe(24)
        if DEVICE not in request.cookies:
            put(DEVICE, g.device)
    return str(g.device)
