"""The JSON API. Flask only carries its requests: `routing.answer` needs no framework."""

from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from inkseek import limits
from inkseek.app import Inkseek
from inkseek.errors import BadInput, InkseekError, TooLarge
from inkseek.web.api import algolia
from inkseek.web.api.access import has_key
from inkseek.web.api.calls import CROSS_ORIGIN, Reply, failure
from inkseek.web.api.routing import PREFLIGHT, Anything, answer, preflight

METHODS = ["GET", "POST", "PUT", "DELETE", "PATCH", "OPTIONS"]


def register(app: Flask, inkseek: Inkseek) -> None:
    api = Blueprint("api", __name__, url_prefix="/api")

    @api.route("/", methods=METHODS)
    @api.route("/<anything:_path>", methods=METHODS, merge_slashes=False)
    def carry(_path: str = "") -> Response:
        if request.method == "OPTIONS":
            return _response(
                preflight(request.path, request.headers.get("Access-Control-Request-Method", ""))
            )
        authorization = request.headers.get("Authorization")
        reply = answer(
            inkseek,
            request.method,
            request.path,
            request.query_string.decode(errors="replace"),
            authorization,
            lambda: _read_body(has_key(inkseek, authorization)),
            request.remote_addr or "",
            request.script_root,
        )
        return _response(reply)

    @api.errorhandler(InkseekError)
    def refuse(error: InkseekError) -> Response:
        return _response(failure(error, CROSS_ORIGIN))

    @api.errorhandler(500)
    def apologise(_error: Exception) -> Response:
        return refuse(InkseekError("Something went wrong. The server's log has the details."))

    @api.after_request
    def open_algolia_to_other_origins(response: Response) -> Response:
        if request.blueprint != api.name:
            response.headers.update(PREFLIGHT if request.method == "OPTIONS" else PREFLIGHT[:1])
        return response

    app.url_map.converters["anything"] = Anything
    api.register_blueprint(algolia.blueprint)
    app.register_blueprint(api)


def _read_body(is_known: bool) -> bytes:
    if request.content_encoding not in (None, "identity"):
        raise BadInput("Send the body uncompressed: Content-Encoding is not supported")
    limit = limits.BODY_BYTES if is_known else limits.ANONYMOUS_BODY_BYTES
    # One byte more than the limit, since a chunked body is otherwise cut off at it with no error.
    request.max_content_length = limit + 1
    try:
        if len(body := request.get_data(cache=False)) <= limit:
            return body
    except RequestEntityTooLarge:
        pass
    except HTTPException:
        raise BadInput("The body ended early") from None
    raise TooLarge(f"A body may take at most {limit // limits.MB} MB")


def _response(reply: Reply) -> Response:
    status, headers, body = reply
    return Response(body, status, headers)
