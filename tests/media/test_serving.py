import random

import pytest

FILM = random.Random(1).randbytes(700_000)


def test_the_same_bytes_are_stored_once(app, client):
    first, second = app.media.add("C:\\files\\年报 (1).pdf", b"%PDF"), app.media.add("../copy.pdf", b"%PDF")
    assert (first.name, second.name) == ("年报-1-.pdf", "copy.pdf")
    assert len(app.media.all()) == 1
    assert client.get(first.url).data == client.get(second.url).data == b"%PDF"


def test_a_browser_can_keep_and_revalidate_a_file(app, client):
    url = app.media.add("film.mp4", FILM).url
    response = client.get(url)
    assert (response.data, response.mimetype) == (FILM, "video/mp4")
    assert response.cache_control.immutable
    again = client.get(url, headers={"If-None-Match": response.headers["ETag"]})
    assert (again.status_code, again.data) == (304, b"")


@pytest.mark.parametrize(
    ("wanted", "start", "stop"),
    [
        ("0-0", 0, 1),
        ("262000-530000", 262_000, 530_001),
        ("699990-", 699_990, 700_000),
        ("-5", 699_995, 700_000),
        ("5-9999999", 5, 700_000),
    ],
)
def test_ranges(app, client, wanted, start, stop):
    response = client.get(app.media.add("film.mp4", FILM).url, headers={"Range": f"bytes={wanted}"})
    assert (response.status_code, response.data) == (206, FILM[start:stop])
    assert response.headers["Content-Range"] == f"bytes {start}-{stop - 1}/700000"


def test_ranges_that_cannot_be_met(app, client):
    url = app.media.add("film.mp4", FILM).url
    assert client.get(url, headers={"Range": "bytes=700000-"}).status_code == 416
    assert client.get(url, headers={"Range": "bytes=0-1", "If-Range": '"other"'}).data == FILM


def test_unknown_files_and_sizes_are_not_found(app, client):
    file = app.media.add("a.txt", b"a")
    assert client.get(f"/media/{file.id}-641.webp").status_code == 404
    app.media.delete(file.id)
    assert client.get(file.url).status_code == 404


def test_scripts_among_the_media_never_run(app, serve, page):
    script = "<script>document.documentElement.setAttribute('ran', 'yes')</script>"
    drawing = app.media.add("a.svg", f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>'.encode())
    document = app.media.add("a.html", script.encode())
    code = app.media.add("a.js", b"run()")
    server = serve()
    for file in (drawing, document):
        page.goto(server.url + file.url)
        assert page.locator("script").count() == 1
        assert page.locator("[ran]").count() == 0
    assert page.goto(server.url + code.url).headers["content-type"].startswith("text/plain")
