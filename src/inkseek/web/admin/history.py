"""An article's revisions: what changed since each, and going back to it."""

from itertools import groupby
from operator import attrgetter

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.model import ArticleInput
from inkseek.web.admin.diff import compare
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, link, page, page_number
from inkseek.web.admin.permissions import locked_fields
from inkseek.web.context import current

routes = Blueprint("history", __name__)

PAGE_SIZE = 300


@routes.route("/articles/<id>/history", methods=GET_AND_POST)
def show(id: str) -> ResponseReturnValue:
    app = current()
    if request.method == "POST":
        with attempt():
            app.drafts.restore(id, request.form.get("version", 0, int), locked_fields())
            return done(_("That revision is back in the editor."), link("editor.edit", id=id))
    edit, number = app.drafts.open(id), page_number()
    revisions = app.revisions.of(id, PAGE_SIZE + 1, (number - 1) * PAGE_SIZE)
    # With a working draft, the first thing to compare with is what readers have now.
    first = 0 if (edit.is_ahead and number == 1) or not revisions else revisions[0].version
    version = request.args.get("version", first, int)
    old = app.revisions.content(id, version) if version else edit.article
    return page(
        "history.html",
        edit=edit,
        runs=[list(run) for _minor, run in groupby(revisions[:PAGE_SIZE], key=attrgetter("minor"))],
        version=version,
        changes=compare(_as_text(old), _as_text(edit.content)),
        number=number,
        has_more=len(revisions) > PAGE_SIZE,
    )


def _as_text(content: ArticleInput) -> str:
    details = {
        _("Title"): content.title,
        _("Subtitle"): content.subtitle,
        _("Introduction"): content.summary,
        _("Tags"): ", ".join(content.tags),
        _("Categories"): ", ".join(content.categories),
        _("Series"): ", ".join(content.series),
        _("Cover"): content.cover,
        _("Author"): content.author,
        _("Address"): content.path,
        _("Language"): content.lang,
        _("Links to"): content.link,
        _("Canonical address"): content.canonical,
        _("Pin to the top of the home page"): content.pinned and "✓",
        _("Ask search engines to leave it out"): content.noindex and "✓",
    }
    return "".join(f"{label}: {value}\n" for label, value in details.items() if value) + "\n" + content.body
