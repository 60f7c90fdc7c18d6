"""Editing: what the author sees, which may be ahead of what readers see.

A draft is saved straight into its article. Edits to a published or scheduled article wait in a working
draft, as do edits that the article cannot take yet, such as a half-typed address.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from hashlib import blake2b

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, delete, select

from inkseek import limits
from inkseek.articles import revisions
from inkseek.articles.model import PUBLIC, Article, ArticleInput, Status
from inkseek.articles.repository import Articles
from inkseek.articles.revisions import DISCARDED, UNPUBLISHED, Basis, Revisions
from inkseek.articles.validation import check_size
from inkseek.errors import BadInput, Conflict, NotFound
from inkseek.messages import Message
from inkseek.schema.definition import ARTICLES
from inkseek.store import Store, Transaction
from inkseek.store.tables.articles import articles
from inkseek.store.tables.editing import working_drafts


class EditConflict(Conflict):
    def __init__(self) -> None:
        super().__init__(Message("This article was changed in another tab or by someone else."))


class Edit(Struct, frozen=True):
    article: Article
    content: ArticleInput
    basis: Basis
    problem: str = ""  # why a draft's edits are not in its article yet

    @property
    def is_ahead(self) -> bool:
        return bool(self.basis.stamp)

    @property
    def is_outdated(self) -> bool:
        """The article was changed, by the API or an import, after the working draft began."""
        return self.basis.version != self.article.version


class Drafts:
    def __init__(self, store: Store, articles: Articles) -> None:
        self._store = store
        self._articles = articles

    def open(self, id: str) -> Edit:
        article = self._articles.get(id)
        with self._store.read() as connection:
            row = connection.execute(select(working_drafts).where(working_drafts.c.article_id == id)).first()
        if not row:
            return Edit(article, article.as_input(), Basis(article.version))
        content = replace(msgspec.convert(row.content, ArticleInput), status=article.status)
        return Edit(article, content, Basis(row.base_version, row.stamp))

    def find(self, id: str) -> Edit | None:
        try:
            return self.open(id)
        except NotFound:
            return None

    def save(self, id: str, content: ArticleInput, basis: Basis, *, automatic: bool = False) -> Edit:
        """Keep the edits, and let readers see none of them."""
        article, basis = self._check(id, basis)
        content = _completed(replace(content, status=article.status if article else "draft"), article)
        if article and not _takes_edits(article, content):
            return self._write(id, basis, article, _postponed(article, content), content, automatic)
        try:
            return self._write(id, basis, article, content, None, automatic)
        except EditConflict:
            raise
        except (BadInput, Conflict) as error:
            # A working draft needs an article to belong to.
            bare = None if article else _bare(content)
            return replace(self._write(id, basis, article, bare, content, automatic), problem=error.args[0])

    def publish(self, id: str, content: ArticleInput, basis: Basis) -> Edit:
        """Put the edits into the article, with the public status that they name."""
        article, basis = self._check(id, basis)
        content = _completed(content, article)
        if not (article and article.was_public):
            if not content.title.strip():
                raise BadInput(Message("Give the article a title before publishing it."))
            content = replace(
                content, path=content.path.strip() or self._articles.path_from_title(content.title, id)
            )
        return self._write(id, basis, article, content, None)

    def set_status(self, id: str, status: Status, basis: Basis | None = None) -> Edit:
        """Making an article public publishes its working draft too. Any other change keeps that back."""
        edit = self.open(id)
        if status == "published" or (status == "unlisted" and edit.article.status not in PUBLIC):
            return self.publish(id, replace(edit.content, status=status), basis or edit.basis)
        stored = replace(edit.article.as_input(), status=status)
        if edit.article.status == "trashed":  # another translation may have taken its old language
            stored = replace(stored, lang=edit.content.lang)
        waiting = replace(edit.content, status=status) if edit.is_ahead else None
        return self._write(id, basis or edit.basis, edit.article, stored, waiting)

    def discard(self, id: str, basis: Basis) -> Edit:
        """Drop the working draft."""
        article, basis = self._check(id, basis)
        return self._write(id, basis, article, None, None)

    def overwrite(self, id: str, content: ArticleInput, basis: Basis) -> Edit:
        """Save over whatever is there now. This ends a conflict in the tab's favour."""
        return self.save(id, content, self._present(id, basis))

    def give_way(self, id: str, content: ArticleInput) -> Edit:
        """End a conflict in the other side's favour."""
        check_size(content)
        edit = self.open(id)
        with self._store.write(lock=ARTICLES) as tx:
            revisions.record_save(tx, id, content, DISCARDED, Basis())
        if edit.is_outdated:
            return self.discard(id, replace(edit.basis, version=edit.article.version))
        return edit

    def restore(self, id: str, version: int, also_kept: Sequence[str] = ()) -> Edit:
        """Bring back a revision's words. Its address and dates are not what the author is after."""
        old, now = Revisions(self._store).content(id, version), self.open(id).content
        kept = ("path", "publish_at", "revised_at", "translation_of", "feed_id", *also_kept)
        return self.overwrite(id, replace(old, **{name: getattr(now, name) for name in kept}), Basis())

    def _present(self, id: str, basis: Basis) -> Basis:
        """The tab's basis, with the article's present version and the working draft's present stamp."""
        with self._store.read() as connection:
            return _brought_up_to_date(connection, id, basis)

    def _check(self, id: str, basis: Basis) -> tuple[Article | None, Basis]:
        """The article and the basis to write on, unless somebody else has saved since `basis`."""
        article, present = self._articles.find([id]).get(id), self._present(id, basis)
        with self._store.read() as connection:
            own = revisions.last_save_of(connection, id, basis.tab)
        has_seen_all = present.is_same_text(basis) or (own and present.is_same_text(own))
        is_overtaken = own and own.sequence > basis.sequence
        if not has_seen_all or is_overtaken or present.version != (article.version if article else 0):
            raise EditConflict
        return article, present

    def _write(
        self,
        id: str,
        basis: Basis,
        article: Article | None,
        stored: ArticleInput | None,
        waiting: ArticleInput | None,
        automatic: bool = False,
    ) -> Edit:
        """The editor's one write: the article, its working draft and its history, in one transaction.

        `stored` goes into the article, unless it is None. `waiting` becomes the working draft.
        """
        before = replace(basis, version=article.version if article else 0)
        if waiting:
            check_size(waiting)

        def edit_of(saved: Article) -> Edit:
            if not waiting or waiting == saved.as_input():
                return Edit(saved, saved.as_input(), replace(basis, version=saved.version, stamp=""))
            # An outdated working draft stays so, until its author chooses between the two texts.
            version = saved.version if basis.version == before.version else basis.version
            return Edit(saved, waiting, replace(basis, version=version, stamp=_stamp(waiting)))

        def finish(tx: Transaction, saved: Article) -> None:
            if _brought_up_to_date(tx.connection, id, basis) != replace(basis, version=saved.version):
                raise EditConflict
            _put_working_draft(tx, edit := edit_of(saved))
            status = UNPUBLISHED if edit.is_ahead else saved.status
            revisions.record_save(tx, id, edit.content, status, edit.basis, automatic)

        if not stored:
            if not article:
                raise EditConflict
            with self._store.write(lock=ARTICLES) as tx:
                finish(tx, article)
            return edit_of(article)
        try:
            return edit_of(self._articles.save(stored, id, before.version, also=finish))
        except Conflict:
            if self._present(id, before) != before:  # a lost race, not a taken address or language
                raise EditConflict from None
            raise


def amend_working_draft(
    tx: Transaction, saved: Article, old_version: int, change: Callable[[ArticleInput], ArticleInput]
) -> None:
    """Give waiting edits the change that their article has just had, so that the two do not conflict."""
    if row := tx.execute(select(working_drafts).filter_by(article_id=saved.id)).first():
        content = change(msgspec.convert(row.content, ArticleInput))
        version = saved.version if row.base_version == old_version else row.base_version
        _put_working_draft(tx, Edit(saved, content, Basis(version, _stamp(content))))


def _bare(content: ArticleInput) -> ArticleInput:
    title = content.title[: limits.TITLE_CHARS]
    return ArticleInput(title=title, lang=content.lang, translation_of=content.translation_of)


def _takes_edits(article: Article, content: ArticleInput) -> bool:
    """Each address that a once-public article leaves becomes a redirect, so a half-typed one must wait."""
    is_moving = article.was_public and content.path != article.path
    return article.status == "draft" and not is_moving and content != article.as_input()


def _postponed(article: Article, content: ArticleInput) -> ArticleInput | None:
    """A later date holds a scheduled article back at once. An earlier one waits, like any other edit."""
    old, new = article.publish_at, content.publish_at
    is_later = article.state == "scheduled" and old and new and new > old
    return replace(article.as_input(), publish_at=new) if is_later else None


def _completed(content: ArticleInput, article: Article | None) -> ArticleInput:
    """An empty address or date keeps what publishing has given the article."""
    if article and (article.was_public or article.status in PUBLIC):
        content = replace(content, path=content.path if content.path.strip() else article.path)
    if article and article.state in PUBLIC:
        content = replace(content, publish_at=content.publish_at or article.publish_at)
    return content


def _stamp(content: ArticleInput) -> str:
    return blake2b(msgspec.json.encode(content), digest_size=8).hexdigest()


def _brought_up_to_date(connection: Connection, id: str, basis: Basis) -> Basis:
    query = select(articles.c.version, working_drafts.c.stamp).outerjoin(working_drafts)
    version, stamp = connection.execute(query.where(articles.c.id == id)).first() or (0, "")
    return replace(basis, version=version, stamp=stamp or "")


def _put_working_draft(tx: Transaction, edit: Edit) -> None:
    if edit.is_ahead:
        row = {"article_id": edit.article.id, "base_version": edit.basis.version, "stamp": edit.basis.stamp}
        saved = {"saved_at": datetime.now(UTC), "content": msgspec.to_builtins(edit.content)}
        tx.upsert(working_drafts, [row | saved])
    else:
        tx.execute(delete(working_drafts).filter_by(article_id=edit.article.id))
