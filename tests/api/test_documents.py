import gzip
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from inkseek import limits
from inkseek.errors import BadInput
from tests.api.support import ndjson

WAIT = "?refresh=wait_for"


def test_a_new_collection_takes_a_document_and_finds_it_in_every_way(writer):
    writer("PUT", "movies/")
    assert writer.ids("movies/_search") == []
    film = {"name": "The Paper Moon", "summary": "A planet of paper", "yearofrelease": 2018, "rating": 7.9}
    id = writer("POST", f"movies/movie/{WAIT}", film, 201)["_id"]

    assert writer("GET", f"movies/_doc/{id}")["_source"] == film
    assert writer.ids("movies/_search", {"query": {"prefix": {"name.keyword": "Th"}}}) == [id]
    by_summary = {"query": {"multi_match": {"query": "planet", "fields": ["summary"]}}}
    assert writer("POST", "movies/_search", by_summary)["hits"]["total"]["value"] == 1
    assert writer("GET", "movies/_search?q=moon")["hits"]["hits"][0]["highlight"] == {
        "name": ["The Paper <mark>Moon</mark>"]
    }
    [suggestion] = writer("GET", "movies/_suggest?q=the+p")["suggestions"]
    assert (suggestion["id"], suggestion["text"]) == (id, "The Paper Moon")


def test_a_document_is_replaced_updated_and_deleted(writer):
    assert writer("PUT", "notes/_doc/a", {"title": "one", "by": {"name": "x"}}, 201)["result"] == "created"
    assert writer("PUT", "notes/_doc/a", {"title": "two", "by": {"name": "x"}}, 200)["result"] == "updated"
    writer("POST", f"notes/_update/a{WAIT}", {"doc": {"by": {"age": 3}}})
    assert writer("GET", "notes/_doc/a")["_source"] == {"title": "two", "by": {"name": "x", "age": 3}}
    assert writer.ids("notes/_search", {"query": {"term": {"by.age": 3}}}) == ["a"]
    assert writer("GET", "notes")["count"] == 1
    writer.refusal("PUT", "notes/_create/a", {}, 409)
    writer.refusal("POST", "notes/_update/b", {"doc": {}}, 404)

    assert writer("DELETE", f"notes/_doc/a{WAIT}")["result"] == "deleted"
    writer.refusal("GET", "notes/_doc/a", status=404)
    writer.refusal("DELETE", "notes/_doc/a", status=404)
    assert (writer.ids("notes/_search"), writer.texts("notes/_suggest?q=t")) == ([], [])
    assert writer("GET", "notes")["count"] == 0


def test_any_text_is_an_id_and_any_text_is_kept(writer):
    source = {"text": "nul \0 and 😀", "big": 2**63 - 1, "none": None, "empty": [], "a.b": {}}
    for id in ["a/b", "a//b/", "_search", "名 字?#%", "line\nbreak", "x" * limits.ID_CHARS]:
        assert writer("PUT", f"odd/_doc/{quote(id, safe='')}", source)["_id"] == id
        assert writer("GET", f"odd/_doc/{quote(id, safe='')}")["_source"] == source
    writer.refusal("PUT", "odd/_doc/a%00", source)
    writer.refusal("GET", "odd/_doc/a%00", status=404)
    writer.refusal("PUT", f"odd/_doc/{'x' * (limits.ID_CHARS + 1)}", source)


def test_types_are_inferred_and_a_whole_number_widens(writer):
    first = {"n": 7, "on": "2020-01-31", "ok": True, "tags": ["a"], "cast": [{"name": "x"}], "code": "1984"}
    writer("PUT", f"things/_doc/1{WAIT}", first)
    writer("PUT", f"things/_doc/2{WAIT}", {"n": 7.9})
    fields = writer("GET", "things")["mappings"]["properties"]
    assert fields.pop("cast")["properties"]["name"]["type"] == "text"
    assert {name: field["type"] for name, field in fields.items()} == {
        "n": "double",
        "on": "date",
        "ok": "boolean",
        "tags": "text",
        "code": "text",
    }
    assert writer.ids("things/_search", {"query": {"range": {"n": {"gt": 7.5}}}}) == ["2"]
    assert writer.ids("things/_search", {"query": {"term": {"n": 7}}}) == ["1"]


def test_a_conflict_names_the_document_and_the_field_and_changes_nothing(writer):
    writer("PUT", "things/_doc/1", {"n": 7, "on": "2020-01-31", "ok": True, "by": {"name": "x"}})
    before = writer("GET", "things")
    for field, value in [("n", "many"), ("n", True), ("n", {"a": 1}), ("on", "soon"), ("ok", 3), ("by", "x")]:
        reason = writer.refusal("PUT", "things/_doc/second", {"fresh": 1, field: value})
        assert "'second'" in reason
        assert repr(field) in reason
    assert writer("GET", "things") == before


@pytest.mark.embedded
def test_what_is_no_document_or_passes_a_limit_is_refused(writer):
    for body in [
        "",
        "[]",
        "{",
        '{"a": NaN}',
        '{"a": 1e999}',
        b'{"a": "\xff"}',
        '{"a": "\\ud800"}',
        '{"": 1}',
    ]:
        writer.refusal("POST", "things/_doc", body)
    for depth in (limits.JSON_DEPTH + 1, 100_000):
        assert "nested" in writer.refusal("POST", "things/_doc", '{"a":' * depth + "1" + "}" * depth)
    wide = {f"f{n}": n for n in range(limits.FIELD_COUNT + 1)}
    assert str(limits.FIELD_COUNT) in writer.refusal("POST", "things/_doc", wide)
    writer.refusal("POST", "things/_doc", {"a": "x" * limits.DOCUMENT_BYTES}, 413)
    writer.refusal("POST", "things/_bulk", b" " * (limits.BODY_BYTES + 1), 413)
    writer.refusal("GET", "things", status=404)


def test_each_bulk_action_has_its_own_result(writer):
    body = ndjson(
        *({"index": {"_id": 1}}, {"title": "first", "n": 1}),
        *({"create": {"_id": "1"}}, {"title": "again"}),
        *({"index": {"_id": "2"}}, {"n": "many"}),
        *({"index": {}}, "{broken"),
        *({"update": {"_id": "1"}}, {"doc": {"n": 2}}),
        *({"update": {"_id": "3"}}, {"doc": {"title": "third"}, "doc_as_upsert": True}),
        {"delete": {"_id": "3"}},
        {"delete": {"_id": "3"}},
        *({"index": {"_index": "other", "_id": "1"}}, {"title": "elsewhere"}),
    )
    reply = writer("POST", f"things/_bulk{WAIT}", body)
    items = [item for each in reply["items"] for item in each.values()]
    assert [item["status"] for item in items] == [201, 409, 400, 400, 200, 201, 200, 404, 201]
    assert reply["errors"] is True
    assert "Line 8" in items[3]["error"]["reason"]
    [hit] = writer("GET", "things/_search")["hits"]["hits"]
    assert hit["_source"] == {"title": "first", "n": 2}
    assert writer.texts("other/_suggest?q=e") == ["elsewhere"]


@pytest.mark.embedded
def test_a_broken_action_line_refuses_the_whole_bulk(writer):
    good = ({"index": {"_id": 1}}, {"title": "first"})
    for bad in [{"upsert": {}}, {"index": {"routing": "x"}}, {"delete": {}}, {"index": {}}, "{}", "[1]"]:
        assert "Line 3" in writer.refusal("POST", "things/_bulk", ndjson(*good, bad))
    writer.refusal("GET", "things", status=404)


def test_writers_at_once_lose_no_document_and_no_field(app, writer):
    def add(n):
        app.collection("busy").put(n, {f"field{n % 8}": n}, wait=False)
        with pytest.raises(BadInput, match=f"'bad{n}'"):
            app.collection("busy").put(f"bad{n}", {f"field{n % 8}": "x"}, wait=False)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(24)))
    writer("POST", "busy/_refresh")
    described = writer("GET", "busy")
    assert (described["count"], len(described["mappings"]["properties"])) == (24, 8)
    assert writer("GET", "busy/_count")["count"] == 24


def test_a_body_may_be_gzipped_and_is_measured_unpacked(anyone, films):
    def count(body, status):
        return anyone("POST", "films/_count", body, status, headers={"Content-Encoding": "gzip"})

    packed = gzip.compress(b'{"query": {"term": {"year": 2018}}}')
    assert count(packed, 200) == {"count": 2}
    for broken in (packed[:-3], packed + packed, b"{}"):
        count(broken, 400)
    count(gzip.compress(b"{}" + b" " * limits.ANONYMOUS_BODY_BYTES), 413)
