"""Every route against every role, and the ways round an author's limits."""

import re
from io import BytesIO

import pytest
from msgspec.structs import replace

from inkseek.accounts.ownership import Ownership
from inkseek.app import Inkseek
from inkseek.errors import Conflict, Forbidden
from inkseek.web.admin.permissions import NEEDED
from inkseek.web.factory import create_app
from tests.admin.author import JSON, NAME, PASSWORD, Author, OpenForm, alert, parse, png
from tests.support import publish

ROLES = ["anyone", "author", "editor", "owner"]
# Written out apart from the product's table, so that a slip there fails here. The rest is for owners.
FOR_ANYONE = {"login", "session", "setup", "pane", "preview/<token>", "static/<version>/<name>"}
FOR_AUTHORS = {"", "logout", "account", "account/two-step", "media", "render"}
FOR_AUTHORS |= {"articles", "articles/new", "articles/slug", "articles/<id>"}
FOR_AUTHORS |= {"articles/<id>/history", "articles/<id>/preview"}
FOR_AUTHORS |= {"comments", "articles/<id>/comments"}
FOR_EDITORS = {"redirects"}


@pytest.fixture
def owner(author):
    return author


@pytest.fixture
def join(app, owner):
    def join(name, role):
        app.users.add(name, PASSWORD, role)
        user = owner.another()
        user.log_in(name)
        return user

    return join


@pytest.fixture
def lin(join):
    return join("lin", "author")


def write(user, title, action="save", **fields):
    tab = user.edit()
    tab.press(action, title=title, **fields)
    return tab


def admin_requests(flask_app):
    rules = [rule for rule in flask_app.url_map.iter_rules() if rule.endpoint.startswith("admin.")]
    return [(rule, method) for rule in rules for method in sorted(rule.methods - {"HEAD", "OPTIONS"})]


@pytest.mark.embedded
@pytest.mark.parametrize("role", ROLES)
def test_every_route_against_every_role(app, owner, join, role):
    user = owner.another() if role == "anyone" else join("lin", role)
    own = write(owner if role == "anyone" else user, "Mine").id
    requests = admin_requests(owner.client.application)
    assert {rule.endpoint.removeprefix("admin.") for rule, _ in requests} == NEEDED.keys()
    for rule, method in sorted(requests, key=lambda each: each[0].rule == "/admin/logout"):
        name = rule.rule.removeprefix("/admin/")
        groups = (FOR_ANYONE, FOR_AUTHORS, FOR_EDITORS, {name})
        needed = next(rank for rank, group in enumerate(groups) if name in group)
        path = re.sub("<[^>]+>", "articles", rule.rule.replace("<id>", own))
        response = user.get(path, headers=JSON) if method == "GET" else user.post(path, JSON)
        is_refused = bool(
            re.search("login has expired|role does not allow|only your own", str(response.json))
        )
        assert is_refused == (ROLES.index(role) < needed), (method, path)
        assert response.status_code in (401, 403) if is_refused else response.status_code < 500


@pytest.mark.embedded
def test_a_route_that_declares_nothing_is_refused_even_to_an_owner(app, monkeypatch):
    monkeypatch.delitem(NEEDED, "settings.show")
    app.users.add(NAME, PASSWORD)
    owner = Author(create_app(app).test_client())
    assert owner.get("/admin/settings").status_code == 303
    owner.log_in()
    assert owner.get("/admin/settings").status_code == 403


@pytest.mark.embedded
def test_an_author_is_offered_only_what_they_may_open(lin):
    id = write(lin, "Mine").id
    for path in ("", "articles", "media", "account", f"articles/{id}"):
        for link in set(parse(lin.get(f"/admin/{path}")).xpath("//a[starts-with(@href, '/admin')]/@href")):
            assert lin.get(link).status_code == 200, link


def test_an_author_can_neither_see_nor_change_others_articles(app, owner, join, lin):
    mine = write(lin, "Own secret")
    others = [write(owner, "Hidden secret").id, write(join("bo", "author"), "Hidden too", "publish").id]
    others.append(publish(app, "Hidden import", status="trashed").id)
    before = app.articles.find(others)
    for id in others:
        for rule, method in admin_requests(lin.client.application):
            if "<id>" in rule.rule:
                path = rule.rule.replace("<id>", id)
                response = lin.get(path) if method == "GET" else lin.post(path, action="overwrite", title="x")
                assert (response.status_code, "Hidden" in response.text) == (403, False), path
        for action in ("publish", "trash", "restore", "delete", "give"):
            assert lin.post("/admin/articles", action=action, id=[mine.id, id], to="lin").status_code == 403
    assert app.articles.find(others) == before

    app.views.count(others[0])
    for path in ("", "articles", "articles?q=hidden", "articles?q=secret", "articles?state=trashed"):
        assert "Hidden" not in lin.get(f"/admin/{path}").text
    mine.press("publish")
    assert "Own secret" in lin.get("/admin/articles?q=secret").text


@pytest.mark.embedded
def test_an_editor_changes_an_authors_post_and_hands_over_another(app, join, lin):
    editor, id = join("ed", "editor"), write(lin, "Tea").id
    editor.edit(id).press("publish", title="Better tea")
    lin.edit(id).press("publish", body="Still mine.")
    assert (app.articles.get(id).title, app.articles.get(id).author) == ("Better tea", "lin")

    imported = publish(app, "Imported").id
    assert lin.post("/admin/articles", action="give", id=id, to="ed").status_code == 403
    editor.post("/admin/articles", action="give", id=imported, to="lin")
    lin.edit(imported).press("trash")


@pytest.mark.embedded
def test_translations_open_no_door(app, owner, lin):
    app.site.update(languages=["en", "zh", "fr"])
    tab = write(lin, "Tea", "publish")
    theirs = owner.edit(tab.id).press("translate:fr")["go_to"].rpartition("/")[2]
    owner.edit(theirs).press("save", title="Hidden thé")
    assert "Hidden" not in lin.get(f"/admin/articles/{tab.id}").text
    assert lin.get(lin.edit(tab.id).press("translate:fr")["go_to"]).status_code == 403
    assert lin.get(lin.edit(tab.id).press("translate:zh")["go_to"]).status_code == 200
    owner.edit(tab.id).press("save", body="Hidden edit")
    Ownership(app.store).give([tab.id], NAME)
    [chinese] = [each.id for each in app.articles.all() if each.lang == "zh"]
    assert "Hidden" not in lin.get(f"/admin/articles/{chinese}").text
    assert app.articles.get(write(lin, "Mine", translation_of=theirs).id).translation_of is None


@pytest.mark.embedded
def test_an_authors_post_cannot_change_the_site(app, lin):
    script = '<script>steal()</script><img src=x onerror="steal()">'
    tab = write(lin, "Tea", "publish", body=script, author="mei", kind="page", pinned="on")
    article = app.articles.get(tab.id)
    assert (article.author, article.kind, article.pinned, "steal" in article.html) == (
        "lin",
        "post",
        False,
        False,
    )

    pinned = app.articles.save(replace(article.as_input(), pinned=True), article.id)
    app.articles.save(article.as_input(), article.id)
    assert lin.post(f"/admin/articles/{tab.id}/history", version=pinned.version).status_code == 303
    assert not app.drafts.open(tab.id).content.pinned

    app.forwarding.add("/docs/*", "https://docs.example/*")
    for fields in ({"path": "/docs/setup/"}, {"path": "/en/authors/mei/"}, {"lang": "fr"}):
        draft = write(lin, "Squatter", **fields)
        assert draft.attempt("publish").status_code == 403
        lin.post("/admin/articles", action="publish", id=draft.id)
        assert app.articles.get(draft.id).state == "draft"
    for path in ("/moved/", "/tea/"):  # but it may return to an address of its own
        lin.edit(tab.id).press("publish", path=path)


def test_an_author_sees_only_their_own_files_and_deletes_none(app, owner, lin):
    owner.post("/admin/media", file=(BytesIO(png((30, 30))), "hidden.png"))
    [mine] = lin.post("/admin/media", JSON, file=(BytesIO(png((20, 20))), "mine.png")).json["files"]
    assert parse(lin.get("/admin/media")).xpath("//li/strong/text()") == ["mine.png"]
    assert lin.post("/admin/media", delete=app.media.get(mine["url"]).id).status_code == 403
    owner.post("/admin/media", delete=app.media.get(mine["url"]).id)
    assert [file.name for file in app.media.all()] == ["hidden.png"]


@pytest.mark.embedded
def test_an_author_ends_only_their_own_logins(app, owner, lin):
    [theirs] = [login.id for login in app.logins.all() if login.user_name == NAME]
    assert theirs not in lin.get("/admin/account").text
    assert lin.post("/admin/account", action="end_login", id=theirs).status_code == 404
    assert owner.is_logged_in()


def test_a_new_role_holds_at_once_and_ends_an_owners_keys(app, owner, join):
    bo = join("bo", "owner")
    secret = parse(bo.post("/admin/keys", scope="write")).get_element_by_id("secret").text
    owner.post("/admin/users", action="role", **{"role.bo": "editor"})
    assert bo.get("/admin/keys").status_code == 403
    assert bo.client.put("/api/notes", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    with pytest.raises(Forbidden):
        app.keys.create("read", maker="bo")


def test_the_last_owner_stays(app, cli, owner, lin):
    assert "last owner" in alert(owner.post("/admin/users", action="role", **{f"role.{NAME}": "editor"}))
    assert "last owner" in cli("user", "remove", NAME, status=1).stderr
    cli("user", "role", "lin", "owner")
    cli("user", "role", NAME, "author")
    assert cli("user", "list", "--roles").stdout == "lin\towner\nmei\tauthor\n"


@pytest.mark.embedded
def test_the_first_user_is_an_owner(app):
    with pytest.raises(Conflict):
        app.users.add("lin", PASSWORD, "author")


def test_a_removed_users_posts_stay_and_do_not_pass_to_a_namesake(app, join, lin):
    id = write(lin, "Tea", "publish").id
    app.users.remove("lin")
    assert (app.articles.get(id).author, Ownership(app.store).of([id])) == ("lin", {})
    assert join("lin", "author").get(f"/admin/articles/{id}").status_code == 403


def test_a_profile_shows_on_the_authors_page_and_bylines_follow_its_name(app, lin):
    article = app.articles.get(write(lin, "Tea", "publish").id)
    publish(app, "Joint work", author="Ada, 林 Lin")
    form = OpenForm(lin, "/admin/account", "Save")
    for name in ("ADA", "a, b"):
        assert form.send(public_name=name, **{"bio.en": "Drinks <tea>."}).status_code in (400, 409)
    form.send(public_name="Lin Yu", website="https://lin.example/", file=(BytesIO(png()), "me.png"))

    [link] = parse(lin.get(article.url)).xpath("//a[@rel='author']")
    assert (link.text, link.get("href")) == ("Lin Yu", "/en/authors/lin-yu/")
    page = parse(lin.get(link.get("href")))
    [profile] = page.find_class("profile")
    assert "Drinks <tea>." in profile.text_content()
    assert lin.get(profile.xpath(".//img/@src")[0]).status_code == 200
    assert page.xpath(f"//main//a[@href='{article.url}']")
    everyone = lin.get("/en/authors/").text
    assert [name for name in ("Lin Yu", "Ada", "林 Lin") if name not in everyone] == []


def test_a_new_name_reaches_unpublished_edits_and_makes_no_conflict(app, lin):
    id = write(lin, "Tea", "publish", body="Old").id
    lin.edit(id).press("save", body="New")
    OpenForm(lin, "/admin/account", "Save").send(public_name="Lin Yu")
    assert (app.articles.get(id).author, app.articles.get(id).body) == ("Lin Yu", "Old")

    tab = lin.edit(id)
    assert tab.page.xpath("//*[@id='conflict']/@hidden")
    tab.press("publish")
    assert (app.articles.get(id).author, app.articles.get(id).body) == ("Lin Yu", "New")


@pytest.mark.embedded
def test_a_profiles_picture_must_exist(lin):
    assert "is no picture" in alert(OpenForm(lin, "/admin/account", "Save").send(picture="/media/me.png"))


@pytest.mark.embedded
def test_an_export_carries_profiles_for_their_users_to_take_up(app, cli, lin, make_settings, tmp_path):
    write(lin, "Tea", "publish")
    OpenForm(lin, "/admin/account", "Save").send(file=(BytesIO(png()), "me.png"), **{"bio.en": "Drinks tea."})
    cli("export", tmp_path / "out")
    cli("import", tmp_path / "out", settings=(elsewhere := make_settings("embedded")))
    with Inkseek(elsewhere) as moved:
        moved.users.add(NAME, PASSWORD)
        user = Author(create_app(moved, index=False).test_client())
        user.log_in()
        OpenForm(user, "/admin/account", "Save").send(public_name="lin")
        [profile] = parse(user.get("/en/authors/lin/")).find_class("profile")
        assert "Drinks tea." in profile.text_content()
        assert user.get(profile.xpath(".//img/@src")[0]).status_code == 200
