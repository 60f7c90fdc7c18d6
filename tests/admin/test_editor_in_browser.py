"""The editor's scripts, when the author is quick or the network is bad."""

import re

import pytest
from playwright.sync_api import expect

from tests.admin.author import NAME, PASSWORD, png
from tests.admin.screens import open_editor, press, saved_bodies, send_file
from tests.support import eventually, publish

pytestmark = [pytest.mark.embedded, pytest.mark.firefox_too]

PICTURE = r"!\[\]\(/media/\S+\)"

# The request reaches the server, and the editor hears only that the network failed.
LOSE_REPLIES = """() => {
  const fetch = window.fetch;
  window.findReplies = () => (window.fetch = fetch);
  window.fetch = (...request) => fetch(...request).then(() => Promise.reject(new TypeError("Lost")));
}"""

HOLD_UPLOADS = """() => {
  const fetch = window.fetch;
  const released = new Promise((resolve) => (window.releaseUploads = resolve));
  window.fetch = async (url, options) => (url.endsWith("/media") && (await released), fetch(url, options));
}"""


def hold_uploads(page):
    page.evaluate(HOLD_UPLOADS)
    return lambda: page.evaluate("releaseUploads()")


def test_bold_and_italic_add_up_and_come_off_one_at_a_time(site, page):
    text = open_editor(page, site)
    text.fill("tea")
    text.select_text()
    for key, marked in zip("bibiibi", ["**", "***", "*", "", "*", "***", "**"], strict=True):
        page.keyboard.press(f"Control+{key}")
        expect(text).to_have_value(f"{marked}tea{marked}")


def test_uploads_keep_their_place_survive_bad_files_and_can_be_undone(site, page):
    text, release = open_editor(page, site), hold_uploads(page)
    text.press_sequentially("One")
    files = {"a.png": png()[:200], "b.png": png(), "c.png": png()[:300], "d.png": png((90, 90))}
    page.locator("#attachments").set_input_files(
        [{"name": name, "mimeType": "image/png", "buffer": data} for name, data in files.items()]
    )
    expect(page.locator("#uploading")).to_contain_text("a.png, b.png, c.png, d.png")
    page.keyboard.type("Two")
    page.keyboard.press("Home")
    page.keyboard.type("Zero ")
    release()

    expect(text).to_have_value(re.compile(rf"^Zero One\n\n{PICTURE}\n\n{PICTURE}\n\nTwo$"))
    expect(page.locator("#upload-problem")).to_have_text(
        re.compile(r"a\.png is damaged.*\s+c\.png is damaged")
    )
    assert text.evaluate("text => text.selectionStart") == len("Zero ")
    undone = []
    while text.input_value() and len(undone) < 30:
        page.keyboard.press("Control+z")
        undone.append(text.input_value())
    assert ("Zero OneTwo" in undone, undone[-1]) == (True, "")


def test_publishing_waits_for_an_upload_and_stops_if_it_fails(app, site, page):
    text = open_editor(page, site, id := publish(app, "Tea", "Green.", status="draft").id)
    release = hold_uploads(page)
    send_file(text, "paste", "broken.png", png()[:200])
    press(page, "Publish")
    release()
    expect(page.locator("#problem")).to_have_text("A file was not uploaded, so “Publish” was not done.")
    assert app.articles.get(id).state == "draft"

    release = hold_uploads(page)
    send_file(text, "paste", "photo.png", png())
    press(page, "Publish")
    release()
    expect(page.get_by_text("Published.")).to_be_visible()
    assert re.search(PICTURE, app.articles.get(id).body)


def test_a_half_filled_date_is_pointed_out_and_blocks_only_publishing(app, site, page):
    id = publish(app, "Tea", status="draft").id
    text = open_editor(page, site, f"{id}?pane=details")
    page.locator("[name=publish_at]").focus()
    page.keyboard.type("11")
    press(page, "Preview")
    press(page, "Publish")
    expect(page.locator("#problem")).to_contain_text("date under Details is not complete")
    expect(page.locator("[name=publish_at]")).to_be_focused()

    text.fill("Kept")
    page.get_by_label("More").click()
    press(page, "History")
    expect(page.locator("h1")).to_have_text("History")
    assert (app.articles.get(id).state, app.articles.get(id).body) == ("draft", "Kept")


def test_publishing_offline_says_that_it_was_not_done_even_after_the_text_is_saved(app, site, page):
    text = open_editor(page, site, id := publish(app, "Tea", status="draft").id)
    page.context.set_offline(True)
    text.fill("Green.")
    press(page, "Publish")
    expect(page.locator("#problem")).to_contain_text("“Publish” was not confirmed")
    page.context.set_offline(False)
    expect(page.locator("#status")).to_have_text("Saved")
    expect(page.locator("#problem")).to_contain_text("“Publish” was not confirmed")
    expect(page.frame_locator("iframe").locator(".prose")).to_have_text("Green.")
    assert (app.articles.get(id).state, app.articles.get(id).body) == ("draft", "Green.")


def test_a_lost_reply_is_no_conflict_and_a_lost_publishing_shows_itself(app, site, page):
    text = open_editor(page, site)
    page.evaluate(LOSE_REPLIES)
    page.get_by_label("Title", exact=True).fill("Tea")
    text.fill("One")
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    text.fill("Two")
    press(page, "Publish")
    expect(page.locator("#problem")).to_contain_text("“Publish” was not confirmed")
    page.evaluate("() => void findReplies()")

    expect(page.locator(".bar .badge")).to_have_text("Published")
    [article] = app.articles.all()
    assert (article.body, article.path, app.drafts.open(article.id).is_ahead) == ("Two", "/tea/", False)


def test_recovered_text_is_shown_and_restoring_it_loses_nothing(app, site, page):
    id, other = publish(app, "Title", "Start").id, page.context.new_page()
    first, second = open_editor(page, site, id), open_editor(other, site, id)
    first.fill("A saved passage")
    expect(page.locator("#status")).to_have_text("Saved, not yet published")
    second.fill("Left at a conflict")
    expect(other.locator("#conflict")).to_be_visible()
    other.close()

    open_editor(page, site, id)
    expect(page.locator("#recovered pre")).to_have_text("Left at a conflict")
    press(page.locator("#recovered"), "Restore")

    eventually(lambda: saved_bodies(app) == ["Left at a conflict"])
    assert app.revisions.content(id, app.revisions.of(id)[0].version).body == "A saved passage"


def test_new_articles_left_before_their_first_reply_are_each_saved_once(app, site, page):
    tabs = {title: page.context.new_page() for title in ("Arrived", "Unsent", "Unsent too")}
    for tab in tabs.values():
        open_editor(tab, site)
        tab.wait_for_load_state()
    for title, tab in tabs.items():
        page.context.set_offline(title != "Arrived")
        tab.evaluate(LOSE_REPLIES)
        tab.get_by_label("Title", exact=True).fill(title)
        expect(tab.locator("#problem")).to_contain_text("cannot be reached")
        tab.close()
    page.context.set_offline(False)

    open_editor(page, site)

    expect(page.locator("#rescued a")).to_have_count(2)
    assert sorted(article.title for article in app.articles.all()) == list(tabs)
    assert page.evaluate("localStorage.length") == 0


def test_the_preview_catches_up_after_a_new_login(app, site, page):
    text = open_editor(page, site)
    app.logins.end(app.logins.all()[0].id)
    text.fill("Typed while logged out")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("User name").fill(NAME)
    dialog.get_by_label("Password").fill(PASSWORD)
    press(dialog, "Log in")
    expect(page.frame_locator("iframe").locator(".prose")).to_have_text("Typed while logged out")
    expect(page.locator("#removed")).to_be_hidden()


def test_details_are_ticked_and_unticked_and_the_address_is_foreseen(app, site, page):
    open_editor(page, site, "new?pane=details")
    page.get_by_label("Title", exact=True).fill("龙井")
    page.locator("[name=categories]").click()
    page.keyboard.insert_text("茶，杭州")
    expect(page.locator("[name=path]")).to_have_attribute("placeholder", "/long-jing/")
    page.get_by_label("Pin to the top").check()
    press(page, "Publish")
    expect(page.get_by_text("Published.")).to_be_visible()
    [article] = app.articles.all()
    assert (article.path, article.categories, article.pinned) == ("/long-jing/", ["茶", "杭州"], True)

    press(page, "Details")
    page.get_by_label("Pin to the top").uncheck()
    page.get_by_label("Ask search engines").check()
    press(page, "Publish changes")
    eventually(lambda: app.articles.get(article.id).noindex)
    assert not app.articles.get(article.id).pinned


@pytest.mark.chromium_only
def test_an_input_method_is_not_disturbed_and_its_spelling_is_never_saved(app, site, page):
    text, release = open_editor(page, site), hold_uploads(page)
    chromium = page.context.new_cdp_session(page)

    def compose(spelling):
        ends = {"selectionStart": len(spelling), "selectionEnd": len(spelling)}
        chromium.send("Input.imeSetComposition", {"text": spelling, **ends})

    text.fill("重点")
    send_file(text, "paste", "photo.png", png())
    compose("ni")
    with page.expect_response("**/admin/media"):
        release()
    compose("ni'hao")
    page.wait_for_timeout(1600)  # longer than the pause before an automatic save
    expect(text).to_have_value("重点ni'hao")
    assert (
        "ni" not in "".join(saved_bodies(app)) + page.frame_locator("iframe").locator(".prose").inner_text()
    )
    chromium.send("Input.insertText", {"text": "你好"})
    eventually(lambda: re.fullmatch(rf"重点\n\n{PICTURE}\n\n你好", "".join(saved_bodies(app))))

    page.get_by_label("Title", exact=True).focus()
    compose("cha")
    compose("")  # given up, as with Escape
    compose("biao'ti")
    chromium.send("Input.insertText", {"text": "标题"})
    eventually(lambda: [(each.title, each.lang) for each in app.articles.all()] == [("标题", "zh")])
