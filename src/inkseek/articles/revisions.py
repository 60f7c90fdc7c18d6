"""An article's history, which keeps one rule: any text that the editor has called saved can be got back.

Every write from the editor calls `record_save` in its own transaction, so the text is in the history before
the editor hears that it is saved. A save leaves the history only if the next one holds all of it.

The history grows with what is typed, not with the article's length times the number of saves: the newest
save is stored whole, and each older one as its difference from the next. Texts that came from the API or an
import are stored whole when they are replaced, and only the latest `KEPT_FROM_ELSEWHERE` stay.
"""

import time
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, delete, false, select, union_all

from inkseek.articles.model import Article, ArticleInput
from inkseek.errors import NotFound
from inkseek.messages import Message
from inkseek.store import Store, Transaction, deltas
from inkseek.store.tables.articles import articles
from inkseek.store.tables.editing import editor_saves, revisions, working_drafts

KEPT_FROM_ELSEWHERE = 200
CHECKPOINT_SECONDS = 300  # steady typing leaves one listed revision in this time
TYPO_CHARS = 4  # an automatic save is minor if the next one replaces no more than this

# A revision has its article's status, or one of these.
UNPUBLISHED = "unpublished"  # it was a working draft
DISCARDED = "discarded"  # it lost a conflict


class Basis(Struct, frozen=True):
    """What an editor's tab last saw. A save on any other basis would overwrite somebody's work."""

    version: int = 0  # of the article; 0 before its first save
    stamp: str = ""  # of the working draft, if there was one
    tab: str = ""  # names the tab, so that it can recognise a save whose reply it never got
    sequence: int = 0  # counts the tab's requests, so that a late one cannot undo a newer one

    def is_same_text(self, other: "Basis") -> bool:
        return (self.version, self.stamp) == (other.version, other.stamp)


class Revision(Struct, frozen=True):
    version: int
    saved_at: datetime
    status: str
    minor: bool  # it differs from the next by a typo, so the History page folds it away


def record_save(
    tx: Transaction, id: str, content: ArticleInput, status: str, outcome: Basis, automatic: bool = False
) -> None:
    """Add a text to the history. `outcome` is the basis that the editor is about to be given."""
    own = editor_saves.c.article_id == id
    latest = tx.execute(
        select(editor_saves).where(own).order_by(editor_saves.c.version.desc()).limit(2)
    ).all()
    text = msgspec.json.encode(content)
    # Versions are moments, and the chain of differences needs them to rise even if the clock does not.
    is_article = status not in (UNPUBLISHED, DISCARDED)
    version = outcome.version if is_article else max(time.time_ns() // 1000, outcome.version + 1)
    new = {
        "article_id": id,
        "version": max(version, latest[0].version + 1) if latest else version,
        "saved_at": datetime.now(UTC),
        "status": status,
        "minor": automatic,
        "article_version": outcome.version,
        "stamp": outcome.stamp,
        "tab": outcome.tab,
        "sequence": outcome.sequence,
        "delta": deltas.encode(text),
    }
    rows = [new]
    if latest:
        last, last_text = latest[0], deltas.decode(latest[0].delta)
        removed = _removed_chars(msgspec.json.decode(last_text, type=ArticleInput), content)
        is_repeat = last_text == text and last.status == status
        is_followed = automatic and _is_same_run(last, new)
        if is_repeat:
            new |= {"saved_at": last.saved_at, "minor": automatic and last.minor}
        if is_repeat or (is_followed and not removed):
            tx.execute(delete(editor_saves).where(own, editor_saves.c.version == last.version))
            rows += [
                row._asdict() | {"delta": deltas.encode(deltas.decode(row.delta, last_text), text)}
                for row in latest[1:]
            ]
        else:
            minor = is_followed and removed <= TYPO_CHARS
            rows.append(last._asdict() | {"delta": deltas.encode(last_text, text), "minor": minor})
    tx.upsert(editor_saves, rows)


def last_save_of(connection: Connection, id: str, tab: str) -> Basis | None:
    """The basis that this tab was last given, whether or not the reply reached it."""
    query = select(*editor_saves.c["article_version", "stamp", "tab", "sequence"])
    query = query.filter_by(article_id=id, tab=tab).order_by(editor_saves.c.version.desc()).limit(1)
    row = connection.execute(query).first() if tab else None
    return Basis(*row) if row else None


def record(tx: Transaction, old: Article) -> None:
    """Keep an article's text as it is replaced, unless the editor saved it and so has kept it already."""
    saved = select(editor_saves.c.version).filter_by(article_id=old.id, article_version=old.version, stamp="")
    if tx.execute(saved.where(editor_saves.c.version >= old.version).limit(1)).first():
        return
    row = {"article_id": old.id, "version": old.version, "saved_at": old.updated_at, "status": old.status}
    tx.upsert(revisions, [row | {"content": msgspec.to_builtins(old.as_input())}])
    own = revisions.c.article_id == old.id
    newest_first = select(revisions.c.version).where(own).order_by(revisions.c.version.desc())
    too_old = newest_first.offset(KEPT_FROM_ELSEWHERE).limit(1).scalar_subquery()
    tx.execute(delete(revisions).where(own, revisions.c.version <= too_old))


class Revisions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, id: str, limit: int | None = None, offset: int = 0) -> list[Revision]:
        """The newest first, without the texts that the article and its working draft have now."""
        saves = editor_saves.c
        version_now = select(articles.c.version).filter_by(id=id).scalar_subquery()
        stamp_now = select(working_drafts.c.stamp).filter_by(article_id=id)
        is_current = (saves.article_version == version_now) & (
            (saves.stamp == "") | saves.stamp.in_(stamp_now)
        )
        query = union_all(
            select(*saves["version", "saved_at", "status", "minor"]).where(
                saves.article_id == id, ~is_current
            ),
            select(*revisions.c["version", "saved_at", "status"], false()).where(
                revisions.c.article_id == id
            ),
        )
        query = query.order_by(query.selected_columns.version.desc()).limit(limit).offset(offset)
        with self._store.read() as connection:
            return [Revision(*row) for row in connection.execute(query)]

    def content(self, id: str, version: int) -> ArticleInput:
        if 0 < version < 2**63:
            whole = select(revisions.c.content).filter_by(article_id=id, version=version)
            chain = select(*editor_saves.c["version", "delta"]).filter_by(article_id=id)
            chain = chain.where(editor_saves.c.version >= version).order_by(editor_saves.c.version.desc())
            with self._store.read() as connection:
                if content := connection.scalar(whole):
                    return msgspec.convert(content, ArticleInput)
                saves = connection.execute(chain).all()
            if saves and saves[-1].version == version:
                text = b""
                for save in saves:
                    text = deltas.decode(save.delta, text)
                return msgspec.json.decode(text, type=ArticleInput)
        raise NotFound(Message("There is no such revision."))


def _is_same_run(last: Row[*tuple[Any, ...]], new: dict[str, Any]) -> bool:
    """Whether `last` was an automatic save by the same tab, with no checkpoint due since."""
    periods = {moment.timestamp() // CHECKPOINT_SECONDS for moment in (last.saved_at, new["saved_at"])}
    return bool(last.minor) and (last.tab, last.status) == (new["tab"], new["status"]) and len(periods) == 1


def _removed_chars(old: ArticleInput, new: ArticleInput) -> int:
    """At most this much of `old` is missing from `new`. It is 0 if each field only grew, in one place."""
    from rapidfuzz.distance import Postfix, Prefix

    removed = 0
    for fields in zip(msgspec.structs.astuple(old), msgspec.structs.astuple(new), strict=True):
        before, after = map(str, fields)
        start = Prefix.similarity(before, after)
        removed += len(before) - start - Postfix.similarity(before[start:], after[start:])
    return removed
