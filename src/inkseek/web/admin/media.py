"""The media library, and uploads from the editor."""

from flask import Blueprint, g, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from inkseek import limits
from inkseek.accounts.ownership import Ownership
from inkseek.articles.site_pictures import changes_to_remove
from inkseek.errors import BadInput, StorageFull, TooLarge
from inkseek.media.files import MediaFile
from inkseek.web.admin import permissions
from inkseek.web.admin.failures import attempt, explain, wants_json
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page, page_number
from inkseek.web.context import current

routes = Blueprint("media", __name__)

PAGE_SIZE = 24


@routes.route("/media", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    media = current().media
    if request.method == "POST":
        with attempt():
            if id := request.form.get("delete"):
                permissions.require("editor")  # others' articles may show the same file
                return _delete(id)
            return _upload_all()
    files = media.newest(
        PAGE_SIZE + 1,
        (page_number() - 1) * PAGE_SIZE,
        request.args.get("q", "").strip(),
        permissions.visible_files(),
    )
    return page(
        "media.html",
        files=files[:PAGE_SIZE],
        number=page_number(),
        has_more=len(files) > PAGE_SIZE,
        upload_bytes=limits.MEDIA_BYTES,
    )


def upload(sent: FileStorage) -> MediaFile:
    app = current()
    file = app.media.upload(sent.filename or "", sent.read())
    Ownership(app.store).note_upload(file.id, g.login.user_name)
    return file


def _delete(id: str) -> ResponseReturnValue:
    app = current()
    if changes := changes_to_remove(app.site.current, id):
        app.site.update(**changes)
    app.media.delete(id)
    if changes:
        return done(_("The file is deleted, and taken out of the settings that showed it."))
    return done(_("The file is deleted."))


def _upload_all() -> ResponseReturnValue:
    uploads = [each for each in request.files.getlist("file") if each.filename]
    if not uploads:
        raise BadInput(_("Choose a file."))
    files, refusals = [], []
    for each in uploads:
        try:
            files.append(upload(each))
        except (BadInput, TooLarge, StorageFull) as error:
            refusals.append(error)
    if refusals:
        lines = [_("Files uploaded: %(count)s") % {"count": len(files)}] if files else []
        raise type(refusals[0])("\n".join([*lines, *map(explain, refusals)]))
    if wants_json():
        return jsonify(files=[{"url": file.url, "name": file.name, "type": file.type} for file in files])
    return done(_("Uploaded."))
