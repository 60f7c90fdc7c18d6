"""Saves posts in batches, leaving alone what is unchanged or was edited in Inkseek."""

from hashlib import sha256

import msgspec

from inkseek import limits
from inkseek.articles.model import ArticleInput
from inkseek.articles.writer import Saved, Write
from inkseek.comments.transfer import made_safe, merge
from inkseek.importers.app_protocol import AppProtocol
from inkseek.importers.model import Post
from inkseek.importers.pipeline.assets import SourceAssets
from inkseek.importers.pipeline.existing import ExistingSite
from inkseek.importers.pipeline.identity import PostStub
from inkseek.importers.pipeline.removed_posts import still_shown
from inkseek.importers.report import Remark, Report
from inkseek.markup.batches import Renderers
from inkseek.messages import Message, message_of

BATCH_POSTS = 200
BATCH_CHARS = 2 * limits.MB
HIDDEN = ("draft", "trashed")


class Saver:
    def __init__(
        self, app: AppProtocol, existing: ExistingSite, assets: SourceAssets, report: Report
    ) -> None:
        self._app = app
        self._existing = existing
        self._assets = assets
        self._report = report
        self._batch: list[tuple[Post, Write]] = []
        self._chars = 0
        self._renderers = Renderers()

    def add(self, post: Post, stub: PostStub) -> None:
        article, earlier = self._existing.articles.get(stub.id), self._existing.imported.get(stub.id)
        if article:  # feed readers know it by the id that it has here
            post.feed_id = article.feed_id
        write = _write(post, stub)
        same = earlier is not None and earlier.fingerprint == write.fingerprint
        withdrawn = article is not None and article.state not in HIDDEN and post.state in HIDDEN
        if self._existing.is_edited(stub.id):
            if not article:
                detail = Message("deleted here")
            elif not earlier:
                detail = Message("written here; the source's version is not taken")
            elif withdrawn and not same:
                detail = still_shown()
            else:
                detail = (
                    Message("edited here")
                    if same
                    else Message("edited here; the source's version is not taken")
                )
            self._report.kept_edits.append(Remark(post.name, detail))
        elif same:
            self._report.unchanged += 1
            self._count(post, write)
        else:
            if withdrawn and post.state == "draft":
                self._report.unpublished.append(Remark(post.name, Message("it is a draft now")))
            write.expected_version = article.version if article else 0
            with self._report.skipping(post.name):
                if article or post.comments or post.comments_open is not None:
                    comments = list(map(made_safe, post.comments))
                    write.also = lambda transaction, saved: merge(
                        transaction, saved.id, comments, post.comments_open
                    )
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
                report.skip(post.name, message_of(result))
                continue
            report.updated += bool(write.expected_version)
            report.created += not write.expected_version
            self._count(post, write)
            for warning in result.warnings:
                report.unconverted(post.name, warning)
            report.removed_html += [Remark(post.name, kind) for kind in result.removed]
        self._batch, self._chars = [], 0

    def close(self) -> None:
        self._renderers.close()

    def _count(self, post: Post, write: Write) -> None:
        self._report.count(post.state if post.kind == "post" else f"{post.state} pages", post.lang)
        self._report.comments += len(post.comments)
        self._report.redirects += len(write.aliases)


def _write(post: Post, stub: PostStub) -> Write:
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
        categories=post.categories,
        series=post.series,
        pinned=post.pinned,
        path=stub.path.replace("%", "%25"),  # it is decoded again when saved
        link=post.link,
        publish_at=post.date,
        revised_at=post.revised_at,
        canonical="" if post.canonical == stub.url else post.canonical,
        noindex=post.noindex,
        feed_id=post.feed_id,
        translation_of=stub.translation_of or None,
    )
    source = given, stub.aliases, post.comments, post.comments_open, post.updated
    fingerprint = sha256(msgspec.json.encode(source)).hexdigest()
    return Write(
        input=given,
        id=stub.id,
        origin=stub.origin,
        fingerprint=fingerprint[:32],
        aliases=stub.aliases,
        views=post.views,
        updated_at=post.updated or (post.date if post.public else None),
    )
