"""The editor. It is one form: every button first saves the text, and then does its own work."""

import secrets

from flask import Blueprint, g, jsonify, request
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from inkseek import limits
from inkseek.accounts.ownership import Ownership
from inkseek.articles.drafts import Edit
from inkseek.articles.model import PUBLIC, ArticleInput, new_id
from inkseek.articles.previews import PreviewLinks
from inkseek.articles.revisions import Basis
from inkseek.articles.translations import Translations, translatable_text
from inkseek.articles.validation import check_id
from inkseek.web.admin import article_form, permissions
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
        action, old = request.form.get("action", "save"), current().drafts.find(check_id(id))
        edit = _save(id, old, action)
        notice, destination = _follow_up(edit, action)
        if not wants_json():
            return done(notice or _problem(edit), destination or link("editor.edit", id=id))
        announce(notice)
        return jsonify(
            basis=article_form.basis_field(edit.basis),
            problem=_problem(edit),
            is_ahead=edit.is_ahead,
            state=edit.article.state,
            created=not old,
            go_to=destination,
        )
    return _page(id, current().drafts.find(id))


@routes.get("/slug")
def offer_address() -> ResponseReturnValue:
    return jsonify(
        path=current().articles.path_from_title(request.args.get("title", ""), request.args.get("id", ""))
    )


def _save(id: str, old: Edit | None, action: str) -> Edit:
    drafts, zone = current().drafts, current().site.current.zone
    before = old.content if old else _blank()
    entered = {name: value for name, value in _entered().items() if name not in permissions.locked_fields()}
    content = article_form.from_fields(entered, before, zone)
    basis = article_form.read_basis(request.form)
    match action:
        case "overwrite":
            return drafts.overwrite(id, content, basis)
        case "yield":
            return drafts.give_way(id, content)
        case "publish" | "list" | "unlist":
            permissions.check_publishing(id, content)
            unlisted = action == "unlist" or (action == "publish" and content.status == "unlisted")
            return drafts.publish(id, replace(content, status="unlisted" if unlisted else "published"), basis)
    return drafts.save(id, content, basis, automatic=action == "autosave")


def _blank() -> ArticleInput:
    return ArticleInput(title="", lang=current().site.current.default_language, author=g.login.public_name)


def _entered() -> dict[str, str]:
    """The last value of each name: a ticked checkbox follows a hidden field that stands for unticked."""
    return {name: values[-1] for name, values in request.form.lists()}


def _problem(edit: Edit) -> str:
    """What is saved, but does not yet work as the author may think."""
    scheduled = edit.article.publish_at
    if edit.article.state == "scheduled" and scheduled and edit.content.publish_at != scheduled:
        moment = scheduled.astimezone(current().site.current.zone)
        return _("The article is still scheduled for %(date)s. To bring it forward, publish it again.") % {
            "date": f"{moment:%Y-%m-%d %H:%M}"
        }
    return explain(edit.problem)


def _translations() -> Translations:
    app = current()
    return Translations(app.store, app.articles, app.drafts)


def _follow_up(edit: Edit, action: str) -> tuple[str, str]:
    """Gives what to tell the author, and where to go; nowhere, if the open page is still right."""
    app, article = current(), edit.article
    editor = link("editor.edit", id=article.id)
    match action.partition(":")[0]:
        case "publish" | "list" | "unlist":
            return _("Published.") if article.state in PUBLIC else _("Scheduled."), editor
        case "unpublish" | "restore":
            app.drafts.set_status(article.id, "draft", edit.basis)
            return _("The article is now a draft."), editor
        case "trash":
            app.drafts.set_status(article.id, "trashed", edit.basis)
            return _("The article is in the trash."), link("articles.show")
        case "discard":
            app.drafts.discard(article.id, edit.basis)
            return _("The changes are discarded. They remain in the history."), editor
        case "share":
            PreviewLinks(app.store).create(article.id)
            return "", f"{editor}?pane=details&shared"
        case "unshare":
            PreviewLinks(app.store).revoke(article.id)
            return _("The preview link no longer works."), f"{editor}?pane=details"
        case "translate":
            Ownership(app.store).reserve(id := new_id(), g.login.user_name)
            translation = _translations().start(edit, action.removeprefix("translate:"), id)
            return "", link("editor.edit", id=translation.id)
        case "up_to_date" if "shown_original" in request.form:
            _translations().mark_translated(article.id, request.form["shown_original"])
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
    content = edit.content if edit else _blank()
    basis = replace(edit.basis if edit else Basis(), tab=secrets.token_hex(8))
    fields = article_form.to_fields(content, site.zone) | {"basis": article_form.basis_field(basis)}
    fields |= _entered()
    relatives = app.articles.translations(article) if article else []
    original = app.drafts.find(content.translation_of) if content.translation_of else None
    original = original and permissions.readable(original)
    original_text, changes = original and translatable_text(original.content), None
    if article and original and permissions.may_edit([original.article.id]):  # this compares with its past
        seen = _translations().outdated_original(article, original)
        changes = None if seen is None else compare(seen, translatable_text(original.content))
    return page(
        "editor.html",
        id=id,
        edit=edit,
        article=article,
        fields=fields,
        field_names=[name for name in article_form.NAMES if name not in permissions.locked_fields()],
        in_conflict=edit and (edit.is_outdated or not basis.is_same_text(article_form.read_basis(fields))),
        problem=_problem(edit) if edit else "",
        choices=list(dict.fromkeys([*site.languages, content.lang, "en", "zh"])),
        relatives=[each for each in relatives if each.state != "trashed"],
        editable=permissions.may_edit([each.id for each in relatives]),
        original=original,
        original_text=original_text,
        original_changes=changes,
        preview_token=article and PreviewLinks(app.store).token_of(id),
        upload_bytes=limits.MEDIA_BYTES,
    )
