"""The exact query language. test_oracle.py compares it with OpenSearch's own."""

import re
from collections import Counter

import pytest

from inkseek import limits
from inkseek.errors import BadInput
from tests.search.support import found, ids

FILMS = [
    {
        "name": "The Red Planet",
        "summary": "Running from robots",
        "year": 2000,
        "rating": 5,
        "tags": ["space"],
    },
    {
        "name": "Thor",
        "summary": "A god falls to a red, red planet",
        "year": 2011,
        "rating": 7.9,
        "seen": True,
    },
    {
        "name": "流浪地球",
        "summary": "地球离开太阳系",
        "year": 2019,
        "tags": ["space", "china"],
        "on": "2019-02-05",
    },
    {
        "name": "Planet Earth",
        "summary": "word " * 100,
        "crew": {"director": "Ann"},
        "on": "2006-03-05T20:00:00Z",
    },
]


@pytest.fixture
def films(collect):
    return collect(*FILMS)


def test_each_clause(films):
    expected = [
        ({"match_all": {}}, "abcd"),
        ({"match": {"summary": "robot runs"}}, "a"),
        ({"match": {"name": "red earth"}}, "ad"),
        ({"match": {"name": {"query": "red planet", "operator": "and"}}}, "a"),
        ({"match": {"name": {"query": "red planet moon", "minimum_should_match": "67%"}}}, "a"),
        ({"match": {"name": {"query": "plannet", "fuzziness": "AUTO"}}}, "ad"),
        ({"match": {"summary": "太陽"}}, "c"),
        ({"match": {"summary": "太空"}}, ""),
        ({"match": {"year": "2011"}}, "b"),
        ({"match": {"name": "?!"}}, ""),
        ({"match_phrase": {"name": "red planet"}}, "a"),
        ({"match_phrase": {"name": "thor"}}, "b"),
        ({"match_phrase": {"summary": {"query": "god to", "slop": 1}}}, "b"),
        ({"match_phrase": {"summary": "god to"}}, ""),
        ({"match_phrase": {"summary": "球离开"}}, "c"),
        ({"multi_match": {"query": "planet", "fields": ["summary"]}}, "b"),
        ({"multi_match": {"query": "planet"}}, "abd"),
        ({"multi_match": {"query": "ann", "fields": ["crew.*"]}}, "d"),
        ({"multi_match": {"query": "thor god", "operator": "and"}}, ""),
        ({"multi_match": {"query": "thor god", "operator": "and", "type": "cross_fields"}}, "b"),
        ({"multi_match": {"query": "red planet", "type": "phrase"}}, "ab"),
        ({"prefix": {"name.keyword": "Th"}}, "ab"),
        ({"prefix": {"summary": "runni"}}, "a"),
        ({"term": {"name": "planet"}}, "ad"),
        ({"term": {"name": "Planet"}}, ""),
        ({"term": {"name": "地球"}}, "c"),
        ({"term": {"name.keyword": {"value": "THOR", "case_insensitive": True}}}, "b"),
        ({"term": {"seen": True}}, "b"),
        ({"term": {"nowhere": 1}}, ""),
        ({"terms": {"tags.keyword": ["china", "mars"]}}, "c"),
        ({"range": {"rating": {"gt": 7.5}}}, "b"),
        ({"range": {"on": {"lte": "2006-03-05"}}}, "d"),
        ({"exists": {"field": "summary"}}, "abcd"),
        ({"exists": {"field": "summary.keyword"}}, "abc"),
        ({"exists": {"field": "crew"}}, "d"),
        ({"ids": {"values": ["b", "z"]}}, "b"),
        ({"wildcard": {"name.keyword": "*Pl?net"}}, "a"),
        ({"regexp": {"name": "(th|pl).{2,4}"}}, "abd"),
        ({"fuzzy": {"name": "thro"}}, "b"),
        ({"bool": {"must_not": {"exists": {"field": "year"}}}}, "d"),
        ({"bool": {"filter": [{"match": {"name": "planet"}}], "should": {"term": {"year": 1}}}}, "ad"),
    ]
    assert [(query, found(films.query({"query": query}))) for query, _ in expected] == expected


def test_boosts_decide_the_order(films):
    def first(*fields):
        return ids(films.query({"query": {"multi_match": {"query": "red", "fields": fields}}}))

    assert first("name^10", "summary") == "ab"
    assert first("name", "summary^10") == "ba"


def test_source_and_highlight(films):
    def hit(**body):
        return films.query({"query": {"ids": {"values": ["d"]}}} | body).hits[0]

    assert hit(_source=False).source is None
    assert hit(_source=["name", "crew.*"]).source == {"name": "Planet Earth", "crew": {"director": "Ann"}}
    assert set(hit(_source={"excludes": ["s*", "on"]}).source) == {"name", "crew"}
    everywhere = {"fields": {"*": {}}}
    for query in ({"match": {"name": "earths"}}, {"regexp": {"name": "e.r.*"}}, {"fuzzy": {"name": "eart"}}):
        assert hit(query=query, highlight=everywhere).highlight == {"name": ["Planet <em>Earth</em>"]}
    whole = hit(query={"prefix": {"name.keyword": "Pl"}}, highlight=everywhere)
    assert whole.highlight == {"name.keyword": ["<em>Planet Earth</em>"]}
    style = {
        "pre_tags": ["["],
        "post_tags": ["]"],
        "fields": {"summary": {"fragment_size": 10, "number_of_fragments": 2}},
    }
    assert hit(query={"match": {"summary": "word"}}, highlight=style).highlight == {
        "summary": ["[word] [word]"] * 2
    }


def test_paging_by_score_and_search_after(films):
    body = {"query": {"multi_match": {"query": "red planet"}}, "sort": ["_score", "_id"]}
    whole = films.query(body)
    second = films.query(body | {"search_after": whole.hits[0].sort, "size": 1})
    assert (ids(second), second.total) == (ids(whole)[1], 3)


def test_search_after_takes_the_longest_sortable_values(collect):
    things = collect("图" * 255 + "书", "图" * 256, "图" * 255 + "馆")
    body = {"sort": ["title.keyword"]}
    assert ids(things.query(body | {"search_after": things.query(body).hits[0].sort})) == "bc"


def test_random_score_is_a_seeded_shuffle(app):
    things = app.collection("things")
    things.add({"id": n, "even": n % 2 == 0} for n in range(1400))

    def drawn(seed, **page):
        score = {"query": {"term": {"even": True}}, "random_score": {} if seed is None else {"seed": seed}}
        return [int(hit.id) for hit in things.query({"query": {"function_score": score}} | page).hits]

    whole = drawn(1, size=1000)
    assert sorted(whole) == list(range(0, 1400, 2)) != whole
    assert drawn(1) == whole[:10]
    assert drawn(1, **{"from": 345}) == whole[345:355]
    assert drawn(None) != drawn(None)
    assert len({id for seed in range(40) for id in drawn(seed)}) > 250


def nested(depth):
    return {"bool": {"must": nested(depth - 1)}} if depth else {"match_all": {}}


REFUSED = [
    ({"query": {"query_string": {"query": "a"}}}, "query_string"),
    ({"query": {"bool": {"must": [{"geo_shape": {}}]}}}, "geo_shape"),
    ({"query": {"match": {"name": {"query": "a", "analyzer": "x"}}}}, "analyzer"),
    ({"query": {"match": {"name": "a", "year": 1}}}, "exactly one field"),
    ({"query": {"multi_match": {"query": "a", "type": "combined"}}}, "combined"),
    ({"query": {"multi_match": {"query": "a", "fields": ["name^x"]}}}, "name^x"),
    ({"query": {"function_score": {"script_score": {}}}}, "script_score"),
    ({"query": {"term": {"year": "soon"}}}, "'year' takes a number"),
    ({"query": {"range": {"on": {"gt": "yesterday"}}}}, "'on' takes a date"),
    ({"query": {"prefix": {"year": "20"}}}, "'year'"),
    ({"query": {"regexp": {"name": "(a"}}}, "not closed"),
    ({"query": {"regexp": {"name": "a~b"}}}, "`~`"),
    ({"query": {"regexp": {"name": "((a{99}){99}){99}"}}}, "complex"),
    ({"query": {"regexp": {"name": "[ab]*a[ab]{40}"}}}, "complex"),
    ({"query": {"regexp": {"name": "a" * (limits.REGEXP_CHARS + 1)}}}, "at most"),
    ({"query": {"bool": {"should": [{"term": {"year": 1}}] * (limits.CLAUSE_COUNT + 1)}}}, "clauses"),
    (
        {"query": {"bool": {"should": [{"wildcard": {"name": "*a"}}] * (limits.PATTERN_COUNT + 1)}}},
        "patterns",
    ),
    ({"query": {"match_phrase": {"name": {"query": "the " * 200, "slop": 50}}}}, "slop"),
    ({"query": {"range": {"name": {"gt": "a" * 5000}}}}, "at most"),
    ({"query": {"regexp": {"name": "(.?){999}"}}}, "complex"),
    ({"query": {"wildcard": {"name": "*?" * 400}}}, "complex"),
    ({"query": nested(40)}, "nested"),
    ({"rescore": {}}, "rescore"),
    ({"size": -1}, "negative"),
    ({"from": limits.RESULT_WINDOW}, "search_after"),
    ({"sort": ["colour"]}, "colour"),
    ({"sort": [{"year": {"mode": "avg"}}]}, "mode"),
    ({"search_after": [1]}, "sort"),
    ({"aggs": {"x": {"histogram": {}}}}, "histogram"),
    ({"aggs": {"x": {"terms": {"field": "year"}, "aggs": {"y": {}}}}}, "`aggs` is not supported"),
    ({"aggs": {"x": {"stats": {"field": "name"}}}}, "numbers"),
    ({"highlight": {"type": "fvh"}}, "type"),
]


def test_anything_else_is_refused_by_name(films):
    for body, named in REFUSED:
        with pytest.raises(BadInput, match=re.escape(named)):
            films.query(body)


ODD_VALUES = [
    None, True, 0, -1, 1.5, 2**63, -(2**70), 10**400, 1e308, [], [None], [[]], ["a", 1], {}, {"a": {}},
    "", " ", "x", "7", "1e999", "nan", "now-1d", "*", "\\", "\0",
    "_id", "_score", "year", "on", "seen", "rating", "name.keyword",
]  # fmt: skip
SOUND_BODIES = [
    {"query": {"range": {"year": {"gte": 1, "lt": 3000, "boost": 2}}}, "from": 0, "size": 5},
    {
        "query": {
            "bool": {
                "should": [{"term": {"rating": 5}}, {"terms": {"on": ["2019"]}}],
                "minimum_should_match": 1,
            }
        }
    },
    {
        "query": {
            "multi_match": {"query": "red", "fields": ["name^2", "year"], "lenient": True, "fuzziness": 1}
        }
    },
    {
        "query": {"regexp": {"name": {"value": "r.*"}}},
        "highlight": {"fields": {"name": {"fragment_size": 5}}},
    },
    {"query": {"function_score": {"query": {"exists": {"field": "on"}}, "random_score": {"seed": 1}}}},
    {
        "sort": [{"rating": "desc"}, "_score", "_id"],
        "search_after": [9, 1.0, "a"],
        "_source": {"includes": ["n*"]},
    },
    {"aggs": {"a": {"terms": {"field": "tags", "size": 2}}, "b": {"stats": {"field": "on"}}}},
]


def spoilt(part):
    """Every way to put one odd value in the place of one part, or of one key."""
    yield from ODD_VALUES
    if isinstance(part, dict):
        for key, value in part.items():
            yield from (part | {key: odd} for odd in spoilt(value))
            if len(part) == 1:
                yield from ({odd: value} for odd in ODD_VALUES if isinstance(odd, str))
    elif isinstance(part, list):
        for index, value in enumerate(part):
            yield from ([*part[:index], odd, *part[index + 1 :]] for odd in spoilt(value))


@pytest.mark.embedded
def test_an_odd_value_anywhere_is_answered_or_refused(films):
    outcomes = Counter()
    for body in (each for sound in SOUND_BODIES for each in spoilt(sound) if isinstance(each, dict)):
        try:
            films.query(body)
        except BadInput:
            outcomes["refused"] += 1
        except Exception as error:
            pytest.fail(f"{error!r} for {body}")
        else:
            outcomes["answered"] += 1
    assert min(outcomes["refused"], outcomes["answered"]) > 300


def test_a_pattern_that_would_backtrack_for_years_is_answered(collect):
    things = collect("a" * 90 + "b", "a" * 90)
    results = things.query(
        {"query": {"regexp": {"title": "(a+)+|b"}}, "highlight": {"fields": {"title": {}}}}
    )
    assert ids(results) == "b"
    both = {"bool": {"should": [{"regexp": {"title": "(a*)*c"}}, {"prefix": {"title": "a"}}]}}
    assert things.query({"query": both, "highlight": {"fields": {"title": {}}}}).total == 2
