"""The editor. It is one form: every button first saves the text, and then does its own work."""

from contextlib import suppress

from flask import Blueprint, jsonify, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from inkseek import limits
from inkseek.articles.drafts import Basis, Edit
from inkseek.articles.model import PUBLIC, ArticleInput, new_id
from inkseek.articles.previews import PreviewLinks
from inkseek.articles.translating import Translating, translatable_text
from inkseek.articles.urls import is_reserved
from inkseek.articles.validation import check_id
from inkseek.errors import BadInput, NotFound
from inkseek.text.pinyin import slug
from inkseek.web.admin import article_form
from inkseek.web.admin.diff import compare
from inkseek.web.admin.failures import attempt, explain, wants_json
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import announce, done, link, page
from inkseek.web.context import current

routes = Blueprint("editor", __name__, url_prefix="/articles")


@routes.get("/new")
def new() -> ResponseReturnValue:
    return _page(new_id(), None)


@routes.get("/<id>")
def edit(id: str) -> ResponseReturnValue:
    return _page(id, current().drafts.open(id))


@routes.post("/<id>")
def submit(id: str) -> ResponseReturnValue:
    with attempt():
        action = request.form.get("action", "save")
        edit = _save(check_id(id), action)
        notice, destination = _follow_up(edit, action)
        if not wants_json():
            return done(notice or explain(edit.problem), destination or link("editor.edit", id=id))
        announce(notice)
        return jsonify(
            basis=article_form.basis_field(edit.basis),
            problem=explain(edit.problem),
            is_ahead=edit.is_ahead,
            go_to=destination,
        )
    return _page(id, _open(id))


@routes.get("/slug")
def offer_address() -> ResponseReturnValue:
    name = slug(request.args.get("title", "")[: limits.TITLE_CHARS]) or "post"
    candidates = (f"/{name}/" if number == 1 else f"/{name}-{number}/" for number in range(1, 100))
    app = current()
    for path in candidates:
        free = app.articles.path_owner(path) in (None, request.args.get("id"))
        if free and not is_reserved(path, app.site.current.languages):
            return jsonify(path=path)
    return jsonify(path="")


def _open(id: str) -> Edit | None:
    with suppress(NotFound):
        return current().drafts.open(id)
    return None


def _save(id: str, action: str) -> Edit:
    app, old = current(), _open(id)
    content = article_form.from_fields(
        request.form, old.content if old else ArticleInput(title=""), app.site.current.zone
    )
    basis = article_form.read_basis(request.form.get("basis", ""))
    if action == "overwrite":
        basis = app.drafts.discard(id)
    if action == "yield":
        return app.drafts.give_way(id, content)
    if action not in ("publish", "list", "unlist"):
        return app.drafts.save(id, content, basis, automatic=action == "autosave")
    if not content.title.strip() and not (old and old.article.was_public):
        raise BadInput(_("Give the article a title before publishing it."))
    unlisted = action == "unlist" or (action == "publish" and content.status == "unlisted")
    return app.drafts.commit(id, replace(content, status="unlisted" if unlisted else "published"), basis)


def _follow_up(edit: Edit, action: str) -> tuple[str, str]:
    """Gives what to tell the author, and where to go; nowhere, if the open page is still right."""
    app, article = current(), edit.article
    translating, editor = Translating(app.store, app.articles), link("editor.edit", id=article.id)
    match action.partition(":")[0]:
        case "publish" | "list" | "unlist":
            return _("Published.") if article.state in PUBLIC else _("Scheduled."), editor
        case "unpublish" | "restore":
            app.drafts.set_status(article.id, "draft")
            return _("The article is now a draft."), editor
        case "trash":
            app.drafts.set_status(article.id, "trashed")
            return _("The article is in the trash."), link("articles.show")
        case "discard":
            app.drafts.discard(article.id)
            return _("The changes are discarded. They remain in the history."), editor
        case "share":
            PreviewLinks(app.store).create(article.id)
            return "", f"{editor}?pane=details&shared"
        case "unshare":
            PreviewLinks(app.store).revoke(article.id)
            return _("The preview link no longer works."), f"{editor}?pane=details"
        case "translate":
            translation = translating.start(article, action.removeprefix("translate:"))
            return "", link("editor.edit", id=translation.id)
        case "up_to_date" if article.translation_of:
            translating.mark_current(article.id, app.articles.get(article.translation_of))
            return _("The translation is marked as up to date."), editor
        case "overwrite" | "yield":
            return _("The other version remains in the history."), editor
        case "preview":
            return "", link("previews.whole_page", id=article.id)
        case "history":
            return "", link("history.show", id=article.id)
    return "", ""


def _page(id: str, edit: Edit | None) -> ResponseReturnValue:
    app = current()
    site, article = app.site.current, edit and edit.article
    content = edit.content if edit else ArticleInput(title="", lang=site.default_language)
    fields = article_form.to_fields(content, edit.basis if edit else Basis(), site.zone)
    relatives = app.articles.translations(article) if article else []
    original = next((each for each in relatives if each.id == content.translation_of), None)
    changes = None
    if article and original:
        seen = Translating(app.store, app.articles).outdated_original(article, original)
        changes = None if seen is None else compare(seen, translatable_text(original))
    return page(
        "editor.html",
        id=id,
        edit=edit,
        article=article,
        basis=fields["basis"],
        fields=fields | request.form.to_dict(),
        choices=list(dict.fromkeys([*site.languages, content.lang, "en", "zh"])),
        relatives=[each for each in relatives if each.state != "trashed"],
        original=original,
        original_changes=changes,
        preview_token=article and PreviewLinks(app.store).token_of(id),
        upload_bytes=limits.MEDIA_BYTES,
    )
