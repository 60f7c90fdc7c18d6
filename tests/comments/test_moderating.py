"""The admin's queue, and what other nodes make of it."""

import pytest
import requests

from inkseek.accounts.ownership import Ownership
from inkseek.app import Inkseek
from inkseek.comments.model import CommentInput
from inkseek.comments.transfer import exported
from tests.admin.author import PASSWORD, Author, OpenForm, alert, parse
from tests.comments.readers import shown
from tests.site.pages import read, texts
from tests.support import eventually, publish


def write(app, post, *texts):
    return [
        f"{post.id}:{app.comments.submit(post.id, CommentInput(name='Ada', text=text)).number}"
        for text in texts
    ]


def listed(user, query=""):
    return texts(parse(user.get(f"/admin/comments?{query}")), ".said")


def test_the_queue_acts_on_many_at_once(app, client, owner, post):
    one, two, three, four = write(app, post, "One", "Two", "Three", "Four")
    assert "4Comments waiting" in texts(parse(owner.get("/admin/")), ".figures .card")
    assert (listed(owner), listed(owner, "q=tHRee")) == (["Four", "Three", "Two", "One"], ["Three"])
    assert OpenForm(owner, "/admin/comments", "Approve").send(id=[one, two]).status_code == 303
    owner.post(
        "/admin/comments", action=f"spam {three}", id=[four]
    )  # a comment's own button ignores the ticks
    assert (listed(owner), listed(owner, "state=spam")) == (["Four"], ["Three"])
    assert shown(client, "/tea/") == ["One", "Two"]
    owner.post("/admin/comments", action="delete", id=[one, four])
    owner.post("/admin/comments", action="approve", id=[one, three])  # from a stale page
    owner.post("/admin/comments", action="hold", id=[two])
    assert shown(client, "/tea/") == ["Three"]
    for wrong in ({"action": "approve"}, {"action": "x", "id": one}, {"action": "spam", "id": "a:b"}):
        assert "Choose some comments" in alert(owner.post("/admin/comments", **wrong))


@pytest.mark.embedded
def test_a_reply_approves_and_is_marked_and_survives_a_refusal(app, client, owner, post):
    [one] = write(app, post, "Why?")
    form = OpenForm(owner, f"/admin/comments?reply={one}&lang=zh", "通过并回复")
    assert "5,000 个字符" in alert(form.send(text="x" * 5001))
    assert form.fields["text"][0].strip() == "x" * 5001
    for _ in range(2):
        assert form.send(text="Because.").status_code == 303
    page = read(client, "/tea/")
    assert texts(page, ".comments li .prose") == ["Why?", "Because."]
    assert texts(page, ".reply b, .reply .by-author") == ["Leaves", "Author"]


@pytest.mark.embedded
def test_an_author_moderates_only_on_their_own_posts(app, client, owner, post):
    app.users.add("lin", PASSWORD, "author")
    lin, own = owner.another(), publish(app, "Own", wait=False)
    lin.log_in("lin")
    Ownership(app.store).give([own.id], "lin")
    [others], [mine] = write(app, post, "Hidden"), write(app, own, "For Lin")
    assert listed(lin) == listed(lin, f"reply={others}") == ["For Lin"]
    assert "1Comments waiting" in texts(parse(lin.get("/admin/")), ".figures .card")
    for path in ("/admin/comments", f"/admin/articles/{own.id}/comments"):
        for action in ("approve", "delete", f"spam {others}", f"answer {others}"):
            assert lin.post(path, action=action, id=[mine, others], text="Hi").status_code == 403
    assert lin.post(f"/admin/articles/{post.id}/comments", action="close").status_code == 403
    assert listed(owner) == ["For Lin", "Hidden"]
    lin.post("/admin/comments", action="approve", id=mine)
    OpenForm(lin, f"/admin/articles/{own.id}/comments", "Publish").send(text="Enough.")
    OpenForm(lin, f"/admin/articles/{own.id}/comments", "Close comments").send()
    assert texts(read(client, own.url), ".comments .prose, .empty") == [
        "For Lin",
        "Enough.",
        "Comments are closed.",
    ]


@pytest.mark.embedded
@pytest.mark.parametrize(("ticked", "mode"), [(None, "off"), ("on", "moderated")])
def test_set_up_offers_comments(app, client, ticked, mode):
    form = OpenForm(Author(client), f"/admin/setup?token={app.users.setup_token()}", "Create and log in")
    assert "comments" not in form.fields
    form.send(username="mei", password=PASSWORD, password_again=PASSWORD, comments=ticked)
    assert (len(app.users.all()), app.site.current.comments) == (1, mode)


def test_another_node_follows_approvals_deletions_and_restores(app, post, serve, cli, tmp_path):
    write(app, post, "Lovely")
    server = serve()

    def is_shown():
        return "Lovely" in requests.get(f"{server.url}/tea/").text

    assert not is_shown()
    app.comments.moderate([(post.id, 1)], "approved")
    eventually(is_shown)
    cli("backup", tmp_path / "site.backup")
    app.comments.moderate([(post.id, 1)], "deleted")
    eventually(lambda: not is_shown())
    cli("restore", tmp_path / "site.backup", "--force")
    eventually(is_shown)


def test_a_backup_carries_comments_to_another_store(app, post, cli, make_settings, tmp_path):
    write(app, post, "One", "Two")
    app.comments.answer(post.id, "Mei", "Three", reply_to=1)
    app.comments.set_open(post.id, False)
    cli("backup", tmp_path / "site.backup")
    cli("restore", tmp_path / "site.backup", settings=(settings := make_settings("embedded")))
    with Inkseek(settings) as copy:
        assert exported(copy.store, post.id) == exported(app.store, post.id)
        assert len(copy.comments.shown(post.id)) == 2


@pytest.mark.embedded
def test_a_comment_on_a_withdrawn_post_is_not_called_published(app, owner, post):
    form = OpenForm(owner, f"/admin/articles/{post.id}/comments", "Publish")
    app.articles.set_status(post.id, "draft")
    assert "once the article is published" in owner.get(form.send(text="Later").location).text
