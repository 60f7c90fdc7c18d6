"""Every form of a logged-in page carries a ticket, so that sending it twice acts once.

A ticket is signed for its user and browser. It outlives a login, so its form works after the next one.
"""

import secrets

from flask import Response, g, request

from inkseek.accounts.digests import digest, same
from inkseek.web.admin import cookies
from inkseek.web.context import current

FIELD = "form_ticket"


def issue() -> str:
    return _signed(secrets.token_urlsafe(12)) if g.get("login") else ""


def is_genuine() -> bool:
    ticket = request.form.get(FIELD, "")
    return bool(g.login and ticket) and same(ticket, _signed(ticket.partition(".")[0]))


def is_repeat() -> bool:
    """Whether this form was sent before with the same values. If not, it is now recorded as sent."""
    if not (g.login and request.form.get(FIELD)):
        return False
    files = [each.filename for _, each in request.files.items(multi=True)]
    submission = digest(repr((request.path, entered(), files)))
    if not current().submissions.claim(submission):
        return True
    g.submission = submission
    return False


def release_if_refused(response: Response) -> Response:
    if response.status_code >= 400 and "submission" in g:
        current().submissions.release(g.submission)
    return response


def entered() -> list[tuple[str, str]]:
    """All that the form sent, but for passwords, which are never stored or sent back."""
    return [(name, value) for name, value in request.form.items(multi=True) if "password" not in name]


def _signed(nonce: str) -> str:
    return f"{nonce}.{current().logins.device_proof(g.login.user_name, f'form {nonce} {cookies.device()}')}"
