"""Algolia's own browser libraries, unchanged, on another origin."""

import pytest
from playwright.sync_api import expect

CLIENT = """host => {
  window.searchClient = window["algoliasearch/lite"].liteClient("inkseek", "public", {
    hosts: [{ url: `${host}/api`, protocol: "http", accept: "readWrite" }],
    timeouts: { connect: 30000, read: 30000, write: 30000 },
  });
}"""

INSTANTSEARCH = """() => {
  const { widgets } = instantsearch;
  const place = () => ({ container: document.body.appendChild(document.createElement("div")) });
  const item = (hit, { html, components: { Highlight, Snippet } }) =>
    html`<h2>${Highlight({ hit, attribute: "title" })}</h2><p>${Snippet({ hit, attribute: "summary" })}</p>`;
  const orders = [{ label: "Best", value: "films" }, { label: "Oldest", value: "films:year:asc" }];
  instantsearch({ indexName: "films", searchClient }).addWidgets([
    widgets.configure({ hitsPerPage: 3, attributesToSnippet: ["summary:8"] }),
    widgets.searchBox(place()),
    widgets.stats(place()),
    widgets.sortBy({ ...place(), items: orders }),
    widgets.refinementList({ ...place(), attribute: "genres", limit: 2, searchable: true }),
    widgets.rangeInput({ ...place(), attribute: "year" }),
    widgets.hits({ ...place(), templates: { item } }),
    widgets.pagination(place()),
  ]).start();
}"""

AUTOCOMPLETE = """() => {
  const { autocomplete, getAlgoliaResults } = window["@algolia/autocomplete-js"];
  autocomplete({
    container: document.body.appendChild(document.createElement("div")),
    detachedMediaQuery: "none",
    getSources: ({ query }) => [{
      sourceId: "films",
      getItems: () =>
        getAlgoliaResults({ searchClient, queries: [{ indexName: "films", params: { query } }] }),
      templates: { item: ({ item, components }) => components.Highlight({ hit: item, attribute: "title" }) },
    }],
  });
}"""


@pytest.fixture
def start(page, live, elsewhere, library):
    def start(bundle, script):
        elsewhere("")
        for file in ("algoliasearch/dist/lite/builds/browser.umd.js", bundle):
            page.add_script_tag(path=library(file))
        page.evaluate(CLIENT, live.url.removeprefix("http://"))
        page.evaluate(script)

    return start


@pytest.fixture
def titles(page, start):
    start("instantsearch.js/dist/instantsearch.production.min.js", INSTANTSEARCH)
    expect(page.locator(".ais-Stats")).to_contain_text("7 results")
    return page.locator(".ais-Hits h2")


def test_instantsearch_highlights_and_snips(page, titles):
    box = page.locator(".ais-SearchBox-input").first
    box.fill("pepper")
    expect(titles).to_have_text(["Salt & <Pepper>"])
    expect(titles.locator("mark")).to_have_text(["Pepper"])
    box.fill("boats harbour")
    expect(page.locator(".ais-Snippet mark")).to_have_text(["harbour"])
    assert page.locator(".ais-Snippet").inner_text().startswith("…")


def test_instantsearch_sorts_and_pages(page, titles):
    page.locator(".ais-SortBy-select").select_option(label="Oldest")
    expect(titles).to_have_text(["The Quiet Harbour", "Harbour Lights", "Salt & <Pepper>"])
    page.get_by_label("Page 3", exact=True).click()
    expect(titles).to_have_text(["Hard Frost"])


def test_instantsearch_refines_by_facets_and_ranges(page, titles):
    choices = page.locator(".ais-RefinementList-item")
    expect(choices).to_have_text(["Drama3", "Comedy2"])
    choices.get_by_text("Comedy").click()
    expect(titles).to_have_count(2)
    expect(choices).to_have_text(["Comedy2", "Drama3"])
    page.locator(".ais-RefinementList .ais-SearchBox-input").fill("fic")
    expect(choices.locator("mark")).to_have_text(["Fiction"])
    choices.get_by_role("checkbox").click()
    expect(titles).to_have_count(3)

    earliest = page.locator(".ais-RangeInput-input--min")
    expect(earliest).to_have_attribute("placeholder", "1978")
    earliest.fill("1990")
    earliest.press("Enter")
    expect(titles).to_have_text(["Paper Boats"])


def test_autocomplete_lists_and_highlights(page, start):
    start("@algolia/autocomplete-js/dist/umd/index.production.js", AUTOCOMPLETE)
    page.locator(".aa-Input").fill("yuanshan")
    expect(page.get_by_role("option")).to_have_text(["远山的灯"])
    expect(page.locator(".aa-Item mark")).to_have_text(["远山"])
