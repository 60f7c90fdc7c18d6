import json

import requests
from werkzeug import Request, Response

FILMS = [
    {"id": 1, "title": "The Tin Harbour", "year": 1999, "genres": ["Drama"], "studio": "north", "votes": 90},
    {"id": 2, "title": "The Tide Table", "year": 2004, "genres": ["Comedy"], "studio": "north", "votes": 70},
    {
        "id": 3,
        "title": "The Timber Planet",
        "year": 2018,
        "genres": ["Drama"],
        "studio": "south",
        "votes": 80,
    },
    {
        "id": 4,
        "title": "重庆的夏天",
        "year": 2018,
        "genres": ["Drama", "Romance"],
        "studio": "south",
        "votes": 60,
    },
]


class Api:
    """Requests with one key. Each checks its status and gives its JSON."""

    def __init__(self, client, key=None):
        self.client = client
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def open(self, method, path, body=None, **options):
        data = body if isinstance(body, bytes | str | None) else json.dumps(body)
        headers = self.headers | options.pop("headers", {})
        return self.client.open(f"/api/{path}", method=method, data=data, headers=headers, **options)

    def __call__(self, method, path, body=None, status=None, **options):
        reply = self.open(method, path, body, **options)
        assert reply.status_code in ([status] if status else [200, 201]), reply.text
        return reply.json

    def refusal(self, method, path, body=None, status=400):
        reply = self(method, path, body, status)
        assert reply["status"] == status
        assert reply["error"]["type"]
        return reply["error"]["reason"]

    def ids(self, path, body=None):
        return [hit["_id"] for hit in self("GET", path, body)["hits"]["hits"]]

    def texts(self, path):
        return [each["text"] for each in self("GET", path)["suggestions"]]


def forwarding_to(url):
    """A WSGI app that passes each request to a real server."""

    @Request.application
    def forward(request):
        # Looking for a collection that is not there makes the server take in what the test has just written.
        requests.get(f"{url}/api/no-such-collection")
        target = url + request.environ["RAW_URI"].encode("latin-1").decode()
        headers = dict(request.headers) | {"Host": None, "Content-Length": None}
        reply = requests.request(
            request.method, target, data=request.get_data(), headers=headers, allow_redirects=False
        )
        reply.headers.pop("Content-Encoding", None)
        return Response(reply.content, reply.status_code, reply.headers.items())

    return forward


def ndjson(*lines):
    return "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
