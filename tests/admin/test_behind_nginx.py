"""Logins and cookies over HTTPS, behind the nginx configuration that is shipped."""

import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
from lxml import html

from tests.admin.author import NAME, PASSWORD, png
from tests.browsers import opened
from tests.support import eventually, free_port, missing, publish

pytestmark = pytest.mark.embedded

SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx.conf"
NEW_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost"
    " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)


@pytest.fixture
def settings(make_settings, setup):
    return make_settings(setup, trusted_proxies=["127.0.0.1"], logins_per_minute=3)


@pytest.fixture
def proxy(app, serve, tmp_path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        missing("nginx is not installed")
    app.users.add(NAME, PASSWORD)
    subprocess.run(NEW_CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
    upstream, plain, secure = serve().url, f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    config = SHIPPED.read_text()
    for shipped, here in {
        "127.0.0.1:8000": upstream.removeprefix("http://"),
        "listen 80;": f"listen {plain};",
        "listen 443 ": f"listen {secure} ",
        "/etc/letsencrypt/live/blog.example": str(tmp_path),
    }.items():
        assert shipped in config
        config = config.replace(shipped, here)
    folders = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders}\n{config} }}"
    )
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            proxy = SimpleNamespace(
                url=f"https://{secure}", plain=f"http://{plain}", certificate=str(tmp_path / "fullchain.pem")
            )
            eventually(lambda: requests.get(f"{proxy.url}/robots.txt", verify=proxy.certificate).ok)
            yield proxy
        finally:
            process.terminate()


def test_a_browser_logs_in_works_and_logs_out(app, proxy, browser):
    with opened(browser, ignore_https_errors=True) as page:
        page.goto(f"{proxy.url}/admin/keys")
        page.get_by_label("User name").fill(NAME)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(f"{proxy.url}/admin/keys")
        cookies = page.context.cookies()
        assert "inkseek_login" in {each["name"] for each in cookies}
        flags = {(each["secure"], each["httpOnly"], each["sameSite"], each["path"]) for each in cookies}
        assert flags == {(True, True, "Lax", "/admin")}

        page.get_by_role("button", name="Create a key").dblclick()
        assert app.keys.get(page.locator("#secret").inner_text()).maker == NAME
        page.reload()
        assert len(app.keys.all()) == 1

        page.goto(f"{proxy.url}/admin/media")
        # Past nginx's default limit of 1 MB.
        large = {"name": "large.png", "mimeType": "image/png", "buffer": png() + bytes(2_000_000)}
        page.locator("input[type=file]").set_input_files(large)
        page.get_by_text("large.png").wait_for()

        assert "cookie" not in page.goto(proxy.url).request.all_headers()
        page.goto(f"{proxy.url}/admin/")
        page.get_by_role("button", name="Log out").click()
        page.wait_for_url("**/admin/login")
        assert app.logins.all() == []


def test_a_visitors_forwarded_headers_count_for_nothing(app, proxy):
    publish(app, "Tea", path="/tea/", wait=False)
    forged = {"X-Forwarded-Host": "forged.example", "X-Forwarded-Proto": "http"}
    with requests.Session() as visitor:
        # From an address other than the proxy's, as a real visitor's is.
        visitor.get_adapter(proxy.url).init_poolmanager(1, 1, source_address=("127.0.0.2", 0))

        def send(method, path, **options):
            return visitor.request(method, proxy.url + path, verify=proxy.certificate, **options)

        eventually(lambda: f"{proxy.url}/tea/" in send("GET", "/feed.xml", headers=forged).text)
        form = html.fromstring(send("GET", "/admin/login", headers=forged).text).forms[0]
        assert {cookie.secure for cookie in visitor.cookies} == {True}
        guess = dict(form.form_values()) | {"username": NAME, "password": "a wrong guess"}
        # More than two windows' worth, in case a new minute begins meanwhile.
        statuses = {
            send("POST", "/admin/login", data=guess, headers={"X-Forwarded-For": f"192.0.2.{n}"}).status_code
            for n in range(7)
        }
        assert statuses == {401, 429}
    moved = requests.get(f"{proxy.plain}/admin/", allow_redirects=False)
    assert moved.headers["Location"] == "https://127.0.0.1/admin/"
