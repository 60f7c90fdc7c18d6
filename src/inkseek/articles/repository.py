"""Reads and writes whole articles, in any state. The catalog decides which of them readers may see."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from typing import TypeVar

import msgspec
from sqlalchemy import select

from inkseek import limits
from inkseek.articles.model import Article, ArticleInput, Card, Status, state_of
from inkseek.articles.redirects import Redirects
from inkseek.articles.rows import read_articles, read_cards, write_articles
from inkseek.articles.site import Site
from inkseek.articles.urls import is_own_page, path_key
from inkseek.articles.validation import ID
from inkseek.articles.writer import ArticleWriter, Checked, Prepared, Saved, Write, assemble, with_rendering
from inkseek.errors import BadInput, InkseekError, NotFound
from inkseek.markup.batches import RenderEach, render_each
from inkseek.markup.rendering import MARKUP_VERSION
from inkseek.media import Media
from inkseek.messages import Message
from inkseek.schema.definition import ARTICLES
from inkseek.store import Store, Transaction
from inkseek.store.database import batched
from inkseek.store.tables.articles import articles
from inkseek.text.pinyin import slug

T = TypeVar("T")
U = TypeVar("U")

DUE = select(articles.c.id).where(articles.c.state == "scheduled").limit(500)
OUTDATED = select(articles.c.id).where(articles.c.markup_version < MARKUP_VERSION).limit(100)
RENDERING_SECONDS = 0.5  # at a time, which is how long a scheduled article may have to wait


class Articles:
    def __init__(self, store: Store, site: Site, media: Media) -> None:
        self._store = store
        self._site = site
        self._writer = ArticleWriter(store, site, media)

    def get(self, id: str) -> Article:
        if article := self.find([id]).get(id):
            return article
        raise NotFound(Message("There is no article {id!r}", id=id[:50]))

    def find(self, ids: Iterable[str]) -> dict[str, Article]:
        with self._store.read() as connection:
            return read_articles(connection, filter(ID.fullmatch, ids))

    def all(self) -> Iterator[Article]:
        """Every article, read in short steps so that no writer waits."""
        last = ""
        while True:
            with self._store.read() as connection:
                ids = select(articles.c.id).where(articles.c.id > last).order_by(articles.c.id).limit(200)
                batch = connection.scalars(ids).all()
                found = read_articles(connection, batch)
            if not batch:
                return
            yield from (found[id] for id in batch if id in found)
            last = batch[-1]

    def cards(self, ids: Iterable[str]) -> list[Card]:
        """The published ones among `ids`, in that order."""
        with self._store.read() as connection:
            return read_cards(connection, ids)

    def translations(self, article: Article) -> list[Article]:
        """Its relatives in any state, drafts included."""
        others = select(articles.c.id).where(articles.c.family == article.family, articles.c.id != article.id)
        with self._store.read() as connection:
            return list(read_articles(connection, connection.scalars(others).all()).values())

    def path_owner(self, path: str) -> str | None:
        """The id of the article, in any state, that has this path."""
        query = select(articles.c.id).where(articles.c.path_key == path_key(path))
        with self._store.read() as connection:
            return connection.execute(query).scalar()

    def path_from_title(self, title: str, id: str) -> str:
        """`/ni-hao/` for 你好, or `/ni-hao-2/` if that is in use. A title of signs alone gives ""."""
        name = slug(title[: limits.TITLE_CHARS])
        paths = (f"/{name}/" if number == 1 else f"/{name}-{number}/" for number in count(1))
        return name and next(path for path in paths if self._is_free(path, id))

    def _is_free(self, path: str, id: str) -> bool:
        redirect = Redirects(self._store).get(path)
        return (
            self.path_owner(path) in (None, id)
            and (not redirect or redirect.article_id == id)
            and not is_own_page(path, self._site.current.languages)
        )

    def preview(self, given: ArticleInput, id: str | None = None) -> Article:
        """The article that saving would give, with nothing saved."""
        checked = self._writer.check(Write(input=given, id=id))
        return assemble(_only(self._writer.prepare([checked], render_each)))

    def save(
        self,
        given: ArticleInput,
        id: str | None = None,
        expected_version: int | None = None,
        *,
        also: Callable[[Transaction, Article], None] | None = None,
    ) -> Article:
        """Create or replace one. With `expected_version`, a change made meanwhile is a Conflict."""
        write = Write(input=given, id=id, expected_version=expected_version, also=also)
        return _only(self.save_many([write])).article

    def save_many(
        self, writes: Sequence[Write], *, dry_run: bool = False, render_each: RenderEach = render_each
    ) -> list[Saved | InkseekError]:
        """A result for each write, all in one transaction: give a few hundred at a time."""
        checked = [self._attempt(write) for write in writes]
        prepared = _advance(checked, lambda batch: self._writer.prepare(batch, render_each))
        return _advance(prepared, _as_if_saved if dry_run else self._writer.commit)

    def _attempt(self, write: Write) -> Checked | InkseekError:
        try:
            # An import may bring a translation before its original.
            if (original := write.input.translation_of) and not write.origin and not self.find([original]):
                stored = self.find([write.id or ""]).get(write.id or "")
                if not stored or stored.translation_of != original:
                    raise BadInput(f"translation_of names {original[:50]!r}, which is no article")
            return self._writer.check(write)
        except InkseekError as error:
            if error.status >= 500:
                raise
            return error

    def set_status(self, id: str, status: Status) -> Article:
        article = self.get(id)
        return self.save(msgspec.structs.replace(article.as_input(), status=status), id, article.version)

    def delete(self, *ids: str) -> int:
        """Remove for good, with revisions and redirects. Gives the number that existed."""
        deleted = 0
        with self._store.write(lock=ARTICLES) as transaction:
            for batch in batched(filter(ID.fullmatch, ids)):
                remove = articles.delete().where(articles.c.id.in_(batch)).returning(articles.c.id)
                for id in transaction.execute(remove).scalars().all():
                    transaction.log(ARTICLES, id)
                    deleted += 1
        return deleted

    def render_outdated(self) -> None:
        """Render again a few of the articles that an older release rendered. Their version stays."""
        with self._store.read() as connection:
            outdated = read_articles(connection, connection.scalars(OUTDATED).all())
        renderings, deadline = {}, time.monotonic() + RENDERING_SECONDS
        for article in outdated.values():
            renderings[article.id] = self._writer.render_again(article)
            if time.monotonic() > deadline:
                break
        if renderings:
            with self._store.write(lock=ARTICLES) as transaction:
                for article in read_articles(transaction.connection, renderings).values():
                    if article.version == outdated[article.id].version:
                        write_articles(transaction, [with_rendering(article, renderings[article.id])])
                        transaction.log(ARTICLES, article.id)

    def publish_due(self) -> None:
        """Publish the scheduled articles whose time has come. Their text and version stay as they are."""
        now = datetime.now(UTC)
        due = DUE.where(articles.c.publish_at <= now)
        with self._store.read() as connection:
            if not connection.scalar(due):
                return
        with self._store.write(lock=ARTICLES) as transaction:
            found = read_articles(transaction.connection, transaction.execute(due).scalars().all())
            for article in found.values():
                article.state, article.was_public = state_of(article.status, article.publish_at, now), True
                transaction.log(ARTICLES, article.id)
            write_articles(transaction, list(found.values()))
            listed = {article.lang for article in found.values() if article.state == "published"}
            self._site.add_languages(transaction, listed)


def _advance(
    attempts: Sequence[T | InkseekError], step: Callable[[list[T]], Sequence[U | InkseekError]]
) -> list[U | InkseekError]:
    """Take those that have not failed through one more step, together. Each keeps its place."""
    passed = [each for each in attempts if not isinstance(each, InkseekError)]
    results = iter(step(passed) if passed else ())
    return [each if isinstance(each, InkseekError) else next(results) for each in attempts]


def _as_if_saved(batch: Sequence[Prepared]) -> list[Saved | InkseekError]:
    return [Saved(assemble(each), True, each.rendered.removed, each.rendered.warnings) for each in batch]


def _only(results: Sequence[T | InkseekError]) -> T:
    [result] = results
    if isinstance(result, InkseekError):
        raise result
    return result
