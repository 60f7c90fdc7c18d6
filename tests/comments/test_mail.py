"""Mail, through a real SMTP server on this machine."""

import email
import email.policy
import re
import ssl
import subprocess
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.admin.author import OpenForm, alert
from tests.comments.readers import send
from tests.site.pages import read, texts
from tests.support import eventually, free_port, publish

SETTINGS = "/admin/settings/comments"


class Mailbox(ExitStack):
    def __init__(self):
        super().__init__()
        self.port, self.mails, self.refused = free_port(), [], set()

    def start(self, **options):
        server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60, **options)
        server.start()
        self.callback(server.stop)

    async def handle_DATA(self, _server, _session, envelope):
        if self.refused.intersection(envelope.rcpt_tos):
            return f"451 Try {envelope.rcpt_tos[0]} later"
        self.mails.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
        )
        return "250 OK"

    def to(self, name):
        return [mail for recipients, mail in self.mails if recipients == [f"{name}@example.org"]]

    def wait(self, name, count=1):
        eventually(lambda: len(self.to(name)) >= count)
        return self.to(name)[count - 1]


@pytest.fixture
def mailbox(owner, post):
    with Mailbox() as mailbox:
        server = {"host": "127.0.0.1", "port": mailbox.port, "security": "none"}
        form = OpenForm(owner, SETTINGS, "Save")
        assert form.send(**server, sender="blog@example.org", owner="me@example.org").status_code == 303
        yield mailbox


def link(mail, ending):
    return re.search(rf"http://localhost(/\S+{ending})\s", mail.get_content())[1]


def test_only_a_confirmed_address_hears_of_replies_until_it_stops_them(
    app, client, owner, post, mailbox, cli, tmp_path
):
    mailbox.start()
    evil = {"Host": "evil.example"}
    send(client, "/tea/", headers=evil, name="Ada", text="Is it 茶?", email=" Ada@Example.org ")
    notice, question = mailbox.wait("me"), mailbox.wait("ada")
    assert (notice["Subject"], notice["From"]) == ("New comment on “Tea”", "Leaves <blog@example.org>")
    assert "> Is it 茶?" in notice.get_content()
    assert "Is it 茶?" in owner.get(link(notice, "pending")).text
    assert "Is it" not in question.get_content()

    read(client, link(question, "confirm"))  # as a mail filter would
    app.comments.answer(post.id, "Mei", "Unheard", reply_to=1)
    assert "You will hear" in client.post(link(question, "confirm")).text
    send(client, f"/_inkseek/comments/{post.id}?reply=1", name="Bo", text="Approved later")
    send(client, "/tea/", name="Ada", text="Someone else typed her address", email="ada@example.org")
    app.comments.answer(post.id, "Mei", "Unheard too", reply_to=4)
    mailbox.wait("ada", 2)  # the second question
    for state in ("approved", "pending", "approved"):
        app.comments.moderate([(post.id, 3)], state)
        reply = mailbox.wait("ada", 3)
    assert "> Approved later" in reply.get_content()
    assert reply["List-Unsubscribe"] == f"<http://localhost{link(reply, 'stop')}>"

    cli("export", tmp_path / "out")
    pages = [
        client.get("/tea/"),
        client.get(link(reply, "stop")),
        owner.get("/admin/comments?state=approved"),
    ]
    places = [each.text for each in pages] + [str(notice)]
    places += [file.read_text() for file in (tmp_path / "out").rglob("*") if file.is_file()]
    assert not [text for text in places if "ada@" in text.lower()]

    assert "no more mail" in client.post(link(reply, "stop"), data={"List-Unsubscribe": "One-Click"}).text
    assert client.post(link(question, "confirm")).status_code == 404
    app.comments.answer(post.id, "Mei", "After the end", reply_to=1)
    send(client, "/tea/", name="Cy", text="The last mail")
    mailbox.wait("me", 4)
    assert len(mailbox.to("ada")) == 3


def test_mail_that_fails_is_tried_again_and_holds_up_no_other(app, client, owner, post, mailbox):
    send(client, "/tea/", name="Ada", text="Kept", email="ada@example.org")
    eventually(lambda: "tried again: 2" in owner.get(SETTINGS).text)
    assert "Kept" in owner.get("/admin/comments").text
    mailbox.refused = {"me@example.org"}
    mailbox.start()
    mailbox.wait("ada")
    eventually(lambda: "451" in owner.get(SETTINGS).text)
    mailbox.refused = set()
    app.outbox.retry_now()
    mailbox.wait("me")
    eventually(lambda: "tried again" not in owner.get(SETTINGS).text)
    assert len(mailbox.mails) == 2


@pytest.mark.embedded
def test_a_stranger_cannot_flood_an_address_or_add_headers(app, client, mailbox):
    mailbox.start()
    post = publish(app, "茶" * 400 + " =?utf-8?q?=0D=0ABcc:_x@example.org?=", lang="zh", wait=False)
    for number in range(5):
        send(client, post.url, name="Ada\r\nBcc: x", text=f"No. {number}", email="ada@example.org")
    assert mailbox.wait("me", 5)["Bcc"] is None
    assert "茶" * 400 in mailbox.to("me")[0]["Subject"]
    assert [mail["Subject"] for mail in mailbox.to("ada")] == ["请确认接收回复通知"] * 3


@pytest.mark.embedded
@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_an_encrypted_server_with_a_password(owner, mailbox, tmp_path, monkeypatch, security):
    pem = tmp_path / "server.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(pem)
    mailbox.start(
        **{"tls_context" if security == "starttls" else "ssl_context": context},
        auth_required=True,
        auth_require_tls=security == "starttls",
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"sesame", handled=False),
    )
    form = OpenForm(owner, SETTINGS, "Save and send a test")
    assert "CERTIFICATE_VERIFY_FAILED" in alert(form.send(security=security, user="bo", password="wrong"))
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    assert "535" in alert(form.send())
    assert form.send(user="mei", password="sesame").status_code == 303
    assert OpenForm(owner, SETTINGS, "Save and send a test").send().status_code == 303
    assert (len(mailbox.to("me")), "sesame" in owner.get(SETTINGS).text) == (2, False)


@pytest.mark.embedded
def test_the_form_asks_for_an_address_only_if_mail_is_set_up(client, owner, mailbox):
    assert texts(read(client, "/tea/"), "label:has([name=email]) small")
    form = OpenForm(owner, SETTINGS, "Save")
    assert "is not an e-mail address" in alert(form.send(sender="blog"))
    assert form.send(sender="blog@example.org", host="").status_code == 303
    assert not read(client, "/tea/").cssselect("[name=email]")


def test_a_comment_sent_again_with_an_address_gets_its_mail(app, client, post, mailbox):
    mailbox.start()
    for address in ("", "ada@example.org"):
        send(client, "/tea/", name="Ada", text="Is it green?", email=address)
    assert "You will hear" in client.post(link(mailbox.wait("ada"), "confirm")).text
    assert app.comments.answer(post.id, "Mei", "Yes", reply_to=1).number == 2
    assert "> Yes" in mailbox.wait("ada", 2).get_content()
