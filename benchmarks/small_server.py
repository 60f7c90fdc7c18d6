"""One core and 300 MB, with default settings: an author's first day, and then a bad one."""

import io
import json
import os
import socket
import time
import zipfile
from contextlib import ExitStack
from urllib.parse import urlsplit

import requests
from PIL import Image

from benchmarks.harness import Row
from benchmarks.harness.processes import SERVER_CORE, Peak, only_on
from inkseek import limits
from inkseek.media import thumbnail_url

CAP = 300  # MB
PHOTO = (8160, 6120)  # a phone's 50 megapixels
STALLED = 200
PASSWORD = "benchmark password"


def run(bench):
    folder = bench.folder()
    with only_on(SERVER_CORE):
        cost = folder.command("import", bench.data / "hugo-blog.tar.gz")
    yield Row("Memory while importing the Hugo blog", cost.peak_mb, "MB", under=CAP)
    folder.command("user", "add", "author", "--password", PASSWORD)
    usual_rate = {"costly_queries_per_minute": None}
    with folder.serve(**usual_rate) as server, requests.Session() as author:
        author.headers["Accept"] = "application/json"
        with Peak(server.pid) as peak:
            _read_and_search(server.url)
            _log_in(author, server.url)
            photo = _upload(author, server.url, _photo())
        yield Row("Memory while reading, searching, logging in and adding a photo", peak.mb, "MB", under=CAP)

        with Peak(server.pid) as peak:
            seconds = list(_refusals(author, server.url, folder.key()))
        yield Row(f"Refusing what is past a limit, slowest of {len(seconds)}", max(seconds), "s", under=2)
        yield Row("Memory while refusing them", peak.mb, "MB", under=CAP)

        with Peak(server.pid) as peak, ExitStack() as stalled:
            for _ in range(STALLED):
                upload = "POST /admin/login HTTP/1.1\r\nHost: x\r\nContent-Length: 900000\r\n\r\n"
                stalled.enter_context(_begin(server.url, upload + "x" * 600_000))
                stalled.enter_context(_begin(server.url, f"GET {photo} HTTP/1.1\r\nHost: x\r\n\r\n"))
            time.sleep(3)  # until every download has filled its buffers
            started = time.perf_counter()
            _log_in(author, server.url)
            waited = time.perf_counter() - started
            _read_and_search(server.url)
        yield Row(
            f"Logging in beside {STALLED} stalled uploads and {STALLED} downloads", waited, "s", under=2
        )
        yield Row("Memory beside them", peak.mb, "MB", under=CAP)


def _read_and_search(url):
    for text in ("istio", "服务网格", "fuwu", "gatewya"):
        requests.get(f"{url}/search", {"q": text}).raise_for_status()
        requests.get(f"{url}/api/articles/_suggest", {"q": text}).raise_for_status()
    for hit in requests.get(f"{url}/api/articles/_search?size=100&_source=url").json()["hits"]["hits"]:
        requests.get(url + hit["_source"]["url"]).raise_for_status()


def _log_in(author, url):
    author.cookies.clear()
    author.headers.pop("X-CSRF-Token", None)
    form = {"username": "author", "password": PASSWORD} | author.get(f"{url}/admin/session").json()
    author.headers["X-CSRF-Token"] = author.post(f"{url}/admin/login", form).json()["csrf_token"]


def _upload(author, url, photo):
    """Gives its address, once a smaller size has been made too."""
    address = author.post(f"{url}/admin/media", files={"file": ("photo.jpg", photo)}).json()["files"][0][
        "url"
    ]
    author.get(url + thumbnail_url(address)).raise_for_status()
    return address


def _photo():
    grain = Image.frombytes("RGB", (1000, 750), os.urandom(1000 * 750 * 3))
    grain.resize(PHOTO).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def _refusals(author, url, key):
    """How long each took. Any other answer than a 4xx fails the benchmark."""
    search, document = "/api/articles/_search", "/api/things/_doc"
    requests.put(f"{url}/api/things", headers=key).raise_for_status()
    too_long = b" " * (limits.BODY_BYTES + 1)
    Image.new("1", (9000, 9000)).save(picture := io.BytesIO(), "PNG")
    clauses = [{"term": {"lang": "en"}}] * (limits.CLAUSE_COUNT + 1)
    for path, options in [
        (document, {"data": too_long, "headers": key}),
        (document, {"data": iter([too_long]), "headers": key}),  # chunked
        (document, {"json": {"text": "x" * limits.DOCUMENT_BYTES}, "headers": key}),
        (document, {"data": '{"a":' * 100_000 + "1" + "}" * 100_000, "headers": key}),
        (document, {"json": {f"f{number}": 1 for number in range(100_000)}, "headers": key}),
        (search, {"data": json.dumps({}).ljust(limits.ANONYMOUS_BODY_BYTES + 1)}),
        (search, {"params": {"q": "x" * (limits.QUERY_CHARS + 1)}}),
        (search, {"json": {"query": {"bool": {"should": clauses}}}}),
        (search, {"json": {"from": limits.RESULT_WINDOW}}),
        (search, {"json": {"query": {"regexp": {"title": "(a|b)*a(a|b){24}"}}}}),
        ("/admin/media", {"files": {"file": ("wide.png", picture.getvalue())}}),
    ]:
        yield _refused(author.post(url + path, **options))
    costly = {"query": {"wildcard": {"title": "*a"}}}
    replies = (author.post(url + search, json=costly) for _ in range(10_000))
    yield _refused(next(reply for reply in replies if not reply.ok))

    archive, started = _archive(), time.perf_counter()
    author.post(f"{url}/admin/import", files={"file": ("blog.zip", archive)}).raise_for_status()
    while "holds more than" not in author.get(f"{url}/admin/import").text:
        if time.perf_counter() - started > 60:
            raise RuntimeError("The archive was not refused")
        time.sleep(0.1)
    yield time.perf_counter() - started


def _refused(reply):
    if not 400 <= reply.status_code < 500:
        raise RuntimeError(f"{reply.url[:100]} was answered {reply.status_code}: {reply.text[:200]}")
    return reply.elapsed.total_seconds()


def _archive():
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("empty.md", "w", force_zip64=True) as member,
    ):
        for _ in range(limits.ARCHIVE_BYTES // limits.MB + 1):
            member.write(bytes(limits.MB))
    return file.getvalue()


def _begin(url, request):
    address = urlsplit(url)
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)  # or the system would read for us
    connection.connect((address.hostname, address.port))
    connection.sendall(request.encode())
    return connection
