from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from inkseek.recommend import pool
from tests.pages.reading import publish_notes, shown
from tests.support import eventually, publish


@pytest.mark.embedded
@pytest.mark.parametrize(
    ("articles", "sidebar", "cards"),
    [(1, 0, 0), (3, 2, 0), (11, 10, 0), (14, 10, 3), (17, 10, 6), (40, 10, 6), (150, 10, 6)],
)
def test_every_page_shows_what_the_site_has_from_its_first_request(app, client, articles, sidebar, cards):
    notes = publish_notes(app, articles)
    urls = {note.url for note in notes}
    for note in (notes * 400)[:400]:  # past the allowance of new parts, so that shared ones are tried too
        page = shown(client.get(note.url))
        assert (len(page.sidebar), len(page.cards)) == (sidebar, cards)
        assert len(set(page.links)) == sidebar + cards
        assert set(page.links) <= urls - {note.url}


def test_only_published_posts_in_the_language_of_the_page_are_recommended(app, client):
    english, chinese = publish_notes(app, 5), publish_notes(app, 5, "zh", "笔记 {}")
    publish_notes(app, 2, status="draft")
    publish_notes(app, 2, publish_at=datetime.now(UTC) + timedelta(days=1))
    [unlisted], [standalone] = publish_notes(app, 1, status="unlisted"), publish_notes(app, 1, kind="page")
    for notes in (english, chinese):
        assert set(shown(client.get(notes[0].url)).links) == {note.url for note in notes[1:]}
    for outsider in (unlisted, standalone):
        assert set(shown(client.get(outsider.url)).links) == {note.url for note in english}


def test_each_refresh_draws_afresh_and_not_a_run_of_neighbours(app, client):
    notes = publish_notes(app, 30)
    number = {note.url: n for n, note in enumerate(notes, start=1)}
    pages = [shown(client.get(notes[0].url)) for _ in range(200)]
    sidebars = [[number[link] for link in page.sidebar] for page in pages]
    assert {number[link] for page in pages for link in page.links} == set(range(2, 31))
    assert len({n for sidebar in sidebars for n in sidebar}) > 24  # the closest few are mostly cards
    assert sum(max(sidebar[:5]) - min(sidebar[:5]) == 4 for sidebar in sidebars) < 10
    assert len(set(map(tuple, sidebars))) > 190
    assert sum(before.cards != after.cards for before, after in pairwise(pages)) > 190


@pytest.mark.embedded
def test_every_article_gets_seen_on_a_site_larger_than_the_pool(app, client, monkeypatch):
    monkeypatch.setattr(pool, "CAPACITY", 80)
    notes = publish_notes(app, 250)
    unseen = {note.url for note in notes[1:]}

    def all_were_seen():
        for _ in range(5):
            unseen.difference_update(shown(client.get(notes[0].url)).links)
        return not unseen

    eventually(all_were_seen, 60)


def test_cards_lean_toward_articles_related_by_text_or_tags(app, client):
    publish_notes(app, 60, title="Ledger {}", body="Invoices, receipts and quarterly accounts.")
    by_text = publish_notes(
        app, 4, title="Sourdough {}", body="Feed the starter, fold the dough, bake the loaf."
    )
    by_tag = publish_notes(app, 3, title="Crumb {}", body="Open and glossy.", tags=["baking"])
    bread = publish(app, "Sourdough", "A starter raises the dough of a loaf.", tags=["baking"])
    related = {note.url for note in by_text + by_tag}

    def related_in_ten_refreshes():
        draws = [related.intersection(shown(client.get(bread.url)).cards) for _ in range(10)]
        return min(map(len, draws)) >= 5 and set().union(*draws) == related

    eventually(related_in_ten_refreshes)


def test_a_new_article_joins_a_small_site_at_once(app, client):
    first, second = publish_notes(app, 2)
    for _ in range(10):
        assert shown(client.get(first.url)).links == [second.url]
    third = publish(app, "Third", wait=False)
    for _ in range(10):
        assert set(shown(client.get(first.url)).links) == {second.url, third.url}


@pytest.mark.parametrize("change", ["delete", "draft", "unlisted", "move to Chinese", "retitle"])
def test_a_changed_article_is_never_recommended_as_it_was(app, client, change):
    reader, *_ = publish_notes(app, 19)
    walrus = publish(app, "Walrus watching", wait=False)
    assert any("Walrus watching" in client.get(reader.url).text for _ in range(300))
    for _ in range(300):
        client.get(reader.url)
    if change == "delete":
        app.articles.delete(walrus.id)
    elif change == "move to Chinese":
        publish(app, "Walrus watching", id=walrus.id, lang="zh", wait=False)
    elif change == "retitle":
        publish(app, "Seal spotting", id=walrus.id, wait=False)
    else:
        app.articles.set_status(walrus.id, change)
    for _ in range(40):
        page = shown(client.get(reader.url))
        assert "Walrus watching" not in page.html
        assert len(set(page.links)) == 16
