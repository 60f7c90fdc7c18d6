"""Who gets mail about a comment, and what it says. Mail is queued in the comment's own transaction."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from msgspec import Struct
from sqlalchemy import delete, func, select, update

from inkseek import limits
from inkseek.articles.model import PUBLIC
from inkseek.articles.site import Site
from inkseek.comments.addresses import comment_url, mail_url
from inkseek.comments.model import Comment
from inkseek.comments.outbox import enqueue
from inkseek.mail import MailSettings, read_settings
from inkseek.markup.plain_text import text_of
from inkseek.messages import Message
from inkseek.store import Store, Transaction
from inkseek.store.tables.articles import articles
from inkseek.store.tables.comments import comments, outbox

NO_SUBSCRIPTION = {"email": None, "mail_token": None, "is_confirmed": False}
ARTICLE = select(*articles.c["title", "lang", "state"])


class Subscription(Struct):
    """A writer's wish to hear of the replies to one comment."""

    article_id: str
    number: int
    lang: str
    is_confirmed: bool


class Notices:
    def __init__(self, store: Store, site: Site) -> None:
        # From a message and a language to its text. The site, which has the catalogues, replaces it.
        self.translate: Callable[[str, str], str] = lambda message, _lang: message
        self._store = store
        self._site = site

    def tell_owner(self, transaction: Transaction, id: str, comment: Comment) -> None:
        settings = read_settings(transaction.connection)
        if not (settings.host and settings.owner):
            return
        title = transaction.execute(ARTICLE.filter_by(id=id)).one().title
        link = f"{self._base(settings)}/admin/articles/{id}/comments?state={comment.state}"
        parts = (
            Message("New comment on “{title}”", title=title),
            Message("{name} wrote:", name=comment.author),
            _quoted(comment),
            Message("It waits for your approval: {link}", link=link)
            if comment.state == "pending"
            else Message("It is on the site. To answer or remove it: {link}", link=link),
        )
        lang = self._site.current.default_language
        enqueue(transaction, (id, comment.number), settings.owner, *self._worded(lang, *parts))

    def ask_to_confirm(self, transaction: Transaction, id: str, number: int, email: str) -> None:
        """Anyone can type anyone's address. So this mail holds none of their words, and is not sent often."""
        settings = read_settings(transaction.connection)
        unanswered = select(func.count()).where(
            comments.c.email == email,
            ~comments.c.is_confirmed,
            comments.c.written_at > datetime.now(UTC) - timedelta(days=1),
        )
        if not settings.host or transaction.execute(unanswered).scalar_one() >= limits.CONFIRMATIONS_PER_DAY:
            return
        token = secrets.token_urlsafe(18)
        this = update(comments).filter_by(article_id=id, number=number)
        transaction.execute(this.values(email=email, mail_token=token))
        title, lang, _ = transaction.execute(ARTICLE.filter_by(id=id)).one()
        parts = (
            Message("Confirm that you want to hear of replies"),
            Message("This address was given with a comment on “{title}”.", title=title),
            Message(
                "To hear of replies to it: {link}", link=self._base(settings) + mail_url(token, "confirm")
            ),
            Message("If that was not you, do nothing. You will get no mail about replies."),
        )
        enqueue(transaction, (id, number), email, *self._worded(lang, *parts))

    def tell_of_reply(self, transaction: Transaction, id: str, reply: Comment) -> None:
        subscriber = select(comments.c.email, comments.c.mail_token).filter_by(
            article_id=id, number=reply.reply_to, is_confirmed=True
        )
        if reply.reply_to is None or not (found := transaction.execute(subscriber).first()):
            return
        settings = read_settings(transaction.connection)
        title, lang, state = transaction.execute(ARTICLE.filter_by(id=id)).one()
        if not settings.host or state not in PUBLIC:
            return
        base = self._base(settings)
        stop_url = base + mail_url(found.mail_token, "stop")
        parts = (
            Message("A reply to your comment on “{title}”", title=title),
            Message("{name} (author) wrote:", name=reply.author)
            if reply.by_author
            else Message("A reader who signs as {name} wrote:", name=reply.author),
            _quoted(reply),
            Message("To read it on the site: {link}", link=base + comment_url(id, reply.number)),
            Message("To stop these mails: {link}", link=stop_url),
        )
        enqueue(transaction, (id, reply.number), found.email, *self._worded(lang, *parts), stop_url)

    def subscription(self, token: str) -> Subscription | None:
        query = select(comments.c.article_id, comments.c.number, articles.c.lang, comments.c.is_confirmed)
        with self._store.read() as connection:
            row = connection.execute(query.join(articles).where(comments.c.mail_token == token)).first()
        return Subscription(*row) if row else None

    def confirm(self, token: str) -> None:
        """For that one comment: the same address under another proves nothing."""
        with self._store.write() as transaction:
            transaction.execute(update(comments).filter_by(mail_token=token).values(is_confirmed=True))

    def stop(self, token: str) -> None:
        """Forget the address, under all its comments."""
        with self._store.write() as transaction:
            if email := transaction.execute(select(comments.c.email).filter_by(mail_token=token)).scalar():
                transaction.execute(update(comments).filter_by(email=email).values(NO_SUBSCRIPTION))
                transaction.execute(
                    delete(outbox).where(outbox.c.recipient == email, outbox.c.stop_url != "")
                )

    def _base(self, settings: MailSettings) -> str:
        """Never the request's host, which a stranger may choose."""
        return self._site.current.base_url or settings.site_url

    def _worded(self, lang: str, *parts: str) -> tuple[str, str]:
        subject, *paragraphs = (self.translate(part, lang) for part in parts)
        return subject, "\n\n".join(paragraphs)


def _quoted(comment: Comment) -> str:
    return "\n".join(f"> {line}" for line in (comment.body or text_of(comment.html)).splitlines())
