"""A real server and a real browser."""

import pytest
from playwright.sync_api import expect

from inkseek import limits

pytestmark = pytest.mark.embedded

SECONDS_TO_TYPE = limits.COMMENT_LEAST_SECONDS


@pytest.mark.firefox_too
def test_a_reader_comments_and_replies_with_no_cookie(app, post, serve, browser, browser_name):
    app.comments.answer(post.id, "Mei", "Ask me.")
    server = serve()
    # Playwright cannot turn Firefox's scripts off.
    with browser.new_context(
        **{"java_script_enabled": False} if browser_name == "chromium" else {}
    ) as context:
        page = context.new_page()
        page.goto(f"{server.url}/tea/")
        for label in ("Your comment", "Your reply"):
            page.get_by_label(label).fill(f"{label}, *typed*")
            page.get_by_label("Name", exact=True).fill("Ada")
            page.wait_for_timeout(SECONDS_TO_TYPE * 1000)
            page.get_by_role("button", name="Send").click()
            expect(page.locator(".notice")).to_contain_text("waiting for approval", timeout=30_000)
            page.get_by_role("link", name="Back to the article").click()
            page.get_by_role("link", name="Reply").click()
        assert context.cookies() == []
    app.comments.moderate([(post.id, 2), (post.id, 3)], "approved")
    assert [each.reply_to for each in app.comments.shown(post.id)] == [None, None, 1]


def test_an_outside_service_may_load_what_giscus_and_twikoo_load(app, post, serve, page):
    """A script from its host, an inline call, a style sheet, a frame, and a request to a further host."""
    files = {
        "/client.js": """function start() {
            const add = (tag, properties) =>
                document.body.append(Object.assign(document.createElement(tag), properties));
            add("link", { rel: "stylesheet", href: "https://service.example/default.css" });
            add("iframe", { src: "https://service.example/widget.html" });
            fetch("https://api.example/count.txt").then((reply) => reply.text())
                .then((text) => add("output", { textContent: text }));
        }""",
        "/default.css": "output { opacity: 0.5 }",
        "/widget.html": "<p>Widget</p>",
        "/count.txt": "7",
    }
    types = {"js": "text/javascript", "css": "text/css", "html": "text/html", "txt": "text/plain"}

    def answer(route):
        name = "/" + route.request.url.rpartition("/")[2]
        headers = {"Content-Type": types[name.partition(".")[2]], "Access-Control-Allow-Origin": "*"}
        route.fulfill(body=files[name], headers=headers)

    page.route("https://*.example/*", answer)
    app.site.update(
        head_snippet='<script src="https://service.example/client.js" crossorigin="anonymous"></script>',
        post_snippet="<script>start()</script>",
    )
    page.goto(f"{serve().url}/tea/")
    expect(page.locator("output")).to_have_text("7", timeout=30_000)
    expect(page.locator("output")).to_have_css("opacity", "0.5", timeout=30_000)
    expect(page.frame_locator("iframe").get_by_text("Widget")).to_be_visible(timeout=30_000)
