"""The editor's preview and publishing, and the admin's lists on a site of 100,000 articles."""

from urllib.parse import urlencode

import requests

from benchmarks.harness import Load, Row

PREVIEW_BYTES = 20_000


def run(bench):
    yield from _editor(bench)
    yield from _lists(bench)


def _editor(bench):
    folder = bench.fill(bench.folder(), bench.scale(1000))
    texts = [article.body for article in folder.articles]
    bodies = [
        "\n\n".join((texts * 2)[start : start + 10]).encode()[:PREVIEW_BYTES].decode(errors="ignore")
        for start in range(min(len(texts), 100))
    ]
    with folder.serve() as server:
        headers = _logged_in(folder, server) | {"Accept": "application/json"}

        def post(forms, expect):
            posts = [(path, urlencode(form).encode()) for path, form in forms]
            form_headers = headers | {"Content-Type": "application/x-www-form-urlencoded"}
            return bench.once(Load(server.url, posts, expect=expect, headers=form_headers)).p50

        previews = [("/admin/render", {"body": body}) for body in bodies]
        yield Row("Preview of a 20 KB article", post(previews, b'"html"'), "ms", under=50)
        edits = [
            (
                f"/admin/articles/{article.id}",
                {"action": "publish", "basis": f"{article.version}-", "body": body},
            )
            for article, body in zip(folder.articles, bodies, strict=False)
        ]
        yield Row("Publishing a 20 KB article", post(edits, b'"go_to"'), "ms", under=100)


def _lists(bench):
    size = 1000 if bench.quick else 100_000
    site = bench.site(size, body_chars=8000 if bench.large else 300)
    word = site.articles[0].title.split()[0][:8]
    lists = {
        "Dashboard": "",
        "Article list": "articles",
        "Article list, last page": f"articles?page={size // 30}",
        "Article list, one language": "articles?state=published&language=zh",
        "Article list, a filter with no match": "articles?kind=page&language=zh",
        "Article list, search": f"articles?{urlencode({'q': word})}",
        "Media list": "media",
        "Redirect list": "redirects",
        "Collection list": "collections",
    }
    with site.serve() as server:
        headers = _logged_in(site, server)
        for name, path in lists.items():
            load = Load(server.url, [f"/admin/{path}"] * 30, expect=b"Log out", headers=headers)
            yield Row(f"{name}, {size:,} articles", bench.once(load).p50, "ms", under=50)


def _logged_in(folder, server):
    with folder.open() as app:
        user = app.users.add("benchmark", "benchmark password")
        cookie = {"Cookie": f"inkseek_login={app.logins.start(user.name)}"}
    session = requests.get(f"{server.url}/admin/session", headers=cookie, timeout=60).json()
    return cookie | {"X-CSRF-Token": session["csrf_token"]}
