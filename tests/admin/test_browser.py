import shutil
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.admin.author import NAME, PAGES, PASSWORD, png
from tests.admin.screens import open_editor, press, saved_bodies, send_file
from tests.support import eventually, publish

pytestmark = [pytest.mark.embedded, pytest.mark.firefox_too]


def test_writing_with_the_toolbar_and_pictures(app, site, page):
    text, preview = open_editor(page, site), page.frame_locator("iframe")
    page.get_by_label("Title", exact=True).fill("你好世界")
    text.fill("重点")
    text.select_text()
    press(page, "Bold")
    expect(preview.locator("strong")).to_have_text("重点")
    page.keyboard.press("Control+z")
    expect(text).to_have_value("重点")

    page.keyboard.press("End")
    page.keyboard.insert_text("你好")
    eventually(lambda: saved_bodies(app) == ["重点你好"])

    send_file(text, "drop", "broken.png", png()[:200])
    expect(page.locator("#upload-problem")).to_have_text("broken.png is damaged or cut short.")
    send_file(text, "paste", "photo.png", png((1600, 900)))
    expect(preview.locator("img[srcset]")).to_be_visible()

    press(page, "Details")
    press(page, "Make from title")
    expect(page.locator("[name=path]")).to_have_value("/ni-hao-shi-jie/")
    press(page, "Publish")
    expect(page.get_by_text("Published.")).to_be_visible()
    page.get_by_role("link", name="View").click()
    page.wait_for_url(f"{site.url}/ni-hao-shi-jie/")
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    assert page.locator("main img[srcset]").evaluate("img => img.decode().then(() => img.naturalWidth)") > 0


@pytest.mark.parametrize("is_new", [True, False])
def test_text_survives_a_closed_tab(app, site, page, is_new):
    id = "new" if is_new else publish(app, "Title", "Start").id
    tab = page.context.new_page()
    text = open_editor(tab, site, id)
    page.context.set_offline(True)
    text.fill("Written on a train")
    expect(tab.locator("#problem")).to_contain_text("cannot be reached")
    tab.close()
    page.context.set_offline(False)

    expect(open_editor(page, site, id)).to_have_value("Written on a train")
    eventually(lambda: saved_bodies(app) == ["Written on a train"])


def test_text_survives_an_expired_login_in_every_tab(app, site, page):
    editors = {tab: open_editor(tab, site) for tab in (page, page.context.new_page())}
    app.logins.end(app.logins.all()[0].id)
    page.context.clear_cookies()
    for tab, text in editors.items():
        text.fill("Still typing")
        dialog = tab.get_by_role("dialog")
        dialog.get_by_label("User name").fill(NAME)
        dialog.get_by_label("Password").fill(PASSWORD)
        press(dialog, "Log in")
        expect(tab.locator("#status")).to_have_text("Saved")
    editors[page].fill("And on")
    eventually(lambda: sorted(saved_bodies(app)) == ["And on", "Still typing"])


def test_a_script_on_a_readers_page_cannot_use_the_login(app, site, page):
    draft = publish(app, "Secret plans", status="draft")
    page.goto(site.url)
    assert "Secret" not in page.evaluate("fetch('/admin/articles').then((reply) => reply.text())")
    session = page.evaluate("fetch('/admin/session').then((reply) => reply.json())")
    page.evaluate(
        "(token) => fetch('/admin/keys', {method: 'POST', headers: {'X-CSRF-Token': token}})",
        session["csrf_token"],
    )
    assert app.keys.all() == []

    page.goto(f"{site.url}/admin/articles/{draft.id}/preview")
    expect(page.locator("h1")).to_have_text("Secret plans")


def test_a_new_secret_link_is_in_view(app, site, page):
    page.set_viewport_size({"width": 360, "height": 640})
    open_editor(page, site, f"{publish(app, 'Tea', status='draft').id}?pane=details")
    press(page, "Make a secret link")
    expect(page.locator("#preview-link")).to_be_in_viewport()


def test_the_second_tab_gets_a_conflict(app, site, page):
    id = publish(app, "Title", "Start").id
    other = page.context.new_page()
    first, second = open_editor(page, site, id), open_editor(other, site, id)
    first.fill("First")
    expect(page.locator("#status")).to_have_text("Saved, not yet published")
    second.fill("Second")
    expect(other.locator("#conflict")).to_be_visible()
    assert saved_bodies(app) == ["First"]

    press(other, "Keep my text")

    expect(other.get_by_text("remains in the history")).to_be_visible()
    assert saved_bodies(app) == ["Second"]


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_is_explained_and_the_text_is_saved_once_there_is_room(app, site, page):
    text = open_editor(page, site)
    server = psutil.Process(site.process.pid)

    def allow_files_of(size):
        for process in (server, *server.children(recursive=True)):
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    allow_files_of(1)
    text.fill("Precious")
    expect(page.locator("#problem")).to_contain_text("disk is full")
    send_file(text, "paste", "small.zip", bytes(20_000))
    expect(page.locator("#upload-problem")).to_contain_text("disk is full")
    allow_files_of(psutil.RLIM_INFINITY)
    eventually(lambda: [body.strip() for body in saved_bodies(app)] == ["Precious"])


def test_every_page_fits_a_phone_and_bulk_actions_work(app, site, page):
    id = publish(app, "Averyveryverylongword" * 6, "Text").id
    page.set_viewport_size({"width": 360, "height": 720})
    for path in [*PAGES, f"articles/{id}", f"articles/{id}?pane=details", f"articles/{id}/history"]:
        page.goto(f"{site.url}/admin/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path

    page.goto(f"{site.url}/admin/articles")
    page.get_by_label("Select all").check()
    press(page, "Move to trash")
    expect(page.get_by_text("Articles changed: 1")).to_be_visible()
    assert app.articles.get(id).state == "trashed"


def test_an_import_reports_and_a_search_answers_without_a_reload(app, site, page, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/tea.md").write_text("---\ntitle: Tea\ndate: 2020-01-02\n---\nOolong.")
    page.goto(f"{site.url}/admin/import")
    page.locator("[name=file]").set_input_files(
        shutil.make_archive(tmp_path / "blog", "gztar", tmp_path / "notes")
    )
    press(page, "Import")
    expect(page.locator("#jobs .badge")).to_have_text("Finished")
    app.indexer.catch_up()

    page.goto(f"{site.url}/admin/collections/articles")
    page.get_by_label("Try a search").press_sequentially("oolong")
    expect(page.locator(".hit mark")).to_have_text("Oolong")
