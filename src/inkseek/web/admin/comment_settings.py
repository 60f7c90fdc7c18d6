"""Whether readers may comment, and the mail server that tells people of comments."""

import secrets
from datetime import UTC, datetime

from flask import request
from flask.typing import ResponseReturnValue

from inkseek import mail
from inkseek.errors import BadInput
from inkseek.web.admin.failures import attempt
from inkseek.web.admin.forms import Form, Value
from inkseek.web.admin.language import _, language
from inkseek.web.admin.pages import done, page
from inkseek.web.context import current

MAIL_FIELDS = ("host", "port", "security", "user", "sender", "owner")


def show() -> ResponseReturnValue:
    app = current()
    with app.store.read() as connection:
        settings = mail.read_settings(connection)
    form = _form(settings)
    if request.method == "POST":
        with attempt():
            changes = form.changes()
            mode = changes.pop("comments", None)
            if password := request.form.get("password"):
                changes["password"] = password
            if changes:
                settings = mail.update_settings(app.store, **changes, site_url=request.url_root.rstrip("/"))
                app.outbox.retry_now()
            if mode:
                app.site.update(comments=mode)
            if request.form.get("action") == "test":
                form = _form(settings)  # a test that fails leaves them saved
                _send_test(settings)
                return done(
                    _("Saved. The server has taken a test mail for %(address)s.")
                    % {"address": settings.owner}
                )
            return done(_("Saved."))
    failed, cause = app.outbox.trouble()
    return page(
        "comment_settings.html", form=form, has_password=bool(settings.password), failed=failed, cause=cause
    )


def _form(settings: mail.MailSettings) -> Form:
    fields: dict[str, Value] = {name: getattr(settings, name) for name in MAIL_FIELDS}
    return Form(fields | {"comments": current().site.current.comments})


def _send_test(settings: mail.MailSettings) -> None:
    if not (settings.host and settings.owner):
        raise BadInput(_("A test needs a server, and your own address."))
    test = mail.Mail(
        id=secrets.token_hex(12),
        recipient=settings.owner,
        subject=_("A test from your site"),
        text=_("Mail works. You will hear of new comments at this address."),
        queued_at=datetime.now(UTC),
    )
    with mail.connected(settings, current().site.current.title(language())) as send:
        send(test)
