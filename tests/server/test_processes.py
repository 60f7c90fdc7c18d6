import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from inkseek import limits
from tests.pages.reading import publish_notes
from tests.server.sockets import begin_request, listening_workers, status_of, with_workers
from tests.support import Server, environment_of, eventually, free_port

pytestmark = pytest.mark.embedded


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def refusal(settings, port, **variables):
    command = [sys.executable, "-m", "inkseek", "serve", "--port", str(port), "--workers", "2"]
    environment = os.environ | environment_of(settings) | variables
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


def test_a_port_in_use_is_one_line_even_if_its_owner_would_share_it(settings):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        line = refusal(settings, taken.getsockname()[1])
    assert "already in use" in line
    assert "--port" in line


def test_an_unreachable_database_is_one_line_with_no_password(settings):
    url = f"postgresql://inkseek:hunter2@127.0.0.1:{free_port()}/site"
    line = refusal(settings, free_port(), INKSEEK_DATABASE_URL=url)
    assert "127.0.0.1" in line
    assert "hunter2" not in line


def test_the_set_up_link_is_printed_once_and_works_on_every_worker(serve):
    server = with_workers(serve, 2)
    [link] = eventually(lambda: re.findall(r"http://\S+/admin/setup\S+", server.log.read_text()))
    assert {requests.get(link, allow_redirects=False).status_code for _ in range(20)} == {200}


def test_dead_children_are_replaced_and_none_outlives_a_killed_server(app, serve):
    server = with_workers(serve, 2)
    for child in psutil.Process(server.process.pid).children():
        child.kill()
        eventually(lambda child=child: is_gone(child))
    eventually(lambda: listening_workers(server) == 2, 90)
    publish_notes(app, 1, title="Walrus")
    eventually(
        lambda: requests.get(f"{server.url}/api/articles/_suggest?q=walr").json().get("suggestions"), 90
    )

    family = psutil.Process(server.process.pid).children(recursive=True)
    server.process.kill()
    eventually(lambda: all(map(is_gone, family)))


def test_sigterm_drops_no_request_in_flight_and_no_view(app, serve):
    [note] = publish_notes(app, 1)
    server = with_workers(serve, 2)
    body = b'{"query": {"match_all": {}}}'
    eventually(lambda: requests.post(f"{server.url}/api/articles/_search", body).ok)
    unfinished = begin_request(server, "POST /api/articles/_search", length=len(body), expect="100-continue")
    assert status_of(unfinished) == 100
    reading = threading.Semaphore(0)

    def read_until_refused():
        views = 0
        with requests.Session() as session, suppress(requests.ConnectionError):
            while True:
                assert session.get(server.url + note.url).status_code == 200
                views += 1
                reading.release()
        return views

    with ThreadPoolExecutor(4) as readers:
        counts = [readers.submit(read_until_refused) for _ in range(4)]
        for _ in range(200):
            assert reading.acquire(timeout=60)
        server.process.terminate()
        views = sum(count.result() for count in counts)
    time.sleep(0.3)
    unfinished.sendall(body)
    assert status_of(unfinished) == 200
    unfinished.close()
    assert server.process.wait(60) == 0
    assert app.articles.get(note.id).views == views
    assert "Traceback" not in server.log.read_text()


@contextmanager
def impatient_server(settings, **seconds):
    """The real command, with some of its times cut short so that a test need not wait them out."""
    changes = "".join(f"{name} = {value}\n" for name, value in seconds.items())
    program = f"from inkseek import cli, limits\nfrom inkseek.web.server import worker\n{changes}cli.main()"
    command = [
        sys.executable,
        "-c",
        program,
        "serve",
        "--host=localhost",
        "--port=0",
        "--data",
        settings.data,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            server = Server(process.stderr.readline().split()[-1], process, None)
            eventually(lambda: requests.get(f"{server.url}/healthz").ok)
            yield server
        finally:
            process.kill()


def test_a_client_that_stalls_is_let_go(app, settings):
    film = app.media.add("film.bin", bytes(20 * limits.MB))
    with (
        impatient_server(settings, **{"limits.BODY_SECONDS": 1, "limits.HEADER_SECONDS": 1}) as server,
        socket.create_connection(urlsplit(server.url).netloc.split(":"), timeout=60) as silent,
        begin_request(server, "POST /admin/login", length=100) as upload,
        begin_request(server, "POST /api/articles/_search", length=100) as query,
        begin_request(server, f"GET {film.url}", receive_buffer=4096) as download,
    ):
        for stalled in (upload, query):
            assert status_of(stalled) == 408
            assert b"too slowly" in b"".join(iter(partial(stalled.recv, 65536), b""))
        assert silent.recv(1) == b""
        time.sleep(4)
        assert sum(map(len, iter(lambda: download.recv(65536), b""))) < film.size


def test_a_stalled_upload_cannot_keep_the_server_from_stopping(app, settings):
    [note] = publish_notes(app, 1)
    with (
        impatient_server(settings, **{"worker.SECONDS_TO_FINISH": 1}) as server,
        begin_request(server, "POST /admin/login", length=100, expect="100-continue") as upload,
    ):
        assert status_of(upload) == 100
        requests.get(server.url + note.url)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(40) == 0
        assert "Traceback" not in server.process.stderr.read()
    assert app.articles.get(note.id).views == 1
