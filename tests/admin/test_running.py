import zipfile
from io import BytesIO

import pytest
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from inkseek.articles.model import ArticleInput
from inkseek.articles.writer import Write
from tests.admin.author import JSON, PAGES, alert, parse, png
from tests.support import eventually, publish


def titles(author, query=""):
    return parse(author.get(f"/admin/articles?{query}")).xpath("//li//strong/a/text()")


def test_the_list_filters_and_searches_every_state(app, author):
    publish(app, "Cache design", "About eviction.")
    publish(app, "缓存设计", lang="zh")
    publish(app, "About", kind="page")
    publish(app, "Notes 100%", "More on EVICTION.", status="draft")
    publish(app, "Old eviction", status="trashed")

    assert titles(author) == ["Notes 100%", "About", "缓存设计", "Cache design"]
    assert titles(author, "state=draft") == titles(author, "q=0%25") == ["Notes 100%"]
    assert titles(author, "language=zh") == titles(author, "q=huancun") == ["缓存设计"]
    assert titles(author, "kind=page") == ["About"]
    assert titles(author, "q=eviction") == ["Notes 100%", "Cache design"]
    assert titles(author, "q=eviction&state=trashed") == ["Old eviction"]
    assert titles(author, "q=eviction&language=zh") == []
    assert app.statistics.top() == []


def test_an_old_draft_is_found_by_any_of_its_words_in_any_case(app, author):
    publish(app, "Été", "Привет (c++)", subtitle="Lyon", summary="A diary", tags=["旅行"], status="draft")
    app.articles.save_many([Write(input=ArticleInput(title="Newer")) for _ in range(400)])
    for words in ("été", "ПРИВЕТ", "(C%2B%2B)", "lyon+diary+旅行"):
        assert titles(author, f"q={words}") == ["Été"], words
    assert titles(author, "q=lyon+paris") == titles(author, "q=l.on") == []


@pytest.mark.parametrize("query", ["", "q=note&"])
def test_paging_shows_each_article_once(app, author, query):
    for number in range(65):
        publish(app, f"Note {number}", status="draft" if number < 35 else "published", wait=number == 64)
    pages = [titles(author, f"{query}page={number}") for number in (1, 2, 3, 4)]
    assert [len(page) for page in pages] == [30, 30, 5, 0]
    assert len({title for page in pages for title in page}) == 65


def test_bulk_actions(app, author):
    ids = [publish(app, title, status="draft", wait=False).id for title in "abc"]

    def states_after(action, chosen):
        author.post("/admin/articles", action=action, id=chosen)
        found = app.articles.find(ids)
        return [found[id].state for id in ids if id in found]

    assert states_after("publish", ids[:2]) == ["published", "published", "draft"]
    assert states_after("trash", ids[1:]) == ["published", "trashed", "trashed"]
    assert states_after("restore", ids[:2]) == ["published", "draft", "trashed"]
    assert states_after("delete", ids) == ["published", "draft"]  # only from the trash


def test_the_media_library(app, author):
    [file] = author.post("/admin/media", JSON, file=(BytesIO(png()), "山水.png")).json["files"]
    assert author.get(file["url"]).mimetype == "image/png"
    assert "800 × 600" in author.get("/admin/media?q=山").text
    assert "800 × 600" not in author.get("/admin/media?q=海").text
    broken = author.post("/admin/media?lang=zh", file=(BytesIO(png()[:200]), "a.png"))
    assert (broken.status_code, alert(broken)) == (400, "a.png 已损坏或不完整。")
    author.post("/admin/media", delete=app.media.get(file["url"]).id)
    assert author.get(file["url"]).status_code == 404


def test_settings_reach_the_site(author):
    form = {
        "languages": "en，zh",
        "timezone": "Asia/Shanghai",
        "titles.en": "Plum <notes>",
        "footers.en": "*Bye*",
    }
    form |= {"label": ["About", ""], "url": ["/about/", ""], "menu_language": ["", ""]}
    form["snippet"] = '<script src="https://stats.example.org/a.js"></script>'
    refused = author.post("/admin/settings", **form | {"timezone": "Mars"})
    assert "Mars" in alert(refused)
    assert parse(refused).xpath("//input[@name='titles.en']/@value") == ["Plum <notes>"]
    assert author.post("/admin/settings", **form | {"url": ["javascript:x", ""]}).status_code == 400

    author.post("/admin/settings", **form)

    home = author.get("/")
    assert "Plum <notes>" in parse(home).findtext(".//title")
    assert parse(home).xpath("//a[text()='About']/@href") == ["/about/"]
    assert "<em>Bye</em>" in home.text
    assert "stats.example.org" in home.headers["Content-Security-Policy"]
    assert "stats.example.org" not in author.get("/admin/").headers["Content-Security-Policy"]


def test_a_language_with_published_articles_stays(app, author):
    article = publish(app, "茶", lang="zh")
    assert "zh" in alert(author.post("/admin/settings", languages="en"))
    assert author.get("/zh/archive/").status_code == 200
    app.articles.delete(article.id)
    assert author.post("/admin/settings", languages="en").status_code == 303


def test_redirects(app, author):
    publish(app, "Live", path="/live/")
    author.post("/admin/redirects", source="/旧/", target="/live/")
    assert author.get("/旧/").location == "/live/"
    assert "never be used" in alert(author.post("/admin/redirects", source="/live", target="/x/"))
    [source] = parse(author.get("/admin/redirects?q=旧")).xpath("//input[@name='remove']/@value")
    author.post("/admin/redirects", remove=source)
    assert author.get("/旧/").status_code == 404


def test_a_key_is_shown_once_and_can_be_revoked(author):
    secret = parse(author.post("/admin/keys", scope="write", label="Script")).get_element_by_id("secret").text
    headers = {"Authorization": f"Bearer {secret}"}
    assert author.client.put("/api/notes", headers=headers).status_code < 300
    listed = author.get("/admin/keys")
    assert secret not in listed.text
    author.post("/admin/keys", revoke=parse(listed).xpath("//input[@name='revoke']/@value")[0])
    assert author.client.put("/api/more", headers=headers).status_code == 401


def test_a_collection_is_tried_and_tuned(app, author):
    app.collection("films").add([{"id": "1", "title": "<b>Space</b> movie", "plot": "Far away", "votes": 3}])

    def found(text):
        return parse(author.get(f"/admin/collections/films?q={text}")).xpath("//summary/strong/text()")

    assert (found("space"), found("电影")) == (["<b>Space</b> movie"], [])
    tuning = {"synonyms": "电影, movie\r\n", "weight.plot": "2.5", "returned": "title", "suggest": "title"}
    author.post("/admin/collections/films", public="on", **tuning)
    assert eventually(lambda: found("电影")) == ["<b>Space</b> movie"]
    assert app.collections.get("films").settings.field_weights == {"plot": 2.5}
    [hit] = author.get("/api/films/_search?q=far").json["hits"]["hits"]
    assert hit["_source"] == {"title": "<b>Space</b> movie"}
    assert "synonyms" in alert(author.post("/admin/collections/films", synonyms="alone"))
    author.post("/admin/collections/films", drop="")
    assert author.get("/admin/collections/films").status_code == 404


def test_the_dashboard_shows_views_and_searches(app, author):
    article, reader = publish(app, "Green tea"), author.another()
    for path in [article.url] * 3 + ["/search?q=tea", "/search?q=tea", "/search?q=<zzqqxx>"]:
        reader.get(path, headers={"User-Agent": "Mozilla/5.0 Firefox/140.0"})
    page = parse(author.get("/admin/?days=7"))

    def ranking(title):
        return [list(row.itertext()) for row in page.xpath(f"//section[h2='{title}']//li")]

    assert ranking("Most read") == [["Green tea", "3"]]
    assert ranking("Top searches") == [["tea", "2"], ["<zzqqxx>", "1"]]
    assert ranking("Searches with no result") == [["<zzqqxx>", "1"]]
    assert [float(height) for height in page.xpath("//rect[@class='bar']/@height")] == [0] * 6 + [100]


def test_an_uploaded_export_is_imported(app, author):
    def outcome(name, data, **options):
        assert author.post("/admin/import", file=(BytesIO(data), name), **options).status_code == 303
        eventually(lambda: "data-refresh" not in author.get("/admin/import").text)
        return parse(author.get("/admin/import")).xpath("//*[@id='jobs']/section")[0].text_content()

    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("notes/tea.md", "---\ntitle: Tea\ndate: 2020-01-02\n---\nGreen.")

    assert "Failed" in outcome("../broken.zip", b"PK nothing")
    assert "Finished" in outcome("notes.zip", archive.getvalue(), dry_run="on")
    assert list(app.articles.all()) == []
    assert "Finished" in outcome("notes.zip", archive.getvalue())
    assert [article.title for article in app.articles.all()] == ["Tea"]
    eventually(lambda: not list(app.settings.data.glob(".inkseek-*")))


@pytest.mark.embedded
def test_every_page_works_in_chinese_and_under_a_path_prefix(app, author):
    flask_app = author.client.application
    flask_app.wsgi_app = DispatcherMiddleware(flask_app.wsgi_app, {"/blog": flask_app.wsgi_app})
    id = publish(app, "Tea").id
    app.media.add("a.png", png())
    author.client.set_cookie("inkseek_login", app.logins.start("mei"), path="/blog/admin")
    for path in [*PAGES, f"articles/{id}", f"articles/{id}/history"]:
        response = author.get(f"/blog/admin/{path}", headers={"Accept-Language": "zh-TW, en;q=0.5"})
        assert (response.status_code, parse(response).get("lang")) == (200, "zh"), path
        links = [link for _, _, link, _ in parse(response).iterlinks() if link.startswith("/")]
        assert all(link.startswith("/blog/") for link in links), path
    token = author.get("/blog/admin/session").json["csrf_token"]
    preview = author.client.post(
        "/blog/admin/render", data={"csrf_token": token, "body": "![](/media/a.png)"}
    )
    assert 'src="/blog/media/a.png"' in preview.json["html"]


def test_odd_input_is_never_a_server_error(app, author):
    id = publish(app, "Tea").id
    names = """q page state language kind days version after lang title id action name basis publish_at path
        tags body delete remove revoke source target secret code username timezone languages synonyms"""
    for odd in ("", "\0", "-1", "9" * 30, "%s{0}'\"<", "0001-01-01T00:00", "中" * 2000):
        values = dict.fromkeys(names.split(), odd)
        for path in [*PAGES, f"articles/{id}", f"articles/{id}/history", "articles/slug", "render", "login"]:
            assert author.get(f"/admin/{path}", query_string=values).status_code < 500
            assert author.post(f"/admin/{path}", **values).status_code < 500
