"""An article's approved comments in the order that readers see them, a page at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import ceil
from typing import Any, Protocol, TypeVar

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, select

from inkseek.comments.model import Comment
from inkseek.store import Store
from inkseek.store.database import record
from inkseek.store.tables.comments import comments

PAGE_SIZE = 50
DEEPEST_REPLY = 3  # deeper ones are indented no further
COMMENTS = select(*comments.c[Comment.__struct_fields__])


class Numbered(Protocol):
    @property
    def number(self) -> int: ...
    @property
    def reply_to(self) -> int | None: ...


T = TypeVar("T", bound=Numbered)


class Outline(Struct):
    """Enough of a comment to find its place."""

    number: int
    reply_to: int | None
    author: str


class Placed(Struct):
    comment: Comment
    depth: int
    parent: Outline | None  # the comment that it answers, if that is still shown


def threads(comments: Sequence[T]) -> Iterator[tuple[T, int]]:
    """Each comment after the one it answers, with its depth."""
    waiting = {comment.number for comment in comments}
    replies: dict[int | None, list[T]] = {}
    for comment in comments:
        replies.setdefault(comment.reply_to if comment.reply_to in waiting else None, []).append(comment)
    # The second round finds comments that answer each other in a circle.
    for start in (*replies.get(None, ()), *comments):
        stack = [(start, 0)]
        while stack:
            comment, depth = stack.pop()
            if comment.number in waiting:
                waiting.remove(comment.number)
                yield comment, min(depth, DEEPEST_REPLY)
                stack += [(reply, depth + 1) for reply in reversed(replies.get(comment.number, ()))]


def read_comments(connection: Connection, id: str, *conditions: ColumnElement[bool]) -> list[Comment]:
    query = COMMENTS.where(comments.c.article_id == id, *conditions).order_by(comments.c.number)
    return [record(row, Comment) for row in connection.execute(query)]


class ShownComments(Sequence[Comment]):
    """Oldest first. Texts are read only when asked for, so one page of many comments is quick."""

    def __init__(self, store: Store, id: str) -> None:
        self._store = store
        self._id = id

    def __len__(self) -> int:
        return len(self._outlines)

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    @property
    def pages(self) -> int:
        return ceil(len(self) / PAGE_SIZE)

    def page(self, number: int) -> list[Placed]:
        places = self._order[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        numbers = [outline.number for outline, _ in places]
        found = {each.number: each for each in self._read(comments.c.number.in_(numbers))} if places else {}
        return [
            Placed(found[outline.number], depth, self._outlines.get(outline.reply_to))
            for outline, depth in places
            if outline.number in found
        ]

    def page_of(self, number: int) -> int | None:
        places = (place for place, (outline, _) in enumerate(self._order) if outline.number == number)
        return next((place // PAGE_SIZE + 1 for place in places), None)

    def find(self, number: int | None) -> Comment | None:
        return next(iter(self._read(comments.c.number == number)), None) if number in self._outlines else None

    @cached_property
    def _outlines(self) -> dict[int | None, Outline]:
        # The state is checked afterwards: as a condition, it would make SQLite choose a slower index.
        query = select(*comments.c["state", "number", "reply_to", "author"]).filter_by(article_id=self._id)
        with self._store.read() as connection:
            rows = connection.execute(query.order_by(comments.c.number)).all()
        return {
            number: Outline(number, reply_to, author)
            for state, number, reply_to, author in rows
            if state == "approved"
        }

    @cached_property
    def _order(self) -> list[tuple[Outline, int]]:
        return list(threads(list(self._outlines.values())))

    @cached_property
    def _all(self) -> list[Comment]:
        return self._read()

    def _read(self, *conditions: ColumnElement[bool]) -> list[Comment]:
        with self._store.read() as connection:
            found = read_comments(connection, self._id, *conditions)
        return [comment for comment in found if comment.state == "approved"]
