"""Searches that match much: they are counted only as far as asked, and rank as if every match were scored."""

import random

import pytest
import requests

from inkseek import limits
from inkseek.search.engines.elasticsearch import bulk
from inkseek.search.engines.elasticsearch import index as server_index
from inkseek.search.engines.tantivy import index_writer, skipping, top_hits
from tests.support import eventually

WORDS = ["the", "of", "tea", "team", "teapot", "green", "leaf", "river", "stone", "maple", "quartz", "zebra"]
SHARES = [1 / rank**2 for rank in range(1, len(WORDS) + 1)]


def test_hits_are_counted_as_far_as_asked(collect, client, monkeypatch):
    monkeypatch.setattr(limits, "COUNTED_HITS", 12)
    things = collect(*[{"title": "green tea", "shelf": number % 2} for number in range(15)], public=True)

    def total(parameters="", **body):
        reply = client.post(f"/api/{things.name}/_search?{parameters}", json=body or None).json
        assert len(reply["hits"]["hits"]) == (0 if "size=0" in parameters else 10)
        return tuple(reply["hits"]["total"].values())

    every, tea = (15, "eq"), {"match": {"title": "tea"}}
    assert total("q=tea") == total("q=tea", _source=False) == (12, "gte")
    assert total("q=tea&track_total_hits=true") == total("q=tea", track_total_hits=True) == every
    assert total("q=tea&track_total_hits=3") == total(query=tea, track_total_hits=3) == (3, "gte")
    assert total("track_total_hits=14", query=tea) == (14, "gte")
    assert total("q=tea&track_total_hits=15") == total(query=tea, track_total_hits=2**40) == every
    assert total("q=tea&track_total_hits=false") == total(query=tea, track_total_hits=-1) == (0, "gte")
    assert total("q=") == total("q=tea&size=0") == total("q=tea&facets=shelf") == total(query=tea) == every
    assert client.get(f"/api/{things.name}/_count?q=tea").json == {"count": 15}
    assert client.post(f"/api/{things.name}/_count", json={"track_total_hits": 3}).json == {"count": 15}
    refusal = client.get(f"/api/{things.name}/_search?q=tea&track_total_hits=-2")
    assert (refusal.status_code, "track_total_hits" in refusal.json["error"]["reason"]) == (400, True)

    some, all_ = things.search("tea"), things.search("tea", track_total_hits=True)
    assert (some.total, some.total_is_exact, all_.total, all_.total_is_exact) == (12, False, 15, True)
    assert things.search("tea", distinct="shelf", track_total_hits=5).total == 2


def random_text(chance, least, most):
    return " ".join(chance.choices(WORDS, SHARES, k=chance.randint(least, most)))


@pytest.mark.embedded
def test_shortcuts_change_no_hit_score_or_total(app, monkeypatch):
    chance = random.Random(1)
    notes = app.collection("notes").create(weight="stars")
    notes.add(
        {
            "id": number,
            "title": chance.choice([random_text(chance, 1, 3), *["untitled"] * 9]),
            "body": random_text(chance, 5, 40),
            "stars": chance.randrange(300),
        }
        for number in range(3000)
    )
    for number in range(0, 3000, 7):
        notes.delete(number, wait=False)
    notes.wait()

    def typed(text):
        return lambda offset: notes.search(text, offset=offset, size=20, track_total_hits=1500)

    def exact(text, **options):
        match = {"multi_match": {"query": text, "fields": ["title^3", "body"], **options}}
        body = {"query": match, "size": 20, "track_total_hits": 1500}
        return lambda offset: notes.query(body | {"from": offset})

    texts = [" ".join(chance.sample(WORDS, chance.randint(1, 3))) for _ in range(40)] + WORDS
    searches = [*map(typed, texts), *map(exact, texts), *(exact(text, tie_breaker=0.5) for text in texts)]

    crowded = {"bool": {"must": {"match": {"body": "zebra"}}, "should": [{"match": {"body": "the"}}] * 500}}
    searches.append(lambda offset: notes.query({"query": crowded, "size": 20, "from": offset}))

    def answers(many, common):
        monkeypatch.setattr(top_hits, "MANY", many)
        monkeypatch.setattr(skipping, "COMMON", common)
        for search in searches:
            pages = [search(offset) for offset in (0, 20, 40, 60)]
            hits = [hit for page in pages for hit in page.hits]
            assert len({hit.id for hit in hits}) == len(hits)
            yield {(page.total, page.total_is_exact) for page in pages}, [hit.score for hit in hits]

    plain = list(answers(10**9, 10**9))
    for search, (totals, scores), expected in zip(searches, answers(100, 20), plain, strict=True):
        rounding = 1e-4 if search is searches[-1] else 1e-5  # the crowded one adds 500 scores in 32 bits
        assert (totals, scores) == (expected[0], pytest.approx(expected[1], rel=rounding))


@pytest.mark.embedded
def test_a_large_build_ends_in_one_segment(app, monkeypatch):
    monkeypatch.setattr(index_writer, "MERGED_FROM_CHARS", 10_000)
    notes = app.collection("notes")
    notes.load((number, number, {"title": f"note {number}"}) for number in range(1, 801))
    generation = app.search_engine.index(notes.definition.uid).searcher().index.searcher()
    assert (generation.num_segments, notes.search("note").total) == (1, 800)


@pytest.mark.services
def test_a_search_server_merges_a_large_build(app, monkeypatch):
    def refreshing(cluster, name, definition, documents, position):
        for document in documents:
            write(cluster, name, definition, [document], position)  # each makes a segment

    write = bulk.write
    monkeypatch.setattr(bulk, "write", refreshing)
    monkeypatch.setattr(server_index, "MERGED_FROM", 3)
    notes = app.collection("notes")
    notes.load((number, number, {"title": f"note {number}"}) for number in range(1, 4))
    index = f"{app.settings.namespace}.{notes.definition.uid}"

    def searched_segments():
        requests.post(f"{app.settings.search_url}/{index}/_refresh")
        segments = requests.get(f"{app.settings.search_url}/_cat/segments/{index}?format=json").json()
        return [each["docs.count"] for each in segments if each["searchable"] == "true"]

    eventually(lambda: searched_segments() == ["3"])
