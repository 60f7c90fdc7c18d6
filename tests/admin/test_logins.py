import re
import time
from datetime import UTC, datetime, timedelta

import pyotp
import pytest
import requests
from sqlalchemy import update

from inkseek.app import Inkseek
from inkseek.store.tables.accounts import logins
from inkseek.web.factory import create_app
from tests.admin.author import NAME, PASSWORD, Author, alert, parse
from tests.support import eventually


def test_the_set_up_link_works_once(app, visitor):
    link = f"/admin/setup?token={app.users.setup_token()}"
    form = {"username": "Mei", "password": PASSWORD, "password_again": PASSWORD}
    for wrong in ("/admin/setup", "/admin/setup?token=猜"):
        assert visitor.post(wrong, **form).status_code == 403
    assert "differ" in alert(visitor.post(link, **form | {"password_again": "other"}))
    assert "8 to" in alert(visitor.post(link, username="mei", password="short"))

    visitor.post(link, **form)

    assert visitor.is_logged_in()
    assert visitor.another().post(link, **form | {"username": "second"}).status_code == 403
    assert [user.name for user in app.users.all()] == ["mei"]


@pytest.mark.embedded
def test_the_server_prints_the_set_up_link(serve):
    server = serve()
    link = eventually(lambda: re.search(r"http\S+/admin/setup\S+", server.log.read_text()))[0]
    assert "Create the first user" in requests.get(link).text


def test_users_on_the_command_line(app, cli, visitor):
    cli("user", "add", "mei", input=f"{PASSWORD}\r\n")
    cli("user", "add", "lan", "--password", "orchid root")
    assert "already" in cli("user", "add", "MEI", input=PASSWORD, status=1).stderr
    assert cli("user", "list").stdout.split() == ["lan", "mei"]
    visitor.log_in()
    assert visitor.is_logged_in()

    cli("user", "reset", "mei", input="another password")
    assert not visitor.is_logged_in()
    visitor.log_in(password="another password")
    assert visitor.is_logged_in()

    cli("user", "remove", "mei")
    assert not visitor.is_logged_in()
    assert "last owner" in cli("user", "remove", "lan", status=1).stderr


@pytest.mark.embedded
def test_every_address_needs_a_login_and_every_post_a_token(author):
    stranger = author.another()
    rules = [
        rule for rule in author.client.application.url_map.iter_rules() if rule.endpoint.startswith("admin.")
    ]
    open_to_all = set()
    for rule in rules:
        path = re.sub("<[^>]+>", "x" * 20, rule.rule)
        response = stranger.get(path) if "GET" in rule.methods else stranger.post(path)
        if not (response.location or "").startswith("/admin/login?next="):
            open_to_all.add(rule.endpoint)
        if "POST" in rule.methods:
            assert author.client.post(path, data={"csrf_token": "wrong"}).status_code == 403, path
            assert author.post(path, {"Sec-Fetch-Site": "cross-site"}).status_code == 403, path
    assert open_to_all == {
        f"admin.{name}"
        for name in (
            "static",
            "login.log_in",
            "login.session",
            "login.set_up",
            "previews.shared",
            "previews.pane",
        )
    }


@pytest.mark.embedded
def test_cookies_and_headers_are_strict(app, visitor):
    app.users.add(NAME, PASSWORD)
    response = visitor.post("/admin/login", {"Origin": "https://localhost"}, username=NAME, password=PASSWORD)
    for cookie in response.headers.getlist("Set-Cookie"):
        assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/admin"} <= set(cookie.split("; "))
    headers = visitor.get("/admin/articles/new").headers
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"
    assert "Set-Cookie" not in visitor.get("/").headers


@pytest.mark.embedded
@pytest.mark.parametrize(
    ("wanted", "given"),
    [("/admin/media?page=2",) * 2, ("//example.org", "/admin/"), ("https://example.org/admin/", "/admin/")],
)
def test_logging_in_leads_only_into_the_admin(author, wanted, given):
    assert author.get("/admin/login", query_string={"next": wanted}).location == given


def test_a_login_can_be_ended_from_elsewhere_and_expires(app, author):
    phone = author.another()
    phone.log_in()
    [other] = parse(author.get("/admin/account")).xpath("//input[@name='id']/@value")
    author.post("/admin/account", action="end_login", id=other)
    assert (author.is_logged_in(), phone.is_logged_in()) == (True, False)

    with app.store.write() as tx:
        tx.execute(update(logins).values(seen_at=datetime.now(UTC) - timedelta(days=15)))
    assert not author.is_logged_in()


def test_logging_out_ends_the_login_itself(app, author):
    author.post("/admin/logout")
    assert app.logins.all() == []


def test_a_new_password_needs_the_old_and_ends_other_logins(author):
    phone = author.another()
    phone.log_in()
    change = {"action": "password", "password": "a new password"}
    assert author.post("/admin/account", current_password="wrong", **change).status_code == 403
    author.post("/admin/account", current_password=PASSWORD, **change)
    assert (author.is_logged_in(), phone.is_logged_in()) == (True, False)
    assert [phone.log_in(password=each).status_code for each in (PASSWORD, "a new password")] == [401, 303]


def test_two_step_login(author):
    secret = parse(author.get("/admin/account/two-step")).get_element_by_id("secret").text
    codes, now = pyotp.TOTP(secret), time.time()
    form = {"secret": secret, "current_password": PASSWORD}
    assert "code is wrong" in alert(author.post("/admin/account/two-step", code="abc", **form))
    assert author.post("/admin/account/two-step", code=codes.at(now), **form).status_code == 303

    phone = author.another()
    assert "code from your authenticator" in alert(phone.log_in())
    assert phone.log_in(code=codes.at(now)).status_code == 401  # used already
    assert phone.log_in(password="wrong", code=codes.at(now + 30)).status_code == 401
    assert phone.log_in(code=codes.at(now + 30)).status_code == 303
    assert author.another().log_in(code=codes.at(now + 30)).status_code == 401


def test_guessing_is_throttled_but_the_owner_gets_in(app, author):
    author.post("/admin/logout")
    guesser = author.another()
    statuses = [guesser.log_in(password=f"guess {n}").status_code for n in range(12)]
    assert statuses == [401] * 9 + [429] * 3  # the owner's own login came from this address too
    refused = guesser.log_in()
    assert refused.status_code == 429
    assert f"Try again in {refused.headers['Retry-After']} s." in alert(refused)

    assert author.log_in().status_code == 303  # the same address, but a browser that has logged in before
    assert author.another("192.0.2.7").log_in().status_code == 303


@pytest.mark.embedded
def test_guessing_from_many_addresses_leaves_each_few_tries(make_settings):
    with Inkseek(make_settings("embedded", logins_per_minute=4)) as app:
        app.users.add(NAME, PASSWORD)
        someone = Author(create_app(app).test_client())
        for number in range(40):
            someone.another(f"2001:db8:{number}::1").log_in(password="guess")
        neighbours = [someone.another(f"2001:db8:ffff::{number}") for number in range(4)]
        assert [each.log_in(password="guess").status_code for each in neighbours] == [401, 401, 401, 429]
        assert someone.another("192.0.2.7").log_in().status_code == 303


@pytest.mark.embedded
def test_a_login_counts_for_a_visit_and_not_for_a_frame(author):
    def status(destination):
        headers = {"Sec-Fetch-Dest": destination, "Sec-Fetch-Mode": "navigate"}
        return author.get("/admin/", headers=headers).status_code

    assert [status(each) for each in ("document", "empty", "iframe", "object")] == [200, 200, 303, 303]
