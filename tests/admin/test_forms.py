"""What every form of the admin promises, tried as a browser sends it: with its hidden fields too."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from inkseek.articles.model import ArticleInput
from inkseek.web.factory import create_app
from tests.admin.author import NAME, PASSWORD, Author, OpenForm, alert, parse
from tests.support import publish

pytestmark = pytest.mark.embedded

TUNING = "/admin/collections/films"


@pytest.fixture
def films(app):
    films = app.collection("films").create(public=True)
    films.add([{"id": "1", "title": "Dune", "plot": "Sand", "year": 1984}])
    return films


def test_a_refusal_keeps_every_kind_of_field(author, films):
    form = OpenForm(author, TUNING, "Save")
    entered = {"synonyms": "film = movie", "weight": "year", "weight.plot": "3", "suggest": ["plot"]}
    assert "film = movie" in alert(form.send(public=None, **entered))
    assert films.definition.settings.public

    assert form.send(synonyms="film, movie").status_code == 303
    saved = films.definition.settings
    assert (saved.public, saved.weight, saved.suggest) == (False, "year", ("plot",))
    assert (saved.field_weights, saved.synonyms) == ({"plot": 3}, ("film, movie",))


def test_a_stale_form_saves_only_what_was_changed_in_it(app, author, films):
    tuning, settings = OpenForm(author, TUNING, "Save"), OpenForm(author, "/admin/settings", "Save")
    films.configure(public=False, field_weights={"title": 2})
    app.site.update(titles={"en": "Newer"}, menu=[{"label": "About", "url": "/about/"}], mixed_languages=True)

    assert tuning.send(synonyms="alone", **{"weight.plot": "3"}).status_code == 400
    assert tuning.send(synonyms="a, b").status_code == settings.send(timezone="Asia/Tokyo").status_code == 303

    saved, site = films.definition.settings, app.site.current
    assert (saved.public, saved.field_weights) == (False, {"title": 2, "plot": 3})
    assert (site.title("en"), len(site.menu), site.mixed_languages) == ("Newer", 1, True)
    assert site.timezone == "Asia/Tokyo"


def test_two_changes_of_one_field_are_shown_before_either_is_lost(app, author):
    form = OpenForm(author, "/admin/settings", "Save")
    app.site.update(titles={"en": "Theirs"}, menu=[{"label": "About", "url": "/about/"}])

    refused = form.send(label=["Tea", ""], url=["/tea/", ""], **{"titles.en": "Mine"})
    assert (refused.status_code, app.site.current.title("en")) == (409, "Theirs")
    marks = [text.strip() for text in parse(refused).xpath("//*[@class='conflict']/text()")]
    assert marks == ["Changed elsewhere to: Theirs", "Changed elsewhere to: About /about/"]

    assert form.send().status_code == 303
    assert (app.site.current.title("en"), app.site.current.menu[0].label) == ("Mine", "Tea")


def test_a_stale_page_does_not_delete_a_collection_that_was_loaded_anew(author, films):
    form = OpenForm(author, TUNING, "Delete")
    films.load([(1, None, {"title": "New"})], mode="replace")
    assert (form.send().status_code, films.count()) == (409, 1)
    assert form.send().status_code == 303


def test_a_reload_repeats_nothing(app, author):
    form = OpenForm(author, "/admin/keys", "Create a key")
    fields = form.fields | {"label": "Shop"}
    assert "isk_" in author.client.post("/admin/keys", data=fields).text
    app.keys.revoke(app.keys.all()[0].id)
    again = author.client.post("/admin/keys", data=fields, follow_redirects=True)
    assert "sent already" in again.text
    assert app.keys.all() == []


def test_what_was_refused_may_be_sent_again_as_it_was(app, author):
    app.users.add("lin", "a long password")
    fields = OpenForm(author, "/admin/users", "Add a user").fields
    fields |= {"username": "lin", "password": "a long password"}
    assert author.client.post("/admin/users", data=fields).status_code == 409
    app.users.remove("lin")
    author.client.post("/admin/users", data=fields)
    assert app.users.get("lin")


def test_a_form_outlasts_its_login_but_serves_nobody_else(app, author):
    form = OpenForm(author, "/admin/settings", "Save")
    app.logins.end(app.logins.all()[0].id)
    assert form.send("Send again", **{"footers.en": "Two\r\nlines"}).status_code == 401

    elsewhere = author.another()
    elsewhere.log_in()
    assert elsewhere.client.post("/admin/settings", data=form.fields).status_code == 403

    author.log_in()
    assert form.send().status_code == 303
    assert app.site.current.footer("en") == "Two\nlines"


def test_a_collection_offers_its_page_and_its_script_tag(author, films):
    page = parse(author.get(TUNING))
    assert 'data-collection="films" async' in page.get_element_by_id("script-tag").text
    assert author.get(page.xpath("//a[.='Open its public page']/@href")[0]).status_code == 200
    films.configure(public=False)
    page = parse(author.get(TUNING))
    assert "data-key" in page.get_element_by_id("script-tag").text
    assert not page.xpath("//a[.='Open its public page']")


@pytest.mark.parametrize(
    ("path", "button", "entered", "reason"),
    [
        (TUNING, "保存", {"returned": "titel, year"}, "没有文档含有字段 'titel'"),
        (TUNING, "保存", {"hidden": "year", "distinct": "year"}, "不能隐藏"),
        (TUNING, "保存", {"suggest": []}, "请至少选择一个"),
        (TUNING, "保存", {"synonyms": "a = b"}, "写法不对"),
        (TUNING, "保存", {"weight.plot": "-1"}, "权重"),
        ("/admin/keys", "创建密钥", {"filter": "genre:Horror"}, "没有文档含有字段 'genre'"),
        ("/admin/keys", "创建密钥", {"filter": "year:abc", "collection": "films"}, "应为数字"),
        ("/admin/keys", "创建密钥", {"filter": "year:1984", "scope": "write"}, "只读密钥"),
        ("/admin/settings", "保存", {"base_url": "https://example.org/?a=b#c"}, "不能用作公开地址"),
        ("/admin/redirects", "添加", {"source": "/s/", "target": "http://localhost/s/"}, "循环"),
        ("/admin/redirects", "添加", {"source": "/a/../b", "target": "/s/"}, "地址"),
    ],
)
def test_what_cannot_work_is_refused_in_the_admins_language(author, films, path, button, entered, reason):
    form = OpenForm(author, f"{path}?lang=zh", button)
    assert reason in alert(form.send(**entered))
    assert all(form.fields.get(name, [[]])[0] in (value, f"\n{value}") for name, value in entered.items())


def test_the_api_refuses_the_same_settings(app, client, author, films):
    key = {"Authorization": f"Bearer {app.keys.create('write')}"}
    for settings in ({"returned": ["titel"]}, {"returned": ["title，year"]}, {"suggest": []}):
        assert client.put("/api/films/_settings", json=settings, headers=key).status_code == 400
    app.collection("articles").configure(returned=["t*", "views", *ArticleInput.__struct_fields__])
    OpenForm(author, TUNING, "Save").send(returned="title，year")
    assert films.definition.settings.returned == ("title", "year")


def test_tuning_hides_fields_and_groups_results(author, films):
    OpenForm(author, TUNING, "Save").send(hidden="plot", distinct="year")
    assert (films.definition.settings.hidden, films.definition.settings.distinct) == (("plot",), "year")
    OpenForm(author, TUNING, "Save").send(hidden="", distinct="")
    assert (films.definition.settings.hidden, films.definition.settings.distinct) == ((), None)


def test_a_rebuild_is_shown_while_it_lasts(app):
    app.users.add(NAME, PASSWORD)
    author = Author(create_app(app, index=False).test_client())
    author.log_in()
    app.collection("films").add([{"title": "Dune", "plot": "Sand"}])

    def is_shown():
        return parse(author.get(TUNING)).get_element_by_id("rebuild").get("hidden") is None

    assert not is_shown()
    OpenForm(author, TUNING, "Save").send(suggest=["title", "plot"])
    assert is_shown()
    app.indexer.catch_up()
    assert not is_shown()


def test_set_up_asks_for_the_language_and_the_time_zone(app, visitor):
    path = f"/admin/setup?token={app.users.setup_token()}&lang=zh"
    form = OpenForm(visitor, path, "创建并登录")
    account = {"username": "mei", "password": "a long password", "password_again": "a long password"}
    assert "Mars" in alert(form.send(timezone="Mars", **account))
    assert (app.users.all(), app.site.stored()) == ([], {})
    form.send(timezone="Asia/Shanghai", **account)
    publish(app, "绿茶", lang="zh")
    assert (app.site.current.languages, app.site.current.timezone) == (("zh",), "Asia/Shanghai")
    assert "绿茶" in visitor.get("/").text


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])  # never the same day
def test_views_today_are_those_of_the_sites_day(app, zone):
    app.site.update(timezone=zone)
    before = datetime.now(ZoneInfo(zone)).date()
    app.views.count(publish(app, "Tea", wait=False).id)
    app.views.flush()
    [day] = [day for day, views in app.views.by_day(3) if views]
    assert before <= day <= datetime.now(ZoneInfo(zone)).date()
