"""Comments beyond an article's cached page: later pages of them, the form's answers, and links from mail."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, request

from inkseek import limits
from inkseek.articles.catalog import CatalogEntry
from inkseek.articles.overview import ArticleRow, Overview
from inkseek.comments.addresses import MAIL_PREFIX, PREFIX, comments_url
from inkseek.comments.model import HIGHEST_NUMBER, Comment, CommentInput
from inkseek.errors import BadInput, Forbidden, InkseekError, NotFound, RateLimited, Unavailable
from inkseek.messages import Message
from inkseek.web.context import caller_network, current
from inkseek.web.site.responses import html_page, page_number, reader_language, root
from inkseek.web.site.theme import theme_of

blueprint = Blueprint("comments", __name__)

TRAP = "subject"  # a field that people cannot see, and that programs fill in


@blueprint.after_request
def _keep_private(response: Response) -> Response:
    response.headers.update({"Cache-Control": "no-store", "Referrer-Policy": "same-origin"})
    return response


@blueprint.get(f"{PREFIX}<id>")
def show(id: str) -> Response:
    app = current()
    if not (entry := app.catalog.entries.get(id)):
        raise NotFound("There is no such article")
    shown = app.comments.shown(id)
    if "reply" in request.args:
        parent = shown.find(_number(request.args["reply"]))
        return _form_page(entry, CommentInput(), parent) if parent else _go_to(entry, 1, "ink-comments")
    if number := _number(request.args.get("show", "")):
        page = shown.page_of(number)
        return _go_to(entry, page or 1, f"ink-comment-{number}" if page else "ink-comments")
    if not 1 < page_number() <= shown.pages:
        return _go_to(entry, max(min(page_number(), shown.pages), 1), "ink-comments")
    return _page("comment_list.html", entry, comments=shown, comment_page=page_number())


@blueprint.post(f"{PREFIX}<id>")
def submit(id: str) -> Response:
    """The answer is no redirect, since only its writer may see a comment that waits."""
    app = current()
    request.max_content_length = request.max_form_memory_size = limits.ANONYMOUS_BODY_BYTES
    form, entry = request.form, app.catalog.entries.get(id)
    typed = CommentInput(
        name=form.get("name", ""),
        text=form.get("text", ""),
        email=form.get("email", ""),
        reply_to=_number(form.get("reply_to", "")),
    )
    try:
        if not entry:
            raise NotFound(Message("This article is no longer here."))
        if not app.discussions.takes_comments(id, _kind(entry)):
            raise Forbidden(Message("Comments are closed."))
        _check_is_person()
        comment = app.comments.submit(id, typed, before_saving=_count_comment)
    except InkseekError as error:
        return _refusal(entry, typed, error)
    return _page(
        "comment_sent.html", entry, 200 if comment.state == "approved" else 202, comment=comment, typed=typed
    )


@blueprint.route(f"{MAIL_PREFIX}<token>/<any(confirm, stop):action>", methods=["GET", "POST"])
def follow_link(token: str, action: str) -> Response:
    """Only a POST acts, because mail filters open the links that they find."""
    notices = current().notices
    subscription = notices.subscription(token) if token.isprintable() else None
    if is_done := request.method == "POST" and subscription is not None:
        (notices.confirm if action == "confirm" else notices.stop)(token)
    lang = subscription.lang if subscription else reader_language()
    # As in a preview, snippets are left out: analytics would be told the secret address.
    values = {"action": action, "is_done": is_done, "subscription": subscription, "preview": True}
    return html_page("comment_mail.html", lang, 200 if subscription or action == "stop" else 404, **values)


def _check_is_person() -> None:
    if request.form.get(TRAP) or request.headers.get("Sec-Fetch-Site") == "cross-site":
        raise BadInput(
            Message("That looked like the work of a program. If it was not, please send it again.")
        )
    current().signed_times.check(request.form.get("time", ""))


def _count_comment() -> None:
    try:
        current().limiter.check("comment-minute", caller_network(), limits.COMMENTS_PER_MINUTE)
        current().limiter.check("comment-hour", caller_network(), limits.COMMENTS_PER_HOUR, 3600)
    except RateLimited as error:
        wait = error.retry_after or 1
        message = Message(
            "That is many comments in a short time. Send this one in {wait} seconds.", wait=wait
        )
        raise RateLimited(message, wait) from None


def _refusal(entry: CatalogEntry | None, typed: CommentInput, error: InkseekError) -> Response:
    """The form again, with all that was typed, even while the store is down."""
    parent = None
    with suppress(Unavailable):
        if (
            entry
            and typed.reply_to
            and not (parent := current().comments.shown(entry.id).find(typed.reply_to))
        ):
            typed.reply_to = None
    cause = (
        Message("Your comment could not be saved just now. Please try again.")
        if error.status >= 500
        else error
    )
    refusal = theme_of(current()).translate(cause, entry.lang if entry else reader_language())
    response = _form_page(entry, typed, parent, error.status, refusal)
    response.retry_after = error.retry_after
    return response


def _form_page(
    entry: CatalogEntry | None,
    typed: CommentInput,
    parent: Comment | None,
    status: int = 200,
    refusal: str = "",
) -> Response:
    typed.reply_to = parent.number if parent else typed.reply_to
    return _page("comment_reply.html", entry, status, typed=typed, parent=parent, refusal=refusal)


def _page(template: str, entry: CatalogEntry | None, status: int = 200, **values: Any) -> Response:
    app, theme = current(), theme_of(current())
    post: ArticleRow | None = None
    signed_time = ""
    if entry:
        values = theme.discussion(entry.id, _kind(entry)) | values
        with suppress(Unavailable):
            post = next(iter(Overview(app.store).rows([entry.id])), None)
            signed_time = theme.signed_time(request.form.get("time", "")) if values["takes_comments"] else ""
    lang = entry.lang if entry else reader_language()
    return html_page(template, lang, status, entry=entry, post=post, signed_time=signed_time, **values)


def _go_to(entry: CatalogEntry, page: int, anchor: str) -> Response:
    url = entry.url if page == 1 else f"{comments_url(entry.id)}?page={page}"
    return Response(status=302, headers={"Location": f"{root()}{url}#{anchor}"})


def _kind(entry: CatalogEntry) -> str:
    return "post" if entry.is_post else "page"


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) <= len(str(HIGHEST_NUMBER)) else None
