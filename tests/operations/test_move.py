import pytest
import requests

from inkseek.app import Inkseek
from inkseek.settings import Settings, load_settings
from inkseek.web.factory import create_app
from tests.operations.sites import assert_serves, contents, fill
from tests.support import eventually, free_port, publish

pytestmark = pytest.mark.embedded


@pytest.fixture
def move(cli, settings):
    """The command, with no settings but the folder's file."""
    return lambda *options, **more: cli("move", *options, settings=Settings(data=settings.data), **more)


@pytest.fixture
def to_services(make_settings, settings):
    services = make_settings("services")
    (settings.data / "inkseek.toml").write_text(f'# My notes\nnamespace = "{services.namespace}"\n')
    return [f"--{name}-url={getattr(services, f'{name}_url')}" for name in ("database", "redis", "search")]


def test_to_the_services_and_back(settings, move, to_services):
    with Inkseek(settings) as app:
        made, before = fill(app), contents(app)

    move(*to_services)
    with Inkseek(load_settings(settings.data)) as app:
        assert not app.store.is_sqlite
        assert app.settings.redis_url
        assert app.settings.search_url
        assert contents(app) == before
        assert_serves(create_app(app, index=False).test_client(), made)
        publish(app, "Written on the services")
    assert (settings.data / "inkseek.toml").stat().st_mode & 0o077 == 0

    move("--embedded")
    with Inkseek(load_settings(settings.data)) as app:
        assert app.store.is_sqlite
        assert_serves(create_app(app, index=False).test_client(), made)
        assert app.collection("articles").search("written").total == 1
    assert (settings.data / "inkseek.toml").read_text().startswith("# My notes\nnamespace = ")
    assert "_url" not in (settings.data / "inkseek.toml").read_text()

    assert "--force" in move(*to_services, status=1).stderr  # PostgreSQL still holds the earlier copy
    move(*to_services, "--force")


def test_one_part_alone(app, settings, move, to_services):
    made = fill(app)
    move(to_services[-1])
    with Inkseek(load_settings(settings.data)) as moved:
        assert moved.store.is_sqlite
        assert moved.search_engine.uids() == {each.uid for each in moved.collections.live()}
        assert_serves(create_app(moved, index=False).test_client(), made)


def test_a_move_that_cannot_be_made_leaves_the_site_where_it_was(
    app, settings, move, serve, tmp_path, monkeypatch
):
    publish(app, "Stays", path="/stays/")
    assert "Say where to" in move(status=2).stderr
    assert "unavailable" in move(f"--search-url=http://127.0.0.1:{free_port()}", status=1).stderr
    assert "must start with" in move("--redis-url=localhost", status=1).stderr

    monkeypatch.setenv("INKSEEK_REDIS_URL", f"redis://127.0.0.1:{free_port()}")
    assert "INKSEEK_REDIS_URL would override" in move("--embedded", status=1).stderr
    monkeypatch.delenv("INKSEEK_REDIS_URL")

    url = serve().url
    publish(app, "Indexed by the server", wait=False)
    eventually(lambda: requests.get(f"{url}/api/articles/_suggest?q=indexed").json().get("suggestions"))
    assert "Stop it" in move(f"--database-url=sqlite:///{tmp_path}/other.db", status=1).stderr
    assert not (settings.data / "inkseek.toml").exists()
