"""Seeded queries get the same hits and counts from Inkseek and from OpenSearch itself."""

import json
import os
import random
import uuid

import pytest
import requests

from inkseek.errors import BadInput
from inkseek.search.field_factor import MODES, MODIFIERS
from tests.support import missing

SEED = int(os.environ.get("TEST_SEED", 1))
LETTERS = [*"aabbcAB", " ", "-", ".", '"', "\n", "é", "图", "🍜"]
KEYWORDS, NUMBERS = ["name.keyword", "tags.keyword", "code"], ["year", "sizes", "rating"]
PERIODS = ["week", "month", "quarter", "year"]
MAPPINGS = {
    "properties": {"code": {"type": "keyword"}, "rating": {"type": "double"}, "day": {"type": "date"}}
}


class Generator(random.Random):
    def word(self, longest=4):
        return "".join(self.choices(LETTERS, k=self.randint(1, longest)))

    def value(self, field):
        if field == "day":
            return f"2020-01-{self.randint(10, 19)}" + self.choice(["", "T08:30:00Z"])
        if field == "seen":
            return self.random() < 0.5
        if field == "rating":
            return self.randint(-20, 20) / 10
        return self.randint(-5, 12) if field in NUMBERS else self.word(2 if field == "tags.keyword" else 4)

    def document(self, number):
        document = {
            field.removesuffix(".keyword"): self.value(field)
            for field in (*KEYWORDS, *NUMBERS, "day", "seen")
        }
        document["tags"] = [self.word(2) for _ in range(self.randint(0, 3))]
        document["days"] = [f"20{self.randint(19, 20)}-{self.randint(1, 12):02}-01" for _ in range(2)]
        document["sizes"] = self.sample(range(-5, 12), self.randint(0, 3))
        return {key: value for key, value in document.items() if self.random() < 0.85} | {"number": number}

    def regexp(self, depth=2):
        kind = self.randrange(5) if depth else 0
        if kind == 0:
            return self.choice(
                [*"aabcAB.é图", "\\.", "\\-", "[a-c]", "[^ab]", "[Ab图]", "\\w", "\\s", '"a."', ".*", "@"]
            )
        if kind == 1:
            return f"({self.regexp(depth - 1)}|{self.regexp(depth - 1)})"
        if kind == 2:
            return f"({self.regexp(depth - 1)})" + self.choice(["?", "*", "+", "{2}", "{1,}", "{0,2}", "+?"])
        return self.regexp(depth - 1) + self.regexp(depth - 1)

    def bound(self, field):
        return self.value(field) + self.choice([0, 0, 0.5]) if field in NUMBERS else self.value(field)

    def leaf(self):
        keyword, field = self.choice(KEYWORDS), self.choice([*KEYWORDS, *NUMBERS, "day"])
        case = {"case_insensitive": self.random() < 0.3}
        bounds = self.sample([self.choice(["gt", "gte"]), self.choice(["lt", "lte"])], self.randint(1, 2))
        fuzzy = {"fuzziness": self.choice([0, 1, "AUTO"]), "transpositions": self.random() < 0.7}
        return self.choice(
            [
                {"term": {field: self.bound(field)}},
                {"term": {keyword: {"value": self.word(2).replace("é", "e")} | case}},
                {"term": {"seen": self.value("seen")}},
                {"match": {field: self.value(field)}},
                {"terms": {field: [self.value(field) for _ in range(self.randint(0, 5))]}},
                {"range": {field: {name: self.bound(field) for name in bounds}}},
                {"range": {field: {name: self.bound(field) for name in bounds}}},
                {"exists": {"field": field}},
                {"ids": {"values": [str(self.randrange(300)) for _ in range(9)]}},
                {"prefix": {keyword: {"value": self.word(2)} | case}},
                {
                    "wildcard": {
                        keyword: {"value": "".join(self.choices("ab图.**??", k=self.randint(1, 4)))} | case
                    }
                },
                {"regexp": {keyword: self.regexp()}},
                {"fuzzy": {keyword: {"value": self.word() + self.word(2)} | fuzzy}},
            ]
        )

    def query(self, depth=2):
        if not depth or self.random() < 0.5:
            return self.leaf()
        roles = self.sample(["must", "should", "should", "filter", "must_not"], self.randint(0, 2))
        clauses = {role: [self.query(depth - 1) for _ in range(self.randint(1, 3))] for role in roles}
        if "should" in clauses and self.random() < 0.4:
            clauses["minimum_should_match"] = self.choice([0, 1, 2, -1, "50%"])
        return {"bool": clauses}

    def body(self):
        fields = self.sample([*KEYWORDS, *NUMBERS, "day", "seen"], self.randint(0, 2))
        counted = {"field": self.choice([*KEYWORDS, *NUMBERS, "day", "seen"]), "size": self.randint(1, 12)}
        return {
            "query": self.query(),
            "sort": [{field: self.choice(["asc", "desc"])} for field in (*fields, "number")],
            "size": self.choice([3, 20, 300]),
            "aggs": {
                "counted": {"terms": counted},
                "summed": {"stats": {"field": self.choice(NUMBERS)}},
                "other": self.aggregation(),
            },
        } | self.choice([{}, {}, {}, {"post_filter": self.leaf()}])

    def aggregation(self, depth=2):
        number, any_field = self.choice(NUMBERS), self.choice([*KEYWORDS, *NUMBERS, "day", "seen"])
        order = {self.choice(["_count", "_key"]): self.choice(["asc", "desc"])}
        steps = {"interval": self.choice([0.3, 1, 2.5, 5]), "offset": self.choice([0, 0.25])}
        gaps = self.choice([{}, {"min_doc_count": 2}, {"extended_bounds": {"min": -9, "max": 20}}])
        period = self.choice([{"fixed_interval": "360h"}, *({"calendar_interval": unit} for unit in PERIODS)])
        plain = [
            {"terms": {"field": any_field, "size": self.randint(1, 12), "order": order}},
            {self.choice(["min", "max"]): {"field": self.choice([*NUMBERS, "day"])}},
            {"cardinality": {"field": any_field}},
            {"histogram": {"field": number} | steps | gaps},
            {"date_histogram": {"field": "days"} | period},
        ]
        if not depth or self.random() < 0.6:
            return self.choice(plain)
        low, high = sorted([self.value(number), self.value(number)])
        ranges = [{"from": low, "to": high}, {"to": low}, {"from": high, "key": "high"}]
        by_range = {"range": {"field": number, "ranges": ranges, "keyed": self.random() < 0.3}}
        return self.choice([{"filter": self.leaf()}, by_range]) | {
            "aggs": {"in": self.aggregation(depth - 1)}
        }


@pytest.fixture
def opensearch():
    server = os.environ.get("TEST_SEARCH_URL") or missing(
        "TEST_SEARCH_URL does not name an OpenSearch server"
    )
    url = f"{server}/oracle-{uuid.uuid4().hex}"
    with requests.Session() as session:

        def ask(method, path, **options):
            reply = session.request(
                method, url + path, headers={"Content-Type": "application/json"}, **options
            )
            assert reply.ok, (options, reply.text)
            # -1 says that it does not know its error, which on one shard is none. An empty `meta` is a quirk.
            return json.loads(
                reply.text.replace('"meta":{},', "").replace('error_upper_bound":-1', 'error_upper_bound":0')
            )

        ask("PUT", "", json={"mappings": MAPPINGS, "settings": {"number_of_replicas": 0}})
        yield ask
        ask("DELETE", "")


def test_hits_and_counts_equal_opensearchs(app, opensearch):
    generate = Generator(SEED)
    documents = [generate.document(number) for number in range(300)]
    lines = [line for each in documents for line in ({"index": {"_id": each["number"]}}, each)]
    assert not opensearch(
        "POST", "/_bulk?refresh=true", data="".join(json.dumps(line) + "\n" for line in lines)
    )["errors"]
    ours = app.collection("things").create(mappings=MAPPINGS)
    for start in range(0, 300, 100):  # several segments, and replaced documents
        ours.add(each | {"id": each["number"]} for each in documents[max(start - 20, 0) : start + 100])

    with_hits = 0
    for _ in range(400):
        body = generate.body()
        theirs = opensearch("POST", "/_search", json=body)
        try:
            results = ours.query(body)
        except BadInput as error:
            pytest.fail(f"{error} {body}")
        assert results.total == theirs["hits"]["total"]["value"], body
        assert [hit.id for hit in results.hits] == [hit["_id"] for hit in theirs["hits"]["hits"]], body
        assert results.aggregations["counted"] == theirs["aggregations"]["counted"], body
        assert results.aggregations["summed"] == pytest.approx(theirs["aggregations"]["summed"]), body
        assert results.aggregations["other"] == theirs["aggregations"]["other"], body
        if results.hits:
            with_hits += 1
            at = generate.randrange(len(results.hits))
            following = opensearch("POST", "/_search", json=body | {"from": at + 1})["hits"]["hits"]
            for paging in ({"from": at + 1}, {"search_after": results.hits[at].sort}):
                assert [hit.id for hit in ours.query(body | paging).hits] == [
                    hit["_id"] for hit in following
                ], body
    assert with_hits > 200


# No word here has a stem but itself, so both sides analyse them alike.
WORDS = ["tin", "tint", "tiger", "timber", "harp", "harbour", "moon", "moor", "red", "reef", "sun", "sunk"]
TEXTS = {"properties": {"title": {"type": "search_as_you_type"}, "plot": {"type": "text"}}}


class Typist(random.Random):
    def words(self, most):
        return " ".join(self.choices(WORDS, k=self.randint(1, most)))

    def document(self):
        votes = {"votes": self.randint(1, 10_000)} if self.random() < 0.9 else {}
        return {"title": self.words(4), "plot": self.words(8), **votes}

    def unfinished(self):
        return self.words(3)[: -self.randint(1, 2)]

    def expression(self, depth=2):
        word = self.choice(WORDS)
        if not depth or self.random() < 0.3:
            return self.choice([word, word, f"{word[:3]}*", f"{word}~1", f'"{self.words(2)}"', f"-{word}"])
        parts = [self.expression(depth - 1) + self.choice([" ", " + ", " | ", "|"]) for _ in range(3)]
        return self.choice(["{}", "({})", "-({})", "({}", "{})"]).format("".join(parts))

    def query(self):
        field, text, operator = self.choice(["title", "plot"]), self.unfinished(), self.choice(["or", "and"])
        fields = self.choice([["title", "plot^2"], ["title", "title._2gram", "title._3gram"]])
        simple = {"query": self.expression(), "fields": ["title", "plot"], "default_operator": operator}
        return self.choice(
            [
                {"match_phrase_prefix": {field: text}},
                {"match_bool_prefix": {field: {"query": text, "operator": operator}}},
                {"match_bool_prefix": {field: {"query": text, "fuzziness": 1, "operator": "and"}}},
                {"multi_match": {"query": text, "type": "phrase_prefix", "fields": ["title", "plot"]}},
                {
                    "multi_match": {
                        "query": text,
                        "type": "bool_prefix",
                        "fields": fields,
                        "operator": operator,
                    }
                },
                {"match": {"title._2gram": self.words(4)}},
                {"simple_query_string": simple},
                {"simple_query_string": simple},
            ]
        )

    def scored_query(self):
        """Its own scores are the same on every engine."""
        parts = [
            {"constant_score": {"filter": {"term": {"plot": word}}, "boost": len(word)}} for word in WORDS
        ]
        factor = {"field": "votes", "factor": self.choice([1, 2.5]), "modifier": self.choice(list(MODIFIERS))}
        return {
            "function_score": {
                "query": {"bool": {"should": self.sample(parts, self.randint(0, 5))}},
                "functions": [
                    {"field_value_factor": factor | {"missing": 50}, "weight": self.choice([1, 3])}
                ],
                "boost_mode": self.choice(list(MODES)),
            }
        }


def in_both(app, opensearch, mappings, documents):
    opensearch("PUT", "/_mapping", json=mappings)
    lines = [line for id, each in enumerate(documents) for line in ({"index": {"_id": id}}, each)]
    data = "".join(json.dumps(line) + "\n" for line in lines)
    assert not opensearch("POST", "/_bulk?refresh=true", data=data)["errors"]
    ours = app.collection("things").create(mappings=mappings)
    ours.add(each | {"id": id} for id, each in enumerate(documents))
    return ours


def test_autocomplete_queries_find_what_opensearch_finds(app, opensearch):
    typist = Typist(SEED)
    ours = in_both(app, opensearch, TEXTS, [typist.document() for _ in range(400)])
    with_hits = 0
    for _ in range(200):
        body = {"query": typist.query(), "size": 400, "_source": False}
        theirs = {hit["_id"] for hit in opensearch("POST", "/_search", json=body)["hits"]["hits"]}
        assert {hit.id for hit in ours.query(body).hits} == theirs, body
        with_hits += bool(theirs)
    assert with_hits > 150
    for _ in range(60):
        body = {"query": typist.scored_query(), "from": typist.choice([0, 30])}
        theirs = [hit["_score"] for hit in opensearch("POST", "/_search", json=body)["hits"]["hits"]]
        assert [hit.score for hit in ours.query(body).hits] == pytest.approx(theirs, rel=1e-5), body


def test_completions_equal_opensearchs(app, opensearch):
    typist = Typist(SEED)
    weights = iter(typist.sample(range(1, 100_000), 900))
    documents = [
        {
            "names": [
                {"input": typist.words(3).title(), "weight": next(weights)}
                for _ in range(typist.randint(1, 2))
            ]
        }
        for _ in range(300)
    ]
    ours = in_both(app, opensearch, {"properties": {"names": {"type": "completion"}}}, documents)
    with_options = 0
    for _ in range(150):
        text = typist.unfinished()
        options = {"field": "names", "size": typist.choice([1, 5, 12])}
        if typist.random() < 0.5:
            at = typist.randrange(len(text))
            text = text[:at] + typist.choice(["", "o", text[at]]) + text[at + 1 :]
            options["fuzzy"] = typist.choice(
                [{}, {"fuzziness": "AUTO"}, {"fuzziness": 2, "prefix_length": 2}]
            )
        body = {"suggest": {"s": {"prefix": text, "completion": options}}}
        # OpenSearch gives too few where two texts of one document match, so it is asked for more.
        more = {"suggest": {"s": {"prefix": text, "completion": options | {"size": 3 * options["size"]}}}}
        theirs = opensearch("POST", "/_search", json=more)["suggest"]["s"][0]["options"][: options["size"]]
        found = [(text, hit.id, hit.score) for text, hit in ours.query(body).suggest["s"].options]
        assert found == [(each["text"], each["_id"], each["_score"]) for each in theirs], body
        with_options += bool(found)
    assert with_options > 100
