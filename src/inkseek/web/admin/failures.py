"""Tells the author what went wrong, in their language, and leaves what they typed in the form."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from flask import Blueprint, g, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from inkseek import limits
from inkseek.articles.drafts import EditConflict
from inkseek.errors import InkseekError, TooLarge, Unauthorized
from inkseek.messages import translate
from inkseek.web.admin import tickets
from inkseek.web.admin.language import _, language
from inkseek.web.admin.pages import done, here, link, page
from inkseek.web.context import current
from inkseek.web.site.theme import theme_of


def explain(error: InkseekError | str) -> str:
    """Messages that readers may get too, such as those about comments, are in the site's catalogue."""
    of_site = theme_of(current()).catalogues.get(language())
    return translate(error, lambda template: of_site.gettext(_(template)))


def wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"


@contextmanager
def attempt() -> Iterator[None]:
    """A failure inside is shown at the top of the page that the view goes on to render."""
    try:
        yield
    except InkseekError as error:
        if wants_json():
            raise
        _note(error)


def skip_repeat() -> ResponseReturnValue | None:
    """Scripts are left alone: the editor sends one form many times, and has its own guard."""
    if request.method == "POST" and not wants_json() and tickets.is_repeat():
        return done(_("That form had been sent already, so nothing was done twice."))
    return None


def handle_on(blueprint: Blueprint) -> None:
    blueprint.register_error_handler(InkseekError, _answer)
    blueprint.register_error_handler(RequestEntityTooLarge, _too_large)


def _answer(error: InkseekError) -> ResponseReturnValue:
    _note(error)
    if wants_json():
        type = "edit_conflict" if isinstance(error, EditConflict) else error.type
        return jsonify(error={"type": type, "reason": explain(error)}, status=error.status), error.status
    if isinstance(error, Unauthorized):
        with suppress(RequestEntityTooLarge):  # someone who is not logged in may send only a little
            if tickets.FIELD in request.form and request.endpoint != "admin.login.log_out":
                return page("resend.html", entered=tickets.entered())
        return redirect(link("login.log_in", next=here()), 303)
    return page("failure.html")


def _note(error: InkseekError) -> None:
    g.failure, g.retry_after = (explain(error), error.status), error.retry_after


def _too_large(error: RequestEntityTooLarge) -> ResponseReturnValue:
    megabytes = (request.max_content_length or 0) // limits.MB
    return _answer(
        TooLarge(_("That is too much to send at once. The limit is %(size)s MB.") % {"size": megabytes})
    )
