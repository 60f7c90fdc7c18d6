from urllib.parse import quote

import pytest

from inkseek.articles.model import ArticleInput
from inkseek.errors import BadInput, Conflict
from tests.support import publish


def leads_to(client, url):
    reply = client.get(url)
    return reply.headers["Location"] if reply.status_code == 301 else reply.status_code


def test_every_spelling_of_an_address_reaches_the_article_in_one_step(app, client):
    article = publish(app, "茶", path="/notes/绿 茶/", wait=False)
    own = quote("/notes/绿 茶/")
    assert leads_to(client, own) == leads_to(client, own.lower()) == 200
    for other in (own[:-1], f"{own}index.html", f"/result/{article.id}", f"/result/{article.id}/"):
        assert leads_to(client, other) == own


def test_a_moved_article_keeps_all_its_old_addresses_and_a_draft_leaves_none(app, client):
    id = publish(app, "Kites", path="/sketch/", status="draft", wait=False).id
    for path in ("/one/", "/two/", "/three/"):
        publish(app, "Kites", path=path, id=id, wait=False)
    assert [leads_to(client, url) for url in ("/one", "/two/", "/three/", "/sketch/")] == [
        "/three/",
        "/three/",
        200,
        404,
    ]
    app.articles.set_status(id, "draft")
    assert leads_to(client, "/one/") == 404


def test_a_new_article_may_take_an_old_address_but_not_a_present_one(app, client):
    first = publish(app, "First", path="/spot/", wait=False)
    with pytest.raises(Conflict, match=first.id):
        publish(app, "Second", path="/spot", wait=False)
    publish(app, "First", path="/elsewhere/", id=first.id, wait=False)
    publish(app, "Second", path="/spot/", wait=False)
    assert "Second" in client.get("/spot/").text


def test_a_chain_of_redirects_is_one_step_and_a_circle_is_a_404(app, client):
    publish(app, "End", path="/end/", wait=False)
    app.redirects.add_many(to_urls={"/a": "/b/", "/b": "/end", "/x": "/y", "/y": "/x#top", "/blog": "/en/"})
    assert leads_to(client, "/a/") == "/end/"
    assert leads_to(client, "/x") == 404
    assert leads_to(client, "/blog/page/3/") == leads_to(client, "/en/page/2") == "/en/"
    assert leads_to(client, "/page/2/") == "/"


@pytest.mark.embedded
@pytest.mark.parametrize("path", ["/", "/admin/x", "/api", "/search/", "/en/", "/en/tags/go/", "/feed.xml"])
def test_our_own_routes_cannot_be_claimed(app, path):
    with pytest.raises(Conflict, match="Inkseek's own"):
        app.articles.save(ArticleInput(title="Squatter", path=path))


@pytest.mark.embedded
def test_an_address_never_leaves_the_site(app):
    assert publish(app, "Slashes", path="//other.example/x", wait=False).url == "/other.example/x"
    for path in ("/\\other.example", "https://other.example/", "/a/../admin", "/a%0D%0Ab"):
        with pytest.raises(BadInput):
            publish(app, "Refused", path=path, wait=False)
