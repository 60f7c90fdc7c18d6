import json
import sys
from contextlib import suppress

import psutil
import pytest
import requests
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from msgspec.structs import replace
from sqlalchemy import text

from inkseek.app import Inkseek
from inkseek.semantic.passages import PASSAGE_BYTES, passages
from tests.admin.author import NAME, PASSWORD, Author, OpenForm
from tests.semantic.test_searching import NOTES, ids, notes
from tests.support import eventually

SMALL_MODEL = "Xenova/all-MiniLM-L6-v2"


def vectors_of(app, name):
    store, space = app.semantic.spaces.store, app.semantic.spaces.live(app.collections.get(name).uid)
    with store.read() as connection:
        return dict(connection.execute(text(f"SELECT id, vector FROM {space.name}")).all())


def embedders():
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any("onnxruntime" in each.path for each in child.memory_maps()):
                found.append(child)
    return found


def test_unchanged_text_is_never_embedded_twice(app, cli, tmp_path):
    def write(**bodies):
        lines = [{"id": id, "title": each[0], "body": bodies.get(id, each[1])} for id, each in NOTES.items()]
        (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return tmp_path / "notes.jsonl"

    assert "can be searched by meaning" in cli("load", "notes", write(), "--semantic").stderr
    # A vector that no model would give shows whether the text is embedded again.
    space = app.semantic.spaces.live(app.collections.get("notes").uid)
    with app.semantic.spaces.store.write() as tx:
        tx.execute(
            text(f"UPDATE {space.name} SET vector = (SELECT vector FROM {space.name} WHERE id = 'tax')")
        )
    marked = vectors_of(app, "notes")["tax"]

    cli("load", "notes", write(tea="用沸水冲泡。"), "--replace")
    cli("reindex")
    app.follower.poll()
    collection = app.collection("notes")
    collection.put("tyre", collection.get("tyre") | {"price": 3})
    collection.delete("router")
    collection.wait_for_vectors()
    reused = {id: vector == marked for id, vector in vectors_of(app, "notes").items()}
    assert reused == {"bread": True, "tea": False, "tyre": True, "chain": True, "tax": True}
    eventually(lambda: len(app.semantic.spaces.all()) == 1)
    assert "5 documents, up to date" in next(
        line for line in cli("check").stdout.splitlines() if "vectors of notes" in line
    )


def test_one_process_holds_the_model_and_is_replaced_when_killed(app, serve):
    collection = app.collection("notes").create(public=True)
    server = serve(workers=2)
    collection.add({"id": id, "title": title, "body": body} for id, (title, body, _) in NOTES.items())
    assert embedders() == []

    def first():
        hits = requests.get(f"{server.url}/api/notes/_search?q=怎样烤面包").json()["hits"]["hits"]
        return hits and hits[0]["_id"]

    collection.configure(semantic=True)
    eventually(lambda: first() == "bread", 90)
    [embedder] = embedders()
    embedder.kill()
    collection.put("cake", {"title": "怎样烤面包"})
    collection.delete("bread")
    eventually(lambda: app.semantic.progress(collection.definition).is_complete, 90)
    eventually(lambda: requests.get(f"{server.url}/healthz").json()["status"] == "ok")
    collection.configure(semantic=False)
    eventually(lambda: embedders() == [])


@pytest.mark.embedded
def test_the_switch_in_the_admin_shows_progress_until_it_is_done(app, client):
    app.collection("notes").create().add({"id": id, "body": each[1]} for id, each in NOTES.items())
    app.users.add(NAME, PASSWORD)
    author, path = Author(client), "/admin/collections/notes"
    author.log_in()
    assert OpenForm(author, path, "Save").send(semantic="on").status_code == 303
    assert '<div id="embedding" data-refresh>' in author.get(path).text
    eventually(lambda: '<div id="embedding" hidden>' in author.get(path).text, 90)
    assert NOTES["bread"][1] in author.get(f"{path}?q=怎样烤面包").text.partition("<pre>")[0]


@pytest.mark.embedded
def test_another_model_builds_beside_the_live_vectors(settings):
    with Inkseek(settings) as app:
        notes(app)
    with Inkseek(replace(settings, embedding_model="no-such-folder/or model")) as app:
        assert ids(app.collection("notes").search("怎样烤面包"))[0] == "bread"
        eventually(lambda: "is no folder" in app.semantic.problem())
    with Inkseek(replace(settings, embedding_model=SMALL_MODEL)) as app:
        collection = app.collection("notes")
        collection.wait_for_vectors()
        eventually(lambda: [space.model for space in app.semantic.spaces.all()] == [SMALL_MODEL])
        assert ids(collection.search("flat tyre"))[0] == "tyre"
        assert collection.search("asdfghjkl").total == 0


def test_without_the_model_or_pgvector_words_still_answer(make_settings, setup, cli, serve, tmp_path):
    settings = make_settings(setup, embedding_model=str(tmp_path))
    (tmp_path / "notes.jsonl").write_text('{"id": "a", "title": "Sourdough"}')
    said = cli(
        "load", "notes", tmp_path / "notes.jsonl", "--semantic", "--public", settings=settings, status=1
    )
    assert "searchable by words, but not yet by meaning" in said.stderr
    assert "tokenizer.json" in said.stderr or "pgvector" in said.stderr
    url = serve(settings).url
    assert requests.get(f"{url}/api/notes/_search?q=sourdough").json()["hits"]["total"]["value"] == 1
    assert requests.get(f"{url}/healthz").json() == {"status": "degraded", "failing": ["semantic search"]}


@pytest.mark.embedded
def test_without_the_extra_one_line_says_what_to_install(cli, app, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    (tmp_path / "a.md").write_text("# Hello")
    for command in (("load", "words", tmp_path / "a.md"), ("import", tmp_path)):
        [line] = cli(*command, "--semantic", status=1).stderr.splitlines()
        assert 'pip install "inkseek[semantic]"' in line
    assert list(app.articles.all()) == []


@examples(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["word ", "汉字", "。", ". ", "\n", "x" * 300, "😀" * 90]), max_size=900))
def test_passages_are_bounded_and_leave_out_no_text(parts):
    body = "".join(parts)
    cut = passages({"title": "T", "body": body}, ["title", "body"])
    assert all(len(each.text.encode()) < 2 * PASSAGE_BYTES for each in cut)
    assert "".join("".join(each.text[1:].split()) for each in cut) == "".join(body.split())
