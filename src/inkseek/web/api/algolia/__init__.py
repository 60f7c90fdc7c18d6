"""Algolia's search protocol, so that its browser libraries work unchanged. See docs/algolia.md."""

from contextlib import suppress
from typing import Any

import msgspec
from flask import Blueprint, Response, request

from inkseek import limits
from inkseek.errors import BadInput, InkseekError, Unauthorized
from inkseek.web.api.algolia.parameters import read_batch, read_search
from inkseek.web.api.algolia.searching import answer
from inkseek.web.context import current

blueprint = Blueprint("algolia", __name__, url_prefix="/1/indexes")


@blueprint.post("/*/queries")
def several() -> Response:
    searches = read_batch(_body())
    secret = _secret()
    return _json({"results": [answer(current(), search, secret) for search in searches]})


@blueprint.post("/<index>/query")
def one(index: str) -> Response:
    return _json(answer(current(), read_search(_body() | {"indexName": index}), _secret()))


@blueprint.post("/<index>/facets/<facet>/query")
def facet_values(index: str, facet: str) -> Response:
    search = read_search(_body() | {"indexName": index, "type": "facet", "facet": facet})
    return _json(answer(current(), search, _secret()))


@blueprint.errorhandler(InkseekError)
def refuse(error: InkseekError) -> Response:
    """Algolia's clients show `message`."""
    details = {"type": error.type, "reason": str(error)}
    return _json({"message": str(error), "error": details, "status": error.status}, error.status)


def _secret() -> str | None:
    """The clients insist on sending a key, so one that is not ours counts as none."""
    secret = request.headers.get("X-Algolia-API-Key") or request.args.get("x-algolia-api-key")
    with suppress(Unauthorized):
        if secret and current().keys.get(secret):
            return secret
    return None


def _body() -> dict[str, Any]:
    """Browsers send it as text/plain, which needs no preflight."""
    request.max_content_length = limits.ANONYMOUS_BODY_BYTES
    try:
        return msgspec.json.decode(request.get_data() or b"{}", type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise BadInput(f"The body must be a JSON object: {error}") from None


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
