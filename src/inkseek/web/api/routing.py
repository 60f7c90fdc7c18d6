"""Finds a request's operation, checks its key and runs it."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import msgspec
from werkzeug.exceptions import MethodNotAllowed
from werkzeug.exceptions import NotFound as NoRoute
from werkzeug.routing import BaseConverter, Map, Rule

from inkseek.app import Inkseek
from inkseek.errors import BadInput, InkseekError, NotFound
from inkseek.web.api import bulk, collections, documents, openapi, search  # noqa: F401 (they fill OPERATIONS)
from inkseek.web.api.access import bearer, check_writer
from inkseek.web.api.calls import (
    CROSS_ORIGIN,
    PLAIN,
    Call,
    Reply,
    encode,
    failure,
    headers_for,
    read_parameters,
)
from inkseek.web.api.operations import OPERATIONS, Operation

PREFLIGHT = [
    ("access-control-allow-origin", "*"),
    ("access-control-allow-methods", "GET, POST"),
    (
        "access-control-allow-headers",
        "authorization, content-type, x-algolia-api-key, x-algolia-application-id, x-algolia-agent",
    ),
    ("access-control-max-age", "86400"),
]


class WrongMethod(InkseekError):
    status = 405
    type = "method_not_allowed"


class NameConverter(BaseConverter):
    """Names that begin with an underscore are the API's own."""

    regex = "[^_/][^/]*"
    part_isolating = True


class Anything(BaseConverter):
    """Slashes and line breaks included, since an id may hold them."""

    regex = r"[\s\S]+"
    part_isolating = False


ROUTES = Map(
    [
        Rule(path, methods=each.methods, endpoint=number)
        for number, each in enumerate(OPERATIONS)
        for path in each.paths
    ],
    converters={"default": NameConverter, "path": Anything},
    strict_slashes=False,
    merge_slashes=False,
).bind("")


def answer(
    inkseek: Inkseek,
    method: str,
    path: str,
    query_string: str,
    authorization: str | None,
    read_body: Callable[[], bytes] = bytes,
    client: str = "",
    root: str = "",
) -> Reply:
    """Answer any request below /api. It may take long, so an event loop calls it on a thread."""
    path, headers = path.removeprefix("/api"), CROSS_ORIGIN
    try:
        operation, name, arguments = (_known_route if len(path) < 100 else _route)(method, path)
        headers = PLAIN if operation.writes else CROSS_ORIGIN
        key = None if (secret := bearer(authorization)) is None else inkseek.keys.get(secret)
        if operation.writes:
            check_writer(name or None, key)
        else:
            headers = headers_for(key)
        call = Call(inkseek, name, key, root, client, read_body)
        result = operation.handler(call, read_parameters(operation.parameters, query_string), **arguments)
    except WrongMethod as error:
        return failure(error, [*PLAIN, ("allow", ", ".join(sorted(ROUTES.allowed_methods(path))))])
    except InkseekError as error:
        return failure(error, headers)
    body = encode(result)
    if "pretty" in query_string and {"pretty", "pretty=true"} & set(query_string.split("&")):
        body = msgspec.json.format(body) + b"\n"
    return getattr(result, "status", 200), headers, body


def preflight(path: str, method: str) -> Reply:
    """Browsers ask before they send a key or a JSON body to another origin. Only reading is allowed."""
    with suppress(InkseekError):
        if not _route(method, path.removeprefix("/api"))[0].writes:
            return 204, PREFLIGHT, b""
    return 204, [], b""


def _route(method: str, path: str) -> tuple[Operation, str, dict[str, str]]:
    """With the collection's name, and the other parts of the path."""
    try:
        number, arguments = ROUTES.match(path, method)
    except (NoRoute, MethodNotAllowed) as error:
        if isinstance(error, MethodNotAllowed):
            raise WrongMethod(f"/api{path[:200]} does not take {method[:20]}") from None
        for part in path.split("/"):
            if part.startswith("_"):
                raise BadInput(f"[{part[:80]}] is not supported here. See /api/openapi.json") from None
        raise NotFound(f"The API has no address /api{path[:200]}. See /api/openapi.json") from None
    others = dict(arguments)
    return OPERATIONS[number], others.pop("collection", ""), others


_known_route = lru_cache(maxsize=256)(_route)
