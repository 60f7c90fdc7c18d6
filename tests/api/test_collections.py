import pytest

from inkseek import limits
from inkseek.collections import statistics


def test_creating_describing_and_dropping(writer, anyone):
    mappings = {
        "properties": {"code": {"type": "keyword"}, "size": {"properties": {"cm": {"type": "float"}}}}
    }
    writer("PUT", "parts", {"public": True, "suggest": ["label"], "weight": "sold", "mappings": mappings})
    writer.refusal("PUT", "parts", status=409)
    writer("PUT", "parts/_doc/1?refresh=wait_for", {"code": "AB 1", "label": "Bolt", "sold": 3})

    described = anyone("GET", "parts/")
    assert (described["count"], described["suggest"], described["weight"]) == (1, ["label"], "sold")
    assert described["mappings"]["properties"]["size"] == {"properties": {"cm": {"type": "double"}}}
    assert anyone.ids("parts/_search", {"query": {"term": {"code": "AB 1"}}}) == ["1"]
    assert anyone("GET", "parts/_suggest?q=b")["suggestions"][0]["weight"] == 3

    writer("DELETE", "parts")
    writer.refusal("GET", "parts/_search", status=404)
    writer("PUT", "parts")
    assert writer.ids("parts/_search") == []
    anyone.refusal("GET", "parts/_search", status=401)


def test_suggestions_come_from_the_first_short_title_like_field(writer):
    writer("POST", "a/_doc?refresh=wait_for", {"word": "wren", "text": "long " * 100, "title": 7})
    assert writer.texts("a/_suggest?q=w") == ["wren"]
    writer("POST", "b/_doc?refresh=wait_for", {"text": "tern", "name": "nuthatch"})
    assert writer("GET", "b")["suggest"] == ["name"]

    writer("POST", "c/_doc?refresh=wait_for", {"bird": "lark"})
    assert "suggest" in writer.refusal("GET", "c/_suggest?q=l")
    writer("PUT", "c/_settings", {"suggest": "bird"})
    assert writer.texts("c/_suggest?q=l") == ["lark"]


def test_tuning_takes_effect_at_once_and_keeps_the_other_settings(films, writer, anyone):
    assert anyone.ids("films/_search?q=port") == []
    writer("PUT", "films/_settings", {"synonyms": ["port, harbour", "暑假 => 夏天"]})
    assert (anyone.ids("films/_search?q=port"), anyone.ids("films/_search?q=暑假")) == (["1"], ["4"])

    films.put(5, {"title": "Comedy", "genres": ["Western"], "votes": 70})
    for field, first in [("genres", "2"), ("title", "5")]:
        writer("PUT", "films/_settings", {"field_weights": {field: 20}})
        assert anyone.ids("films/_search?q=comedy")[0] == first

    writer("PUT", "films/_settings", {"returned": ["title"]})
    only_title = {"title": "The Tin Harbour"}
    assert (
        anyone("GET", "films/_search?q=port&_source=title,year")["hits"]["hits"][0]["_source"] == only_title
    )
    assert anyone("GET", "films/_doc/1")["_source"] == only_title
    assert anyone("GET", "films/_suggest?q=the+tin&fields=*")["suggestions"][0]["fields"] == only_title
    assert writer("GET", "films/_doc/1")["_source"]["year"] == 1999

    writer("PUT", "films/_settings", {"returned": None})
    assert anyone("GET", "films/_doc/1")["_source"]["year"] == 1999


@pytest.mark.embedded
def test_wrong_settings_are_refused_by_name(films, writer):
    before = writer("GET", "films")
    for body, named in [
        ({"pubic": True}, "pubic"),
        ({"public": "yes"}, "public"),
        ({"suggest": ["titel"]}, "titel"),
        ({"weight": "title"}, "title"),
        ({"field_weights": {"title": -1}}, "title"),
        ({"synonyms": ["alone"]}, "alone"),
        ({"settings": {"index.blocks.write": True}}, "blocks.write"),
        ({"mappings": {"properties": {"at": {"type": "geo_shape"}}}}, "geo_shape"),
        ({"mappings": {"properties": {"at": {"type": "text", "analyzer": "x"}}}}, "analyzer"),
        ({"mappings": {"properties": {"year": {"type": "text"}}}}, "year"),
        ({"mappings": {"dynamic": "strict"}}, "dynamic"),
    ]:
        assert named in writer.refusal("PUT", "films/_settings", body)
    assert writer("GET", "films") == before
    for name in ["a b", "a%00", "..x", "x" * 101]:
        assert "cannot name" in writer.refusal("PUT", name)


def test_typed_search_pages_filters_sorts_and_counts(films, anyone):
    assert anyone.ids("films/_search?sort=year:desc,-votes&from=1&size=2") == ["4", "2"]
    assert anyone.ids("films/_search?q=the&filter=genres:Drama&filter=year:2018") == ["3"]
    assert anyone.texts("films/_suggest?q=the+ti&filter=studio:north&size=1") == ["The Tin Harbour"]
    reply = anyone("GET", "films/_search?facets=genres&size=0")
    assert reply["hits"]["total"]["value"] == 4
    assert reply["aggregations"]["genres"]["buckets"][0] == {"key": "Drama", "doc_count": 3}
    assert anyone.ids(
        "films/_search?size=1&sort=votes&filter=studio:north", {"query": {"match_all": {}}}
    ) == ["2"]
    assert anyone("GET", "films/_count", {"query": {"term": {"year": 2018}}})["count"] == 2


@pytest.mark.embedded
def test_what_the_api_does_not_have_is_refused_by_name(films, anyone):
    for path, named in [
        ("films/_search?explain=true", "explain"),
        ("films/_search?size=ten", "size"),
        ("films/_search?size=1&size=2", "size"),
        ("films/_search?from=10000", "from"),
        (f"films/_search?q={'x' * 1001}", "1000"),
        ("films/_suggest?q=t&size=101", "size"),
        ("films/_suggest?q=t&filter=studio", "studio"),
        ("films/_termvectors/1", "_termvectors"),
    ]:
        assert named in anyone.refusal("GET", path)
    assert "geo_shape" in anyone.refusal("POST", "films/_search", {"query": {"geo_shape": {}}})
    anyone.refusal("POST", "films/_search", b" " * (limits.ANONYMOUS_BODY_BYTES + 1), 413)
    anyone.refusal("GET", "films/a/b/c", status=404)
    reply = anyone.open("DELETE", "films/_search")
    assert (reply.status_code, reply.headers["Allow"]) == (405, "GET, HEAD, POST")


@pytest.mark.parametrize("client", ["create_app"], indirect=True)  # a server saves its counts later
def test_searches_are_counted_but_not_their_later_pages(app, films, anyone):
    for query in ["Harbour", "harbour+", "harbour&from=10", "zzzzzz", ""]:
        anyone("GET", f"films/_search?q={query}")
    assert [(each.text, each.times) for each in app.statistics.top("films")] == [
        ("harbour", 2),
        ("zzzzzz", 1),
    ]
    anyone("GET", "films/_search?q=zzzzzz")
    assert [(each.text, each.times) for each in app.statistics.top(empty=True)] == [("zzzzzz", 2)]
    assert anyone.texts("films/_suggest?q=zzz") == []


def test_a_stream_of_distinct_searches_keeps_only_the_commonest(app, monkeypatch):
    monkeypatch.setattr(statistics, "TEXTS_PER_DAY", 50)
    for round in range(2):
        for n in range(3 * statistics.PENDING_TEXTS):
            app.statistics.record("films", "common" if n % 10 == 9 else f"rare {round} {n}", 1)
        app.statistics.flush()
    top = app.statistics.top(limit=1000)
    assert (len(top), top[0].text) == (50, "common")
