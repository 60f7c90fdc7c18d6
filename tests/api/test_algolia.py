"""Algolia's protocol over HTTP. test_algolia_libraries.py runs its own libraries against it."""

import json
import random
from urllib.parse import urlencode

import pytest

from inkseek import limits
from tests.site.samples import FILMS
from tests.support import publish

URL = "/api/1/indexes/*/queries"


@pytest.fixture
def ask(app, client):
    app.collection("films").create(public=True, weight="votes").add(FILMS)

    def ask(status=200, key="anything", **search):
        body = json.dumps({"requests": [{"indexName": "films", **search}]})
        response = client.post(f"{URL}?x-algolia-api-key={key}", data=body, content_type="text/plain")
        assert response.status_code == status, response.text
        assert response.headers["Access-Control-Allow-Origin"] == "*"
        return response.json["results"][0] if status == 200 else response.json["message"]

    return ask


def ids(result):
    return " ".join(sorted(hit["objectID"] for hit in result["hits"]))


def test_hits_are_paged_sorted_and_counted(ask):
    result = ask(
        indexName="films:year:desc",
        hitsPerPage=3,
        page=1,
        facets=["genres", "year", "unknown"],
        analytics=False,
    )
    assert [hit["year"] for hit in result["hits"]] == [1985, 1978, 1964]
    assert (result["nbHits"], result["nbPages"], result["page"]) == (7, 3, 1)
    assert (result["facets"]["genres"]["Drama"], result["facets"]["year"]["1951"]) == (3, 1)
    assert result["facets_stats"]["year"].items() >= {"min": 1951, "max": 2021}.items()
    assert ask(hitsPerPage=0, facets="genres", maxValuesPerFacet=1)["facets"] == {"genres": {"Drama": 3}}


def test_every_way_to_filter(ask):
    for search, expected in [
        ({"facetFilters": [["genres:Comedy", "genres:Romance"], "genres:Drama"]}, "2 5"),
        ({"facetFilters": ["genres:Drama", "genres:-Comedy"]}, "1 2"),
        ({"facetFilters": "genres:Science Fiction"}, "4"),
        ({"numericFilters": ["year>=1964", "year < 1985"]}, "2 3"),
        ({"numericFilters": [["year=1951", "votes:30 TO 40"]], "tagFilters": ""}, "1 3 a/7"),
        ({"filters": 'year > 1960 AND (genres:Drama OR genres:"Science Fiction") AND NOT votes=60'}, "2 4"),
        ({"filters": "year:1978 TO 1985 OR genres:剧情片"}, "3 4 6"),
        ({"params": urlencode({"query": "harbour", "page": 0, "facetFilters": '[["genres:Romance"]]'})}, "2"),
        ({"params": {"query": "harbour lihgts"}}, "2"),
    ]:
        assert ids(ask(**search)) == expected, search


def test_highlights_mirror_the_document_and_are_escaped_when_the_tags_are_html(ask):
    [hit] = ask(query="pepper comedy")["hits"]
    marked = hit["_highlightResult"]
    assert marked["title"]["value"] == "Salt &amp; &lt;<em>Pepper</em>&gt;"
    assert (marked["genres"][0]["value"], marked["genres"][0]["matchLevel"]) == ("<em>Comedy</em>", "partial")
    assert marked["year"] == {"value": "1978", "matchLevel": "none", "matchedWords": []}
    tags = {"highlightPreTag": "[", "highlightPostTag": "]"}
    [hit] = ask(query="pepper", attributesToRetrieve=["year"], attributesToHighlight=["title"], **tags)[
        "hits"
    ]
    assert hit.keys() == {"year", "objectID", "_highlightResult"}
    assert [leaf["value"] for leaf in hit["_highlightResult"].values()] == ["Salt & <[Pepper]>"]


def test_facet_values_can_be_searched(ask, client):
    def values(text, **search):
        hits = ask(type="facet", facet="genres", facetQuery=text, **search)["facetHits"]
        return [(hit["highlighted"], hit["count"]) for hit in hits]

    assert values("FIC") == [("Science <em>Fiction</em>", 1)]
    assert values("劇情") == [("<em>剧情</em>片", 1)]
    assert values("co", query="harbour") == [("<em>Comedy</em>", 1)]
    assert values("", maxFacetHits=1) == [("Drama", 3)]
    assert client.post("/api/1/indexes/films/facets/genres/query", json={"facetQuery": "ro"}).json[
        "facetHits"
    ]
    assert ids(client.post("/api/1/indexes/films/query", json={"query": "moon"}).json) == "4"


def test_a_key_with_a_fixed_filter_sees_and_counts_nothing_else(app, ask):
    app.collection("films").configure(public=False, returned=["title", "genres"])
    key = app.keys.create("read", "films", ["genres:Drama"])
    assert "private" in ask(401)
    result = ask(key=key, facets=["genres"], filters="genres:Thriller OR NOT genres:Thriller")
    assert ids(result) == "1 2 5"
    assert result["facets"] == {"genres": {"Drama": 3, "Comedy": 1, "Romance": 1}}
    assert result["hits"][0]["_highlightResult"].keys() == {"title", "genres"}
    assert ask(key=key, type="facet", facet="genres", facetQuery="thr")["facetHits"] == []


def test_articles_are_searched_without_their_drafts(app, ask):
    publish(app, "Tea", tags=["open"], path="/tea/")
    publish(app, "Tea plans", tags=["secret"], status="draft")
    result = ask(indexName="articles", query="tea", facets=["tags"])
    assert ([hit["url"] for hit in result["hits"]], result["facets"]) == (["/tea/"], {"tags": {"open": 1}})


def test_a_wrong_request_is_refused_with_its_cause(ask, client):
    assert "nothing" in ask(404, indexName="nothing")
    for search, cause in [
        ({"insidePolygon": "1,2,3,4,5,6"}, "insidePolygon"),
        ({"hitsPerPage": -1}, "hitsPerPage"),
        ({"maxValuesPerFacet": 1001}, "1000"),
        ({"page": 9000}, "10"),
        ({"query": ["a"]}, "query"),
        ({"facetFilters": ["Drama"]}, "field:value"),
        ({"facetFilters": [["genres:Drama"] * 5000]}, "at most"),
        ({"numericFilters": ["year>soon"]}, "number"),
        ({"filters": "(genres:Drama"}, "unexpected end"),
        ({"filters": 'genres:"Drama'}, "unexpected"),
        ({"filters": "(" * 5000}, "nested"),
        ({"attributesToSnippet": ["summary:many"]}, "field:words"),
        ({"indexName": "films:nothing:asc"}, "nothing"),
    ]:
        assert cause in ask(400, **search), search
    too_many = json.dumps({"requests": [{"indexName": "films"}] * (limits.BATCHED_SEARCHES + 1)})
    too_large = json.dumps({"requests": [{"indexName": "films", "hitsPerPage": 6000}] * 2})
    for body in (
        too_large,
        "",
        "[]",
        "{",
        b"\xff",
        '{"requests": [1]}',
        '{"requests": ' + "[" * 100_000,
        too_many,
    ):
        assert client.post(URL, data=body).status_code == 400


@pytest.mark.embedded
def test_any_jumble_of_filter_syntax_is_answered_or_refused(ask, client):
    pieces = [
        "year",
        "genres",
        "id",
        "_id",
        "x",
        "AND",
        "OR",
        "NOT",
        "TO",
        "(",
        ")",
        ":",
        ":",
        "<",
        ">=",
        "=",
        "!=",
        "!",
        "-",
        "\\",
        "'",
        '"',
        "''",
        "1",
        "-1",
        "1e999",
        "nan",
        "剧",
        "\x00",
        "*",
    ]
    choose = random.Random(1)
    statuses = set()
    for _ in range(400):
        text = choose.choice(["", " "]).join(choose.choices(pieces, k=choose.randint(1, 6)))
        name = choose.choice(
            ["filters", "numericFilters", "facetFilters", "tagFilters", "facet", "facetQuery"]
        )
        search = {"indexName": "films", "facet": "genres", name: text}
        search["type"] = "facet" if name in ("facet", "facetQuery") else "default"
        statuses.add(client.post(URL, json={"requests": [search]}).status_code)
    assert statuses == {200, 400}
