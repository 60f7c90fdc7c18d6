"""The real PgBouncer, in session mode, with its default settings otherwise."""

import shutil
from urllib.parse import urlsplit

import pytest
import requests
from msgspec.structs import replace

from benchmarks.harness.services import Service
from inkseek.app import Inkseek
from inkseek.store.locks import ProcessLock
from inkseek.web.factory import create_app
from tests.operations.sites import assert_serves, fill
from tests.support import eventually, missing

pytestmark = pytest.mark.services


@pytest.fixture
def pooled(settings):
    if not (shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        missing("pgbouncer is not installed")
    port = str(urlsplit(settings.database_url).port)
    with Service("pgbouncer", POSTGRES_PORT=port) as pooler:
        yield replace(settings, database_url=settings.database_url.replace(f":{port}/", f":{pooler.port}/"))


def test_a_site_is_made_served_backed_up_and_restored(pooled, cli, serve, tmp_path):
    with Inkseek(pooled) as app:
        made = fill(app)
    url, key = serve(pooled, workers=2).url, {"Authorization": f"Bearer {made['key']}"}
    requests.put(f"{url}/api/boats/_doc/3", json={"name": "Ketch"}, headers=key).raise_for_status()
    eventually(lambda: "Ketch" in requests.get(f"{url}/api/boats/_search?q=ketch").text)
    assert requests.get(f"{url}/healthz").json()["failing"] == []
    for command in (["backup", tmp_path / "file"], ["restore", tmp_path / "file", "--force"], ["check"]):
        cli(*command, settings=pooled)
    with Inkseek(pooled) as app:
        assert_serves(create_app(app, index=False).test_client(), made)


def test_a_lock_has_one_holder_and_ends_with_it(pooled):
    with Inkseek(pooled) as app:
        first, second = ProcessLock(app.store, "test"), ProcessLock(app.store, "test")
        assert (first.acquire(), second.acquire()) == (True, False)
        first.release()
        eventually(second.acquire)
        second.release()
