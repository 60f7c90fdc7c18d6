"""Search by meaning: how well it ranks, how quick it is on 100,000 vectors, and what it costs a small server.

Embedding the data sets takes half an hour, so their data folder is kept between runs, in the user's cache.
"""

import json
import os
import random
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median

import numpy as np
import requests

from benchmarks.harness import Load, Row
from benchmarks.harness.cap import MemoryCap
from benchmarks.harness.folder import Folder
from benchmarks.harness.processes import Peak
from benchmarks.harness.services import new_database
from benchmarks.pages import RECOMMENDED, warm
from benchmarks.relevance import ndcg, read_judgments
from inkseek.collections.options import read_options
from inkseek.search.filters import parse_filter
from inkseek.semantic.index import VectorEngine
from inkseek.semantic.model.registry import Models
from inkseek.semantic.nearest import nearest
from inkseek.semantic.passages import embedded_fields, passages, recipe
from inkseek.semantic.protocol import Question
from inkseek.semantic.spaces import Space
from inkseek.semantic.vectors.table import PassageKey

KEPT = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "inkseek" / "benchmark-semantic"
SETS = [("scifact", "SciFact", 0.74), ("cmrc2018", "CMRC 2018", 0.991)]
WORDS = "Inkseek, by words alone"
CAP_MB = 500


def run(bench):
    kept = Folder(KEPT)
    for name, _, _ in SETS:
        kept.command(
            "load", name, bench.data / name / "corpus.jsonl.gz", "--replace", "--public", "--semantic"
        )
    kept.command("import", bench.data / "hugo-blog.tar.gz", "--semantic")
    with kept.serve() as server, requests.Session() as session:
        yield from _relevance(bench, server.url, session)
        yield from _across_languages(kept, server.url, session)
    yield from _many_vectors(bench, kept, bench.folder(), "")
    folder = bench.folder(database_url=new_database(bench.service("pgvector"), "vectors"))
    yield from _many_vectors(bench, kept, folder, "On pgvector: ")
    yield from _small_server(bench)


def _relevance(bench, url, session):
    for name, title, target in SETS:
        queries, grades = read_judgments(bench.data / name)
        blended, words = (
            fmean(
                ndcg(
                    session.get(f"{url}/api/{name}/_search", params={"q": each["text"]} | share),
                    grades[each["id"]],
                )
                for each in queries[:: 20 if bench.quick else 1]
            )
            for share in ({}, {"semantic": 0})
        )
        yield Row(
            f"Ranking: nDCG@10 on {title}, with meaning",
            blended,
            peer=WORDS,
            theirs=words,
            at_least=target,
            headline=name == "scifact",
        )


def _across_languages(kept, url, session):
    """The API ignores translation links. They only say which answer is right."""
    with kept.open() as app:
        titles = {each.id: each.title for each in app.articles.all()}
        pairs = {lang: app.catalog.translations_into(lang) for lang in ("zh", "en")}
    for lang, path in (
        ("zh", "An English title finds its Chinese"),
        ("en", "A Chinese title finds its English"),
    ):
        found = 0
        for id, right in pairs[lang].items():
            asked = {"q": titles[id], "filter": f"lang:{lang}", "size": 1, "_source": "false"}
            hits = session.get(f"{url}/api/articles/_search", params=asked).json()["hits"]["hits"]
            found += [hit["_id"] for hit in hits] == [right]
        yield Row(f"{path} post first", 100 * found / len(pairs[lang]), "%", at_least=85)


def _many_vectors(bench, kept, folder, label):
    """Each document is a sentence of SciFact. Its vector is a blend of three real ones, to save hours."""
    count, chance = bench.scale(100_000), np.random.default_rng(1)
    queries = [each["text"] for each in read_judgments(bench.data / "scifact")[0]][:100]
    with kept.open() as app:
        texts = [source["text"] for _, source in app.collections.scan(app.collections.get("scifact"))]
        space = app.semantic.spaces.live(app.collections.get("scifact").uid)
        models = Models(KEPT)
        table = VectorEngine(app.semantic.sources, app.semantic.spaces, models).table(space)
        real = np.array(list(table.by_digest(each.digest for each in table.entries(table.ids())).values()))
    shares = chance.dirichlet([0.5] * 3, count).astype(np.float32)
    vectors = sum(real[chance.integers(len(real), size=count)] * shares[:, [n]] for n in range(3))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
    sentences = [sentence for text in texts for sentence in text.split(". ") if sentence.strip()]
    picked = random.Random(1).choices(sentences, k=count)
    documents = [{"id": str(n), "body": text[:200], "shelf": n % 100} for n, text in enumerate(picked)]
    file = bench.scratch / "many.jsonl"
    file.write_text("\n".join(map(json.dumps, documents)))
    folder.command("load", "many", file, "--public")
    (folder.data / "models").symlink_to(KEPT / "models")
    _give_vectors(folder, models, documents, vectors)

    with folder.serve() as server, folder.open() as app:
        definition = app.collections.get("many")
        index = app.search_engine.index(definition.uid).searcher()
        for what, step, shelf in (("", 1, ""), (", a filter that keeps 1%", 100, "shelf:0")):
            filters, found = [parse_filter(definition, shelf)] if shelf else [], []
            for text in queries:
                cosines = vectors[::step].astype(np.float32) @ models.query(space.model, text)[0].astype(
                    np.float32
                )
                exact = {str(n * step) for n in np.argsort(-cosines)[:10]}
                answer = nearest(app.semantic, index, Question(definition.uid, text), filters, 50)
                found.append(len(exact & {each.id for each in answer.neighbours[:10]}))
            yield Row(
                f"{label}100,000 vectors{what}: the nearest ten that are found",
                10 * fmean(found),
                "%",
                at_least=95,
            )
            # Other spellings than those above, so that the model must embed each anew.
            paths = [
                f"/api/many/_search?q={requests.utils.quote(text[:-1] + '?' * bool(shelf))}"
                for text in queries
            ]
            load = Load(
                server.url, [path + (shelf and f"&filter={shelf}") for path in paths], expect=b'"_id"'
            )
            yield Row(f"{label}100,000 vectors{what}: a search, median", bench.once(load).p50, "ms", under=25)


def _give_vectors(folder, models, documents, vectors):
    with folder.open() as app:
        definition = app.collections.get("many")
        engine = VectorEngine(app.semantic.sources, app.semantic.spaces, models)
        engine.open()
        space = Space(definition.uid, engine.model, recipe(definition), app.store.position())
        table, fields = engine.table(space), embedded_fields(definition)
        table.create()
        table.add(
            {
                PassageKey(document["id"], passage.digest, passage.place): vector
                for document, vector in zip(documents, vectors, strict=True)
                for passage in passages(document, fields)[:1]
            }
        )
        table.optimise()
        app.semantic.spaces.save(space)
    with folder.open() as app:
        app.collections.configure("many", read_options({"semantic": True}))


def _small_server(bench):
    """The switch is turned on in a running server, which prepares the model and begins to embed."""
    folder = bench.folder()
    folder.command("import", bench.data / "hugo-blog.tar.gz")
    with MemoryCap(CAP_MB) as cap, ExitStack() as stack:
        with cap.starting():
            server = stack.enter_context(folder.serve())
        app = stack.enter_context(folder.open())
        paths = [entry.url for entry in app.catalog.entries.values() if entry.is_post]
        pages = Load(server.url, paths, expect=RECOMMENDED)
        warm(bench, pages)
        [before] = bench.throughput(pages)
        with Peak(server.pid, every=0.25) as peak:  # more often would take the client's core
            app.collections.configure("articles", read_options({"semantic": True}))
            while not app.semantic.progress(app.collections.get("articles")).done:
                time.sleep(0.5)
            during = median(pages.wrk(1, 16).rate for _ in range(5))
            Load(server.url, ["/search?q=sidecar", "/api/articles/_suggest?q=fuwu"]).check()
        yield Row(
            "Article pages while the blog is embedded",
            during,
            "req/s",
            peer="Before",
            theirs=before,
            times=0.9,
        )
        yield Row("Memory meanwhile, at its peak", peak.mb, "MB", under=CAP_MB)
        yield Row(f"Processes killed under an enforced cap of {CAP_MB} MB", cap.kills(), under=1)
