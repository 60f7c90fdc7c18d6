import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest
import requests

from inkseek.settings import NAMES, Settings

PORTS = range(20_000, 32_000)  # below those that systems hand out
_turns = count(os.getpid())


def missing(reason):
    """Skip a test for want of a service or a browser, unless the run must leave nothing out."""
    (pytest.fail if os.environ.get("TEST_REQUIRE_ALL") else pytest.skip)(reason)


def eventually(check, seconds=30):
    """Give the first true result of `check`. A failed assertion or a refused connection means "not yet"."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(AssertionError, requests.ConnectionError):
            if result := check():
                return result
        time.sleep(0.05)
    result = check()
    assert result, f"still {result!r} after {seconds} seconds"
    return result


def publish(app, title, body="", *, id=None, wait=True, **fields):
    """Save an article, published unless `status` says otherwise, and wait until it is searchable."""
    from inkseek.articles.model import ArticleInput

    article = app.articles.save(ArticleInput(title=title, body=body, **{"status": "published"} | fields), id)
    if wait:
        app.indexer.catch_up()
    return article


def environment_of(settings):
    """The variables that make a command open the same site."""
    defaults = Settings(data=settings.data)
    changed = {name: value for name in NAMES if (value := getattr(settings, name)) != getattr(defaults, name)}
    as_text = {
        name: ",".join(value) if isinstance(value, tuple) else str(value) for name, value in changed.items()
    }
    return {
        f"INKSEEK_{name.upper()}": text for name, text in (as_text | {"data": str(settings.data)}).items()
    }


def free_port():
    """A server binds it only a second later, so neither the system nor another worker may pick it."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    while True:
        port = PORTS[worker::workers][next(_turns) % (len(PORTS) // workers)]
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path


@contextmanager
def running_server(settings, workers=1, port=None, command="serve"):
    port = port or free_port()
    log = settings.data / f"server-{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "inkseek", command, "--port", str(port), "--workers", str(workers)],
            env=os.environ | environment_of(settings),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    server = Server(f"http://127.0.0.1:{port}", process, log)
    try:
        eventually(
            lambda: process.poll() is not None or requests.get(f"{server.url}/robots.txt", timeout=60).ok, 90
        )
        assert process.poll() is None, log.read_text()
        yield server
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        print(log.read_text())  # shown when the test fails
