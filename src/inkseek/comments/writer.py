"""The ways that comments change: a reader writes one, and a user of the admin answers or moderates.

They take the articles' lock, as an import does, which writes comments together with their article.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

import msgspec
from sqlalchemy import Connection, delete, func, select, update

from inkseek import limits
from inkseek.articles.model import PUBLIC
from inkseek.articles.site import Site
from inkseek.comments.discussions import Discussions, note_change
from inkseek.comments.model import Comment, CommentInput, Reference, State
from inkseek.comments.notices import NO_SUBSCRIPTION, Notices
from inkseek.comments.text import clean, clean_text, to_html
from inkseek.comments.threads import ShownComments, read_comments
from inkseek.errors import Conflict, Forbidden, NotFound
from inkseek.messages import Message
from inkseek.schema.definition import ARTICLES
from inkseek.store import Store, Transaction
from inkseek.store.database import batched
from inkseek.store.tables.articles import articles
from inkseek.store.tables.comments import comments, discussions, outbox

ERASED = {"state": "deleted", "author": "", "html": "", "body": ""} | NO_SUBSCRIPTION


class Comments:
    def __init__(self, store: Store, site: Site, discussions: Discussions, notices: Notices) -> None:
        self._store = store
        self._site = site
        self._discussions = discussions
        self._notices = notices

    def shown(self, id: str) -> ShownComments:
        return ShownComments(self._store, id)

    def submit(
        self, id: str, typed: CommentInput, before_saving: Callable[[], None] = lambda: None
    ) -> Comment:
        """A reader's comment. If the same is sent again, the first is given back.

        `before_saving` may refuse it, as a rate limit does. It is not called for a mistake in the form.
        """
        given = clean(typed)
        comment = _new(given.name, given.text, given.reply_to)
        comment.state = "approved" if self._site.current.comments == "open" else "pending"
        before_saving()
        with self._store.write(lock=ARTICLES) as transaction:
            connection = transaction.connection
            state, kind = _article(connection, id)
            if state not in PUBLIC or not self._discussions.takes_comments(id, kind):
                raise Forbidden(Message("Comments are closed."))
            same = comments.c.author == given.name, comments.c.body == given.text, ~comments.c.by_author
            if earlier := read_comments(connection, id, *same, comments.c.reply_to == given.reply_to):
                if given.email and _may_gain_address(connection, id, earlier[0].number):
                    self._notices.ask_to_confirm(transaction, id, earlier[0].number, given.email)
                return earlier[0]
            _check_parent(connection, id, given.reply_to, among=("approved",))
            _check_room(connection, id, comment.state)
            self._add(transaction, id, comment)
            self._notices.tell_owner(transaction, id, comment)
            if given.email:
                self._notices.ask_to_confirm(transaction, id, comment.number, given.email)
        return comment

    def answer(self, id: str, name: str, text: str, reply_to: int | None = None) -> Comment:
        """A comment by a user of the admin. Answering a comment approves it."""
        comment = _new(name, clean_text(text), reply_to)
        comment.by_author = True
        with self._store.write(lock=ARTICLES) as transaction:
            _article(transaction.connection, id)
            _check_parent(transaction.connection, id, reply_to, among=("approved", "pending", "spam"))
            if reply_to is not None:
                self._moderate(transaction, id, [reply_to], "approved")
            self._add(transaction, id, comment)
        return comment

    def moderate(self, chosen: Sequence[Reference], state: State) -> int:
        """Gives the number of comments that changed."""
        by_article = defaultdict(list)
        for id, number in chosen:
            by_article[id].append(number)
        with self._store.write(lock=ARTICLES) as transaction:
            return sum(
                self._moderate(transaction, id, batch, state)
                for id, numbers in by_article.items()
                for batch in batched(numbers)
            )

    def set_open(self, id: str, is_open: bool) -> None:
        with self._store.write(lock=ARTICLES) as transaction:
            _article(transaction.connection, id)
            note_change(transaction, id, is_open=is_open)

    def _add(self, transaction: Transaction, id: str, comment: Comment) -> None:
        comment.number = last_number(transaction.connection, id) + 1
        is_shown = comment.state == "approved"
        row = msgspec.structs.asdict(comment) | {"article_id": id, "was_shown": is_shown}
        transaction.insert(comments, [row])
        transaction.upsert(discussions, [{"article_id": id, "last_number": comment.number}])
        if is_shown:
            note_change(transaction, id)
            self._notices.tell_of_reply(transaction, id, comment)

    def _moderate(self, transaction: Transaction, id: str, numbers: list[int], state: State) -> int:
        found = read_comments(transaction.connection, id, comments.c.number.in_(numbers))
        changing = [comment for comment in found if comment.state not in (state, "deleted")]
        numbers = [comment.number for comment in changing]
        these = (comments.c.article_id == id) & comments.c.number.in_(numbers)
        if state == "approved":
            for comment in read_comments(transaction.connection, id, these, ~comments.c.was_shown):
                self._notices.tell_of_reply(transaction, id, comment)
            transaction.execute(update(comments).where(these).values(state=state, was_shown=True))
        else:
            transaction.execute(delete(outbox).where(outbox.c.article_id == id, outbox.c.number.in_(numbers)))
            values = ERASED if state == "deleted" else {"state": state}
            transaction.execute(update(comments).where(these).values(values))
            if state == "deleted":
                transaction.execute(delete(comments).where(these, comments.c.import_key.is_(None)))
        if any("approved" in (state, comment.state) for comment in changing):
            note_change(transaction, id)
        return len(changing)


def last_number(connection: Connection, id: str) -> int:
    given = connection.scalar(select(discussions.c.last_number).filter_by(article_id=id))
    stored = connection.scalar(select(func.max(comments.c.number)).filter_by(article_id=id))
    return max(given or 0, stored or 0)


def _new(name: str, text: str, reply_to: int | None) -> Comment:
    now = datetime.now(UTC)
    return Comment(number=0, reply_to=reply_to, author=name, written_at=now, html=to_html(text), body=text)


def _article(connection: Connection, id: str) -> tuple[str, str]:
    if row := connection.execute(select(articles.c.state, articles.c.kind).filter_by(id=id)).first():
        return row.state, row.kind
    raise NotFound(Message("This article is no longer here."))


def _may_gain_address(connection: Connection, id: str, number: int) -> bool:
    """Its writer may go back to add one. The limit on mails to an address counts only a day's comments."""
    is_recent = comments.c.written_at > datetime.now(UTC) - timedelta(hours=1)
    return bool(
        read_comments(connection, id, comments.c.number == number, comments.c.email.is_(None), is_recent)
    )


def _check_parent(connection: Connection, id: str, number: int | None, among: Sequence[State]) -> None:
    state = select(comments.c.state).filter_by(article_id=id, number=number)
    if number is not None and connection.scalar(state) not in among:
        raise Conflict(Message("The comment that you are answering has been removed."))


def _check_room(connection: Connection, id: str, state: State) -> None:
    query = select(comments.c.state, func.count()).filter_by(article_id=id).group_by(comments.c.state)
    counts = dict(connection.execute(query).all())
    if counts.get("approved", 0) >= limits.COMMENT_COUNT:
        raise Forbidden(Message("An article may have {most:,} comments.", most=limits.COMMENT_COUNT))
    if state == "pending" and counts.get("pending", 0) >= limits.WAITING_COMMENTS:
        raise Forbidden(Message("Too many comments are waiting for approval here. Please try again later."))
