"""The moderator's list: comments in any state, the newest first."""

import re

from msgspec import Struct
from sqlalchemy import ColumnElement, Select, func, or_, select

from inkseek.comments.model import Comment
from inkseek.comments.threads import COMMENTS, read_comments
from inkseek.store import Store
from inkseek.store.database import record
from inkseek.store.tables.comments import comments

NEWEST = (comments.c.written_at.desc().nulls_last(), comments.c.article_id, comments.c.number.desc())


class Queued(Struct):
    article_id: str
    comment: Comment
    parent: Comment | None = None  # the one that it answers


class ModerationQueue:
    def __init__(self, store: Store, among: Select[str] | list[str] | None = None) -> None:
        """`among` has the ids of the articles whose comments are listed. None is all."""
        self._store = store
        self._among = [] if among is None else [comments.c.article_id.in_(among)]

    def counts(self) -> dict[str, int]:
        query = select(comments.c.state, func.count()).where(*self._among).group_by(comments.c.state)
        with self._store.read() as connection:
            return dict(connection.execute(query).all())

    def newest(self, state: str, text: str = "", *, limit: int, offset: int = 0) -> list[Queued]:
        """Those that hold every word of `text`."""
        # A regular expression, because SQLite's LIKE knows the capitals of ASCII alone.
        words = [
            or_(*(part.regexp_match(f"(?i){re.escape(word)}") for part in comments.c["author", "html"]))
            for word in text.split()
        ]
        return self._read(comments.c.state == state, *words, limit=limit, offset=offset)

    def find(self, id: str, number: int) -> Queued | None:
        this = comments.c.article_id == id, comments.c.number == number, comments.c.state != "deleted"
        return next(iter(self._read(*this, limit=1)), None)

    def _read(self, *conditions: ColumnElement[bool], limit: int, offset: int = 0) -> list[Queued]:
        query = COMMENTS.add_columns(comments.c.article_id).where(*self._among, *conditions)
        with self._store.read() as connection:
            rows = connection.execute(query.order_by(*NEWEST).limit(limit).offset(offset)).all()
            found = [Queued(row.article_id, record(row, Comment)) for row in rows]
            for each in found:
                if (number := each.comment.reply_to) is not None:
                    parents = read_comments(connection, each.article_id, comments.c.number == number)
                    each.parent = next((parent for parent in parents if parent.state != "deleted"), None)
        return found
