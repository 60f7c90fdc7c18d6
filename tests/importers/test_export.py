from datetime import UTC, datetime

import msgspec

from inkseek.app import Inkseek
from inkseek.articles.model import ArticleInput
from inkseek.articles.site import Friend, MenuItem
from inkseek.articles.writer import Write
from inkseek.comments.model import Comment, CommentInput
from inkseek.comments.transfer import exported
from tests.comments.readers import bring
from tests.importers.blogs import picture
from tests.support import publish


def contents(app):
    """Everything that makes the site what it is."""
    books = app.collections.get("books")
    return {
        "articles": [msgspec.structs.replace(article, version=0) for article in app.articles.all()],
        "comments": [exported(app.store, article.id) for article in app.articles.all()],
        "media": [(file, app.media.read(file)) for file in app.media.all()],
        "redirects": list(app.redirects.all()),
        "site": app.site.current,
        "books": (dict(app.collections.scan(books)), app.collection("books").options()),
    }


def fill(app):
    app.site.update(languages=["zh", "en"], titles={"zh": "笔记"}, menu=[MenuItem("About", "/about/")])
    cup = app.media.add("cup.png", picture())
    app.media.add("unused.md", b"# Notes")
    body = f"---\n![]({cup.url}) {{{{< kept >}}}} [x](../relative)\n"
    tea = publish(app, "null", body, path="/100%25/茶/", tags=["a, b", "1.10"], cover=cup.url, wait=False)
    publish(app, "Tea: a history", lang="en", translation_of=tea.id, summary="One\nTwo", wait=False)
    extras = {"categories": ["茶"], "series": ["One"], "pinned": True, "noindex": True, "feed_id": "tag:1"}
    publish(app, "Pinned", canonical="/x/", revised_at=datetime(2024, 1, 2, tzinfo=UTC), wait=False, **extras)
    app.site.update(logo=cup.url, root_files={"/ads.txt": "x"}, friends=[Friend("Bo", "https://bo.example")])
    publish(app, "", status="draft", kind="page", wait=False)
    publish(app, "Binned", status="trashed", link="https://x.example/", wait=False)
    comments = [Comment(number=1, author="Ada", html="Hi *you*,\n\n```\na\n\nb\n```\nhttps://x.example")]
    comments.append(Comment(number=2, author="Bo", html='<p><kbd class="key">Esc</kbd></p>'))
    given = ArticleInput(title="Old", status="unlisted", lang="zh-cn")
    [old] = app.articles.save_many([Write(input=given, views=7, aliases=["/?p=4", "/50%/"])])
    bring(app, old.article, comments)
    app.site.update(comments="moderated")
    for name in ("Gone", "Spammer", "Waiting", "Answered"):
        app.comments.submit(tea.id, CommentInput(name=name, text="<b> *a*\nb https://x.example"))
    app.comments.moderate([(tea.id, 1)], "deleted")
    app.comments.moderate([(tea.id, 2)], "spam")
    app.comments.answer(tea.id, "Mei", "Thanks", reply_to=4)
    app.comments.set_open(tea.id, False)
    app.forwarding.add("/away", "https://x.example/")
    app.collection("books").create(public=True, suggest=["name"])
    app.collection("books").put("a/1", {"name": "Dune", "id": 5, "price": 7.5})
    app.collection("books").put("b", {"name": "Emma", "_id": "its own"})


def test_importing_an_export_gives_the_same_site(app, cli, make_settings, setup, tmp_path):
    fill(app)
    cli("export", tmp_path / "out")
    assert "title: 'Tea: a history'" in next((tmp_path / "out/articles/en").glob("tea-*.md")).read_text()
    settings = make_settings(setup)
    cli("import", tmp_path / "out", settings=settings)
    assert "0 new, 0 updated, 6 unchanged" in cli("import", tmp_path / "out", settings=settings).stdout
    with Inkseek(settings) as copy:
        assert contents(copy) == contents(app)
        assert [found.text for found in copy.collection("books").suggest("du")] == ["Dune"]


def test_export_overwrites_nothing(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("Keep")
    assert "not an empty folder" in cli("export", tmp_path, status=1).stderr
