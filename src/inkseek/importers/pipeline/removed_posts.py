"""Articles from an earlier import whose posts the source no longer gives."""

import msgspec

from inkseek.articles.model import Status
from inkseek.articles.writer import Saved, Write
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.pipeline.existing import ExistingSite, StoredArticle
from inkseek.importers.pipeline.identity import Identities
from inkseek.importers.report import Remark
from inkseek.importers.sources.source import Source
from inkseek.messages import Message, message_of
from inkseek.store.database import batched


def settle_departures(
    app: AppProtocol, source: Source, existing: ExistingSite, identities: Identities
) -> None:
    """A post whose file is still there was withheld, and becomes a draft. One that has gone is reported."""
    left = [article for article in identities.left_over() if article.state != "trashed"]
    report = source.report
    if source.options.prune and not source.is_whole:
        report.note("--prune", Message("this source cannot tell which posts have gone, so none is trashed"))
    if not (left and source.is_whole):
        return
    unreadable = set(map(identities.origin, source.unreadable))
    files = {identities.origin(name): name for name in source.file_names()}
    if not source.options.prune:
        files |= {identities.origin(key): name for key, name in source.trashed.items()}
    changes: dict[str, Status] = {}
    for article in left:
        origin = existing.imported[article.id].origin
        file = files.get(origin)
        if origin in unreadable or (file and article.state == "draft"):
            continue
        if existing.is_edited(article.id):
            detail = Message("it is no longer in the source, but was edited here")
            report.kept_edits.append(_remark(article, still_shown() if file else detail, file))
        elif file:
            changes[article.id] = "draft"
            report.unpublished.append(_remark(article, Message("it is a draft now"), file))
        elif source.options.prune:
            changes[article.id] = "trashed"
            report.gone.append(_remark(article, Message("it is in the trash now")))
            report.trashed += 1
        else:
            report.gone.append(_remark(article, Message("it stays here; pruning (--prune) trashes it")))
    for id, status in changes.items():
        existing.articles[id] = existing.articles[id]._replace(state=status)
    if not report.dry_run:
        for ids in batched(changes):
            writes = [
                # With no fingerprint, the post counts as changed if it ever comes back.
                Write(
                    input=msgspec.structs.replace(article.as_input(), status=changes[id]),
                    id=id,
                    expected_version=existing.articles[id].version,
                    origin=existing.imported[id].origin,
                )
                for id, article in app.articles.find(ids).items()
            ]
            for write, result in zip(writes, app.articles.save_many(writes), strict=True):
                if not isinstance(result, Saved):
                    report.kept_edits.append(_remark(existing.articles[str(write.id)], message_of(result)))


def still_shown() -> Message:
    return Message("the old site did not show it, but it was edited here; check that it may stay public")


def _remark(article: StoredArticle, detail: str, file: str | None = None) -> Remark:
    return Remark(file or article.path or article.url, detail, article.title, article.id, article.url)
