import random
from math import asin, cos, radians, sin, sqrt

import pytest

from inkseek.errors import BadInput
from tests.search.support import found, ids

PARIS, LONDON = {"lat": 48.8566, "lon": 2.3522}, {"lat": 51.5074, "lon": -0.1278}
CENTRES = [(48.85, 2.35), (-17, 180), (-17, -179.99), (90, 0), (-89.9, 40), (0, 0)]


def metres(one, other):
    (lat, lon), (lat2, lon2) = map(radians, one), map(radians, other)
    half = sin((lat2 - lat) / 2) ** 2 + cos(lat) * cos(lat2) * sin((lon2 - lon) / 2) ** 2
    return 2 * 6_371_008.77 * asin(sqrt(half))


def around(field, point, distance):
    return {"query": {"geo_distance": {field: point, "distance": distance}}}


@pytest.fixture
def world(app):
    """Crowds at the awkward places, and a few documents with no point or with two."""
    chance = random.Random(1)

    def point():
        (lat, lon), spread = chance.choice(CENTRES), chance.choice([0.01, 1, 60])
        lat = max(min(chance.gauss(lat, spread), 90), -90)
        return round(lat, 5), round((chance.gauss(lon, spread) + 180) % 360 - 180, 5)

    points = {str(n): [point() for _ in range({0: 0, 1: 2}.get(n % 50, 1))] for n in range(1500)}
    collection = app.collection("world").create()
    collection.add(
        {"id": id, "kind": int(id) % 3, "_geoloc": [{"lat": lat, "lng": lon} for lat, lon in own]}
        for id, own in points.items()
    )
    return collection, points


def test_areas_and_orders_agree_with_measuring_every_point(world):
    collection, points = world

    def matches(query):
        return {hit.id for hit in collection.query(query | {"size": 2000, "_source": False}).hits}

    for centre in [*CENTRES, (-40, -100)]:
        far = {id: min(metres(centre, each) for each in own) for id, own in points.items() if own}
        at = f"{centre[0]},{centre[1]}"
        for radius in (900, 130_000, 6_000_000, 20_100_000):
            assert matches(around("_geoloc", at, radius)) == {id for id in far if far[id] <= radius}
        order = {"_geo_distance": {"_geoloc": at}}
        page = collection.query({"query": {"term": {"kind": 1}}, "sort": [order], "from": 15}).hits
        expected = sorted(far[id] for id in far if int(id) % 3 == 1)[15:25]
        assert [hit.sort[0] for hit in page] == pytest.approx(expected, abs=0.5)
        assert [far[hit.id] for hit in page] == pytest.approx(expected, abs=0.5)
    for top, left, bottom, right in [
        (-16, 179, -18, -179.5),
        (90, -180, 89, 180),
        (49, 2.35, 48, 3),
        (60, 10, -60, 5),
    ]:
        edges = {"top": top, "left": left, "bottom": bottom, "right": right}
        assert matches({"query": {"geo_bounding_box": {"_geoloc": edges}}}) == {
            id
            for id, own in points.items()
            for lat, lon in own
            if bottom <= lat <= top and (left <= lon <= right if left < right else not right < lon < left)
        }


@pytest.mark.parametrize("direction", ["asc", "desc"])
def test_search_after_a_distance_gives_every_document_once(world, direction):
    collection, points = world
    body = {
        "sort": [{"_geo_distance": {"_geoloc": [0, 90], "unit": "km", "order": direction}}, "_id"],
        "size": 140,
    }
    hits = collection.query(body).hits
    while more := collection.query(body | {"search_after": hits[-1].sort}).hits:
        hits += more
    assert sorted(hit.id for hit in hits) == sorted(points)
    distances = [1e9 if hit.sort[0] is None else hit.sort[0] for hit in hits]
    assert distances == sorted(distances, reverse=direction == "desc")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("_geoloc", {"lat": 48.8566, "lng": 2.3522}),
        ("_geo", {"lat": "48.8566", "lng": "2.3522"}),
        ("_geo", "48.8566, 2.3522"),
        ("_geo", [2.3522, 48.8566]),
        ("_geo", {"type": "Point", "coordinates": [2.3522, 48.8566]}),
        ("_geo", "POINT (2.3522 48.8566)"),
        ("address", {"street": "Rue de Rivoli", **PARIS}),
    ],
)
def test_the_usual_shapes_are_points(collect, field, value):
    places = collect({field: value}, {field: LONDON}, {field: None})
    assert places.describe()["mappings"]["properties"][field]["type"] == "geo_point"
    assert found(places.query(around(field, PARIS, "0m"))) == "a"
    assert found(places.query(around(field, PARIS, "344km"))) == "ab"
    assert found(places.query({"query": {"exists": {"field": field}}})) == "ab"
    assert places.get("a") == {field: value}
    copy = collect({field: value}, mappings=places.describe()["mappings"])
    assert found(copy.query(around(field, PARIS, 1))) == "a"


@pytest.mark.embedded
def test_a_wrong_point_is_refused_with_its_cause(collect):
    places = collect({"at": PARIS})
    for document, why in [
        ({"at": {"lat": 200, "lon": 0}}, "'at'.*latitude 200"),
        ({"at.lat": 1.5, "at.lon": 181.5}, "longitude 181.5"),
        ({"at": {"lat": 1}}, "both"),
        ({"at": "Paris"}, "latitude,longitude"),
        ({"_geoloc": {"lat": 200, "lng": 0}}, "latitude 200"),
    ]:
        with pytest.raises(BadInput, match=why):
            places.put("x", document)
    for body, why in [
        (around("at", "200,0", 5), "geo_distance.*latitude '200'"),
        (around("at", "nan,0", 5), "latitude"),
        (around("at", PARIS, "5 leagues"), "not a distance"),
        (around("at", PARIS, -1), "not a distance"),
        (around("at.lat", PARIS, 1), "no field 'at.lat' of points"),
        ({"query": {"geo_bounding_box": {"at": {"top_left": PARIS, "bottom_right": LONDON}}}}, "below"),
        ({"query": {"term": {"at": 1}}}, "holds points"),
        ({"sort": ["at"]}, "holds points"),
        ({"aggs": {"a": {"terms": {"field": "at"}}}}, "holds points"),
    ]:
        with pytest.raises(BadInput, match=why):
            places.query(body)


def test_coordinates_that_are_plain_numbers_hold_anything_and_serve_as_points(collect):
    numbers = {
        "properties": {"_geoloc": {"properties": {"lat": {"type": "double"}, "lng": {"type": "double"}}}}
    }
    places = collect(*({"_geoloc": {"lat": lat, "lng": 2}} for lat in (48, 200, 50)), mappings=numbers)
    assert ids(places.query({"sort": [{"_geoloc.lat": "desc"}]})) == "bca"
    assert ids(places.query({"sort": [{"_geo_distance": {"_geoloc": "51,2"}}]})) == "cab"


def test_a_field_that_is_declared_a_point_later_finds_its_documents(collect):
    texts = {"at": {"properties": {"lat": {"type": "keyword"}, "lon": {"type": "keyword"}}}}
    places = collect({"at": {"lat": "48.8", "lon": "2.3"}}, mappings={"properties": texts})
    places.configure(mappings={"properties": {"at": {"type": "geo_point"}}})
    assert found(places.query(around("at", PARIS, "10km"))) == "a"
