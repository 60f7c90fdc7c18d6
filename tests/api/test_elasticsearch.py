"""What Elasticsearch's clients ask for, where it meets keys, hidden fields and bad input."""

import pytest

from inkseek import limits
from tests.api.support import Api, ndjson

COMPLETE = {"suggest": {"s": {"prefix": "t", "completion": {"field": "names"}}}}
SHOP = [
    {"id": 1, "name": "Tin", "shop": "north", "cost": 1, "names": {"input": ["Tin", "Can"], "weight": 5}},
    {"id": 2, "name": "Tile", "shop": "south", "cost": 2, "names": [{"input": "Tile", "weight": 9}]},
    {"id": 3, "name": "Twine", "shop": "north", "cost": 3, "names": "Twine"},
]


@pytest.fixture
def shop(app):
    mappings = {"properties": {"names": {"type": "completion"}}}
    app.collection("shop").create(mappings=mappings, hidden=["cost"]).add(SHOP)


@pytest.fixture
def north(app, client, shop):
    return Api(client, app.keys.create("read", collection="shop", filters=["shop:north"]))


def scroll_through(api, page):
    ids = []
    while hits := page["hits"]["hits"]:
        ids += [hit["_id"] for hit in hits]
        page = api("POST", "_search/scroll", {"scroll_id": page["_scroll_id"]})
    return ids


def test_a_keys_filter_and_hidden_fields_hold_for_every_read(north, writer, anyone):
    documents = north("POST", "shop/_mget", {"ids": [1, 2]})["docs"]
    assert [each["found"] for each in documents] == [True, False]
    assert "cost" not in documents[0]["_source"]

    every = {"filter": {"match_all": {}}, "aggs": {"shops": {"cardinality": {"field": "shop"}}}}
    costs = {"range": {"field": "cost", "ranges": [{"from": 0}]}}
    body = {"aggs": {"every": every, "most": {"max": {"field": "cost"}}, "costs": costs}}
    counted, completed = north("POST", "shop/_msearch", ndjson({}, body, {}, COMPLETE))["responses"]
    assert counted["aggregations"]["every"] == {"doc_count": 2, "shops": {"value": 1}}
    assert counted["aggregations"]["most"] == {"value": None}
    assert counted["aggregations"]["costs"]["buckets"][0]["doc_count"] == 0
    options = completed["suggest"]["s"][0]["options"]
    assert [(each["text"], "cost" in each["_source"]) for each in options] == [
        ("Tin", False),
        ("Twine", False),
    ]

    by_cost = {"query": {"function_score": {"field_value_factor": {"field": "cost", "missing": 7}}}}
    assert [hit["_score"] for hit in north("POST", "shop/_search", by_cost)["hits"]["hits"]] == [7, 7]

    assert scroll_through(north, north("GET", "shop/_search?scroll=1m&size=1")) == ["1", "3"]
    begun = writer("GET", "shop/_search?scroll=1m&size=1")
    assert scroll_through(north, begun) == ["1", "3"]  # another's scroll id opens nothing more
    anyone("POST", "_search/scroll", {"scroll_id": begun["_scroll_id"]}, 401)
    anyone("POST", "_mget", {"docs": [{"_index": "shop", "_id": 1}]}, 401)
    assert anyone("POST", "shop/_msearch", ndjson({}, {}))["responses"][0]["status"] == 401
    north("POST", "shop/_delete_by_query", {"query": {"match_all": {}}}, 403)


def test_equal_completions_are_in_the_order_of_their_texts(app):
    things = app.collection("things").create(mappings={"properties": {"names": {"type": "completion"}}})
    things.add({"names": f"Tin {letter}"} for letter in "zyxwvutsrqponmlkjihgfedcbaa")
    request = {"prefix": "TÍN", "completion": {"field": "names", "size": 2, "skip_duplicates": True}}
    options = things.query({"suggest": {"s": request}}).suggest["s"].options
    assert [text for text, _ in options] == ["Tin a", "Tin b"]


def test_a_scan_resumes_after_any_id_and_a_deletion_takes_more_than_a_page(app):
    things = app.collection("things")
    odd = ["é" * limits.ID_CHARS, "a/b", "图", ".*"]
    things.add({"id": id, "number": 0} for id in odd)
    assert [hit.id for hit in things.scan({"size": 1})] == sorted(odd)
    things.add(({"id": number, "number": number} for number in range(1, 1202)), wait=False)
    assert things.delete_by_query({"range": {"number": {"gt": 1}}}) == 1200
    assert things.query({}).total == 5


@pytest.mark.embedded
def test_what_is_outside_the_subset_is_refused_by_name(writer, shop):
    def mapped(**field):
        return {"mappings": {"properties": {"name": field}}}

    def counted(**aggregation):
        return {"aggs": {"a": aggregation}}

    grams = {"analysis": {"filter": {"grams": {"type": "edge_ngram", "max_gram": 9}}}}
    by_cost = {"function_score": {"field_value_factor": {"field": "cost", "modifier": "log", "factor": 0.1}}}
    for path, body, named in [
        ("new", {"settings": grams} | mapped(type="text", analyzer="grams"), "search_as_you_type"),
        ("new", {"settings": {"index.sort.field": "name"}}, "sort.field"),
        ("new", {"aliases": {"other": {"is_write_index": True}}}, "aliases"),
        ("new", {"aliases": {"other": {}}}, "aliases"),
        ("new", {"mappings": {"dynamic": "strict"}}, "dynamic"),
        ("new", mapped(type="text", analyzer="whitespace"), "analyzer"),
        ("new", mapped(type="text", fields={"sort": {"type": "keyword"}}), "'sort'"),
        ("new", mapped(type="date", format="dd/MM/yyyy"), "format"),
        ("new", mapped(type="completion", contexts=[]), "contexts"),
        ("shop/_mapping", {"properties": {"cost": {"type": "date"}}}, "cannot become"),
        ("shop/_doc/4", {"names": {"input": "Tap", "weight": -1}}, "weight"),
    ]:
        assert named in writer.refusal("PUT", path, body), body
    for path, body, named in [
        ("shop/_search", counted(histogram={"field": "cost", "interval": 0.00001}), "buckets"),
        ("shop/_search", counted(histogram={"field": "name", "interval": 1}), "numbers"),
        ("shop/_search", counted(terms={"field": "name", "order": {"top": "asc"}}), "order"),
        ("shop/_search", counted(**{"global": {}}), "global"),
        ("shop/_search", {"query": by_cost}, "at least 10"),
        ("shop/_search", {"query": {"simple_query_string": {"query": "(" * 99 + "a" + ")" * 99}}}, "deep"),
        ("shop/_search", {"suggest": {"s": {"text": "t", "term": {"field": "name"}}}}, "term"),
        ("shop/_search", {"suggest": {"s": {"text": "t", "completion": {"field": "name"}}}}, "completion"),
        ("shop/_search?q=tin", COMPLETE, "suggest"),
        ("shop/_search?scroll=1m", {"from": 1}, "from"),
        (
            "shop/_search",
            {"query": {"function_score": {"random_score": {}}}, "sort": "_score", "search_after": [1]},
            "seed",
        ),
        ("_search/scroll", {"scroll_id": "図"}, "scroll_id"),
        ("shop/_msearch", ndjson({}), "two lines"),
        ("shop/_delete_by_query", {}, "query"),
        ("shop/_delete_by_query", {"query": {}}, "clause"),
        ("shop/_delete_by_query", {"query": {"match_all": {}}, "max_docs": 1}, "max_docs"),
    ]:
        assert named in writer.refusal("POST", path, body), body
    assert writer("GET", "shop/_count?")["count"] == 3
    assert writer("GET", "shop/_search?track_total_hits=true")["hits"]["total"] == {
        "value": 3,
        "relation": "eq",
    }


def test_an_unfinished_word_is_found_although_its_stem_is_shorter(app):
    notes = app.collection("notes")
    titles = ["The running man", "The run of luck", "Happy families", "重庆小面 recipes"]
    notes.add({"id": id, "title": title} for id, title in enumerate(titles))
    for typed, expected in [
        ("the runni", ["<em>The</em> <em>running</em> man"]),
        ("happy familie", ["<em>Happy</em> <em>families</em>"]),
        ("重庆小面 rec", ["<em>重庆小面</em> <em>recipes</em>"]),
        ("running the", []),
    ]:
        hits = notes.query(
            {"query": {"match_phrase_prefix": {"title": typed}}, "highlight": {"fields": {"title": {}}}}
        ).hits
        assert [hit.highlight["title"][0] for hit in hits] == expected
