"""The one way for an API request: find its operation, check its key, charge its cost and run it."""

from contextlib import suppress
from typing import Any

import msgspec

from inkseek.accounts.api_key import ApiKey, UnknownKey
from inkseek.app import Inkseek
from inkseek.app.work import Work
from inkseek.errors import InkseekError
from inkseek.web.api.budget import Budget
from inkseek.web.api.calls import Call
from inkseek.web.api.replies import PREFLIGHT, Reply, encode, failure, headers_for
from inkseek.web.api.requests import Request, read_parameters
from inkseek.web.api.routing import WrongMethod, route

SLOW_MILLISECONDS = 150
ELASTIC_PRODUCT = ("x-elastic-product", "Elasticsearch")  # Elastic's clients raise on a success without it


class TooSlowHere(Exception):
    """The request was neither charged nor run, and should be answered again where it holds up nobody."""


def answer(inkseek: Inkseek, request: Request, *, quick_only: bool = False) -> Reply:
    if request.method == "OPTIONS":
        return _preflight(request)
    key = None
    try:
        operation, name, arguments = route(request.method, request.path)
        key = _key_of(inkseek, request)
        call = Call(inkseek, request, name, key, Budget(applies=not (key and key.scope == "write")))
        if operation.writes:
            call.check_writer(name)
        result = operation.handler(
            call, read_parameters(operation.parameters, request.query_string), **arguments
        )
        if isinstance(result, Work):
            if call.budget.applies:
                _charge(call, result, quick_only)
            result = result.run()
        headers = [*headers_for(key), ELASTIC_PRODUCT] if request.is_from_elastic_client else headers_for(key)
        return getattr(result, "status", None) or 200, headers, _encoded(call, result)
    except TooSlowHere:
        raise
    except WrongMethod as error:
        return failure(request, error, [*headers_for(key), ("allow", error.allowed)])
    except Exception as error:
        return failure(request, error, headers_for(key))


def _key_of(inkseek: Inkseek, request: Request) -> ApiKey | None:
    try:
        return None if (secret := request.secret) is None else inkseek.keys.get(secret)
    except UnknownKey:
        if request.speaks_algolia:  # its clients insist on sending a key, so any text must do for none
            return None
        raise


def _charge(call: Call, work: Work[Any], quick_only: bool) -> None:
    cost = work.estimate()
    call.budget.check_cost(cost)
    if quick_only and cost.milliseconds > SLOW_MILLISECONDS:
        raise TooSlowHere
    if cost.costly:
        rate = call.inkseek.settings.costly_queries_per_minute
        call.inkseek.limiter.check("costly queries", call.request.client, rate)


def _encoded(call: Call, result: object) -> bytes:
    call.budget.check_reply(len(body := encode(result)))
    query_string = call.request.query_string
    if "pretty" in query_string and {"pretty", "pretty=true"} & set(query_string.split("&")):
        call.budget.check_reply(len(body := msgspec.json.format(body) + b"\n"))
    return body


def _preflight(request: Request) -> Reply:
    """Browsers ask before they send a key or a JSON body to another origin. Only reading is allowed."""
    with suppress(InkseekError):
        if not route(request.headers.get("access-control-request-method") or "", request.path)[0].writes:
            return 204, PREFLIGHT, b""
    return 204, [], b""
