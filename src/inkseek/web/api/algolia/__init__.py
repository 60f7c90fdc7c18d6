"""Algolia's search protocol, so that its browser libraries work unchanged. See docs/algolia.md."""

from contextlib import suppress
from typing import Any

import msgspec
from flask import Blueprint, Response, request

from inkseek.errors import BadInput, InkseekError, Unauthorized
from inkseek.web.api.algolia.parameters import Search, read_batch, read_search
from inkseek.web.api.algolia.search import answer
from inkseek.web.api.search import PLAIN_HITS
from inkseek.web.context import current

blueprint = Blueprint("algolia", __name__, url_prefix="/1/indexes")


@blueprint.post("/*/queries")
def several() -> Response:
    return _json({"results": _answers(*read_batch(_body()))})


@blueprint.post("/<index>/query")
def one(index: str) -> Response:
    return _json(_answers(read_search(_body() | {"indexName": index}))[0])


@blueprint.post("/<index>/facets/<facet>/query")
def facet_values(index: str, facet: str) -> Response:
    search = read_search(_body() | {"indexName": index, "type": "facet", "facet": facet})
    return _json(_answers(search)[0])


@blueprint.errorhandler(InkseekError)
def refuse(error: InkseekError) -> Response:
    """Algolia's clients show `message`."""
    details = {"type": error.type, "reason": str(error)}
    return _json({"message": str(error), "error": details, "status": error.status}, error.status)


def _answers(*searches: Search) -> list[dict[str, Any]]:
    app, secret = current(), _secret()
    if sum(search.start + search.size for search in searches) > PLAIN_HITS:
        app.limiter.check("costly queries", request.remote_addr or "", app.settings.costly_queries_per_minute)
    return [answer(app, search, secret) for search in searches]


def _secret() -> str | None:
    """The clients insist on sending a key, so one that is not ours counts as none."""
    secret = request.headers.get("X-Algolia-API-Key") or request.args.get("x-algolia-api-key")
    with suppress(Unauthorized):
        if secret and current().keys.get(secret):
            return secret
    return None


def _body() -> dict[str, Any]:
    """Browsers send it as text/plain, which needs no preflight."""
    try:
        return msgspec.json.decode(request.get_data() or b"{}", type=dict[str, Any])
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise BadInput(f"The body must be a JSON object: {error}") from None


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
