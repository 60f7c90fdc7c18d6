"""What a reader can write, and what happens when it is refused."""

import gzip
import time

import pytest

from inkseek import limits
from inkseek.comments.model import Comment, CommentInput
from inkseek.comments.transfer import exported
from inkseek.errors import Unavailable
from inkseek.web.factory import create_app
from tests.comments.readers import bring, fields_of, send, shown
from tests.site.pages import attributes, read, texts
from tests.support import eventually, publish

embedded = pytest.mark.embedded


def stored(app, post):
    return exported(app.store, post.id)[0]


@embedded
def test_comments_are_off_at_first_and_imported_ones_are_shown_in_threads(app, client):
    post = publish(app, "Talk", wait=False)
    assert not read(client, post.url).cssselect(".comments")
    answers = {1: None, 2: None, 3: 1, 4: 99, 5: 6, 6: 5}
    bring(
        app,
        post,
        [Comment(number=n, reply_to=to, author=f"<b>{n}", html=f"No. {n}") for n, to in answers.items()],
    )
    page = read(client, post.url)
    assert texts(page, ".comments h2") == ["6 comments"]
    assert texts(page, ".comments b") == ["<b>1", "<b>3", "<b>2", "<b>4", "<b>5", "<b>6"]
    assert texts(page, ".comments .reply .prose") == ["No. 3", "No. 6"]
    assert not page.cssselect("main form, .answer, [name=time]")
    assert client.post(f"/_inkseek/comments/{post.id}", data={"name": "A", "text": "B"}).status_code == 403


def test_a_comment_waits_and_is_sent_once(app, client, post):
    form = read(client, "/tea/")
    for _ in range(2):
        receipt = send(client, form, name="Ada", text="Lovely")
        assert "waiting for approval" in texts(receipt, "[role=status]")[0]
        assert texts(receipt, ".quoted .prose") == ["Lovely"]
    assert shown(client, "/tea/") == []
    assert app.comments.moderate([(post.id, 1), (post.id, 2)], "approved") == 1
    send(client, "/tea/", name="Ada", text="A known name earns nothing")
    assert shown(client, "/tea/") == ["Lovely"]


def test_replies_form_threads_and_outlive_what_they_answer(app, client, post):
    app.site.update(comments="open")
    send(client, "/tea/", 200, name="Ada", text="One")
    send(client, "/tea/", 200, name="Bo", text="Two")
    [to_one, _] = attributes(read(client, "/tea/"), ".answer")
    replying = read(client, to_one)
    send(client, replying, 200, name="Leaves", text="Three", by_author="1", state="approved")
    app.comments.answer(post.id, "Leaves", "Four", reply_to=3)
    page = read(client, "/tea/")
    assert texts(page, ".comments li .prose") == ["One", "Three", "Four", "Two"]
    assert [bool(each.cssselect(".by-author")) for each in page.cssselect(".comments li")] == [0, 0, 1, 0]

    app.comments.moderate([(post.id, 1), (post.id, 4)], "deleted")
    assert "to a removed comment" in texts(read(client, "/tea/"), "#ink-comment-3 .meta")[0]
    refused = send(client, replying, 409, name="Cy", text="Late")
    send(client, refused, 200)
    assert [(each.number, each.reply_to, each.body) for each in stored(app, post)][-1] == (5, None, "Late")


@embedded
@pytest.mark.parametrize(
    ("text", "selector", "expected"),
    [
        ("**粗体。**好 `a<b`", "strong, code", ["粗体。", "a<b"]),
        ("<script>alert(1)</script> List<T>", ".prose", ["<script>alert(1)</script> List<T>"]),
        ("<img src=x onerror=a()> ![cat](https://x.example/c.png)", "img, a[href]", ["cat"]),
        ("[x](javascript:a()) [y](data:text/html,a) [z](mailto:a@b.c)", "[href]", []),
        ("见https://x.example/a_b。3~5天，7~9天", "a[rel~=nofollow][rel~=ugc]", ["https://x.example/a_b"]),
        ("# Big\n\n```js id=ink-main\na\n```\n\n> - b", "h1, pre [class], pre, blockquote li", ["a", "b"]),
        ("<div>\n</div>\n**Why?**", "br, strong", ["", "", "Why?"]),
        ("[Edit]: fixed\n\n[a][1]\n\n[1]: https://x.example", "p, a", ["[Edit]: fixed", "a", "a"]),
        ("a\x00\u202eb <!--recommendations-->", ".prose", ["ab <!--recommendations-->"]),
    ],
)
def test_markdown_is_a_safe_subset(app, client, post, text, selector, expected):
    app.site.update(comments="open")
    send(client, "/tea/", 200, name="Ada", text=text)
    assert texts(read(client, "/tea/").cssselect(".comments li .prose")[0], selector) == expected


@embedded
def test_a_refused_comment_keeps_what_was_typed(app, client, post):
    good = {"name": 'A "B"', "text": "\n</textarea> 好"}
    for wrong, status, words in [
        ({"name": " \u200b"}, 400, "Give a name"),
        ({"name": "n" * 101}, 413, "100 characters"),
        ({"name": "ada@example.org"}, 400, "cannot be an e-mail address"),
        ({"text": "&nbsp;\n\n---"}, 400, "is empty"),
        ({"text": "长" * 70_000}, 413, "5,000 characters, and this one has 70,000"),
        ({"text": ">" * 4000 + "a"}, 413, "may nest"),
        ({"email": "a@b\nBcc: c@d"}, 400, "not an e-mail address"),
        ({"subject": "Cheap"}, 400, "work of a program"),
        ({"time": ""}, 400, "expired"),
        ({"time": f"{int(time.time()) - 60}.{'0' * 24}"}, 400, "expired"),
        ({"reply_to": "7"}, 409, "has been removed"),
    ]:
        page = send(client, "/tea/", status, **good | wrong)
        assert words in texts(page, "[role=alert]")[0]
        kept = fields_of(page)[1]
        assert {name: kept[name] for name in good} == {name: wrong.get(name, good[name]) for name in good}
    send(client, "/tea/", 400, headers={"Sec-Fetch-Site": "cross-site"}, **good)
    assert stored(app, post) == []
    send(client, page)


@embedded
def test_the_text_is_kept_when_comments_close_or_the_post_or_the_store_goes(app, client, post, monkeypatch):
    form = read(client, "/tea/")
    with monkeypatch.context() as patch:

        def fail(*_arguments, **_options):
            raise Unavailable("The database is down")

        patch.setattr(app.store, "read", fail)
        refused = send(client, form, 503, name="Ada", text="Mine")
    assert texts(refused, "textarea") == ["Mine"]
    app.comments.set_open(post.id, False)
    assert not read(client, "/tea/").cssselect("#ink-comment-form")
    assert texts(send(client, form, 403, name="Ada", text="Mine"), "textarea") == ["Mine"]
    app.articles.set_status(post.id, "draft")
    gone = send(client, form, 404, name="Ada", text="Mine")
    assert (texts(gone, "textarea"), "Tea" in gone.text_content()) == (["Mine"], False)
    assert client.get(f"/_inkseek/comments/{post.id}?page=2").status_code == 404


@embedded
def test_a_standalone_page_is_closed_until_it_is_opened(app, client, post):
    guestbook = publish(app, "留言板", kind="page", lang="zh", wait=False)
    assert not read(client, guestbook.url).cssselect(".comments")
    app.comments.set_open(guestbook.id, True)
    assert texts(send(client, guestbook.url, 400, name="梅", text=" "), "[role=alert]") == [
        "评论内容不能为空。"
    ]


@embedded
def test_a_cached_page_carries_the_time_at_which_it_is_sent(app, client, post, monkeypatch):
    first = fields_of(read(client, "/tea/"))[1]["time"]
    eventually(lambda: fields_of(read(client, "/tea/"))[1]["time"] != first)
    packed = client.get("/tea/", headers={"Accept-Encoding": "gzip"}).data
    assert gzip.decompress(packed).endswith(b"</html>")  # which checks its checksum and size

    monkeypatch.setattr(limits, "COMMENT_LEAST_SECONDS", 600)
    hasty = send(client, "/tea/", 400, name="Ada", text="Quick")
    assert "quicker than people type" in texts(hasty, "[role=alert]")[0]
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 601)
    send(client, hasty)
    monkeypatch.setattr(time, "time", lambda: real() + limits.COMMENT_FORM_HOURS * 3600)
    assert "expired" in texts(send(client, hasty, 400, text="Slow"), "[role=alert]")[0]


def test_one_address_may_write_only_so_often(app, client, post, monkeypatch):
    monkeypatch.setattr(limits, "COMMENTS_PER_MINUTE", 2)
    for text, status in (("", 400), ("", 400), ("a", 202), ("b", 202), ("c", 429)):
        page = send(client, "/tea/", status, name="Ada", text=text)
    client.environ_base["REMOTE_ADDR"] = "192.0.2.9"
    send(client, page)
    monkeypatch.setattr(limits, "WAITING_COMMENTS", 3)
    assert "Too many" in texts(send(client, "/tea/", 403, name="Bo", text="d"), "[role=alert]")[0]


def test_many_comments_come_in_pages(app, client, post):
    bring(
        app,
        post,
        [Comment(number=n, reply_to=n - 1, author="A", html="", body=f"{n}") for n in range(1, 2001)],
    )
    assert shown(client, "/tea/") == [str(n) for n in range(1, 51)]
    url = f"/_inkseek/comments/{post.id}"
    assert client.get(f"{url}?show=1951").location == f"{url}?page=40#ink-comment-1951"
    assert client.get(f"{url}?show=2").location == "/tea/#ink-comment-2"
    assert shown(client, f"{url}?page=40") == [str(n) for n in range(1951, 2001)]
    send(client, f"{url}?page=40", name="Ada", text="One more")
    for query in ("page=99999999999999999999", "page=-1", "reply=2001", "reply=²", "show=" + "9" * 5000):
        assert client.get(f"{url}?{query}").status_code == 302


@embedded
def test_a_template_of_the_first_release_gets_every_comment(app, post):
    folder = app.settings.data / "theme/templates"
    folder.mkdir(parents=True)
    (folder / "article.html").write_text(
        "{{ comments|length }};{% for c, depth in comments|threads %}{{ c.number }}/{{ depth }} {% endfor %}"
        "{% for c in comments[-1:] %}{{ c.author }} {{ c.reply_to }} {{ c.html }}{{ c.email }}{% endfor %}"
    )
    bring(app, post, [Comment(number=n, reply_to=n // 60, author="A", html="Hi") for n in range(1, 61)])
    app.comments.submit(post.id, CommentInput(name="Waiting", text="Secret"))
    text = create_app(app, index=False).test_client().get("/tea/").text
    assert text.startswith("60;1/0 60/1 2/0 ")
    assert "59/0 A 1 &lt;p&gt;Hi" in text


def test_importing_again_keeps_what_was_written_and_moderated_here(app, client, post):
    def source(*names):
        return [Comment(number=n, author=name, html=name) for n, name in enumerate(names, 1)]

    bring(app, post, source("a", "b", "c", "d"))
    app.comments.answer(post.id, "Me", "mine", reply_to=4)
    app.comments.moderate([(post.id, 2)], "deleted")
    app.comments.moderate([(post.id, 3)], "spam")
    bring(app, post, source("b", "c", "d", "e"))
    assert shown(client, "/tea/") == ["d", "mine", "e"]
    bring(app, post, stored(app, post))  # as from the site's own export
    assert shown(client, "/tea/") == ["d", "mine", "e"]
