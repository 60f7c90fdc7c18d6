"""A redirect that is accepted works, and one that cannot work is refused with the reason."""

import pytest
import requests

from inkseek.errors import InkseekError
from tests.support import eventually, publish

RULES = {
    "/y?id=5&k=2": "/five/",
    "/y?id=5": "/only-id/",
    "/y": "/plain/",
    "/z/?foo": "/foo/",
    "/index.php?option=com_content&id=5": "/live",
    "/?s=green+tea&to=https://a.example//b": "/tea/",
    "/旧?类=%E8%8C%B6": "/新/",
    "/docs/*": "/manual/*",
    "/docs/api/*": "https://api.example/v2/*",
    "/docs/intro": "/live/#start",
    "/shop/*": "/live/",
    "/flat/*": "/*",
    "/en/*": "/elsewhere/",
    "/en/tags/gone/": "/en/tags/tea/",
    "/result/gone": "/live/",
}
EXPECTED = {
    "/y?id=5&k=2": "/five/",
    "/y/?k=2&utm=x&id=5": "/five/",
    "/y?id=5&k=3": "/only-id/",
    "/y?id=55": "/plain/?id=55",
    "/z?foo": "/foo/",
    "/z": 404,
    "/index.php?id=5&option=com_content": "/live/",
    "/index.php?id=6&option=com_content": 404,
    "/?s=green%20tea&to=https%3A%2F%2Fa.example%2F%2Fb": "/tea/",
    "/?s=green": 200,
    "/旧?类=茶": "/%E6%96%B0/",
    "/docs": "/manual/",
    "/docs/a/茶/?x=1": "/manual/a/%E8%8C%B6/?x=1",
    "/docs/api/get": "https://api.example/v2/get",
    "/docs/intro/?x=1": "/live/?x=1#start",
    "/docsx": 404,
    "/shop/any/thing": "/live/",
    "/flat/live": "/live/",
    "/flat/%5Cother.example": "/%5Cother.example",
    "/en/?utm=x": 200,
    "/en/tags/tea/?utm=x": 200,
    "/en/nothing": "/elsewhere/",
    "/en/tags/gone/": "/en/tags/tea/",
    "/result/gone": "/live/",
}


@pytest.fixture
def site(app):
    app.site.update(base_url="https://blog.example")
    publish(app, "Live", path="/live/", tags=["tea"], wait=False)
    return app


def outcome(reply):
    return reply.headers["Location"] if reply.status_code == 301 else reply.status_code


def test_accepted_redirects_fire_in_the_app_and_in_the_server(site, client, serve):
    url = serve().url

    def served():
        return {path: outcome(requests.get(url + path, allow_redirects=False)) for path in EXPECTED}

    served()  # so that the replies from before the redirects are cached
    for source, target in RULES.items():
        site.forwarding.add(source, target)
    assert {path: outcome(client.get(path)) for path in EXPECTED} == EXPECTED
    eventually(lambda: served() == EXPECTED)
    assert site.forwarding.destination("/flat//other.example") == "/other.example"


@pytest.mark.embedded
def test_what_cannot_work_is_refused_and_changes_nothing(site):
    for source, target in {"/a/": "/b/", "/q?a=1&b=2": "/live/", "/page": "/old/page"}.items():
        site.forwarding.add(source, target)
    before = list(site.redirects.all())
    for source, target, reason in [
        ("/s/", "https://example..org/", "leads to a path"),
        ("/s/", "https://example.org:80800/", "leads to a path"),
        ("/s/", "http://[::1::]/", "leads to a path"),
        ("/s/*", "/search?q=*", "only for the end"),
        ("/s/", "/s", "loop"),
        ("/s/", "/s/#top", "loop"),
        ("/s/", "/s/?a=1", "loop"),
        ("/s/", "http://BLOG.example/s/", "loop"),
        ("/s/", "http://localhost:8000/s/", "loop"),
        ("/?p=1", "/?x=2&p=1", "loop"),
        ("/b/", "/a/", "loop"),
        ("/docs/*", "/docs/v2/*", "loop"),
        ("/docs/*", "/docs/", "loop"),
        ("/old/*", "/*", "loop"),
        ("/a", "/live/", "leads to /b/ already"),
        ("/q/?b=2&a=1", "/b/", "leads to /live/ already"),
        ("/live", "/b/", "never be used"),
        ("/live/?x=1", "/b/", "never be used"),
        ("/en/tags/tea/", "/b/", "never be used"),
        ("/search?q=a", "/b/", "never be used"),
        ("/admin/*", "/b/", "never be used"),
        ("/s#top", "/b/", "# part"),
        ("/docs*", "/b/", "end of a path"),
        ("/*/feed", "/b/", "end of a path"),
        ("/s", "/b/*", "needs one in the old"),
        ("/s/*", "https://other.example*", "leads to a path"),
        ("/s", "https://", "leads to a path"),
        ("/s", "//other.example", "leads to a path"),
    ]:
        with pytest.raises(InkseekError, match=reason):
            site.forwarding.add(source, target, "http://localhost:8000/")
    assert list(site.redirects.all()) == before


@pytest.mark.embedded
@pytest.mark.parametrize("target", ["https://example..org/", "https://example.org:80800/", "http://[::1::]/"])
def test_an_imported_redirect_to_a_mistyped_host_is_a_missing_page(site, client, target):
    site.redirects.add_many(to_urls={"/gone/": target})
    assert client.get("/gone/").status_code == 404


@pytest.mark.embedded
def test_a_browser_that_followed_a_move_reaches_an_article_that_moved_back(app, serve, page):
    url = serve().url
    id = publish(app, "Kites", path="/one/", wait=False).id
    for path in ("/two/", "/one/"):
        publish(app, "Kites", path=path, id=id, wait=False)
        eventually(lambda path=path: requests.get(f"{url}/result/{id}").url == url + path)
        page.goto(f"{url}/one/")
        assert page.url == url + path
