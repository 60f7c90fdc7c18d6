"""For the browser tests: one real server that they only read, and another origin to embed it in."""

import threading
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import pytest

from inkseek.app import Inkseek
from inkseek.articles.site import Friend
from inkseek.settings import Settings
from tests.site.pages import publish_notes
from tests.site.samples import FILMS
from tests.support import missing, publish, running_server

LIBRARIES = Path(__file__).parents[1] / "node_modules"

EVERY_ELEMENT = f"""
## Words

A [link](/), `code`, a note[^1] and {"unbroken" * 20}.

> [!WARNING]
> A callout.

## More

| {" | ".join(["A wide table"] * 9)} |
|{"---|" * 9}
| {" | ".join(["cell"] * 9)} |

```python title="greet.py" linenos hl_lines=2
def greet(name):  # a comment
    return "Hello, " + name * 2 + "{"long " * 40}"
```

$$x = y^2$$

<div class="tabs">
<details><summary>First</summary>One</details>
<details><summary>Second</summary>Two</details>
</div>

```mermaid
flowchart LR
Leaf --> Water --> Cup --> Saucer --> Table
```

<div style="width: 1500px">A wide box</div>

[^1]: The note.
"""

FILED = {"tags": ["Food", "long" * 30], "categories": ["Guides"], "series": ["Basics"], "author": "Ada"}


@dataclass
class Live:
    url: str
    private_key: str  # reads the private collection `dramas`, and only its dramas


@pytest.fixture(scope="session")
def live(tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("live"))
    with Inkseek(settings) as app:
        app.site.update(
            base_url="https://blog.example", accent="#ffcc00", friends=[Friend("Bo", "https://bo.example")]
        )
        publish(app, "Maple syrup", "Boiled down from sap.", path="/maple/", tags=["Food"], wait=False)
        publish(app, "Mango salad", path="/mango/")
        publish(app, "Styling <select> & <textarea> boxes", path="/styling/")
        publish(app, "Every element", EVERY_ELEMENT, path="/elements/", **FILED, wait=False)
        publish(app, "茶叶储存", EVERY_ELEMENT, lang="zh", path="/zh/tea/")
        publish_notes(app, 12)
        app.collection("films").create(public=True, weight="votes").add(FILMS)
        app.collection("bare").create(public=True, returned=["votes"]).add(FILMS)
        app.collection("dramas").create().add(FILMS)
        key = app.keys.create("read", "dramas", ["genres:Drama"])
    with running_server(settings) as server:
        yield Live(server.url, key)


@pytest.fixture
def library():
    """The path of a file from npm."""
    if not LIBRARIES.is_dir():
        missing("the browser libraries are not installed: run `npm ci --prefix tests`")
    return LIBRARIES.joinpath


@pytest.fixture
def elsewhere(page, tmp_path):
    """Opens HTML from an origin of its own."""
    numbers = count()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def visit(html):
            file = tmp_path / f"page-{next(numbers)}.html"  # a new name, or the browser's cache may answer
            file.write_text(f'<!doctype html><meta charset="utf-8"><body>{html}', "utf-8")
            page.goto(f"http://localhost:{server.server_port}/{file.name}")

        yield visit
        server.shutdown()


@pytest.fixture(autouse=True, scope="session")
def _patient_expectations():
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
