import pytest

from inkseek.search.typed import Typed
from tests.support import eventually, publish

NOTES = {
    "bread": ("Sourdough at home", "Feed the starter with flour, then bake the loaf in a hot oven.", "food"),
    "tea": ("绿茶的冲泡", "水温不要超过八十度，两分钟后即可饮用。", "food"),
    "tyre": ("Mending a puncture", "Take the wheel off the bicycle, and patch the inner tube.", "repair"),
    "chain": ("Noisy gears", "Clean and oil the chain of your bicycle every month.", "repair"),
    "router": ("Router AX3000", "A wireless router for a fast home network.", "repair"),
    "tax": ("Filing a tax return", "Declare your income before the deadline in April.", "money"),
}


def ids(results):
    return [hit.id for hit in results.hits]


def notes(app, **options):
    collection = app.collection("notes").create(semantic=True, public=True, **options)
    collection.add(
        {"id": id, "title": title, "body": body, "topic": topic} for id, (title, body, topic) in NOTES.items()
    )
    collection.wait_for_vectors()
    return collection


def test_meaning_finds_what_words_cannot_and_words_still_decide(app, client):
    found = notes(app)
    assert ids(found.search("怎样烤面包", semantic=0)) == []
    assert ids(found.search("how hot should the water be for green tea"))[0] == "tea"
    hit = client.get("/api/notes/_search?q=怎样烤面包").json["hits"]["hits"][0]
    assert (hit["_id"], hit["_loose"]) == ("bread", True)
    assert hit["_passage"] == {"field": "body", "text": NOTES["bread"][1]}

    flat = "自行车轮胎漏气了怎么修"
    assert ids(found.search(flat))[:2] == ["tyre", "chain"]
    assert ids(found.search(f"{flat} -wheel"))[0] == "chain"
    assert ids(found.search(f'{flat} "oil the chain"')) == ["chain"]
    assert ids(found.search("router ax3000")) == ["router"]
    assert ids(found.search("ax5000")) == []
    for nonsense in ("asdfghjkl", "qzx vbnm plkj", "龘靐齉爩", "???"):
        assert found.search(nonsense).total == 0, nonsense

    found.put("exact", {"title": "Mending a bicycle", "body": "A poem about income tax in April."})
    found.wait_for_vectors()
    assert ids(found.search("mending a bicycle", semantic=1))[0] == "exact"
    assert client.get("/api/notes/_search?q=tea&semantic=2").status_code == 400

    whole = found.search(flat, facets=["topic"])
    assert [id for n in range(whole.total) for id in ids(found.search(flat, offset=n, size=1))] == ids(whole)
    counted = sum(each["doc_count"] for each in whole.aggregations["topic"]["buckets"])
    assert counted == sum("topic" in hit.source for hit in whole.hits) > 0
    assert client.get(f"/api/notes/_count?q={flat}").json["count"] == whole.total


def test_filters_and_returned_fields_hold(app):
    found = notes(app, returned=["title"])
    assert "bread" not in ids(found.search("怎样烤面包", filters=["topic:repair"]))
    food = app.reader("notes", ["topic:food"])
    assert "tyre" not in ids(food.search("自行车轮胎漏气了怎么修"))
    hit = food.search("怎样烤面包").hits[0]
    assert (hit.id, hit.passage) == ("bread", None)
    assert ids(food.similar("bread")) == ["tea"]
    assert ids(found.similar("tyre"))[0] == "chain"


def test_a_hidden_field_has_no_say_in_meaning(app):
    found = app.collection("notes").create(semantic=True)
    found.add(
        {"id": id, "title": f"Entry {n}", "body": note[1], "topic": note[2]}
        for n, (id, note) in enumerate(NOTES.items())
    )
    found.wait_for_vectors()
    reader = app.reader("notes")
    [hit, *others] = reader.search("怎样烤面包", distinct="topic").hits
    assert hit.id == "bread"
    assert "tea" not in [each.id for each in others]
    found.configure(hidden=["body", "topic"])
    assert ids(reader.search("怎样烤面包"))[:1] != ["bread"]
    found.wait_for_vectors()
    assert ids(reader.search("怎样烤面包"))[:1] != ["bread"]


def test_meaning_keeps_to_places_and_variants_and_does_not_tell_a_hidden_weight(app):
    scores = []
    # Two collections, since OpenSearch goes on counting the words of documents that were replaced.
    for name, sales in (("first", [1, 10, 100, 1000, 10, 1]), ("second", [900, 5, 3, 1, 70, 400])):
        found = app.collection(name).create(semantic=True, weight="sales", popularity=1, hidden=["sales"])
        reader = app.reader(name)
        found.add(
            {"id": id, "title": title, "body": body, "topic": topic, "sales": sales[n], "_geo": f"{n},0"}
            for n, (id, (title, body, topic)) in enumerate(NOTES.items())
        )
        found.wait_for_vectors()
        hits = reader.query({"sort": ["_score"]}, text="my bicycle needs fixing after a long ride").hits
        scores.append({hit.id: hit.sort[0] for hit in hits})
    assert set(list(scores[0])[:2]) == {"tyre", "chain"}  # by meaning: by words, "fixing" would be "filing"
    assert scores[0] == pytest.approx(scores[1], abs=0.01)

    flat = "自行车轮胎漏气了怎么修"
    assert ids(reader.search(flat, near="3,0"))[0] == "chain"
    assert ids(reader.search(flat, near="3,0", radius="50km")) == ["chain"]
    best, *others = reader.search(flat, distinct="topic").hits
    assert (best.id, best.variants > 1) == ("tyre", True)
    assert "repair" not in [hit.source["topic"] for hit in others]


def test_a_question_finds_the_section_in_another_language_and_a_translation_is_one_result(app, client):
    app.site.update(languages=["en", "zh"])
    body = "## Watering\n\nGive it a glass a week.\n\n## Pests\n\nSpray soapy water to kill aphids."
    plants = publish(app, "Keeping houseplants", body, lang="en")
    stars = publish(app, "Finding the pole star", "Follow the Plough to find north at night.", lang="en")
    chinese = publish(app, "寻找北极星", "夜里沿着北斗七星就能找到北方。", lang="zh", translation_of=stars.id)
    draft = publish(app, "Killing aphids", "Insects on houseplants.", lang="en", status="draft")
    site = app.collection("articles")
    site.configure(semantic=True)
    site.wait_for_vectors()

    results = site.search("盆栽长了蚜虫怎么杀虫")
    assert (ids(results)[0], results.hits[0].passage.anchor) == (plants.id, "pests")
    assert draft.id not in ids(results)

    question = "晚上怎么辨别方向"
    assert set(ids(site.search(question))[:2]) == {stars.id, chinese.id}
    for language, own, other in (("en", stars, chinese), ("zh", chinese, stars)):
        listed = ids(site.find(Typed(question, language=language)))
        assert listed[0] == own.id and other.id not in listed
    assert ids(app.reader("articles", ["lang:zh"]).find(Typed(question, language="en")))[0] == chinese.id

    assert client.get(f"/api/articles/_similar/{stars.id}").json["hits"]["hits"][0]["_id"] == chinese.id
    assert client.get(f"/api/articles/_similar/{draft.id}").status_code == 404
    publish(app, plants.title, body, id=plants.id, lang="en", status="draft", wait=False)
    eventually(lambda: plants.id not in ids(site.search("盆栽长了蚜虫怎么杀虫")))
