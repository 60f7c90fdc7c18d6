"""Search as a browser meets it: the search box, and Algolia's InstantSearch."""

import random
import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.harness import Load, Row

FRAME_SECONDS = 1 / 60

# From the key's own time stamp to the list's change, and to the end of the frame that draws it.
STOPWATCH = """() => {
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  new MutationObserver(() => {
    const filled = performance.now() - pressed;
    requestAnimationFrame(() => {
      const afterPaint = new MessageChannel();
      afterPaint.port1.onmessage = () => window.report?.([filled, performance.now() - pressed]);
      afterPaint.port2.postMessage(0);
    });
  }).observe(document.querySelector("[role=listbox]"), { childList: true });
}"""
EXPECT_LIST = "() => { window.timing = new Promise((resolve) => (window.report = resolve)) }"


def run(bench):
    films = bench.records("movies")
    titles = [film["title"] for film in random.Random(1).sample(films, 300) if film["title"].isascii()]
    with bench.collection("movies").serve() as server:
        filled, painted = zip(*keystrokes(server.url, titles[: 3 if bench.quick else 25]), strict=True)
        yield Row("Keystroke to filled list, median", statistics.median(filled), "ms")
        yield Row(
            "Keystroke to painted list at 60 frames a second, median",
            statistics.median(painted),
            "ms",
            under=16,
        )

        for name, texts in (
            ("typing a title", [each for title in titles for each in prefixes(title)]),
            ("no text", [""]),
        ):
            load = Load(server.url, [instantsearch(text) for text in texts], expect=b'"facets"')
            yield Row(
                f"InstantSearch request with three facets, {name}, median",
                bench.latency(load).p50,
                "ms",
                under=3,
            )


def prefixes(title):
    return [title[:end].lower() for end in range(1, min(len(title), 12) + 1)]


def instantsearch(text):
    """What the library sends for hits, two refinement lists and a range."""
    search = {
        "indexName": "movies",
        "query": text,
        "page": 0,
        "facets": ["cast", "genres", "year"],
        "maxValuesPerFacet": 10,
        "highlightPreTag": "__ais-highlight__",
        "highlightPostTag": "__/ais-highlight__",
    }
    return "/api/1/indexes/*/queries", {"requests": [search]}


def keystrokes(url, titles):
    pauses = random.Random(1)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{url}/_inkseek/collections/movies")
        box = page.get_by_role("combobox")
        box.focus()
        page.evaluate(STOPWATCH)
        for title in titles:
            box.fill("")
            for key in title[:8]:
                # At a typist's pace, and at any moment of a frame.
                time.sleep(0.08 + pauses.random() * FRAME_SECONDS)
                page.evaluate(EXPECT_LIST)
                page.keyboard.type(key)
                if timing := page.evaluate(
                    "Promise.race([timing, new Promise((end) => setTimeout(end, 1000))])"
                ):
                    yield timing
