"""Moving in from the browser: upload an export or a folder, and read the report."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from inkseek import limits
from inkseek.app.import_jobs import ImportJobs
from inkseek.articles.overview import Overview
from inkseek.articles.validation import clean_language
from inkseek.errors import BadInput
from inkseek.importers import report as reports
from inkseek.messages import translate
from inkseek.store.database import batched
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.language import _
from inkseek.web.admin.pages import GET_AND_POST, done, page
from inkseek.web.context import current

routes = Blueprint("imports", __name__)

FOLDER_FILES = 4000  # their headers, of about 250 bytes each, fit in the megabyte that the form keeps free
OTHER_FIELDS = 20  # more than the form has beside its files


@routes.url_value_preprocessor
def allow_a_folder(_endpoint: str | None, _values: dict[str, Any] | None) -> None:
    """Runs before the login's check, which is the first to read the form."""
    request.max_form_parts = FOLDER_FILES + OTHER_FIELDS


@routes.route("/import", methods=GET_AND_POST)
def show() -> ResponseReturnValue:
    jobs = ImportJobs(current())
    if request.method == "POST":
        with attempt(), _upload() as (name, content):
            lang = request.form.get("language", "").strip()
            jobs.start(
                name,
                content,
                lang=lang and clean_language(lang),
                dry_run="dry_run" in request.form,
                prune="prune" in request.form,
            )
            return done()
    recent = jobs.recent()
    # A report may run to thousands of lines, so the page holds one.
    chosen = next(chain((job for job in recent if job.id == request.args.get("report")), recent), None)
    outcome = reports.loads(chosen.report) if chosen else ""
    remarks = outcome.remarks() if isinstance(outcome, reports.Report) else {}
    ids = {remark.id for remark in chain(*remarks.values()) if remark.id}
    overview = Overview(current().store)
    return page(
        "import.html",
        jobs=recent,
        chosen=chosen,
        outcome=outcome,
        articles={row.id: row for batch in batched(ids) for row in overview.rows(batch)},
        reports=reports,
        said=lambda message: translate(message, _),
        upload_bytes=limits.BODY_BYTES - limits.MB,
        upload_files=FOLDER_FILES,
    )


@contextmanager
def _upload() -> Iterator[tuple[str, IO[bytes]]]:
    """A name and the content. A folder becomes an archive, whose unpacking checks each file's name."""
    file, folder = request.files.get("file"), [each for each in request.files.getlist("folder") if each]
    if bool(file) == bool(folder):
        raise BadInput(_("Choose either a file or a folder."))
    if file:
        yield str(file.filename), file.stream
        return
    with tempfile.TemporaryFile(dir=current().settings.data) as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for each in folder:
                archive.writestr(str(each.filename), each.read())
        packed.seek(0)
        yield f"{str(folder[0].filename).partition('/')[0]}.zip", packed
