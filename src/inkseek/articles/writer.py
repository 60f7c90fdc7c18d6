"""The one way that articles change. The editor, the API and the importers all come through here."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import select

from inkseek.articles import revisions, urls
from inkseek.articles.families import FamilyLanguages
from inkseek.articles.model import PUBLIC, Article, ArticleInput, new_id, state_of
from inkseek.articles.redirects import put_redirects
from inkseek.articles.rows import read_articles, write_articles
from inkseek.articles.site import Site
from inkseek.articles.validation import check_id, clean
from inkseek.errors import BadInput, Conflict, InkseekError, TooLarge
from inkseek.markup import Rendered, render
from inkseek.markup.batches import RenderEach
from inkseek.markup.rendering import MARKUP_VERSION, with_pictures
from inkseek.media import Media
from inkseek.messages import Message
from inkseek.schema.definition import ARTICLES
from inkseek.store import Store, Transaction
from inkseek.store.database import batched
from inkseek.store.tables.articles import articles, origins


class Write(Struct, kw_only=True):
    input: ArticleInput
    id: str | None = None  # a new one when empty
    expected_version: int | None = None  # 0 expects no article with this id yet
    also: Callable[[Transaction, Article], None] | None = None  # writes more, in the same transaction

    # What an import brings along
    origin: str = ""  # names the post in its source, the same each time
    fingerprint: str = ""  # changes when the source does
    aliases: Sequence[str] = ()  # decoded paths, or "/?p=4"
    views: int = 0
    updated_at: datetime | None = None


class Saved(Struct):
    article: Article
    created: bool
    removed: list[str]  # what the sanitiser took out
    warnings: list[Message]  # the formulas and diagrams that could not be drawn


class Checked(Struct):
    write: Write
    id: str
    input: ArticleInput


class Prepared(Checked):
    rendered: Rendered


class ArticleWriter:
    def __init__(self, store: Store, site: Site, media: Media) -> None:
        self._store = store
        self._site = site
        self._media = media

    def check(self, write: Write) -> Checked:
        id = new_id() if write.id is None else check_id(write.id)
        site = self._site.current
        given = clean(write.input, site.default_language)
        if given.path and urls.is_reserved(given.path, (*site.languages, given.lang)):
            raise Conflict(
                Message("The address {path} is one of Inkseek's own; choose another", path=given.path)
            )
        if given.translation_of == id:
            raise BadInput("An article cannot be a translation of itself")
        return Checked(write, id, given)

    def prepare(self, batch: Sequence[Checked], render_each: RenderEach) -> list[Prepared | InkseekError]:
        """The slow work, done before the store is locked."""
        texts = render_each([(each.input.body, each.input.title, each.input.lang) for each in batch])
        return [
            text
            if isinstance(text, InkseekError)
            else Prepared(**msgspec.structs.asdict(each), rendered=with_pictures(text, self._media.describe))
            for each, text in zip(batch, texts, strict=True)
        ]

    def render_again(self, article: Article) -> Rendered | None:
        """None if the text is past a limit that was set after it was saved."""
        try:
            return render(article.body, images=self._media.describe, title=article.title, lang=article.lang)
        except TooLarge:
            return None

    def commit(self, batch: Sequence[Prepared]) -> list[Saved | InkseekError]:
        """One transaction, in which each article is saved or refused by itself."""
        with self._store.write(lock=ARTICLES) as transaction:
            ids = {id for each in batch for id in (each.id, each.input.translation_of) if id}
            known = read_articles(transaction.connection, ids)
            owners = _path_owners(transaction, batch)
            languages = FamilyLanguages(
                transaction.connection, ids | {each.family for each in known.values()}
            )
            results: list[Saved | InkseekError] = []
            accepted: list[tuple[Prepared, Article | None, Article]] = []
            for each in batch:
                old = known.get(each.id)
                if refusal := _refusal(each, old, owners):
                    results.append(refusal)
                    continue
                new = assemble(each, old, known.get(each.input.translation_of or ""))
                # An import keeps what the old site had, since a refusal would lose a post.
                if not each.write.origin and (refusal := languages.refusal(old, new)):
                    results.append(refusal)
                    continue
                known[each.id] = new
                languages.record(old, new)
                if new.path:
                    owners[urls.path_key(new.path)] = new.id
                accepted.append((each, old, new))
                results.append(Saved(new, old is None, each.rendered.removed, each.rendered.warnings))
            if accepted:
                self._put(transaction, accepted)
        return results

    def _put(
        self, transaction: Transaction, accepted: list[tuple[Prepared, Article | None, Article]]
    ) -> None:
        latest = {new.id: new for _, _, new in accepted}
        write_articles(transaction, list(latest.values()))
        aliases: dict[str, str] = {}
        imported = {}
        for each, old, new in accepted:
            aliases |= dict.fromkeys(each.write.aliases, new.id)
            if origin := each.write.origin:
                imported[origin] = {
                    "origin": origin,
                    "article_id": new.id,
                    "fingerprint": each.write.fingerprint,
                    "version": new.version,
                }
            if old:
                revisions.record(transaction, old)
                if old.was_public and old.path and old.path != new.path:
                    aliases[old.path] = new.id
                if old.family == old.id != new.family:
                    _move_family(transaction, old.family, new.family)
            if each.write.also:
                each.write.also(transaction, new)
        put_redirects(transaction, to_articles=aliases)
        transaction.upsert(origins, list(imported.values()))
        self._site.add_languages(
            transaction, {new.lang for new in latest.values() if new.state == "published"}
        )
        transaction.log(ARTICLES, *latest)


def assemble(prepared: Prepared, old: Article | None = None, original: Article | None = None) -> Article:
    given, rendered, now = prepared.input, prepared.rendered, datetime.now(UTC)
    publish_at = given.publish_at
    if not publish_at and old and old.was_public and old.publish_at and old.publish_at <= now:
        publish_at = old.publish_at
    if not publish_at and given.status in PUBLIC:
        publish_at = now
    state = state_of(given.status, publish_at, now)
    revised_at = now if old and _is_revision(prepared, old) else given.revised_at
    return Article(
        **msgspec.structs.asdict(
            msgspec.structs.replace(given, publish_at=publish_at, revised_at=revised_at)
        ),
        id=prepared.id,
        # Caches are keyed by version, and the clock repeats none after a delete or a restore.
        version=max(time.time_ns() // 1000, old.version + 1 if old else 0),
        state=state,
        family=original.family if original else given.translation_of or prepared.id,
        was_public=state in PUBLIC or bool(old and old.was_public),
        updated_at=prepared.write.updated_at or now,
        views=old.views if old else prepared.write.views,
        markup_version=MARKUP_VERSION,
        **_rendered_fields(given, rendered),
    )


def with_rendering(article: Article, rendered: Rendered | None) -> Article:
    fields = _rendered_fields(article, rendered) if rendered else {}
    return msgspec.structs.replace(article, markup_version=MARKUP_VERSION, **fields)


def _rendered_fields(given: ArticleInput, rendered: Rendered) -> dict[str, Any]:
    return {
        "intro": given.summary or rendered.intro,
        "picture": given.cover or rendered.first_image or "",
        "html": rendered.html,
        "toc": rendered.toc,
        "text": rendered.text,
        "minutes": rendered.minutes,
    }


def _is_revision(prepared: Prepared, old: Article) -> bool:
    """Whether a text that readers know has changed, with no date given for that. An import gives its own."""
    given = prepared.input
    undated = given.revised_at in (None, old.revised_at) and not prepared.write.origin
    return undated and old.state in PUBLIC and given.body != old.body


def _refusal(prepared: Prepared, old: Article | None, owners: dict[str, str]) -> Conflict | None:
    expected, path = prepared.write.expected_version, prepared.input.path
    if expected is not None and expected != (old.version if old else 0):
        happened = "exists already" if not expected else "was changed meanwhile" if old else "was deleted"
        return Conflict(f"The article {prepared.id} {happened}")
    if path and (owner := owners.get(urls.path_key(path), prepared.id)) != prepared.id:
        return Conflict(Message("The address {path} belongs to the article {id}", path=path, id=owner))
    return None


def _path_owners(transaction: Transaction, batch: Sequence[Prepared]) -> dict[str, str]:
    query = select(articles.c.path_key, articles.c.id)
    return {
        key: id
        for keys in batched(urls.path_key(each.input.path) for each in batch if each.input.path)
        for key, id in transaction.execute(query.where(articles.c.path_key.in_(keys)))
    }


def _move_family(transaction: Transaction, old: str, new: str) -> None:
    """An original that becomes a translation takes its own translations along."""
    move = articles.update().where(articles.c.family == old).values(family=new).returning(articles.c.id)
    for id in transaction.execute(move).scalars().all():
        transaction.log(ARTICLES, id)
