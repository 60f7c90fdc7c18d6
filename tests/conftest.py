"""One suite for every engine: whatever uses `settings` runs embedded, and again on the real services."""

import os
import shutil
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis
from click.testing import CliRunner

from benchmarks.harness.services import Service
from inkseek.settings import load_settings
from tests import services
from tests.browsers import Browsers, opened
from tests.support import environment_of, missing, running_server

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("INKSEEK_")]:
        monkeypatch.delenv(name)


def pytest_terminal_summary(terminalreporter):
    if not services.are_configured():
        terminalreporter.write_line(f"Skipped: every test's second run, on {services.NEEDED}.", yellow=True)


def pytest_generate_tests(metafunc):
    """A test that overrides `setup`, or is parametrised on it, chooses for itself."""
    marks = {mark.name for mark in metafunc.definition.iter_markers()}
    if "browser_name" in metafunc.fixturenames and "firefox_too" in marks and "chromium_only" not in marks:
        metafunc.parametrize("browser_name", ["chromium", "firefox"])
    chosen = any("setup" in mark.args[0] for mark in metafunc.definition.iter_markers("parametrize"))
    if "setup" in metafunc.fixturenames and not chosen:
        if metafunc.definition.get_closest_marker("embedded"):
            metafunc.parametrize("setup", ["embedded"])
        elif metafunc.definition.get_closest_marker("services"):
            metafunc.parametrize("setup", ["services"])
        else:
            both = services.are_configured() or os.environ.get("TEST_REQUIRE_ALL")
            metafunc.parametrize("setup", ["embedded", "services"] if both else ["embedded"])


@pytest.fixture
def make_settings(tmp_path_factory):
    """Makes the settings of a new, empty site on "embedded" or "services"."""
    with ExitStack() as cleanup:

        def make(setup, **overrides):
            if setup == "services":
                overrides = (
                    cleanup.enter_context(services.own_corner(f"t{uuid.uuid4().hex[:12]}")) | overrides
                )
            return load_settings(tmp_path_factory.mktemp("data"), **overrides)

        yield make


@pytest.fixture
def settings(make_settings, setup):
    return make_settings(setup)


@pytest.fixture
def app(settings):
    from inkseek.app import Inkseek

    with Inkseek(settings) as app:
        yield app


@pytest.fixture
def client(app):
    from inkseek.web.factory import create_app

    flask_app = create_app(app)
    flask_app.testing = True
    return flask_app.test_client()


@pytest.fixture
def cli(settings):
    """`cli("load", "films", file)` runs a command on this site, and checks its exit status."""
    from inkseek.cli import main

    def run(*arguments, status=0, input=None, settings=settings):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, words, input, env=environment_of(settings), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def serve(settings):
    """`serve(workers=2)` starts a real server on this site, and gives its `.url`, `.process` and `.log`."""
    with ExitStack() as servers:
        yield lambda settings=settings, **options: servers.enter_context(running_server(settings, **options))


@pytest.fixture(scope="module")
def redis_server():
    """A Redis of the module's own, which its tests may empty or freeze."""
    if not shutil.which("redis-server"):
        missing("redis-server is not installed")
    with Service("redis") as server:
        yield server


@pytest.fixture
def redis_client(redis_server):
    with redis.Redis.from_url(redis_server.url) as client:
        client.flushall()
        yield client


@pytest.fixture(scope="session")
def browsers():
    with Browsers() as browsers:
        yield browsers


@pytest.fixture
def browser_name():
    """A test that is marked `firefox_too` runs once for each browser."""
    return "chromium"


@pytest.fixture
def browser(browsers, browser_name):
    return browsers.get(browser_name)


@pytest.fixture
def page(browser):
    with opened(browser) as page:
        yield page


@pytest.fixture(scope="session")
def shared():
    """The folder of real development data, which is kept beside the checkout."""
    if not (SHARED / "data").is_dir():
        reason = f"NOT TESTED on real blogs: {SHARED / 'data'} is not there"
        # The data is no part of the project, so only CI, which is given a copy, can be held to it.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return SHARED
