"""A catalogue beside OpenSearch: conditions and distinct hits on the films, and generated places."""

import json
import random
from dataclasses import replace
from urllib.parse import urlencode

from benchmarks.harness import Load, Row
from benchmarks.peers import opensearch
from benchmarks.search import HIGHLIGHT, PEER, words

PLACES, TOWNS, QUERIES = 200_000, 300, 500
WARMING_SECONDS = 20  # of the peer, on a mixture of all the searches that one index gets
KINDS = ["cafe", "bakery", "school", "garage", "clinic", "library", "market", "hotel"]
PLACES_PEER = {"mappings": {"properties": {"_geo": {"type": "geo_point"}, "cost": {"type": "long"}}}}


def run(bench):
    chance, films = random.Random(1), bench.records("movies")
    peer = opensearch.index(bench, "films", PEER, films)
    yield from compare(bench, bench.collection("movies"), "movies", peer, film_searches(chance, films))

    places, file, folder = (
        generate(chance, bench.scale(PLACES)),
        bench.scratch / "places.jsonl",
        bench.folder(),
    )
    file.write_text("".join(f"{json.dumps(place)}\n" for place in places))
    folder.command("load", "places", file, "--public", "--hidden", "cost")
    peer = opensearch.index(bench, "places", PLACES_PEER, places)
    yield from compare(bench, folder, "places", peer, place_searches(chance, places))


def compare(bench, folder, name, peer, searches):
    """Each search gives its parameters, or None to send the peer's own body, and that body."""
    made = {title: [make() for _ in range(QUERIES)] for title, make in searches.items()}
    mixture = [body for row in zip(*made.values(), strict=True) for _, body in row]
    peer.load(mixture).wrk(1 if bench.quick else WARMING_SECONDS, 4)
    path = f"/api/{name}/_search"
    with folder.serve() as server:
        for title, pairs in made.items():
            requests = [f"{path}?{urlencode(given)}" if given else (path, body) for given, body in pairs]
            ours = Load(server.url, requests, expect=b'"hits"')
            theirs = replace(peer.load([body for _, body in pairs]), jit=False)
            rate, peers = bench.throughput(ours, theirs)
            yield Row(title, rate, "req/s", peer="OpenSearch", theirs=peers, times=2)


def film_searches(chance, films):
    def typed(text):
        return {"multi_match": {"query": text, "fields": ["title", "summary"], "operator": "and"}}

    def where():
        text, year = words(chance, films, 1), chance.randint(1920, 2010)
        kept = [{"range": {"year": {"gte": year}}}, {"terms": {"genres.keyword": ["Drama", "Comedy"]}}]
        body = {"query": {"bool": {"must": typed(text), "filter": kept}}, "highlight": HIGHLIGHT}
        return {"q": text, "where": f"year >= {year} AND (genres:Drama OR genres:Comedy)"}, body

    def distinct():
        text = words(chance, films, 2)
        # The peer needs an aggregation for the number of groups. It is not asked for each one's variants.
        groups = {"collapse": {"field": "year"}, "aggs": {"groups": {"cardinality": {"field": "year"}}}}
        return {"q": text, "distinct": "year"}, {"query": typed(text), "highlight": HIGHLIGHT} | groups

    return {"Film search with where": where, "Film search, one for each year": distinct}


def generate(chance, count):
    """Most lie in towns, of which a few are large."""
    towns = [(chance.uniform(-55, 70), chance.uniform(-175, 175)) for _ in range(TOWNS)]
    places = []
    for number, (lat, lon) in enumerate(chance.choices(towns, [1 / n for n in range(1, TOWNS + 1)], k=count)):
        spread = chance.choice([0.05, 0.05, 0.6])
        point = {"lat": round(chance.gauss(lat, spread), 6), "lon": round(chance.gauss(lon, spread), 6)}
        name = f"{chance.choice(KINDS)} {chance.randrange(1000)}"
        places.append({"id": number, "name": name, "cost": chance.randrange(500), "_geo": point})
    return places


def place_searches(chance, places):
    def near(radius=None, has_text=False):
        at, kind = chance.choice(places)["_geo"], chance.choice(KINDS)
        given, query = {"near": f"{at['lat']},{at['lon']}"}, {}
        body = {"sort": [{"_geo_distance": {"_geo": at}}], "_source": {"excludes": ["cost"]}}
        if radius:
            given["radius"], query["filter"] = radius, {"geo_distance": {"distance": radius, "_geo": at}}
        if has_text:
            given["q"], query["must"] = kind, {"match": {"name": kind}}
            body["highlight"] = {"fields": {"name": {}}}
        return given, body | {"query": {"bool": query}}

    def box():
        at = chance.choice(places)["_geo"]
        edges = {
            "top": at["lat"] + 0.01,
            "bottom": at["lat"] - 0.01,
            "left": at["lon"] - 0.02,
            "right": at["lon"] + 0.02,
        }
        return None, {"query": {"geo_bounding_box": {"_geo": edges}}, "_source": {"excludes": ["cost"]}}

    return {
        "The nearest places": near,
        "The nearest places with a word": lambda: near(has_text=True),
        "The nearest within 1 km": lambda: near("1km"),
        "The nearest within 30 km": lambda: near("30km"),
        "Places in a box": box,
    }
