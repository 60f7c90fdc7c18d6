from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from io import BytesIO

import pytest

from inkseek.articles.drafts import EditConflict
from inkseek.articles.model import ArticleInput
from tests.admin.author import alert, parse, png
from tests.support import publish


def bodies_in_history(app, id):
    return [app.revisions.content(id, each.version).body for each in app.revisions.of(id)]


def test_an_article_from_first_word_to_publishing(app, author):
    app.site.update(timezone="Asia/Shanghai")
    tab = author.edit()
    assert list(app.articles.all()) == []
    tab.press("autosave", body="第一段。\r\n\r\n第二段。")
    assert author.get(f"/result/{tab.id}").status_code == 404
    assert "title" in tab.attempt("publish").json["error"]["reason"]

    path = author.get("/admin/articles/slug?title=重庆的银行").json["path"]
    tags = '旅行，金融、"Hello, world", C++'
    tab.press("publish", title="重庆的银行", lang="zh", path=path, tags=tags, publish_at="2020-05-01T08:00")

    article = app.articles.get(tab.id)
    assert (article.path, article.intro) == ("/chong-qing-de-yin-hang/", "第一段。第二段。")
    assert article.tags == ["旅行", "金融", "Hello, world", "C++"]
    assert article.publish_at == datetime(2020, 5, 1, tzinfo=UTC)
    assert "第二段" in author.get(path).text
    assert author.get("/admin/articles/slug?title=重庆的银行").json["path"] == "/chong-qing-de-yin-hang-2/"


def test_opening_and_publishing_changes_nothing(app, author):
    fields = {
        "tags": ["a, b", "c"],
        "summary": "Two\nlines",
        "path": "/中 文.html",
        "lang": "fr",
        "kind": "page",
    }
    before = publish(app, '<b>"Title"', "\n\n    code</textarea>\n", status="unlisted", **fields)
    author.edit(before.id).press("publish")
    assert app.articles.get(before.id).as_input() == before.as_input()


@pytest.mark.parametrize("status", ["draft", "published"])
def test_saving_without_a_change_leaves_no_trace(app, author, status):
    article = publish(app, "Title", "From\r\nWindows", status=status)
    assert not author.edit(article.id).press("history")["is_ahead"]
    assert app.articles.get(article.id) == article


def test_edits_to_a_published_article_wait_for_publishing(app, author):
    article = publish(app, "Tea", "Green.", path="/tea/")
    tab = author.edit(article.id)
    assert tab.press("save", title="Coffee", body="Black.", path="/coffee/")["is_ahead"]
    assert app.articles.get(article.id) == article
    assert author.edit(article.id).fields["body"] == "Black."
    assert "Black." in author.get(f"/admin/articles/{article.id}/preview").text

    tab.press("publish")

    assert author.get("/tea/").location == "/coffee/"
    assert "Black." in author.get("/coffee/").text
    assert not app.drafts.open(article.id).is_ahead


def test_unpublishing_and_the_trash_keep_waiting_edits(app, author):
    article = publish(app, "Tea", "Green.")
    author.edit(article.id).press("trash", body="Oolong.")
    assert author.get(article.url).status_code == 404
    author.edit(article.id).press("restore")
    assert app.articles.get(article.id).state == "draft"
    author.edit(article.id).press("publish")
    assert "Oolong." in author.get(article.url).text


def test_a_future_date_schedules_and_later_edits_wait(app, author):
    tab = author.edit()
    tab.press("publish", title="Soon", body="Ready.", publish_at="2999-01-01T00:00")
    tab.press("autosave", body="Half a thou")
    assert (app.articles.get(tab.id).state, app.articles.get(tab.id).body) == ("scheduled", "Ready.")
    tab.press("publish", publish_at="")
    assert app.articles.get(tab.id).state == "published"


@pytest.mark.parametrize("status", ["draft", "published"])
@pytest.mark.parametrize(
    ("choice", "kept", "lost"), [("overwrite", "Second", "First"), ("yield", "First", "Second")]
)
def test_two_tabs_conflict_and_neither_text_is_lost(app, author, status, choice, kept, lost):
    id = publish(app, "Title", "Start", status=status).id
    first, second = author.edit(id), author.edit(id)
    first.press("autosave", body="First")
    for action in ("autosave", "publish", "trash"):
        assert second.attempt(action, body="Second").json["error"]["type"] == "edit_conflict"

    second.press(choice)

    assert author.edit(id).fields["body"] == kept
    assert lost in bodies_in_history(app, id)
    assert app.articles.get(id).status == status


@pytest.mark.parametrize("status", ["draft", "published"])
def test_of_simultaneous_saves_exactly_one_wins(app, status):
    edit = app.drafts.open(publish(app, "Title", status=status, wait=False).id)

    def save(body):
        try:
            return app.drafts.save(
                edit.article.id, ArticleInput(title="Title", body=body), edit.basis
            ).content.body
        except EditConflict:
            return None

    with ThreadPoolExecutor(6) as pool:
        winners = list(filter(None, pool.map(save, "abcdef")))
    assert winners == [app.drafts.open(edit.article.id).content.body]


def test_a_change_through_the_api_is_not_overwritten_by_older_edits(app, author):
    id = publish(app, "Title", "Start").id
    author.edit(id).press("save", body="Mine")
    publish(app, "Title", "Theirs", id=id)

    tab = author.edit(id)
    assert tab.page.get_element_by_id("conflict").get("hidden") is None
    assert tab.attempt("publish").status_code == 409
    assert author.post("/admin/articles", action="publish", id=id).status_code == 409
    assert app.articles.get(id).body == "Theirs"


def test_text_is_saved_even_while_the_address_is_unusable(app, author):
    publish(app, "Other", path="/taken/")
    tab = author.edit()
    assert "/taken/" in tab.press("autosave", title="Mine", body="Words", path="/taken/")["problem"]
    assert author.edit(tab.id).fields["body"] == "Words"
    assert tab.attempt("publish").json["error"]["type"] == "conflict"
    assert tab.press("autosave", path="/free/")["problem"] == ""


def test_without_scripts_a_refused_form_comes_back_with_its_text(author):
    tab = author.edit()
    fields = tab.fields | {"title": "Title", "body": "Hours of work", "path": "/admin/x"}
    response = author.post(f"/admin/articles/{tab.id}?lang=zh", action="publish", **fields)
    assert (response.status_code, alert(response)) == (409, "地址 /admin/x 是 Inkseek 自用的，请换一个")
    assert parse(response).xpath("//textarea[@name='body']")[0].text.strip() == "Hours of work"


def test_a_revision_is_compared_and_restored_without_publishing(app, author):
    first = publish(app, "Title", "Same line\n今天天气很好 and warm", path="/old/")
    publish(app, "Title", "Same line\n今天天气不好 and cold", path="/new/", id=first.id)
    history = f"/admin/articles/{first.id}/history"
    page = parse(author.get(history))
    assert (page.xpath("//del/text()"), page.xpath("//ins/text()")) == (
        ["old", "很", "warm"],
        ["new", "不", "cold"],
    )

    author.post(history, version=first.version)

    fields = author.edit(first.id).fields
    assert (fields["body"], fields["path"]) == (first.body, "/new/")
    assert "cold" in author.get("/new/").text


def test_a_secret_link_shows_the_working_text_until_it_is_turned_off(app, author):
    tab, reader = author.edit(), author.another()
    tab.press("share", title="Secret", body="One")
    link = author.edit(tab.id).page.get_element_by_id("preview-link").get("href")
    tab.press("autosave", body="Two")
    response = reader.get(link)
    assert "<p>Two</p>" in response.text
    assert ("noindex" in response.headers["X-Robots-Tag"], response.headers["Cache-Control"]) == (
        True,
        "no-store",
    )
    assert reader.get(link[:-4] + "0000").status_code == 404

    tab.press("trash")
    assert reader.get(link).status_code == 404
    author.edit(tab.id).press("restore")
    assert reader.get(link).status_code == 200
    author.edit(tab.id).press("unshare")
    assert reader.get(link).status_code == 404


def test_a_translation_opens_beside_its_original_and_notices_changes(app, author):
    original = publish(app, "Tea", "Green tea is mild.", path="/tea/")
    id = author.edit(original.id).press("translate:zh")["go_to"].rpartition("/")[2]
    assert author.edit(original.id).press("translate:zh")["go_to"].endswith(id)
    tab = author.edit(id)
    assert "Green tea is mild." in tab.page.get_element_by_id("original").text_content()
    tab.press("publish", title="茶", body="绿茶很淡。")
    assert app.catalog.translations(original.id)

    def changes():
        return author.edit(id).page.xpath("//*[@id='original']//ins/text()")

    publish(app, "Tea", "Green tea is mild.", tags=["drink"], id=original.id)
    assert changes() == []
    publish(app, "Tea", "Green tea is bitter.", id=original.id)
    tab.press("save", body="绿茶很清淡。")
    assert changes() == ["bitter"]
    tab = author.edit(id)
    publish(app, "Tea", "Black tea is bitter.", id=original.id)
    tab.press("up_to_date")
    assert changes() == ["Black"]  # the translator was not shown this one
    author.edit(id).press("up_to_date")
    assert changes() == []


def test_an_imported_translation_notices_changes_too(app, author):
    translation_id, original = "t" * 20, publish(app, "Tea", "Mild.")
    publish(app, "茶", "淡。", lang="zh", translation_of=original.id, id=translation_id)
    publish(app, "Tea", "Bitter.", id=original.id)
    assert author.edit(translation_id).page.xpath("//*[@id='original']//del/text()") == ["Mild"]


def test_a_translation_starts_from_the_text_in_the_editor(app, author):
    original = publish(app, "Tea", "Mild.")
    reply = author.edit(original.id).press("translate:zh", body="Mild.\r\nAnd green.", link="htt")
    tab = author.edit(reply["go_to"].rpartition("/")[2])
    assert (tab.fields["body"], tab.fields["lang"]) == ("Mild.\nAnd green.", "zh")
    assert "And green." in tab.page.get_element_by_id("original").text_content()
    assert "shown_original" not in tab.fields


def test_no_two_translations_share_a_language(app, author):
    original = publish(app, "Tea")
    old = publish(app, "旧茶", lang="zh", translation_of=original.id, status="trashed")
    new = publish(app, "新茶", lang="zh", translation_of=original.id, status="draft")
    assert "新茶" in alert(author.post("/admin/articles", action="restore", id=old.id))
    assert "新茶" in author.edit(old.id).attempt("restore").json["error"]["reason"]
    assert "Tea" in author.edit(new.id).press("autosave", lang="en")["problem"]

    author.edit(old.id).press("restore", lang="fr")

    assert sorted(each.lang for each in app.articles.translations(original)) == ["fr", "zh"]


@pytest.mark.parametrize("action", ["publish", "unlist"])
def test_a_bulk_action_lets_out_nothing_untitled_or_trashed(app, author, action):
    kinds = [("", "draft"), ("Regret", "trashed"), ("Ready", "draft")]
    ids = [publish(app, title, "Text", status=status).id for title, status in kinds]
    response = author.post("/admin/articles", action=action, id=ids)
    assert alert(response) == "Articles changed: 1\nUntitled: Give the article a title before publishing it."
    assert [app.articles.get(id).path for id in ids if app.articles.get(id).was_public] == ["/ready/"]


def test_a_later_date_holds_an_article_back_at_once_and_an_earlier_one_says_that_it_waits(app, author):
    tab = author.edit()
    tab.press("publish", title="Soon", body="Ready.", publish_at="2990-01-01T00:00")
    assert tab.press("autosave", body="Half a thou", publish_at="2995-01-01T00:00")["problem"] == ""
    for earlier in ("2020-01-01T00:00", ""):
        assert "still scheduled for 2995-01-01 00:00" in tab.press("autosave", publish_at=earlier)["problem"]
    article = app.articles.get(tab.id)
    assert (article.publish_at.year, article.state, article.body) == (2995, "scheduled", "Ready.")
    assert "still scheduled" in alert(author.get(f"/admin/articles/{tab.id}"))


def test_a_half_typed_address_makes_no_redirect_and_takes_over_none(app, author):
    news = publish(app, "News", path="/news/")
    publish(app, "News", path="/latest/", id=news.id)
    tab = author.edit(publish(app, "Letter", path="/letter/").id)
    tab.press("unpublish")
    for path in ("/n", "/news", "/newsletter/"):
        tab.press("autosave", path=path)
    tab.press("publish")
    assert [author.get(path).location for path in ("/n", "/news/", "/letter/")] == [
        None,
        "/latest/",
        "/newsletter/",
    ]


def test_publishing_makes_a_free_address_that_then_stays(app, author):
    publish(app, "Moved", path="/new-home/", id=publish(app, "Moved", path="/moved/").id)
    made = {"重庆的银行": "/chong-qing-de-yin-hang/", "重慶的銀行！": "/chong-qing-de-yin-hang-2/"}
    made |= {"Admin": "/admin-2/", "Moved": "/moved-2/", "🍵": "", "Café & tea": "/cafe-tea/"}
    for title, path in made.items():
        tab = author.edit()
        tab.press("autosave", title="First thoughts")
        tab.press("publish", title=title)
        assert app.articles.get(tab.id).path == path
        tab.press("publish", title="Second thoughts")
        assert app.articles.get(tab.id).path == path


@pytest.mark.parametrize("status", ["draft", "published"])
def test_the_structure_is_editable_and_survives_revisions_and_translation(app, author, status):
    entered = {"categories": '饮品, "Hot, wet"', "series": "Tea notes", "pinned": "on", "noindex": "on"}
    own = {"canonical": "https://example.org/tea", "revised_at": "2021-02-03T04:05"}

    def shown(id):
        fields = author.edit(id).fields
        return {name: fields[name] for name in entered | own}

    tab = author.edit(publish(app, "Tea", status=status, feed_id="old:1").id)
    tab.press("save", **entered, **own)
    assert shown(tab.id) == entered | own
    translation = tab.press("translate:zh")["go_to"].rpartition("/")[2]
    assert shown(translation) == entered | dict.fromkeys(own, "")

    tab.press("publish", **dict.fromkeys([*entered, "canonical"], ""))
    assert not app.articles.get(tab.id).pinned
    author.post(f"/admin/articles/{tab.id}/history", version=app.revisions.of(tab.id)[0].version)
    author.edit(tab.id).press("publish")
    article = app.articles.get(tab.id)
    assert shown(tab.id) == entered | own
    assert (article.categories, article.pinned, article.feed_id) == (["饮品", "Hot, wet"], True, "old:1")


@pytest.mark.parametrize("half_typed", [{"link": "htt"}, {"canonical": "h"}, {"tags": "x" * 300}])
def test_a_secret_link_shows_the_text_while_a_detail_is_half_typed(author, half_typed):
    tab = author.edit()
    tab.press("share", title="Secret", body="One")
    assert tab.press("autosave", body="Two", **half_typed)["problem"]
    response = author.another().get(author.edit(tab.id).page.get_element_by_id("preview-link").get("href"))
    assert (response.status_code, "<p>Two</p>" in response.text) == (200, True)


def test_a_bad_file_stops_no_other_upload(app, author):
    files = {"a.png": png()[:200], "b.png": png(), "c.png": png()[:300], "d.txt": b"Notes"}
    response = author.post("/admin/media", file=[(BytesIO(data), name) for name, data in files.items()])
    assert alert(response).splitlines() == [
        "Files uploaded: 2",
        "a.png is damaged or cut short.",
        "c.png is damaged or cut short.",
    ]
    assert sorted(file.name for file in app.media.newest(10, 0, "")) == ["b.png", "d.txt"]
