"""Moving in from the browser: upload an export, and watch."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek import limits
from inkseek.app.import_jobs import ImportJobs
from inkseek.articles.validation import clean_language
from inkseek.errors import BadInput
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page
from inkseek.web.context import current

routes = Blueprint("imports", __name__)


@routes.route("/import", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    jobs = ImportJobs(current())
    if request.method == "POST":
        with attempt():
            upload, lang = request.files.get("file"), request.form.get("language", "").strip()
            if not upload or not upload.filename:
                raise BadInput(_("Choose a file."))
            jobs.start(
                upload.filename,
                upload.stream,
                lang=lang and clean_language(lang),
                dry_run="dry_run" in request.form,
            )
            return done()
    return page("import.html", jobs=jobs.recent(), upload_bytes=limits.BODY_BYTES - limits.MB)
