"""Settings, Appearance: what is saved there shows on the site at once."""

from io import BytesIO

import pytest

from tests.admin.author import OpenForm
from tests.site.pages import attributes, png, read, texts
from tests.support import publish

pytestmark = pytest.mark.embedded


def open_form(author):
    return OpenForm(author, "/admin/settings/appearance", "Save")


def test_a_saved_look_is_on_pages_that_were_cached(app, author, client):
    article = publish(app, "Tea")
    read(client, article.url)
    saved = open_form(author).send(
        logo_file=(BytesIO(png()), "logo.png"),
        favicon_file=(BytesIO(png((16, 16))), "icon.png"),
        sharing_picture_file=(BytesIO(png((120, 63))), "card.png"),
        accent="#0f6a70",
        home_layout="cover",
        social_label="Code",
        social_url="https://code.example/ada",
        friend_name="Bo",
        friend_url="https://bo.example",
        new_path="google1.html",
        new_text="proof",
        **{"/robots.txt": "User-agent: *"},
    )
    assert saved.status_code < 400
    page = read(client, article.url)
    assert client.get(attributes(page, ".brand img", "src")[0]).status_code == 200
    assert (
        attributes(page, "[rel=icon]") == [client.get("/favicon.ico").location] == [app.site.current.favicon]
    )
    assert attributes(page, "[property='og:image']", "content")[0].endswith("/card.png")
    assert "--accent: #0f6a70" in texts(page, "style")[0]
    assert attributes(page, "[rel=me]") == ["https://code.example/ada"]
    assert texts(read(client, "/"), ".banner h1, .as-cards h2") == ["Inkseek", "Tea"]
    assert texts(read(client, "/en/links/"), "main li b") == ["Bo"]
    assert client.get("/google1.html").text == "proof"

    open_form(author).send(logo="", **{"/google1.html": ""})
    assert not read(client, article.url).cssselect(".brand img")
    assert app.site.current.root_files == {"/robots.txt": "User-agent: *"}


@pytest.mark.parametrize(
    ("entered", "reason"),
    [
        ({"accent": "red; }"}, "not a colour"),
        ({"favicon": "https://cdn.example/a.png"}, "not on this site"),
        ({"favicon": "/typo.png"}, "no picture in the media library"),
        ({"social_label": "Code", "social_url": "javascript:run()"}, "not an address"),
        ({"friend_url": "https://bo.example"}, "needs a name"),
        ({"new_path": "/feed.xml", "new_text": "x"}, "cannot be a root file"),
        ({"new_path": "/ads.txt"}, "both an address and a text"),
    ],
)
def test_a_refusal_gives_its_reason_and_keeps_what_was_entered(app, author, entered, reason):
    form = open_form(author)
    assert reason in form.send(logo_file=(BytesIO(png()), "logo.png"), **entered).text
    assert {name: form.fields[name][0].strip() for name in entered} == entered
    assert form.fields["logo"][0].endswith("/logo.png")
    assert app.site.current.logo == ""


def test_a_deleted_file_leaves_the_settings_that_showed_it(app, author, client):
    gone, kept = app.media.upload("logo.png", png()), app.media.upload("cover.png", png((16, 16)))
    app.site.update(
        logo=gone.url,
        favicon=gone.url,
        sharing_picture=f"https://blog.example{gone.url}",
        home_picture=kept.url,
        friends=[{"name": "Bo", "url": "https://bo.example", "avatar": gone.url}],
        profiles=[{"name": "Ada", "picture": gone.url}, {"name": "Cy", "picture": kept.url}],
    )
    article = publish(app, "Tea", author="Ada")
    pages = [article.url, "/en/links/", "/en/authors/ada/"]
    assert all(gone.id in client.get(page, follow_redirects=True).text for page in pages)

    author.post("/admin/media", delete=gone.id)
    assert "taken out of the settings" in author.get("/admin/media").text
    assert not any(gone.id in client.get(page, follow_redirects=True).text for page in pages)
    site = app.site.current
    assert (site.home_picture, site.profile("Cy").picture, site.friends[0].name) == (kept.url, kept.url, "Bo")


@pytest.mark.parametrize("path", ["/.well-known/webfinger?resource=acct:ada@blog.example", "/a#b.txt"])
def test_a_root_file_that_nobody_could_fetch_is_refused(app, author, path):
    assert open_form(author).send(new_path=path, new_text="{}").status_code == 400
    assert app.site.current.root_files == {}


def test_an_edit_to_a_root_file_that_was_removed_meanwhile_is_kept(app, author):
    app.site.update(root_files={"/ads.txt": "old", "/humans.txt": "Ada"})
    form = open_form(author)
    app.site.update(root_files={})
    assert form.send(**{"/ads.txt": "new"}).status_code == 409
    form.send()
    assert app.site.current.root_files == {"/ads.txt": "new"}
