"""Any text that the editor has called saved can be got back, and the history stays small."""

import random
from contextlib import suppress

import pytest
from sqlalchemy import func, select

from inkseek.articles import revisions
from inkseek.articles.model import PUBLIC
from inkseek.store.tables.editing import editor_saves
from tests.admin.author import parse
from tests.support import publish


def texts_to_be_had(app, id):
    edit = app.drafts.open(id)
    history = [app.revisions.content(id, each.version).body for each in app.revisions.of(id)]
    return [edit.content.body, edit.article.body, *history]


def holds(text, saved):
    """Whether `text` is `saved`, perhaps with more words put in. No word is ever typed twice."""
    words = iter(text.split())
    return all(word in words for word in saved.split())


class Desk:
    """Two tabs on one article, on a bad network. Each step checks what it can know to be right."""

    def __init__(self, app, author, seed):
        self.app, self.author, self.random = app, author, random.Random(seed)
        self.typed = 0
        self.id = publish(app, "Title", self.words(), status=["draft", "published"][seed % 2], wait=False).id
        self.tabs = [author.edit(self.id), author.edit(self.id)]
        self.up_to_date = set(self.tabs)  # nobody else has written since these last did, or loaded
        self.called_saved = set()
        self.released = {app.articles.get(self.id).body}
        self.delayed = []

    def step(self):
        steps = {self.autosave: 10, self.lose_reply: 3, self.delay_request: 1, self.deliver_late: 1}
        steps |= {self.press: 4, self.resolve: 3, self.reload: 2, self.restore: 1, self.use_the_api: 1}
        self.random.choices(list(steps), list(steps.values()))[0](self.random.choice(self.tabs))
        article = self.app.articles.get(self.id)
        assert article.status not in PUBLIC or article.body in self.released

    def check_the_rule(self):
        texts = texts_to_be_had(self.app, self.id)
        assert [saved for saved in self.called_saved if not any(holds(text, saved) for text in texts)] == []

    def words(self):
        first, self.typed = self.typed, self.typed + self.random.choice([1, 2, 30])
        return " ".join(f"字{number}" for number in range(first, self.typed))

    def type_in(self, tab):
        old = tab.fields["body"].split()
        start, end = sorted(self.random.choices(range(len(old) + 1), k=2))
        start, end = self.random.choice([(len(old), len(old)), (start, start), (start, end), (0, len(old))])
        added = self.random.choice([[], [self.words()], [self.words()]])
        tab.fields["body"] = " ".join([*old[:start], *added, *old[end:]])

    def send(self, tab, action):
        before = self.app.drafts.open(self.id)
        response = tab.attempt(action)
        if response.status_code != 200:
            assert response.json["error"]["type"] == "edit_conflict"
            assert tab not in self.up_to_date, "a tab is in conflict with itself"
            assert self.app.drafts.open(self.id) == before
            return False
        self.called_saved.add(tab.fields["body"])
        self.up_to_date = {tab}
        if action == "publish":
            self.released.add(tab.fields["body"])
        if action not in ("discard", "yield"):
            assert self.app.drafts.open(self.id).content.body == tab.fields["body"]
        return True

    def autosave(self, tab):
        self.type_in(tab)
        self.send(tab, "autosave")

    def lose_reply(self, tab):
        basis = tab.fields["basis"]
        self.type_in(tab)
        self.send(tab, self.random.choice(["autosave", "autosave", "publish", "unpublish"]))
        tab.fields["basis"] = basis

    def delay_request(self, tab):
        """The tab gives up on a request, and saves again while that one is still on its way."""
        self.type_in(tab)
        late = tab.duplicate()
        tab.sequence += 1
        self.type_in(tab)
        if self.send(tab, "autosave"):
            self.delayed.append((tab, late))

    def deliver_late(self, _tab):
        with suppress(IndexError):
            tab, late = self.delayed.pop()
            before = self.app.drafts.open(self.id)
            if late.attempt("autosave").status_code == 200:
                assert tab not in self.up_to_date, "a late request undid a newer one"
                self.up_to_date = set()
            else:
                assert self.app.drafts.open(self.id) == before

    def press(self, tab):
        self.type_in(tab)
        action = self.random.choice(["save", "publish", "publish", "unpublish", "discard", "trash"])
        if self.send(tab, action) and action != "save":
            self.reload(tab)

    def resolve(self, tab):
        self.type_in(tab)
        assert self.send(tab, self.random.choice(["overwrite", "yield"]))
        self.reload(tab)

    def reload(self, tab):
        self.up_to_date.discard(tab)
        self.tabs[self.tabs.index(tab)] = fresh = self.author.edit(self.id)
        if not self.app.drafts.open(self.id).is_outdated:
            self.up_to_date.add(fresh)

    def restore(self, tab):
        if history := self.app.revisions.of(self.id):
            version = self.random.choice(history).version
            wanted = self.app.revisions.content(self.id, version).body
            assert self.author.post(f"/admin/articles/{self.id}/history", version=version).status_code == 303
            assert self.app.drafts.open(self.id).content.body == wanted
            self.up_to_date = set()
            self.reload(tab)

    def use_the_api(self, _tab):
        self.released.add(publish(self.app, "Title", self.words(), id=self.id, wait=False).body)
        self.up_to_date = set()


@pytest.mark.parametrize("seed", range(4))
def test_whatever_two_tabs_do_every_saved_text_can_be_got_back(app, author, monkeypatch, seed):
    monkeypatch.setattr(revisions, "KEPT_FROM_ELSEWHERE", 1)  # the rule must not rest on these
    desk = Desk(app, author, seed)
    for _ in range(6):
        for _ in range(20):
            desk.step()
        desk.check_the_rule()
    assert len(desk.called_saved) > 20


@pytest.mark.parametrize("status", ["draft", "published"])
@pytest.mark.parametrize("replacement", ["x", "Other words. " * 70])
def test_text_that_was_typed_over_is_listed_in_the_history(app, author, status, replacement):
    tab, passage = author.edit(publish(app, "Title", "Start", status=status).id), "Lovely prose. " * 65
    for body in ("Start.", passage, replacement):
        tab.press("autosave", body=body)
    history = f"/admin/articles/{tab.id}/history"
    newest = parse(author.get(history)).xpath("//nav[@aria-label='Revisions']/a/@href")[1]

    author.post(history, version=newest.rpartition("=")[2])

    assert author.edit(tab.id).fields["body"] == passage
    assert replacement in texts_to_be_had(app, tab.id)


def test_the_history_grows_with_what_is_typed(app, author, monkeypatch):
    monkeypatch.setattr(revisions, "CHECKPOINT_SECONDS", 10**12)
    body = random.Random(0).randbytes(10_000).hex(" ", 4)
    tab = author.edit(publish(app, "Title", body, wait=False).id)
    for _ in range(30):
        tab.press("autosave", body=(body := f"{body} more"))
    assert app.revisions.of(tab.id) == []

    typos = [f"{body} {number}?" for number in range(210)]
    for typo in typos:
        tab.press("autosave", body=typo)

    history = app.revisions.of(tab.id)
    assert [each.minor for each in history] == [True] * 209
    assert app.revisions.content(tab.id, history[-1].version).body == typos[0]
    with app.store.read() as connection:
        assert connection.scalar(select(func.sum(func.length(editor_saves.c.delta)))) < len(body) + 210 * 50
    assert "Small corrections: 209" in author.get(f"/admin/articles/{tab.id}/history").text


def test_texts_from_the_api_are_limited_and_push_out_none_of_the_editors(app, author, monkeypatch):
    monkeypatch.setattr(revisions, "KEPT_FROM_ELSEWHERE", 2)
    tab = author.edit()
    tab.press("autosave", body="Mine")
    for body in "abcde":
        publish(app, "Title", body, id=tab.id, wait=False)
    assert texts_to_be_had(app, tab.id) == ["e", "e", "d", "c", "Mine"]
