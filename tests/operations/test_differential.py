"""Seeded documents and requests, sent to an embedded site and to one on the services: the replies agree."""

import random
from contextlib import ExitStack

import pytest

from inkseek.app import Inkseek
from inkseek.web.factory import create_app

WORDS = [
    *(
        "river",
        "rivers",
        "running",
        "ran",
        "stone",
        "storm",
        "Bridge",
        "café",
        "CAFE",
        "C++",
        "node.js",
        "don't",
    ),
    *(
        "the",
        "of",
        "lantern",
        "ＧＰＵ",
        "搜索",
        "搜索引擎",
        "重庆",
        "圖書館",
        "河边",
        "猫",
        "すし",
        "서울",
        "мост",
    ),
]
TYPED = [*WORDS, "lantren", "brigde", "sto", "sousuo", "cq", "tushu", "图书", "引", "zzz"]
TAGS = ["red", "green", "Blue", "蓝", "light blue", "", "😀", "\uff5e"]
NUMBERS = {"year": [-5, 0, 1999, 2000, 2024, 2**53 + 1], "price": [-0.5, 0.1, 0.3, 7, 7.9, 1e21]}
DAYS = ["1969-12-31", "2020-02-29", "2020-03-01T08:00:00+08:00", "2031-01-01"]
VALUES = NUMBERS | {"day": DAYS, "tags.keyword": TAGS, "open": [True, False], "maker.name.keyword": WORDS}
SIZE = 120


def text(draw, most, words=WORDS):
    return " ".join(draw.choices(words, k=draw.randint(1, most)))


def document(draw, number):
    optional = {
        "body": text(draw, 25),
        "notes": [text(draw, 3) for _ in range(draw.randrange(3))],
        "tags": draw.sample(TAGS, draw.randrange(3)),
        "year": draw.sample(NUMBERS["year"], draw.randint(1, 2)),
        "price": draw.choice(NUMBERS["price"]),
        "day": draw.choice(DAYS),
        "open": draw.random() < 0.5,
        "maker": {"name": draw.choice(WORDS)},
    }
    kept = {name: value for name, value in optional.items() if draw.random() < 0.8}
    return {"id": f"d{number:03}", "title": text(draw, 4), "votes": draw.randrange(50)} | kept


def clause(draw, depth=0):
    field, words = draw.choice(list(VALUES)), draw.choice(["title", "body", "notes"])
    value, other = draw.choices(VALUES[field], k=2)
    low, high = draw.choice(["gt", "gte"]), draw.choice(["lt", "lte"])
    options = [
        {"match_all": {}},
        {"match": {words: {"query": text(draw, 3), "operator": draw.choice(["and", "or"])}}},
        {"match_phrase": {words: text(draw, 2)}},
        {"multi_match": {"query": text(draw, 2), "fields": ["title^3", "body"]}},
        {"prefix": {draw.choice([words, "title.keyword"]): draw.choice(WORDS)[:2]}},
        {"term": {field: value}},
        {"terms": {field: [value, other]}},
        {"range": {field: draw.choice([{low: value}, {high: value}, {low: value, high: other}])}},
        {"exists": {"field": draw.choice([field, words, "maker", "nothing"])}},
        {"ids": {"values": [f"d{draw.randrange(SIZE):03}" for _ in range(9)]}},
        {"wildcard": {"title.keyword": draw.choice(["*ri?er*", "搜*", "*C++", "?"])}},
        {"regexp": {"tags.keyword": draw.choice(["r.d|gre+n", "[A-Z].*", ".", "[^a-z]+", r"\w+ \w{2,4}"])}},
        {"fuzzy": {words: draw.choice(["stome", "rivre", "lanterns", "brdige"])}},
    ]
    if depth < 2 and draw.random() < 0.4:
        kinds = draw.sample(["must", "should", "filter", "must_not"], draw.randint(1, 3))
        return {
            "bool": {kind: [clause(draw, depth + 1) for _ in range(draw.randint(1, 2))] for kind in kinds}
        }
    return draw.choice(options)


@pytest.fixture
def ask(make_settings):
    """Sends one request to both sites, which hold the same documents, loaded and then changed."""
    draw = random.Random(1)
    documents = [document(draw, number) for number in range(SIZE)]
    changed = [document(draw, number) for number in range(0, SIZE, 7)]
    with ExitStack() as stack:
        clients = []
        for setup in ("services", "embedded"):
            app = stack.enter_context(Inkseek(make_settings(setup)))
            things = app.collection("things").create(public=True, suggest=["title"], weight="votes")
            things.add(documents)
            things.add(changed, wait=False)
            things.delete("d003")
            clients.append(create_app(app, index=False).test_client())

        def ask(endpoint, **request):
            method = "POST" if "json" in request else "GET"
            replies = [client.open(f"/api/things/{endpoint}", method=method, **request) for client in clients]
            assert [reply.status_code for reply in replies] == [200, 200], (request, replies[0].text)
            return [reply.json for reply in replies]

        yield ask


def unordered(reply):
    """Scores differ a little between engines, so the order by score is not compared."""
    hits = {hit["_id"]: (hit["_source"], hit.get("highlight")) for hit in reply["hits"]["hits"]}
    return reply["hits"]["total"], hits, reply.get("aggregations")


def test_exact_queries(ask):
    draw, totals = random.Random(2), set()
    for _ in range(250):
        aggregations = {
            "values": {"terms": {"field": draw.choice(list(VALUES)), "size": draw.randint(1, 5)}},
            "votes": {"stats": {"field": "votes"}},
        }
        highlight = {"fields": {"title": {}}}
        body = {"query": clause(draw), "size": SIZE, "aggs": aggregations, "highlight": highlight}
        services, embedded = ask("_search", json=body)
        assert unordered(services) == unordered(embedded), body
        totals.add(embedded["hits"]["total"]["value"])
    assert len(totals) > 40


def test_sorted_pages(ask):
    draw = random.Random(3)
    for _ in range(30):
        sort = [
            {field: draw.choice(["asc", "desc"])} for field in draw.sample(list(VALUES), draw.randint(1, 2))
        ]
        body, seen = {"size": 25, "sort": [*sort, "id.keyword"]}, []
        while True:
            services, embedded = (reply["hits"]["hits"] for reply in ask("_search", json=body))
            assert services == embedded, body
            if not embedded:
                break
            seen += [hit["_id"] for hit in embedded]
            body["search_after"] = embedded[-1]["sort"]
        assert len(set(seen)) == len(seen) == SIZE - 1


def test_what_a_person_types(ask):
    draw, same_first = random.Random(4), 0
    shapes = ["{}", "{}", '"{}"', "{} -stone"]
    for _ in range(150):
        query = {"q": draw.choice(shapes).format(text(draw, 3, TYPED)), "size": SIZE}
        if draw.random() < 0.3:
            query["filter"] = "tags:red"
        services, embedded = ask("_search", query_string=query)
        assert unordered(services) == unordered(embedded), query
        firsts = [[hit["_id"] for hit in reply["hits"]["hits"][:3]] for reply in (services, embedded)]
        same_first += not firsts[0] or firsts[0][0] in firsts[1]
    assert same_first >= 140


def test_suggestions(ask):
    draw, found = random.Random(5), 0
    for _ in range(200):
        typed = text(draw, 2, TYPED)
        query = {"q": typed[: draw.randint(1, len(typed))]}
        if draw.random() < 0.3:
            query["filter"] = draw.choice(["tags:red", "open:true", "year:2000"])
        services, embedded = ask("_suggest", query_string=query)
        assert services["suggestions"] == embedded["suggestions"], query
        found += bool(embedded["suggestions"])
    assert found > 100
