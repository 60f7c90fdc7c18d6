"""The JSON API. Flask only carries its requests: `answering.answer` needs no framework."""

from flask import Flask, Response, request
from werkzeug.wsgi import get_input_stream

from inkseek.app import Inkseek
from inkseek.web.api.answering import answer
from inkseek.web.api.requests import Request
from inkseek.web.api.routing import Anything

METHODS = ["GET", "POST", "PUT", "DELETE", "PATCH", "OPTIONS"]


def register(app: Flask, inkseek: Inkseek) -> None:
    app.url_map.converters["anything"] = Anything

    @app.route("/api/", methods=METHODS)
    @app.route("/api/<anything:_path>", methods=METHODS, merge_slashes=False)
    def api(_path: str = "") -> Response:
        query_string, client = request.query_string.decode(errors="replace"), request.remote_addr or ""
        body = get_input_stream(request.environ)  # Flask's own would cut a long chunked body short
        carried = Request(
            request.method, request.path, query_string, request.headers, client, body, request.script_root
        )
        status, headers, content = answer(inkseek, carried)
        return Response(content, status, headers)
