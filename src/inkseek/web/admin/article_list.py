"""The list of articles, with search, filters and bulk actions."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek import limits
from inkseek.accounts.ownership import Ownership
from inkseek.articles.model import PUBLIC, Status
from inkseek.articles.overview import ArticleFilter, Overview
from inkseek.errors import BadInput, Conflict, Forbidden, NotFound
from inkseek.schema.definition import ARTICLES
from inkseek.search.filters import equals
from inkseek.search.typed import Typed
from inkseek.web.admin import permissions
from inkseek.web.admin.failures import attempt, explain
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page, page_number
from inkseek.web.context import current

routes = Blueprint("articles", __name__)

PAGE_SIZE = 30
STATUS_AFTER: dict[str, Status] = {
    "publish": "published",
    "unlist": "unlisted",
    "unpublish": "draft",
    "trash": "trashed",
    "restore": "draft",
}


@routes.route("/articles", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    overview, args = Overview(current().store), request.args
    filter = ArticleFilter(
        args.get("state", ""), args.get("language", ""), args.get("kind", ""), permissions.visible_articles()
    )
    offset, ids = (page_number() - 1) * PAGE_SIZE, []
    if request.method == "POST":
        with attempt():
            return done(_apply(request.form.get("action", ""), request.form.getlist("id")))
    with attempt():
        if text := args.get("q", "").strip():
            ids = _search(overview, filter, text, offset)
        else:
            ids = overview.newest(filter, limit=PAGE_SIZE + 1, offset=offset)
    return page(
        "articles.html",
        rows=overview.rows(ids[:PAGE_SIZE]),
        counts=overview.counts(filter.among),
        filter=filter,
        users=users if permissions.has_role("editor") and len(users := current().users.all()) > 1 else [],
        owners=Ownership(current().store).of(ids),
        number=page_number(),
        has_more=len(ids) > PAGE_SIZE,
    )


def _search(overview: Overview, filter: ArticleFilter, text: str, offset: int) -> list[str]:
    """What readers cannot see comes first, then the published articles by relevance."""
    if len(text) > limits.QUERY_CHARS:
        raise BadInput(_("The search is too long."))
    end = offset + PAGE_SIZE + 1
    if filter.among is not None:  # the index does not know whose article is whose
        return overview.matches(filter, text, limit=end)[offset:]
    hidden = [] if filter.state == "published" else overview.unindexed_matches(filter, text, limit=end)
    if len(hidden) >= end or filter.state not in ("", "published"):
        return hidden[offset:]
    skipped = max(offset - len(hidden), 0)
    site = current().collection(ARTICLES)
    wanted = {"lang": filter.lang, "kind": filter.kind}
    filters = [equals(site.definition, field, [value]) for field, value in wanted.items() if value]
    size = end - len(hidden) - skipped
    found = site.find(
        Typed(text, skipped, size, filters, highlight=None, source=(), partial=False), record=False
    )
    return hidden[offset:] + [hit.id for hit in found.hits]


def _apply(action: str, ids: list[str]) -> str:
    app = current()
    if not ids or action not in (*STATUS_AFTER, "delete", "give"):
        raise BadInput(_("Choose some articles and an action."))
    permissions.require_articles(ids)
    rows = Overview(app.store).rows(ids)
    if action == "give":
        permissions.require("editor")
        if not (name := request.form.get("to")):
            raise BadInput(_("Choose whom to give them to."))
        Ownership(app.store).give([row.id for row in rows], name)
        return _("Articles given to %(name)s: %(count)s") % {"name": name, "count": len(rows)}
    # A stale page must not delete what has been restored since, nor publish what has been trashed.
    rows = [row for row in rows if (row.state == "trashed") == (action in ("delete", "restore"))]
    if action == "delete":
        return _("Deleted for good: %(count)s") % {"count": app.articles.delete(*(row.id for row in rows))}
    refused = []
    for row in rows:
        try:
            if STATUS_AFTER[action] in PUBLIC:
                permissions.check_publishing(row.id, app.drafts.open(row.id).content)
            app.drafts.set_status(row.id, STATUS_AFTER[action])
        except (BadInput, Conflict, Forbidden, NotFound) as error:
            refused.append(f"{row.title or _('Untitled')}: {explain(error)}")
    changed = _("Articles changed: %(count)s") % {"count": len(rows) - len(refused)}
    if refused:
        raise Conflict("\n".join([changed, *refused]))
    return changed
