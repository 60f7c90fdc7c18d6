"""Saves posts in batches, leaving alone what is unchanged or was edited in Inkseek."""

from hashlib import sha256

import msgspec

from inkseek import limits
from inkseek.articles.model import ArticleInput
from inkseek.articles.writing import Saved, Write
from inkseek.importers.pipeline.assets import Assets
from inkseek.importers.pipeline.entries import Entry
from inkseek.importers.pipeline.history import History
from inkseek.importers.records import Post
from inkseek.importers.report import Remark, Report
from inkseek.importers.services import Services
from inkseek.markup.batches import Renderers

BATCH_POSTS = 200
BATCH_CHARS = 2 * limits.MB


class Saver:
    def __init__(self, app: Services, history: History, assets: Assets, report: Report) -> None:
        self._app = app
        self._history = history
        self._assets = assets
        self._report = report
        self._batch: list[tuple[Post, Write]] = []
        self._chars = 0
        self._renderers = Renderers()

    def add(self, post: Post, entry: Entry) -> None:
        write = _write(post, entry)
        earlier = self._history.imported.get(entry.id)
        same = earlier is not None and earlier.fingerprint == write.fingerprint
        if self._history.is_edited(entry.id):
            fate = "deleted" if entry.id not in self._history.versions else "edited" if earlier else "written"
            detail = f"{fate} here" + ("" if same else "; the source's version is not taken")
            self._report.kept_edits.append(Remark(post.name, detail))
        elif same:
            self._report.unchanged += 1
            self._count(post, write)
        else:
            write.expected_version = self._history.versions.get(entry.id, 0)
            self._batch.append((post, write))
            self._chars += len(post.body)

    def flush(self, when_full: bool = False) -> None:
        if when_full and len(self._batch) < BATCH_POSTS and self._chars < BATCH_CHARS:
            return
        self._assets.flush()  # first, so that pages can give their pictures' sizes
        report = self._report
        results = self._app.articles.save_many(
            [write for _, write in self._batch],
            dry_run=report.dry_run,
            render_each=self._renderers.render_each,
        )
        for (post, write), result in zip(self._batch, results, strict=True):
            if not isinstance(result, Saved):
                report.skip(post.name, str(result))
                continue
            report.updated += bool(write.expected_version)
            report.created += not write.expected_version
            self._count(post, write)
            if result.removed:
                report.removed_html.append(Remark(post.name, ", ".join(result.removed)))
        self._batch, self._chars = [], 0

    def close(self) -> None:
        self._renderers.close()

    def _count(self, post: Post, write: Write) -> None:
        self._report.count(post.state if post.kind == "post" else f"{post.state} pages", post.lang)
        self._report.comments += len(post.comments)
        self._report.redirects += len(write.aliases)


def _write(post: Post, entry: Entry) -> Write:
    given = ArticleInput(
        title=post.title,
        body=post.body,
        lang=post.lang,
        status=post.status,
        kind=post.kind,
        subtitle=post.subtitle,
        summary=post.summary,
        cover=post.cover,
        author=post.author,
        tags=post.tags,
        path=entry.path.replace("%", "%25"),  # it is decoded again when saved
        link=post.link,
        publish_at=post.date,
        translation_of=entry.translation_of or None,
    )
    fingerprint = sha256(msgspec.json.encode((given, entry.aliases, post.comments, post.updated))).hexdigest()
    return Write(
        input=given,
        id=entry.id,
        origin=entry.origin,
        fingerprint=fingerprint[:32],
        aliases=entry.aliases,
        views=post.views,
        updated_at=post.updated or (post.date if post.public else None),
        comments=post.comments,
    )
