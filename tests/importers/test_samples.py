"""Real blogs, where they are at hand."""

import re
import tarfile

import pytest

from inkseek.importers.run import run_import

pytestmark = pytest.mark.embedded

LEFT_OVER = re.compile(r"\{\{[<%]|\{%|```|__GHOST_URL__|\[/caption\]")
CODE = re.compile(r"<pre.*?</pre>|<code.*?</code>", re.S)


@pytest.mark.parametrize(
    ("archive", "counts", "address", "title"),
    [
        ("hugo-blog", {"published": 279, "draft": 1}, "/blog/0.1-auth.html", "Using Istio to Improve"),
        ("hexo-blog", {"published": 22, "published pages": 2}, "/posts/hexo-darkmode/", "Hexo 暗黑模式"),
        ("hexo-blog-abbrlink", {"published": 18, "published pages": 1}, "/posts/11aa152/", "使用很久的"),
        (
            "jekyll-blog",
            {"published": 39, "unlisted": 40, "draft": 7},
            "/2017/05/28/sw-precache/",
            "How does",
        ),
        (
            "wordpress/theme-unit-test-data.xml",
            {"published": 55, "published pages": 21, "draft": 3},
            "/2010/01/08/post-format-chat/",
            "Post Format: Chat",
        ),
        (
            "ghost/v4_export.json",
            {"published": 6, "published pages": 4, "draft": 1},
            "/integrations",
            "Setting up",
        ),
    ],
)
def test_counts_addresses_and_no_left_over_syntax(
    app, reader, shared, tmp_path, archive, counts, address, title
):
    name, _, file = archive.partition("/")
    source = shared / "data" / f"{name}.tar.gz"
    if file:
        with tarfile.open(source) as packed:
            (source := tmp_path / file).write_bytes(packed.extractfile(archive).read())
    report = run_import(app, source)
    found = {state: sum(languages.values()) for state, languages in report.counts.items()}
    found["draft"] = found.get("draft", 0) + found.pop("scheduled", 0)  # which it is depends on today's date
    assert found == {"draft": 0} | counts
    assert reader.title(address).startswith(title)
    assert [
        article.path for article in app.articles.all() if LEFT_OVER.search(CODE.sub("", article.html))
    ] == []
    assert report.conflicts == []
