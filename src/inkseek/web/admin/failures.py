"""Tells the author what went wrong, in their language, and leaves what they typed in the form."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, g, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from inkseek import limits
from inkseek.articles.drafts import EditConflict
from inkseek.errors import InkseekError, TooLarge, Unauthorized
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import here, link, page

# The layers below speak English. These are their messages that an author is likely to meet.
TRANSLATED = (
    "Your login has expired.",
    "This form has expired. Go back, reload the page and try again.",
    "Too many attempts. Try again in {} s.",
    "Too many people are logging in. Try again in a moment.",
    "A password needs {} to {} characters.",
    "A user name is 1 to 100 letters, digits or . @ + - _ with no spaces.",
    "There is a user called {} already.",
    "The last user cannot be removed. Add another first.",
    "That code is wrong. Check the phone's clock, and try the next one.",
    "This article was changed in another tab or by someone else.",
    "There is no article {}",
    "The address {} belongs to the article {}",
    "The address {} is one of Inkseek's own; choose another",
    "{} is a whole URL; give only its path, such as /notes/first/",
    "{} is not a language code such as en, zh or zh-tw",
    "{} is not a time zone; use a name such as Asia/Shanghai",
    "A redirect leads to a path such as /notes/, or to a URL that starts with https://",
    "The disk is full, so nothing was saved. Free some space and try again.",
    "Another import is still running.",
    "{} is empty.",
    "{} is damaged or cut short.",
    "{} is larger than {} MB, the limit for a file.",
    "{} has {} × {} pixels; the limit is {} million.",
    "{} is no picture that browsers show. Use JPEG, PNG, GIF, WebP, AVIF or SVG.",
)


def explain(error: InkseekError | str) -> str:
    message = str(error)
    for known in TRANSLATED:
        if found := re.fullmatch("(.{1,300}?)".join(map(re.escape, known.split("{}"))), message):
            return _(known).format(*found.groups())
    return message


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


def handle_on(blueprint: Blueprint) -> None:
    blueprint.register_error_handler(InkseekError, _answer)
    blueprint.register_error_handler(RequestEntityTooLarge, _too_large)


def _answer(error: InkseekError) -> ResponseReturnValue:
    _note(error)
    if wants_json():
        type = "edit_conflict" if isinstance(error, EditConflict) else error.type
        return jsonify(error={"type": type, "reason": explain(error)}, status=error.status), error.status
    if isinstance(error, Unauthorized):
        return redirect(link("login.log_in", next=here()), 303)
    return page("failure.html")


def _note(error: InkseekError) -> None:
    g.failure, g.retry_after = (explain(error), error.status), error.retry_after


def _too_large(error: RequestEntityTooLarge) -> ResponseReturnValue:
    megabytes = (request.max_content_length or 0) // limits.MB
    return _answer(
        TooLarge(_("That is too much to send at once. The limit is %(size)s MB.") % {"size": megabytes})
    )
