"""Seeded requests that are within every limit on size, and ask for as much work as they can."""

import json
import math
import random
from urllib.parse import urlencode

COMMON = ["the", "a", "of", "is", "and", "in", "to", "film", "by", "it", "on", "的", "服务", "网格", "流量"]
PATTERNS = [".*", ".*e.*", "[a-z]*e[a-z]{8}", ".*(a|e|i).*t.*", "(.*a){4}.*", "t.*", ".{0,40}e.{3}"]


class Hostile:
    """`texts` are the collection's fields of text, `number` has numbers or dates, and `point` has places."""

    def __init__(self, seed, collection, texts, number, point):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.collection, self.texts, self.number, self.point = collection, texts, number, point

    def request(self):
        """A method, a path and a body."""
        path, body = self.pick(
            [self.exact] * 4
            + [self.algolia] * 3
            + [self.typed, self.suggest, self.page, self.several, self.variants]
        )()
        return (
            ("GET", path, None)
            if body is None
            else ("POST", path, body if isinstance(body, str) else json.dumps(body))
        )

    def up_to(self, most):
        """Every order of magnitude is as likely, so that many requests fall just within the budget."""
        return min(most, int(math.exp(self.random.uniform(0, math.log(most * 1.5)))))

    def many(self, make, most):
        count = self.up_to(most)
        return [make()] * count if self.random.random() < 0.4 else [make() for _ in range(count)]

    def some(self, **makers):
        return {name: make() for name, make in makers.items() if self.random.random() < 0.35}

    def field(self):
        return self.pick([*self.texts, self.number])

    def word(self):
        letters = self.pick(["etaoinshr", "的一是在不了有和人这中大为上个国我以要他"])
        return self.pick([self.pick(COMMON), "".join(self.random.choices(letters, k=self.up_to(8)))])

    def words(self, most):
        return " ".join(self.many(self.pick([self.word, lambda: self.pick(COMMON)]), most))

    def text(self):
        shape = self.pick(["{}", "{}", '"{}"', "-{}"])
        return " ".join(self.many(lambda: shape.format(self.words(4)), 200))[:1000]

    def begun(self):
        return f"{self.words(8)} {self.pick(['s', 'a', 'co'])}"

    def names(self, most=200):
        return self.many(
            lambda: self.pick([self.field(), "*", "*e" * self.up_to(20), f"*{self.word()}"]), most
        )

    def tag(self):
        return "<" + "b" * self.up_to(99)

    def order(self):
        return self.many(lambda: f"{self.pick([self.field(), '_score'])}:{self.pick(['asc', 'desc'])}", 16)

    def place(self):
        return f"{self.random.uniform(-90, 90):.4f},{self.random.uniform(-180, 180):.4f}"

    def metres(self):
        return self.up_to(20_000) * 1000

    def area(self):
        if self.random.random() < 0.5:
            return {"geo_distance": {self.point: self.place(), "distance": self.metres()}}
        north, east = self.up_to(90), self.up_to(180) * self.pick([1, -1])
        return {
            "geo_bounding_box": {self.point: {"top": north, "bottom": -north, "left": -east, "right": east}}
        }

    def nearness(self):
        return self.pick([{}, {}, {"near": self.place()} | self.some(radius=self.metres)])

    def clause(self):
        field = self.pick(self.texts)
        either = self.pick([field, f"{field}.keyword"])
        return self.pick(
            [
                lambda: {"match": {field: self.words(100)}},
                lambda: {"match": {field: {"query": self.words(8), "fuzziness": 2}}},
                lambda: {"multi_match": {"query": self.words(30), "fields": self.texts}},
                lambda: {"match_phrase": {field: {"query": self.words(8), "slop": self.pick([0, 5, 50])}}},
                lambda: {"match_phrase_prefix": {field: {"query": self.begun(), "slop": self.pick([0, 5])}}},
                lambda: {
                    "multi_match": {
                        "query": self.begun(),
                        "type": "bool_prefix",
                        "fields": [field, f"{field}._2gram"],
                    }
                },
                lambda: {
                    "simple_query_string": {
                        "query": self.words(30).replace(" ", self.pick(["* ", "~ ", " -"]))
                    }
                },
                lambda: {"fuzzy": {either: {"value": self.word() * self.up_to(30), "fuzziness": 2}}},
                lambda: {"regexp": {either: self.pick(PATTERNS)}},
                lambda: {"wildcard": {either: "*" + "*".join(self.word()) + "*"}},
                lambda: {"prefix": {either: self.pick(["t", "th", "Th", "co", "in"])}},
                lambda: {"range": {either: {self.pick(["gt", "lt"]): self.words(200)[:256]}}},
                lambda: {"range": {self.number: {"gt": self.up_to(2000)}}},
                lambda: {"exists": {"field": field}},
                self.area,
                lambda: {"terms": {either: self.many(self.word, 2000)}},
                lambda: {"bool": {"must_not": [{"term": {field: self.word()}}]}},
            ]
        )()

    def query(self):
        query = {"bool": {self.pick(["should", "should", "must", "filter"]): self.many(self.clause, 500)}}
        factor = {"field": self.number, "modifier": "reciprocal", "missing": 1}
        function = self.pick([{"random_score": {}}, {"field_value_factor": factor}])
        return self.pick([query, query, {"function_score": {"query": query, **function}}])

    def aggregation(self, depth=2):
        order = {self.pick(["_count", "_key"]): self.pick(["asc", "desc"])}
        terms = {"field": self.field(), "size": self.up_to(10_000)}
        steps = {"field": self.number, "interval": 1, "extended_bounds": {"min": 0, "max": self.up_to(9999)}}
        if not depth or self.random.random() < 0.7:
            distinct = {"field": self.field(), "precision_threshold": self.up_to(40_000)}
            return self.pick(
                [
                    {"terms": terms},
                    {"terms": terms | {"order": order}},
                    {"cardinality": distinct},
                    {"histogram": steps},
                ]
            )
        ranges = {"field": self.number, "ranges": self.many(lambda: {"from": self.up_to(2000)}, 200)}
        inner = dict(enumerate(self.many(lambda: self.aggregation(depth - 1), 4)))
        return self.pick([{"filter": self.clause()}, {"range": ranges}]) | {"aggs": inner}

    def several(self):
        if self.random.random() < 0.3:
            return f"/api/{self.collection}/_mget", {"ids": self.many(lambda: self.up_to(9999), 10_000)}
        bodies = self.many(lambda: self.exact()[1], 50)
        return f"/api/{self.collection}/_msearch", "".join(f"{{}}\n{json.dumps(body)}\n" for body in bodies)

    def exact(self):
        def highlight():
            style = {"pre_tags": [self.tag()], "post_tags": [self.tag()], "fragment_size": self.up_to(10_000)}
            fields = {name: {} for name in self.names(20)}
            return style | {
                "fields": fields,
                "number_of_fragments": self.up_to(100),
                "require_field_match": False,
            }

        body = self.some(
            size=lambda: self.up_to(10_000),
            sort=lambda: [dict([key.split(":")]) for key in self.order()],
            aggs=lambda: dict(enumerate(self.many(self.aggregation, 32))),
            post_filter=self.clause,
            highlight=highlight,
            _source=self.names,
            collapse=lambda: {"field": self.field()},
        )
        body |= {"query": self.query()} if self.random.random() < 0.8 else {}
        body |= self.some(**{"from": lambda: self.up_to(10_001 - body.get("size", 10)) - 1})
        if "sort" in body and self.random.random() < 0.4:
            body.pop("from", None)
            body["search_after"] = [
                self.words(200)[:256] if min(key) in self.texts else 1 for key in body["sort"]
            ]
        if self.random.random() < 0.2:
            distance = {"_geo_distance": {self.point: self.place(), "order": self.pick(["asc", "desc"])}}
            body["sort"] = [distance, *body.get("sort", [])[1:]]
            body |= (
                {"search_after": [self.metres(), *body["search_after"][1:]]} if "search_after" in body else {}
            )
        return f"/api/{self.collection}/_search{self.pick(['', '?pretty'])}", body

    def variants(self):
        """Sorted by the field that groups them, all of a group's variants come before the next group."""
        field = self.field()
        parameters = {"distinct": field, "sort": field, "from": self.up_to(2000)} | self.nearness()
        parameters |= self.some(q=self.word, where=self.where)
        return f"/api/{self.collection}/_search?{urlencode(parameters)}", None

    def filters(self):
        return self.many(lambda: f"{self.pick(self.texts)}:{self.word()}", 256)

    def where(self):
        return " OR ".join(self.many(lambda: f"{self.field()} > 1", 256))

    def typed(self):
        parameters = self.some(
            q=self.text,
            size=lambda: self.up_to(10_000),
            sort=self.order,
            facets=lambda: self.many(self.field, 32),
            filter=self.filters,
            where=self.where,
            distinct=self.field,
            _source=self.names,
            **{"from": lambda: self.up_to(9000)},
        )
        parameters |= self.nearness()
        return f"/api/{self.collection}/_search?{urlencode(parameters, doseq=True)}", None

    def suggest(self):
        parameters = self.some(
            size=lambda: self.up_to(100),
            fields=lambda: self.names(1000),
            filter=self.filters,
            where=self.where,
            distinct=self.field,
        )
        parameters |= self.nearness()
        text = self.pick([self.text, self.word])()
        return f"/api/{self.collection}/_suggest?{urlencode(parameters | {'q': text}, doseq=True)}", None

    def page(self):
        path = self.pick(["/search", f"/_inkseek/collections/{self.collection}"])
        parameters = self.some(page=lambda: self.up_to(1000), tag=self.word) | {"q": self.text()}
        return f"{path}?{urlencode(parameters)}", None

    def algolia(self):
        def search():
            order = self.pick(["", "", ":" + ",".join(self.order())])
            facet = {
                "type": "facet",
                "facet": self.field(),
                "facetQuery": self.words(100),
                "maxFacetHits": 1000,
            }
            return {"indexName": self.collection + order, **self.pick([{}, {}, {}, facet])} | self.some(
                query=self.text,
                hitsPerPage=lambda: self.up_to(1000),
                offset=lambda: self.up_to(9000),
                facets=lambda: self.names(100),
                maxValuesPerFacet=lambda: self.up_to(1000),
                facetFilters=lambda: [[each.replace(":", self.pick([":", ":-"])) for each in self.filters()]],
                filters=self.where,
                aroundLatLng=self.place,
                aroundRadius=self.metres,
                insideBoundingBox=lambda: ",".join(self.many(lambda: f"{self.place()},{self.place()}", 100)),
                attributesToRetrieve=self.names,
                attributesToSnippet=lambda: [f"{name}:{self.up_to(9999)}" for name in self.names(10)],
                highlightPreTag=self.tag,
                highlightPostTag=self.tag,
            )

        def fetch():
            return {"indexName": self.collection, "objectID": str(self.up_to(100))}

        match self.pick(["search"] * 4 + ["browse", "fetch"]):
            case "browse":
                return f"/api/1/indexes/{self.collection}/browse", search() | {"offset": None}
            case "fetch":
                return "/api/1/indexes/*/objects", {"requests": self.many(fetch, 1000)}
        return "/api/1/indexes/*/queries", {"requests": self.many(search, 50)}
