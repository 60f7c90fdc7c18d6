"""What only a browser can tell: layout, accessibility and the security policy."""

from io import BytesIO
from urllib.parse import urljoin

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.site.pages import png
from tests.support import publish

PAGES = [
    "/",
    "/elements/",
    "/zh/tea/",
    "/en/archive/",
    "/en/categories/",
    "/en/links/",
    "/search?q=note",
    "/_inkseek/collections/films",
    "/missing",
]
PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1440, "height": 900}


@pytest.mark.parametrize(("viewport", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_pages_fit_the_screen_are_accessible_and_stay_at_home(page, live, library, viewport, scheme):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=scheme)
    page.add_init_script(path=library("axe-core/axe.min.js"))
    for path in PAGES:
        page.goto(live.url + path)
        page.get_by_role("combobox").fill("ma" if "films" not in path else "har")
        expect(page.get_by_role("option").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], path
        violations = page.evaluate("axe.run({preload: false})")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == [], path
    assert [url for url in requested if not url.startswith(live.url)] == []


def test_a_table_is_shaded_at_the_edges_that_have_more_beyond_them(page, live):
    def shaded_edges():
        picture = Image.open(BytesIO(table.screenshot())).convert("L")
        left, middle, right = (picture.getpixel((x, 10)) for x in (2, picture.width // 2, picture.width - 3))
        return [middle - edge > 15 for edge in (left, right)]

    page.set_viewport_size(PHONE)
    page.goto(f"{live.url}/elements/")
    table = page.locator(".table-scroll").first
    table.evaluate("box => box.style.color = 'transparent'")
    assert shaded_edges() == [False, True]
    table.evaluate("box => box.scrollLeft = box.scrollWidth")
    assert shaded_edges() == [True, False]


def test_recommendations_sit_beside_and_below_the_article(page, live):
    page.set_viewport_size(DESKTOP)
    page.goto(f"{live.url}/elements/")
    story, side, more, footer = (
        page.locator(each).bounding_box() for each in (".story", "#recommended", "#more", "footer")
    )
    assert side["x"] >= story["x"] + story["width"]
    assert side["y"] <= story["y"] < story["y"] + story["height"] <= more["y"] < footer["y"]


@pytest.mark.embedded
def test_the_policy_lets_the_snippet_run_and_no_other_script(app, serve, page, elsewhere, tmp_path):
    (tmp_path / "counter.js").write_text("document.body.dataset.outside = 'ran'")
    elsewhere("")
    inline = '<script>\r\ndocument.body.dataset.inline = "ran"\r\n</script>'
    counter = urljoin(page.url, "counter.js")
    app.site.update(snippet=f'<script src="{counter}"></script>{inline}')
    article = publish(app, "Tea")
    page.goto(serve().url + article.url)
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'),"
        " {text: 'document.body.dataset.stranger = 1'}))"
    )
    assert page.evaluate("({...document.body.dataset})") == {"outside": "ran", "inline": "ran"}


@pytest.mark.embedded
def test_a_wide_formula_scrolls_by_keyboard_and_leaves_the_page_narrow(app, serve, page):
    formula = "+".join(f"x_{{{number}}}" for number in range(40))
    article = publish(app, "Sums", f"Inline ${formula}$ and\n\n$${formula}$$")
    page.set_viewport_size(PHONE)
    page.goto(serve().url + article.url)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("combobox").focus()
    for number in range(2):
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowRight")
        expect(page.locator("math").nth(number)).not_to_have_js_property("scrollLeft", 0)


@pytest.mark.embedded
def test_the_switch_turns_every_style_sheet_and_lasts_without_a_cookie(app, settings, serve, page):
    own = settings.data / "theme/static/custom.css"
    own.parent.mkdir(parents=True)
    own.write_text("@media (prefers-color-scheme: dark) { h1 { color: rgb(1, 2, 3) } }")
    light, dark = (app.media.add("a.png", png((size, size))).url for size in (200, 300))
    article = publish(app, "Tea", f"![Day]({light}){{.light}} ![Night]({dark}){{.dark}}")
    page.goto(serve().url + article.url)
    expect(page.get_by_alt_text("Night")).to_be_hidden()
    page.get_by_role("button", name="Dark mode").click()
    page.reload()
    expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 22, 21)")
    expect(page.get_by_alt_text("Day")).to_be_hidden()
    expect(page.get_by_alt_text("Night")).to_be_visible()
    assert page.context.cookies() == []
    page.get_by_role("button", name="Dark mode").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(252, 250, 246)")
    page.emulate_media(color_scheme="dark")  # it follows the system again
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 22, 21)")


def test_on_a_phone_the_menu_folds_and_code_tabs_and_pictures_answer(page, live):
    page.set_viewport_size(PHONE)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{live.url}/elements/")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith(
        "def greet(name):  # a comment\n    return"
    )

    page.get_by_text("Second").dblclick()
    assert page.locator(".tabs > [open]").all_inner_texts()[0].split() == ["Second", "Two"]

    page.get_by_role("button", name="Enlarge").press("Enter")
    expect(page.get_by_role("dialog").get_by_alt_text("Leaf")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    expect(page.get_by_role("link", name="中文")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="中文").click()
    expect(page.get_by_text("没有中文版")).to_be_visible()


@pytest.mark.embedded
def test_long_names_leave_a_phones_page_narrow(app, serve, page):
    name = "W" * 50
    links = [{"label": name, "url": "/a/"}]
    app.site.update(titles={"en": name}, menu=links, social_links=links, comments="open")
    article = publish(app, "Tea", author=name, categories=[name])
    first = app.comments.answer(article.id, name, "Hello")
    app.comments.answer(article.id, name, "Again", first.number)
    page.set_viewport_size(PHONE)
    url = serve().url
    for path in ("/", article.url):
        page.goto(url + path)
        page.get_by_role("button", name="Menu").click()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
