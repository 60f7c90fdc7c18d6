"""Readers and a writer that keep some nodes busy, and remember what they were told."""

import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import requests

from tests.support import eventually

DRAFT_WORD = "Unannounced"


@dataclass
class Reply:
    kind: str  # page, search, suggest or write
    status: int
    text: str
    seconds: float


class Traffic:
    def __init__(self, urls, key, paths):
        self.urls, self.paths = urls, paths
        self.headers = {"Authorization": f"Bearer {key}"}
        self.acknowledged = {}  # id: the document
        self.withdrawn = {DRAFT_WORD}  # words that no reader may see
        self.replies, self.leaks = [], []
        self._numbers = count()

    def __enter__(self):
        self._done = threading.Event()
        self._threads = [threading.Thread(target=job) for job in (self._browse, self._search, self._write)]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        for thread in self._threads:
            thread.join()

    def sample(self, pages=40, others=12):
        """The next replies, once there are so many of each kind."""
        start = len(self.replies)

        def enough():
            kinds = [reply.kind for reply in self.replies[start:]]
            return kinds.count("page") >= pages and min(map(kinds.count, ("search", "suggest"))) >= others

        eventually(enough, 90)
        return self.replies[start:]

    def put(self, id, document):
        address = f"{random.choice(self.urls)}/api/articles/_doc/{id}"
        reply = requests.put(address, json=document, headers=self.headers, timeout=60)
        if reply.ok:
            self.acknowledged[id] = document
        return reply

    def _write(self):
        while not self._done.wait(0.25):
            number = next(self._numbers)
            is_draft = number % 3 == 0
            document = {
                "title": f"{DRAFT_WORD if is_draft else 'Dispatch'} {number:05}",
                "body": "News from the harbour.",
                "lang": "en",
                "status": "draft" if is_draft else "published",
                "path": f"/news/{number}/",
            }
            with suppress(requests.RequestException):  # its node was killed
                reply = self.put(f"news{number:016}", document)
                self.replies.append(Reply("write", reply.status_code, reply.text, 0))

    def _browse(self):
        while not self._done.wait(0.02):
            self._read("page", random.choice(self.paths))

    def _search(self):
        while not self._done.wait(0.04):
            self._read("search", "/api/articles/_search?q=harbour&size=50")
            self._read("suggest", f"/api/articles/_suggest?size=50&q={random.choice(['har', 'un', 'with'])}")

    def _read(self, kind, path):
        forbidden, started = set(self.withdrawn), time.monotonic()
        with suppress(
            requests.ConnectionError, requests.exceptions.ChunkedEncodingError
        ):  # its node was killed
            reply = requests.get(random.choice(self.urls) + path, timeout=90)
            self.replies.append(Reply(kind, reply.status_code, reply.text, time.monotonic() - started))
            self.leaks += [(word, path) for word in forbidden if word in reply.text]
