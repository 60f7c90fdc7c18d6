"""Comments on their way in from an import, and out to an export."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import select, update

from inkseek.comments.discussions import note_change
from inkseek.comments.model import HIGHEST_NUMBER, Comment
from inkseek.comments.text import to_html
from inkseek.comments.threads import COMMENTS, read_comments
from inkseek.comments.writer import ERASED, last_number
from inkseek.markup import render
from inkseek.store import Store, Transaction
from inkseek.store.database import batched, record
from inkseek.store.tables import EPOCH, MICROSECOND
from inkseek.store.tables.comments import comments, discussions


def exported(store: Store, id: str) -> tuple[list[Comment], bool | None]:
    """An article's comments, and whether they are open, if anyone has chosen."""
    with store.read() as connection:
        is_open = connection.scalar(select(discussions.c.is_open).filter_by(article_id=id))
        return read_comments(connection, id, comments.c.state != "deleted"), is_open


def made_safe(comment: Comment) -> Comment:
    """One from another blog is cleaned as an article is, and so keeps its tables and pictures."""
    return replace(comment, html=to_html(comment.body) if comment.body else render(comment.html).html)


def merge(transaction: Transaction, id: str, given: Sequence[Comment], is_open: bool | None) -> None:
    """Bring an article's imported comments up to date. What was written or moderated here stays as it is."""
    query = COMMENTS.add_columns(comments.c.import_key).filter_by(article_id=id).order_by(comments.c.number)
    stored = transaction.execute(query).all()
    if not (stored or given or is_open is not None):
        return
    imported = {row.import_key: record(row, Comment) for row in stored if row.import_key}
    # These come back when a site imports its own export.
    own = _by_key([record(row, Comment) for row in stored if not row.import_key and row.state != "deleted"])
    incoming, known = _by_key(given), imported | own

    last = last_number(transaction.connection, id)
    numbers: dict[int | None, int] = {}  # from the source's to ours
    rows: list[dict[str, Any]] = []
    for key, comment in incoming.items():
        if key in known:
            number = known[key].number
        else:  # the source's number is kept where it is free, since links hold it
            number = last = comment.number if last < comment.number <= HIGHEST_NUMBER else last + 1
        numbers[comment.number] = number
        if key not in own and (key not in known or known[key].state != "deleted"):
            was_shown = comment.state == "approved"
            rows.append(
                asdict(comment)
                | {"article_id": id, "number": number, "import_key": key, "was_shown": was_shown}
            )
    for row in rows:
        row["reply_to"] = numbers.get(row["reply_to"])
    transaction.upsert(comments, rows, keep=["state", "was_shown"])

    # Without its key, one that the source has withdrawn can come again.
    gone = (each.number for key, each in imported.items() if key not in incoming and each.state != "deleted")
    for batch in batched(gone):
        these = update(comments).where(comments.c.article_id == id, comments.c.number.in_(batch))
        transaction.execute(these.values(ERASED | {"import_key": None}))
    chosen = transaction.execute(select(discussions.c.is_open).filter_by(article_id=id)).scalar()
    note_change(transaction, id, is_open=is_open if chosen is None else chosen)


def _by_key(comments: Sequence[Comment]) -> dict[str, Comment]:
    """A comment is known by its writer and its time. Its number in the source shifts when others go."""
    keyed: dict[str, Comment] = {}
    seen: Counter[str] = Counter()
    for comment in comments:
        microseconds = comment.written_at and (comment.written_at - EPOCH) // MICROSECOND
        digest = sha256(f"{microseconds} {comment.author}".encode()).hexdigest()[:20]
        seen[digest] += 1
        keyed[f"{digest} {seen[digest]}"] = comment
    return keyed
