"""A comment, as readers, the admin and exports get it. Its writer's e-mail address is no part of it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

# An imported comment that was deleted leaves an empty row, so that importing again does not bring it back.
State = Literal["pending", "approved", "spam", "deleted"]
Reference = tuple[str, int]  # an article's id, and a comment's number
HIGHEST_NUMBER = 999_999_999  # well within the integers of both databases


class Comment(Struct, kw_only=True):
    number: int  # within its article
    reply_to: int | None = None
    author: str
    written_at: datetime | None = None
    html: str
    body: str = ""  # the Markdown that was typed; a comment from another blog has none
    state: State = "approved"
    by_author: bool = False  # written by a user of the admin


class CommentInput(Struct, kw_only=True):
    """What someone typed."""

    name: str = ""
    text: str = ""
    email: str = ""  # asks for mail about replies
    reply_to: int | None = None
