"""The one way to run an import."""

import tempfile
from dataclasses import replace
from pathlib import Path

from inkseek.articles.validation import clean_language
from inkseek.errors import BadInput
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.options import ImportOptions
from inkseek.importers.pipeline.steps import Pipeline, Progress
from inkseek.importers.post_fields import NAMES
from inkseek.importers.report import MALFORMED, Report
from inkseek.importers.sources.recognition import open_source
from inkseek.importers.sources.search_index import IndexSource
from inkseek.messages import Message
from inkseek.store.scratch import scratch_folder


def run_import(
    app: AppProtocol,
    source: str | Path,
    options: ImportOptions | None = None,
    progress: Progress | None = None,
) -> Report:
    """Import a folder, a file, an archive of either, or an index by its URL. Waits for no indexer."""
    options = _checked(options or ImportOptions())
    options = replace(options, shortcodes=app.settings.shortcodes | options.shortcodes)
    report = Report(dry_run=options.dry_run)
    # In the data folder, because the system's temporary one is often memory.
    with (
        scratch_folder(app.settings.data) as scratch,
        tempfile.TemporaryFile(dir=scratch) as spool,
    ):
        try:
            opened = (
                IndexSource(str(source), app.settings, options, report)
                if str(source).startswith(("http://", "https://"))
                else open_source(Path(source), scratch, options, report)
            )
            pipeline = Pipeline(app, opened, spool, progress or (lambda _done, _total: None))
            entries = pipeline.read()
        except MALFORMED as error:
            raise BadInput(
                Message("The source's settings are malformed: {error}", error=repr(error))
            ) from error
        report.format = opened.format
        pipeline.save(entries)
    return report


def _checked(options: ImportOptions) -> ImportOptions:
    for name in options.fields.keys() - NAMES.keys():
        raise BadInput(f"There is no field {name!r} to map. The fields are: {', '.join(NAMES)}")
    if options.media and not options.media.is_dir():
        raise BadInput(f"{options.media} is not a folder")
    if options.old_url and not options.old_url.startswith(("http://", "https://")):
        raise BadInput("The old site's address must start with https:// or http://")
    return replace(options, lang=options.lang and clean_language(options.lang))
