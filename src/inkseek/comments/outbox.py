"""Mail waits in the store until the server takes it, so a failure costs neither the mail nor its comment."""

import secrets
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, select, update

from inkseek import limits
from inkseek.articles.site import Site
from inkseek.comments.model import Reference
from inkseek.mail import Mail, NotSent, connected, read_settings
from inkseek.store import Store, Transaction
from inkseek.store.database import record
from inkseek.store.tables.comments import outbox

BATCH = 20
SHORTEST_WAIT, LONGEST_WAIT = timedelta(seconds=5), timedelta(hours=1)


def enqueue(
    transaction: Transaction, about: Reference, recipient: str, subject: str, text: str, stop_url: str = ""
) -> None:
    now = datetime.now(UTC)
    mail = {"recipient": recipient, "subject": subject, "text": text, "stop_url": stop_url}
    progress = {"id": secrets.token_hex(12), "queued_at": now, "due_at": now, "failure": ""}
    transaction.insert(outbox, [{"article_id": about[0], "number": about[1]} | mail | progress])


class Outbox:
    def __init__(self, store: Store, site: Site) -> None:
        self._store = store
        self._site = site

    def send_due(self) -> None:
        """For one process of the site at a time."""
        due = select(outbox).where(outbox.c.due_at <= datetime.now(UTC)).order_by(outbox.c.due_at)
        with self._store.read() as connection:
            if not (mails := [record(row, Mail) for row in connection.execute(due.limit(BATCH))]):
                return
            settings = read_settings(connection)
        if not settings.host:  # the owner has turned mail off
            with self._store.write() as transaction:
                transaction.execute(delete(outbox))
            return
        site, failed = self._site.current, mails
        try:
            with connected(settings, site.title(site.default_language)) as send:
                for mail in mails:
                    failed = [mail]  # the others go on at the next turn, whatever is wrong with this one
                    send(mail)
                    with self._store.write() as transaction:
                        transaction.execute(delete(outbox).where(outbox.c.id == mail.id))
        except NotSent as error:
            self._postpone(failed, error.cause)
            raise

    def retry_now(self) -> None:
        with self._store.write() as transaction:
            transaction.execute(update(outbox).values(due_at=datetime.now(UTC)))

    def trouble(self) -> tuple[int, str]:
        """How many mails have failed and still wait, and the cause for the newest."""
        failures = select(outbox.c.failure).where(outbox.c.failure != "")
        with self._store.read() as connection:
            count = connection.scalar(select(func.count()).select_from(failures.subquery()))
            return count or 0, connection.scalar(failures.order_by(outbox.c.queued_at.desc()).limit(1)) or ""

    def _postpone(self, mails: list[Mail], cause: str) -> None:
        """Each waits as long again as it has waited, so the attempts thin out."""
        now = datetime.now(UTC)
        with self._store.write() as transaction:
            for mail in mails:
                age, this = now - mail.queued_at, outbox.c.id == mail.id
                due_at = now + min(max(age, SHORTEST_WAIT), LONGEST_WAIT)
                if age > timedelta(days=limits.MAIL_DAYS):
                    transaction.execute(delete(outbox).where(this))
                else:
                    transaction.execute(update(outbox).where(this).values(due_at=due_at, failure=cause))
