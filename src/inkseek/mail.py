"""The site's SMTP server: its settings, and sending through it."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from inkseek.errors import BadInput, Unavailable
from inkseek.messages import Message
from inkseek.store import Store
from inkseek.store.tables.comments import mail_settings

TOPIC = "mail"
TIMEOUT_SECONDS = 10
ADDRESS = re.compile(r"[a-z0-9_%+'-]+(?:\.[a-z0-9_%+'-]+)*@[a-z0-9-]+(?:\.[a-z0-9-]+)*")
ADDRESS_CHARS = 254  # the most that SMTP carries
HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*", re.ASCII)
USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class MailSettings(Struct, frozen=True, kw_only=True):
    host: str = ""  # no mail is sent while it is empty
    port: str = ""  # the usual one when empty
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: str = ""
    password: str = ""
    sender: str = ""
    owner: str = ""  # the address that hears of new comments
    site_url: str = ""  # where the owner saw the site, for links while it has no public address


class Mail(Struct, frozen=True, kw_only=True):
    id: str  # the same at each attempt, so that a mailbox can drop a second copy
    recipient: str
    subject: str
    text: str
    queued_at: datetime
    stop_url: str = ""


class NotSent(Unavailable):
    def __init__(self, cause: str) -> None:
        super().__init__(Message("The mail could not be sent: {cause}", cause=cause))
        self.cause = cause


def clean_address(typed: str) -> str | None:
    """None if it is no e-mail address."""
    name, _, domain = typed.strip().lower().rpartition("@")
    with suppress(UnicodeError):
        if len(typed) <= ADDRESS_CHARS and ADDRESS.fullmatch(
            address := f"{name}@{domain.encode('idna').decode()}"
        ):
            return address
    return None


def read_settings(connection: Connection) -> MailSettings:
    return msgspec.convert(dict(connection.execute(select(mail_settings)).all()), MailSettings)


def update_settings(store: Store, **changes: Any) -> MailSettings:
    with store.write(lock=TOPIC) as transaction:
        settings = _checked(msgspec.structs.asdict(read_settings(transaction.connection)) | changes)
        values = msgspec.structs.asdict(settings)
        transaction.upsert(mail_settings, [{"name": name, "value": value} for name, value in values.items()])
        transaction.log(TOPIC)
    return settings


def _checked(values: dict[str, Any]) -> MailSettings:
    host, port = values["host"], values["port"]
    if host and not HOST.fullmatch(host):
        raise BadInput(Message("{host!r} is not a server's name, such as smtp.example.org.", host=host[:100]))
    if values["security"] not in USUAL_PORTS:
        raise BadInput(Message("Choose how the connection is encrypted."))
    if port and not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 2**16):
        raise BadInput(Message("The port must be a number from 1 to 65535."))
    if host and not values["sender"]:
        raise BadInput(Message("Give the address that mail is sent from."))
    for name in ("sender", "owner"):
        if typed := values[name]:
            values[name] = clean_address(typed)
            if not values[name]:
                raise BadInput(Message("{address!r} is not an e-mail address.", address=typed[:100]))
    if not values["user"]:
        values["password"] = ""
    if not (values["user"] + values["password"]).isascii():
        raise BadInput(Message("The mail server's user name and password must be in ASCII."))
    return MailSettings(**values)


@contextmanager
def connected(settings: MailSettings, sender_name: str) -> Iterator[Callable[[Mail], None]]:
    """Gives the function that sends one mail. Any failure is `NotSent`."""
    import smtplib
    import ssl

    host, port = settings.host, int(settings.port or USUAL_PORTS[settings.security])
    with _explained():
        server = (
            smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context())
            if settings.security == "tls"
            else smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)
        )

    def send(mail: Mail) -> None:
        with _explained():
            server.sendmail(settings.sender, [mail.recipient], _encoded(mail, settings.sender, sender_name))

    with closing(server):
        with _explained():
            if settings.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if settings.user:
                server.login(settings.user, settings.password)
        yield send
        with suppress(OSError):
            server.quit()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # smtplib's own errors are among them
        cause = re.sub(r"[^\s<'\"]+@", "…@", str(error))  # a refusal may quote a reader's address
        raise NotSent(cause[:300] or type(error).__name__) from None


def _encoded(mail: Mail, sender: str, sender_name: str) -> bytes:
    from email.headerregistry import Address
    from email.message import EmailMessage
    from email.policy import SMTP

    from werkzeug.urls import iri_to_uri

    message = EmailMessage(SMTP)
    message["From"] = Address(_one_line(sender_name), addr_spec=sender)
    message["To"] = mail.recipient
    message["Subject"] = _one_line(mail.subject)
    message["Date"] = mail.queued_at
    message["Message-ID"] = f"<{mail.id}@{sender.partition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(mail.text, cte="quoted-printable")
    # Written by hand, because the library would fold a long address, and no mail program then reads it.
    stop = f"List-Unsubscribe: <{iri_to_uri(mail.stop_url)}>\r\n"
    stop += "List-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n"
    return (stop.encode() if mail.stop_url else b"") + message.as_bytes()


def _one_line(text: str) -> str:
    """A header decodes "=?…?=", which could otherwise hide a line break."""
    return " ".join(text.replace("=?", "= ?").split())
