"""The whole server is killed with -9 in the middle of writes, again and again."""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import requests

from inkseek.app.health import examine
from tests.support import eventually

ROUNDS = 5
SEED = 20


def write_until_killed(url, key, ids, versions, acknowledged):
    """Writes the same few documents over and over, so that a lost update shows as well as a lost insert."""
    with requests.Session() as session, suppress(requests.RequestException):
        session.headers["Authorization"] = f"Bearer {key}"
        while True:
            version = next(versions)
            id = ids[version % len(ids)]
            document = {"title": f"Log v{version:05}", "body": "Calm.", "lang": "en", "status": "published"}
            reply = session.put(f"{url}/_doc/{id}", json=document, timeout=60)
            assert reply.ok, reply.text
            acknowledged[id] = document["title"]
            acknowledged["count"] = version


def test_every_acknowledged_write_survives_and_the_indexes_catch_up(app, serve, settings):
    draw, key = random.Random(SEED), app.keys.create("write")
    app.collection("logs").create(public=True)
    ids = [f"{number:020}" for number in range(25)]
    writers = {name: (count(), {"count": 0}) for name in ("articles", "logs")}

    for _ in range(ROUNDS):
        server = serve()
        with ThreadPoolExecutor() as pool:
            goals = {name: done["count"] + draw.randrange(5, 40) for name, (_, done) in writers.items()}
            jobs = [
                pool.submit(write_until_killed, f"{server.url}/api/{name}", key, ids, *state)
                for name, state in writers.items()
            ]
            try:
                eventually(
                    lambda goals=goals: all(writers[name][1]["count"] >= at for name, at in goals.items())
                )
            finally:
                os.killpg(server.process.pid, signal.SIGKILL)
        for job in jobs:
            job.result()
        for name, (_, acknowledged) in writers.items():
            for id in acknowledged.keys() - {"count"}:
                # The write that was under way may have been saved too.
                assert app.collection(name).get(id)["title"] >= acknowledged[id]

    url = serve().url
    for name, (_, acknowledged) in writers.items():
        stored = {id: app.collection(name).get(id)["title"] for id in ids if id in acknowledged}

        def is_indexed(name=name, stored=stored):
            hits = requests.get(f"{url}/api/{name}/_search?q=log&size=50").json()["hits"]["hits"]
            offered = requests.get(f"{url}/api/{name}/_suggest?q=log&size=50").json()["suggestions"]
            assert stored.items() <= {hit["_id"]: hit["_source"]["title"] for hit in hits}.items()
            return stored.items() <= {each["id"]: each["text"] for each in offered}.items()

        eventually(is_indexed)
    assert not [finding for finding in examine(settings) if finding.state == "failed"]
