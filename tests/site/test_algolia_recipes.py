"""The manual's recipes for DocSearch and Autocomplete, as they are written, on the site's own articles."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

MANUAL = Path(__file__).parents[2] / "docs" / "algolia.md"
CDN = "https://cdn.jsdelivr.net/npm/"


def recipe(heading, url):
    section = MANUAL.read_text().partition(f"\n## {heading}\n")[2]
    html = re.search(r"```html\n(.*?)```", section, re.DOTALL)[1]
    # The machine may be busy, and the client gives up after a second.
    html = html.replace("hosts: [", "timeouts: { connect: 30000, read: 30000, write: 30000 }, hosts: [")
    html = html.replace("https://blog.example", url).replace("blog.example", url.removeprefix("http://"))
    return html.replace('"https"', '"http"')


@pytest.fixture
def follow(page, live, elsewhere, library):
    def from_npm(route):
        route.fulfill(path=library(re.sub(r"@[\d.]+/", "/", route.request.url.removeprefix(CDN))))

    page.route(f"{CDN}**", from_npm)
    return lambda heading: elsewhere(recipe(heading, live.url))


def test_docsearch_leads_to_the_section_that_matches(page, live, follow):
    follow("DocSearch")
    page.locator(".DocSearch-Button").click()
    box, hits = page.locator(".DocSearch-Input"), page.locator(".DocSearch-Hit")
    box.fill("mapl")
    expect(hits.locator(".DocSearch-Hit-title")).to_have_text(["Maple syrup"])
    expect(hits.locator("a")).to_have_attribute("href", f"{live.url}/maple/")

    box.fill("textarea")
    expect(hits.locator(".DocSearch-Hit-title")).to_have_text(["Styling <select> & <textarea> boxes"])
    expect(hits.locator("mark")).to_have_text(["textarea"])

    box.fill("element callout")
    expect(hits.locator("mark")).to_have_text(["callout"])
    expect(hits.locator(".DocSearch-Hit-path")).to_have_text(["Guides > Every element > Words"])
    box.press("Enter")
    expect(page).to_have_url(f"{live.url}/elements/#words")
    expect(page.locator("h2:target")).to_have_text("Words")


def test_docsearch_keeps_a_title_as_text_among_recent_searches(page, follow):
    follow("DocSearch")
    page.evaluate("addEventListener('click', event => event.preventDefault())")
    page.locator(".DocSearch-Button").click()
    page.locator(".DocSearch-Input").fill("textarea")
    page.locator(".DocSearch-Hit", has_text="Styling").click()
    page.reload()
    page.locator(".DocSearch-Button").click()
    expect(page.locator(".DocSearch-Hit-title")).to_have_text(["Styling <select> & <textarea> boxes"])


def test_autocomplete_leads_to_an_article(page, live, follow):
    follow("Autocomplete")
    page.locator(".aa-Input").fill("chaye")
    expect(page.locator(".aa-ItemContentTitle")).to_have_text(["茶叶储存"])
    expect(page.locator(".aa-ItemContentTitle mark")).to_have_text(["茶叶"])
    page.locator(".aa-Input").press("Enter")
    expect(page).to_have_url(f"{live.url}/zh/tea/")
