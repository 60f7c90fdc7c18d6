"""One server for all of these, since none changes its site."""

import json
import random
from contextlib import ExitStack
from types import SimpleNamespace

import psutil
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.settings import load_settings
from inkseek.web.factory import create_app
from tests.pages.reading import publish_notes, shown
from tests.server.sockets import begin_request, status_of
from tests.support import eventually, publish, running_server

SEARCH = "/api/articles/_search"
OPERATOR = {"Authorization": "Bearer lighthouse"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = load_settings(tmp_path_factory.mktemp("data"), metrics_token="lighthouse")
    with Inkseek(settings) as app:
        film = random.Random(1).randbytes(8 * limits.MB)
        made = SimpleNamespace(
            app=app,
            notes=publish_notes(app, 20),
            chinese=publish(app, "缓存", "正文", lang="zh", path="/文章/a b/"),
            film=film,
            film_url=app.media.add("film.bin", film).url,
            key={"Authorization": f"Bearer {app.keys.create('write')}"},
        )
        with running_server(settings) as made.server:
            made.url = made.server.url
            yield made
            assert "Traceback" not in made.server.log.read_text()


def memory_of(site):
    return psutil.Process(site.server.process.pid).memory_full_info().uss


def test_the_server_answers_as_the_flask_app_alone_does(site):
    alone = create_app(site.app, index=False).test_client()
    paths = [site.chinese.url, site.chinese.url.rstrip("/"), f"/result/{site.chinese.id}", "/zh/feed.xml"]
    paths += ["/sitemap.xml", "/api/articles/_suggest?q=huan", "/api/nothing/_search?q=a", "/api/articles/_x"]
    for path in paths * 2:  # the second time from memory
        served = requests.get(site.url + path, allow_redirects=False)
        expected = alone.get(path, base_url=site.url)
        assert served.status_code == expected.status_code, path
        assert served.text.partition("<aside")[0] == expected.text.partition("<aside")[0], path
        for name in ("Content-Type", "Location", "Cache-Control", "Content-Security-Policy", "ETag"):
            assert served.headers.get(name) == expected.headers.get(name), (path, name)


def test_cached_responses_honour_head_validators_and_encodings(site):
    for path in ["/feed.xml", site.notes[0].url] * 2:
        plain = requests.get(site.url + path, headers={"Accept-Encoding": "identity"})
        packed, head = requests.get(site.url + path), requests.head(site.url + path)
        assert ("Content-Encoding" in plain.headers, packed.headers["Content-Encoding"]) == (False, "gzip")
        assert plain.text[:300] == packed.text[:300]
        assert (head.status_code, head.content) == (200, b"")
    tag = requests.get(f"{site.url}/feed.xml").headers["ETag"]
    assert requests.get(f"{site.url}/feed.xml", headers={"If-None-Match": tag}).status_code == 304


def test_only_readers_are_counted(site):
    note = site.notes[5]
    requests.head(site.url + note.url)
    requests.get(site.url + note.url, headers={"User-Agent": "Mozilla/5.0 (compatible; bingbot/2.0)"})
    requests.get(site.url + note.url + "?utm_source=mail")
    assert eventually(lambda: site.app.articles.get(note.id).views) == 1


def test_a_long_reply_arrives_whole(site):
    assert requests.get(site.url + site.film_url).content == site.film
    assert requests.get(site.url + site.film_url, headers={"Range": "bytes=5-9"}).content == site.film[5:10]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("size", "with_key", "status"),
    [
        (limits.ANONYMOUS_BODY_BYTES, False, 200),
        (limits.ANONYMOUS_BODY_BYTES + 1, False, 413),
        (limits.BODY_BYTES, True, 200),
        (limits.BODY_BYTES + 1, True, 413),
    ],
)
def test_a_body_is_read_whole_or_refused(site, size, with_key, status, chunked):
    body = b'{"size": 3}'.rjust(size)  # cut short, it would be no query at all
    response = requests.post(
        site.url + SEARCH, iter([body]) if chunked else body, headers=(with_key and site.key) or {}
    )
    assert response.status_code == status
    if status == 200:
        assert len(response.json()["hits"]["hits"]) == 3
    else:
        assert "at most" in response.json()["error"]["reason"]


def test_a_declared_size_past_the_limit_is_refused_before_the_body_comes(site):
    with begin_request(site.server, "POST /admin/login", length=10**12) as connection:
        assert status_of(connection) == 413


def test_a_body_that_breaks_off_saves_nothing(site):
    document = json.dumps({"title": "Half"}).encode()
    line, headers = "PUT /api/halves/_doc/1", {"authorization": site.key["Authorization"]}
    with begin_request(site.server, line, transfer_encoding="chunked", **headers) as connection:
        connection.sendall(b"%x\r\n%b\r\nnot a size\r\n" % (len(document), document))
        assert status_of(connection) == 400
    with begin_request(site.server, line, length=len(document) + 10, **headers) as connection:
        connection.sendall(document)
    assert requests.get(f"{site.url}/api/halves/_doc/1", headers=site.key).status_code == 404


def test_stalled_uploads_and_slow_readers_stop_nobody_and_hold_little_memory(site):
    before = memory_of(site)
    with ExitStack() as stalled:
        for _ in range(200):
            upload = stalled.enter_context(begin_request(site.server, "POST /admin/login", length=900_000))
            upload.sendall(b"x" * 600_000)
            reader = stalled.enter_context(
                begin_request(site.server, f"GET {site.film_url}", receive_buffer=4096)
            )
            assert status_of(reader) == 200
        assert len(shown(requests.get(site.url + site.notes[1].url, timeout=60)).links) == 16
        assert requests.post(site.url + SEARCH, json={"size": 1}, timeout=60).ok
        assert requests.post(f"{site.url}/admin/login", {"name": "x"}, timeout=60).status_code < 500
        assert memory_of(site) - before < 200 * limits.MB  # of the 1,700 MB that are under way


@pytest.mark.parametrize(
    "line",
    ["GET /%ff%00%0d%0a", "GET //", "GET /..%2f..%2f", "GET /中?中=%", "OPTIONS *", "BREW /", "GET /api/"],
)
@pytest.mark.parametrize("host", ["127.0.0.1", "", "a b:c"])
def test_an_odd_request_is_no_server_error(site, line, host):
    with begin_request(site.server, line, host=host, accept_encoding=";q=,,", cookie="=;é") as connection:
        assert status_of(connection) < 500


def test_an_endless_head_is_refused(site):
    with begin_request(site.server, "GET /", x_padding="x" * limits.HEADER_BYTES * 2) as connection:
        assert status_of(connection) == 431


def test_health_is_public_and_metrics_are_not(site):
    assert requests.get(f"{site.url}/healthz").json() == {"status": "ok", "failing": []}
    for headers in ({}, {"Authorization": "Bearer "}, site.key):
        assert requests.get(f"{site.url}/metrics", headers=headers).status_code == 401

    def figures():
        families = text_string_to_metric_families(requests.get(f"{site.url}/metrics", headers=OPERATOR).text)
        return {
            (each.name, *each.labels.values()): each.value for family in families for each in family.samples
        }

    before = figures()
    for _ in range(10):
        requests.get(site.url + site.notes[9].url)
    after = figures()
    grown = {name: after[name] - before[name] for name in before}
    assert (grown["inkseek_cache_misses_total", "pages"], grown["inkseek_cache_hits_total", "pages"]) == (
        1,
        9,
    )
    assert grown["inkseek_request_seconds_count", "cached_page"] == 9
    assert after["inkseek_index_lag", "articles", "search"] == 0
    assert after["inkseek_up", "database"] == 1


def test_forwarded_headers_count_only_from_trusted_proxies(site, make_settings):
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "blog.example"}
    assert "blog.example" not in requests.get(f"{site.url}/feed.xml", headers=forwarded).text
    settings = make_settings("embedded", trusted_proxies=("127.0.0.0/8",), costly_queries_per_minute=1)
    with running_server(settings) as server:
        assert "https://blog.example/" in requests.get(f"{server.url}/feed.xml", headers=forwarded).text
        assert "blog.example" not in requests.get(f"{server.url}/feed.xml").text

        def is_throttled(hops):
            response = requests.get(f"{server.url}{SEARCH}?q=a&from=5000", headers={"X-Forwarded-For": hops})
            return response.status_code == 429

        assert not is_throttled("198.51.100.1")
        assert not is_throttled("198.51.100.1, 198.51.100.2:4711, 127.0.0.9")
        assert is_throttled("203.0.113.9, 198.51.100.2")  # a forged first hop is no new caller
