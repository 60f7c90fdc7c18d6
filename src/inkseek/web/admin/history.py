"""An article's revisions: what changed since each, and going back to it."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek.articles.model import ArticleInput
from inkseek.web.admin.diff import compare
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, link, page
from inkseek.web.context import current

routes = Blueprint("history", __name__)


@routes.route("/articles/<id>/history", methods=GET_AND_POST)
def show(id: str) -> ResponseReturnValue:
    app = current()
    if request.method == "POST":
        with attempt():
            app.drafts.restore(id, request.form.get("version", 0, int))
            return done(_("That revision is back in the editor."), link("editor.edit", id=id))
    edit, revisions = app.drafts.open(id), app.revisions.of(id)
    # With a working draft, the first thing to compare with is what readers have now.
    first = 0 if edit.is_ahead or not revisions else revisions[0].version
    version = request.args.get("version", first, int)
    old = app.revisions.content(id, version) if version else edit.article
    changes = compare(_as_text(old), _as_text(edit.content))
    return page("history.html", edit=edit, revisions=revisions, version=version, changes=changes)


def _as_text(content: ArticleInput) -> str:
    details = {
        _("Title"): content.title,
        _("Subtitle"): content.subtitle,
        _("Introduction"): content.summary,
        _("Tags"): ", ".join(content.tags),
        _("Cover"): content.cover,
        _("Author"): content.author,
        _("Address"): content.path,
        _("Language"): content.lang,
    }
    return "".join(f"{label}: {value}\n" for label, value in details.items() if value) + "\n" + content.body
