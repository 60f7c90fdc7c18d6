"""Queries that an engine may answer in several ways, each of which must give what brute force does."""

import random
from fnmatch import fnmatchcase

import pytest

from tests.search.support import found

CHANCE = random.Random(1)
PARTS = [
    {
        "number": number,
        "code": "".join(CHANCE.choices("abAB-é图\n", k=CHANCE.randint(1, 40))),
        "size": CHANCE.randint(-3, 30),
    }
    for number in range(2500)
]


@pytest.fixture
def numbers_of(app):
    parts = app.collection("parts").create(mappings={"properties": {"code": {"type": "keyword"}}})
    parts.add(PARTS)

    def ask(query):
        results = parts.query({"query": query, "size": len(PARTS), "sort": ["number"]})
        assert results.total == parts.query({"query": query, "size": 0}).total == len(results.hits)
        return [hit.source["number"] for hit in results.hits]

    return ask


def where(test):
    return [part["number"] for part in PARTS if test(part)]


def test_wildcards_ranges_and_terms_of_any_breadth(numbers_of):
    for pattern in ["*a*", "*abA-*", "*图é", "?ab*", "*aB*b\n图*", "*none*", "*\n\n\n*"]:
        assert numbers_of({"wildcard": {"code": pattern}}) == where(
            lambda part, pattern=pattern: fnmatchcase(part["code"], pattern)
        )
    assert numbers_of({"wildcard": {"code": {"value": "*ABBA-*", "case_insensitive": True}}}) == where(
        lambda part: "abba-" in part["code"].lower()
    )
    assert numbers_of({"regexp": {"code": ".+ab.B图.*"}}) == where(
        lambda part: fnmatchcase(part["code"], "?*ab?B图*")
    )
    for low, high in [(-2, 1), (4, 4), (4, 5), (9, 3), (-100, 100), (28, None), (None, -1), (40, None)]:
        assert numbers_of({"range": {"size": {"gt": low, "lte": high}}}) == where(
            lambda part, low=low, high=high: (
                (low is None or part["size"] > low) and (high is None or part["size"] <= high)
            )
        )
    for bounds in [{"gt": 4, "lt": 4}, {"gt": 2**63 - 1}, {"lt": -(2**63)}]:
        assert numbers_of({"range": {"size": bounds}}) == []
    for count in (2, 200):
        wanted = list(range(0, 3 * count, 3))
        assert numbers_of({"terms": {"number": wanted}}) == wanted


def test_a_wildcard_follows_each_write(collect):
    things, query = collect("Scarface", "Star Wars"), {"query": {"wildcard": {"title.keyword": "*arfa*"}}}
    assert found(things.query(query)) == "a"
    things.put("b", {"title": "Lady Scarface"})
    things.delete("a")
    assert found(things.query(query)) == "b"


def test_a_prefix_may_spell_any_word_of_a_query_language(collect):
    words = ["today", "android", "order", "nothing", "2e5", "infinity", "ñandú"]
    things = collect(*words)
    for id, begun in zip("abcdefg", ["to", "and", "or", "not", "2e", "inf", "nand"], strict=True):
        assert found(things.query({"query": {"prefix": {"title": begun}}})) == id
        assert found(things.query({"query": {"prefix": {"title": f"{begun}]"}}})) == ""
    for begun in ("IN", "*"):
        assert found(things.query({"query": {"prefix": {"title": begun}}})) == ""
