"""Editing: what the author sees, which may be ahead of what readers see.

A draft is saved straight into its article. Edits to a published or scheduled article wait in a working
draft, as do edits that the article cannot take yet, such as a half-typed address.
"""

import secrets
import time
from datetime import UTC, datetime

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, delete, select, update

from inkseek import limits
from inkseek.articles.library import Articles
from inkseek.articles.model import Article, ArticleInput, Status
from inkseek.articles.revisions import Revision, Revisions, record_content
from inkseek.articles.validation import check_size
from inkseek.errors import BadInput, Conflict
from inkseek.messages import Message
from inkseek.schema.definition import ARTICLES
from inkseek.store import Store, Transaction
from inkseek.store.tables.articles import articles
from inkseek.store.tables.editing import working_drafts

LARGE_CUT = 200  # characters; an automatic save that removes more always leaves a revision


class EditConflict(Conflict):
    def __init__(self) -> None:
        super().__init__(Message("This article was changed in another tab or by someone else."))


class Basis(Struct, frozen=True):
    """What an editor last saw. A save on any other basis would overwrite somebody's work."""

    version: int = 0  # of the article; 0 before its first save
    stamp: str = ""  # of the working draft, if there was one
    automatic: bool = False  # that version came from this editor's own automatic save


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

    def save(self, id: str, content: ArticleInput, basis: Basis, *, automatic: bool = False) -> Edit:
        """Keep the edits, and change nothing that readers see."""
        article = self._articles.find([id]).get(id)
        if not article:
            return self._create(id, replace(content, status="draft"), basis, automatic)
        content = replace(content, status=article.status)
        if article.status != "draft" or content == article.as_input():
            return self._set_aside(article, content, basis)
        try:
            edit = self.commit(id, content, basis, automatic=automatic)
        except EditConflict:
            raise
        except (BadInput, Conflict) as error:
            return replace(self._set_aside(article, content, basis), problem=error.args[0])
        if automatic and basis.automatic and len(article.body) - len(content.body) < LARGE_CUT:
            Revisions(self._store).thin(id, basis.version)
        return edit

    def commit(self, id: str, content: ArticleInput, basis: Basis, *, automatic: bool = False) -> Edit:
        """Put the edits into the article, with the status that they name."""
        with self._store.read() as connection:
            _check(connection, id, basis)
        try:
            article = self._articles.save(content, id, basis.version)
        except Conflict:
            with self._store.read() as connection:
                _check(connection, id, basis)  # tells a lost race from a taken address
            raise
        if basis.stamp:
            with self._store.write() as tx:
                tx.execute(delete(working_drafts).filter_by(article_id=id, stamp=basis.stamp))
        return Edit(article, article.as_input(), Basis(article.version, automatic=automatic))

    def discard(self, id: str) -> Basis:
        """Drop the working draft, which stays as a revision. Gives a basis on which any save succeeds."""
        with self._store.write(lock=ARTICLES) as tx:
            _retire(tx, id)
            return _basis(tx.connection, id)

    def give_way(self, id: str, content: ArticleInput) -> Edit:
        """End a conflict in the other side's favour. The edits that lose stay as a revision."""
        if self.open(id).is_outdated:
            self.discard(id)
        with self._store.write() as tx:
            _keep_as_revision(tx, id, content, datetime.now(UTC))
        return self.open(id)

    def restore(self, id: str, version: int) -> Edit:
        """Bring back a revision's words. Its address and date are not what the author is after."""
        old, now = Revisions(self._store).content(id, version), self.open(id).content
        content = replace(old, path=now.path, publish_at=now.publish_at, translation_of=now.translation_of)
        return self.save(id, content, self.discard(id))

    def set_status(self, id: str, status: Status) -> Article:
        """Publishing lets out the working draft. Any other change leaves it waiting."""
        edit = self.open(id)
        if status == "published":
            return self.commit(id, replace(edit.content, status=status), edit.basis).article
        article = self._articles.save(
            replace(edit.article.as_input(), status=status), id, edit.article.version
        )
        if edit.is_ahead:
            with self._store.write() as tx:
                rebase = update(working_drafts).filter_by(article_id=id, base_version=edit.article.version)
                tx.execute(rebase.values(base_version=article.version))
        return article

    def _create(self, id: str, content: ArticleInput, basis: Basis, automatic: bool) -> Edit:
        try:
            return self.commit(id, content, basis, automatic=automatic)
        except (BadInput, Conflict):  # a bare article first, for the working draft to belong to
            bare = self.commit(id, ArticleInput(title=content.title[: limits.TITLE_CHARS]), basis)
            return self.save(id, content, bare.basis, automatic=automatic)

    def _set_aside(self, article: Article, content: ArticleInput, basis: Basis) -> Edit:
        check_size(content)
        stamp = "" if content == article.as_input() else secrets.token_hex(8)
        row = {"article_id": article.id, "base_version": basis.version, "stamp": stamp}
        with self._store.write(lock=ARTICLES) as tx:
            _check(tx.connection, article.id, basis)
            if basis.version != article.version:
                raise EditConflict
            if stamp:
                saved = {"saved_at": datetime.now(UTC), "content": msgspec.to_builtins(content)}
                tx.upsert(working_drafts, [row | saved])
            else:
                tx.execute(delete(working_drafts).filter_by(article_id=article.id))
        return Edit(article, content, Basis(basis.version, stamp))


def _basis(connection: Connection, id: str) -> Basis:
    query = select(articles.c.version, working_drafts.c.stamp).outerjoin(working_drafts)
    row = connection.execute(query.where(articles.c.id == id)).first()
    return Basis(row.version, row.stamp or "") if row else Basis()


def _check(connection: Connection, id: str, basis: Basis) -> None:
    if _basis(connection, id) != replace(basis, automatic=False):
        raise EditConflict


def _retire(tx: Transaction, id: str) -> None:
    dropped = (
        delete(working_drafts).filter_by(article_id=id).returning(*working_drafts.c["saved_at", "content"])
    )
    if row := tx.execute(dropped).first():
        _keep_as_revision(tx, id, msgspec.convert(row.content, ArticleInput), row.saved_at)


def _keep_as_revision(tx: Transaction, id: str, content: ArticleInput, saved_at: datetime) -> None:
    record_content(tx, id, Revision(time.time_ns() // 1000, saved_at, "discarded"), content)
