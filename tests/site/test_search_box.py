"""The search box in a real browser: on the site, and on someone else's page."""

import gzip

import pytest
import requests
from playwright.sync_api import expect

pytestmark = pytest.mark.firefox_too

TEA = "茶叶储存中文"  # on an English page, its language follows its title


@pytest.fixture
def box(page, live):
    page.goto(f"{live.url}/elements/")
    box = page.get_by_role("combobox")
    box.focus()
    return box


def options(page):
    return page.get_by_role("option")


def script_tag(live, **attributes):
    data = " ".join(f'data-{name}="{value}"' for name, value in attributes.items())
    return f'<script src="{live.url}/_inkseek/search.js" {data} async></script>'


def test_titles_complete_however_they_are_typed(page, box):
    for typed, title in [
        ("salad", "Mango salad"),
        *((text, TEA) for text in ("茶葉", "储存", "chaye", "cycc")),
    ]:
        box.fill("")
        expect(options(page)).to_have_count(0)
        box.fill(typed)
        expect(options(page)).to_have_text([title])


def test_the_keyboard_moves_through_the_list_and_opens_an_article(page, box, live):
    box.press_sequentially("ma")
    expect(options(page)).to_have_count(2)
    expect(box).to_have_attribute("aria-expanded", "true")
    box.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    expect(box).to_have_value("ma")
    box.press("ArrowDown")
    expect(options(page)).to_have_count(2)
    for key, index in (("ArrowDown", 0), ("ArrowDown", 1), ("ArrowDown", None), ("ArrowUp", 1)):
        box.press(key)
        chosen = page.get_by_role("option", selected=True)
        assert chosen.all_inner_texts() == ([] if index is None else [options(page).nth(index).inner_text()])
        assert box.get_attribute("aria-activedescendant") == (
            None if index is None else chosen.get_attribute("id")
        )
    title = chosen.inner_text()
    box.press("Enter")
    expect(page.locator("h1")).to_have_text(title)
    assert page.url.startswith(live.url)


def test_a_click_opens_an_article_and_leaving_closes_the_list(page, box, live):
    box.fill("mango")
    expect(options(page)).to_have_count(1)
    box.press("Tab")
    expect(options(page)).to_have_count(0)
    box.click()
    options(page).click()
    expect(page).to_have_url(f"{live.url}/mango/")


@pytest.mark.chromium_only
def test_the_enter_that_confirms_a_composition_is_left_to_the_input_method(page, box, live):
    chromium = page.context.new_cdp_session(page)
    chromium.send("Input.imeSetComposition", {"text": "cha", "selectionStart": 3, "selectionEnd": 3})
    expect(options(page)).to_have_text([TEA])
    for key in ("ArrowDown", "Enter"):
        chromium.send(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229}
        )
    expect(page.get_by_role("option", selected=True)).to_have_count(0)
    chromium.send("Input.insertText", {"text": "茶"})
    expect(box).to_have_value("茶")
    expect(page.locator("[role=option] mark")).to_have_text(["茶"])

    # Safari sends that Enter after the composition has ended.
    page.wait_for_load_state("networkidle")
    box.press("ArrowDown")
    chromium.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    expect(page.get_by_role("option", selected=True)).to_have_count(1)
    assert page.url == f"{live.url}/elements/"
    box.press("Enter")
    expect(page).to_have_url(f"{live.url}/zh/tea/")


@pytest.mark.parametrize(("then_typed", "listed"), [("mango", ["Mango salad"]), ("", [])])
def test_a_late_reply_is_ignored(page, box, then_typed, listed):
    held = []
    page.route(lambda url: "q=ma&" in url, lambda route: held.append(route))
    with page.expect_request(lambda request: "q=ma&" in request.url):
        box.fill("ma")
    box.fill(then_typed)
    expect(options(page)).to_have_text(listed)
    with page.expect_request_finished(lambda request: "q=ma&" in request.url):
        held[0].continue_()
    page.evaluate("fetch('/robots.txt').then(() => new Promise(requestAnimationFrame))")
    assert options(page).all_inner_texts() == listed


def test_lists_show_as_they_arrive_and_the_chosen_row_stays(page, box, live):
    held = []
    page.route(lambda url: "/_suggest?" in url, lambda route: held.append(route))
    for typed in ("m", "ma", "man"):
        with page.expect_request(lambda request: "/_suggest?" in request.url):
            box.fill(typed)
    held[0].continue_()
    expect(options(page)).to_have_count(2)
    box.press("ArrowDown" if options(page).first.inner_text() == "Maple syrup" else "ArrowUp")
    held[2].continue_()
    expect(options(page).locator("mark")).to_contain_text(["Man"])
    expect(page.get_by_role("option", selected=True)).to_have_text("Maple syrup")
    box.press("Enter")
    expect(page).to_have_url(f"{live.url}/maple/")


def test_a_match_in_a_body_leads_to_its_section(page, box, live):
    page.goto(f"{live.url}/zh/")
    box.fill("greet hello")
    expect(options(page).locator(".inkseek-label")).to_have_text(["English"])
    expect(options(page).first).to_contain_text("茶叶储存§ More")
    options(page).first.click()
    expect(page).to_have_url(f"{live.url}/zh/tea/#user-more")  # the theme has the id "more"


def test_a_correction_is_stated(page, box):
    box.fill("mnago")
    expect(options(page)).to_have_text(["Mango salad"])
    expect(page.locator(".inkseek-note")).to_have_text("Showing results for mango")


def test_a_search_that_returns_no_title_lists_ids(page, live, elsewhere):
    elsewhere(script_tag(live, collection="bare", detail="{year}"))
    page.get_by_role("combobox").fill("moon")
    expect(options(page)).to_have_text(["Moon Harvest"])
    page.keyboard.press("Enter")
    expect(page.locator("[role=option] mark")).to_have_count(0)
    expect(options(page)).to_have_count(1)


@pytest.mark.parametrize("typed", ["styling", "select"])
def test_markup_in_a_title_stays_text(page, box, typed):
    title = "Styling <select> & <textarea> boxes"
    box.fill(typed)
    expect(options(page)).to_have_text([title])
    assert page.locator("select, textarea").count() == 0
    box.press("Enter")
    expect(page.locator(".entry h2")).to_have_text([title])
    assert page.locator("select, textarea").count() == 0


@pytest.mark.chromium_only
def test_searching_needs_no_javascript(browser, live):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{live.url}/zh/")
        page.get_by_role("searchbox").fill("sap")
        page.keyboard.press("Enter")
        expect(page.locator(".entry h2")).to_have_text(["Maple syrup"])
        expect(page.locator("html")).to_have_attribute("lang", "zh")


def test_one_tag_searches_a_blog_from_another_origin_and_links_to_the_blog(page, live, elsewhere):
    elsewhere(script_tag(live, collection="articles"))
    box = page.get_by_role("combobox")
    box.fill("maple")
    expect(options(page)).to_have_attribute("href", "https://blog.example/maple/")
    box.fill("boiled sap")
    box.press("Enter")
    expect(options(page).locator("small mark")).to_have_text(["Boiled", "sap"])
    expect(options(page)).to_have_attribute("href", "https://blog.example/maple/")


def test_any_collection_takes_templates_filters_and_colours(page, live, elsewhere):
    tag = script_tag(
        live, collection="films", link="/film/{id}?y={year}", detail="{year}, {genres}", filter="votes:30"
    )
    elsewhere("<style>body { --inkseek-accent: rgb(0, 128, 0) }</style>" + tag)
    page.get_by_role("combobox").fill("har")
    expect(options(page).locator("small")).to_have_text(["2021, Thriller"])
    expect(options(page)).to_have_attribute("href", "/film/a%2F7?y=2021")
    expect(options(page).locator("mark")).to_have_css("color", "rgb(0, 128, 0)")


def test_where_narrows_the_list(page, live, elsewhere):
    elsewhere(script_tag(live, collection="films", detail="{year}", where="votes:29 TO 31 AND year != 1"))
    page.get_by_role("combobox").fill("har")
    expect(options(page).locator("small")).to_have_text(["2021"])


def test_a_read_key_opens_a_private_collection_and_a_pick_is_announced(page, live, elsewhere):
    listener = (
        "<script>addEventListener('inkseek-select', (event) => document.title = event.detail.id)</script>"
    )
    elsewhere(listener + script_tag(live, collection="dramas", key=live.private_key, link="javascript:{id}"))
    page.get_by_role("combobox").fill("har")
    expect(options(page)).to_have_text(["Harbour Lights", "The Quiet Harbour"])
    assert options(page).first.get_attribute("href") is None
    options(page).first.click()
    expect(page).to_have_title("2")
    expect(page.get_by_role("combobox")).to_have_value("Harbour Lights")


def test_a_refusal_says_what_it_is(page, live, elsewhere):
    for attributes, said in [
        ({"collection": "dramas"}, "This search needs a key"),
        ({"collection": "dramas", "key": "revoked"}, "The search key is wrong or has been revoked"),
        ({"collection": "nowhere"}, "There is no such collection"),
    ]:
        elsewhere(script_tag(live, **attributes))
        page.get_by_role("combobox").fill("har")
        expect(page.get_by_role("status")).to_have_text(said)


def test_the_collection_page_suggests_searches_and_shows_the_timing(page, live):
    page.goto(f"{live.url}/_inkseek/collections/films")
    page.get_by_role("combobox").fill("moo")
    expect(page.locator("#ink-timing")).to_be_visible()
    options(page).click()
    expect(page.locator(".entry h2")).to_have_text(["Moon Harvest"])


def test_the_script_is_under_six_kilobytes_gzipped(live):
    assert len(gzip.compress(requests.get(f"{live.url}/_inkseek/search.js").content)) < 6000
