"""The queue of comments, for the whole site or one article: approving, removing and answering."""

import re

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue

from inkseek import limits
from inkseek.articles.model import PUBLIC
from inkseek.articles.overview import ArticleRow, Overview
from inkseek.comments.addresses import comment_url
from inkseek.comments.model import Reference, State
from inkseek.comments.moderation_queue import ModerationQueue
from inkseek.errors import BadInput, NotFound
from inkseek.messages import Message
from inkseek.web.admin import permissions
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, here, page, page_number
from inkseek.web.context import current

routes = Blueprint("comments", __name__)

PAGE_SIZE = 50
TABS = ("pending", "approved", "spam")
STATE_AFTER: dict[str, State] = {
    "approve": "approved",
    "hold": "pending",
    "spam": "spam",
    "delete": "deleted",
}
REFERENCE = re.compile(r"([\w-]+):([0-9]{1,9})")  # an article's id, and a comment's number


@routes.route("/comments", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    return _queue(ModerationQueue(current().store, permissions.visible_articles()), None)


@routes.route("/articles/<id>/comments", methods=GET_AND_POST)
def of_article(id: str) -> ResponseReturnValue:
    return _queue(ModerationQueue(current().store, [id]), _article(id))


def _queue(queue: ModerationQueue, article: ArticleRow | None) -> ResponseReturnValue:
    app, args = current(), request.args
    if request.method == "POST":
        with attempt():
            return _act(article)
    counts = queue.counts()
    is_browsing = article and not counts.get("pending")
    state = args["state"] if args.get("state") in TABS else "approved" if is_browsing else "pending"
    found, answered = [], None
    with attempt():
        if len(text := args.get("q", "").replace("\0", " ")) > limits.QUERY_CHARS:
            raise BadInput(_("The search is too long."))
        found = queue.newest(state, text, limit=PAGE_SIZE + 1, offset=(page_number() - 1) * PAGE_SIZE)
        answered = queue.find(*_reference(args["reply"])) if args.get("reply") else None
    ids = {each.article_id for each in (*found, answered) if each}
    return page(
        "comments.html",
        article=article,
        is_open=article and app.discussions.is_open(article.id, article.kind),
        articles={row.id: row for row in Overview(app.store).rows(list(ids))},
        comment_url=comment_url,
        tabs=TABS,
        state=state,
        counts=counts,
        found=found[:PAGE_SIZE],
        answered=answered,
        number=page_number(),
        has_more=len(found) > PAGE_SIZE,
    )


def _act(article: ArticleRow | None) -> ResponseReturnValue:
    """A button beside one comment names it after the action. The others act on those that are ticked."""
    comments, form = current().comments, request.form
    action, *named = form.get("action", "").split() or [""]
    chosen = [_reference(each) for each in named or form.getlist("id")]
    permissions.require_articles(list({id for id, _number in chosen}))
    if article and action in ("open", "close"):
        comments.set_open(article.id, action == "open")
        return done()
    if action == "answer" and (target := chosen[0] if chosen else article and (article.id, None)):
        id, number = target
        # A user's login name is not for readers.
        name = g.login.public_name or current().site.current.title(_article(id).lang)
        comments.answer(id, name, form.get("text", ""), number)
        if _article(id).state not in PUBLIC:
            return done(
                _("Your comment is saved. Readers see it once the article is published."), here(reply="")
            )
        return done(_("Your comment is published."), here(reply=""))
    if not chosen or action not in STATE_AFTER:
        raise BadInput(_("Choose some comments and an action."))
    count = comments.moderate(chosen, STATE_AFTER[action])
    return done(_("Comments changed: %(count)s") % {"count": count})


def _article(id: str) -> ArticleRow:
    if rows := Overview(current().store).rows([id] if id.isprintable() else []):
        return rows[0]
    raise NotFound(Message("There is no article {id!r}", id=id[:50]))


def _reference(text: str) -> Reference:
    if not (found := REFERENCE.fullmatch(text)):
        raise BadInput(_("Choose some comments and an action."))
    return found[1], int(found[2])
