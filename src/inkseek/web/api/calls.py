"""A request to the API and its reply, free of any web framework."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar, get_origin, get_type_hints
from urllib.parse import unquote_plus

import msgspec
from msgspec import Struct

from inkseek import limits
from inkseek.accounts.keys import ApiKey
from inkseek.app import Inkseek
from inkseek.app.collection import Collection
from inkseek.app.collection_reader import Reader
from inkseek.errors import BadInput, InkseekError
from inkseek.web.api import access

Headers = list[tuple[str, str]]
Reply = tuple[int, Headers, bytes]

PLAIN: Headers = [
    ("content-type", "application/json"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
]
# Browsers send no cookies to an origin that answers with a star, and the API reads none.
CROSS_ORIGIN: Headers = [*PLAIN, ("access-control-allow-origin", "*")]

encode = msgspec.json.Encoder().encode


class Parameters(Struct, kw_only=True):
    """An operation's query string. Each operation takes a subclass of this."""


P = TypeVar("P", bound=Parameters)


class Cause(Struct):
    type: str
    reason: str


class Failure(Struct):
    error: Cause
    status: int


class Call(Struct, gc=False):
    inkseek: Inkseek
    name: str  # of the collection
    key: ApiKey | None
    root: str = ""  # the prefix that the app is mounted under
    client: str = ""
    read_body: Callable[[], bytes] = bytes  # called only once the key has been checked

    def reader(self) -> Reader:
        return access.reader_for(self.inkseek, self.name, self.key, self.root)

    def writer(self) -> Collection:
        access.check_writer(self.name, self.key)
        return self.inkseek.collection(self.name)

    def json(self) -> dict[str, Any] | None:
        return read_object(body, "The body") if (body := self.read_body()).strip() else None

    def required_json(self) -> dict[str, Any]:
        if (body := self.json()) is None:
            raise BadInput("This request needs a JSON object as its body")
        return body


def read_object(data: bytes, what: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(data.removeprefix(BOM_UTF8), type=dict[str, Any])
    except ValueError as error:
        raise BadInput(f"{what} is not a JSON object in UTF-8: {error}") from None
    except RecursionError:
        raise BadInput(f"{what} is nested more than {limits.JSON_DEPTH} levels deep") from None


def read_parameters(kind: type[P], query_string: str) -> P:
    repeats = _repeatable(kind)
    given: dict[str, Any] = {}
    for pair in query_string.split("&"):
        name, _, value = pair.partition("=")
        if "%" in pair or "+" in pair:
            name, value = name if name in repeats else unquote_plus(name), unquote_plus(value)
        if (is_list := repeats.get(name)) is None:
            if name not in ("", "_", "pretty"):  # scripts add `_` to get past caches
                raise BadInput(f"[{name[:80]}] is not a parameter here. Use: {', '.join(repeats) or 'none'}")
        elif is_list:
            given.setdefault(name, []).append(value)
        elif name in given:
            raise BadInput(f"[{name}] is given twice")
        else:
            given[name] = value
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"Wrong parameter: {error}") from None


@cache
def _repeatable(kind: type[Parameters]) -> dict[str, bool]:
    hints = get_type_hints(kind)
    return {
        field.encode_name: get_origin(hints[field.name]) is Sequence for field in msgspec.structs.fields(kind)
    }


def listed(values: Sequence[str]) -> list[str]:
    """Names may be repeated as parameters, or joined by commas."""
    return [name for value in values for name in map(str.strip, value.split(",")) if name]


def wanted_fields(source: Sequence[str]) -> list[str] | None:
    """What the `_source` parameter asks for. None is every field."""
    names = listed(source)
    return None if names in ([], ["true"]) else [] if names == ["false"] else names


def headers_for(key: ApiKey | None) -> Headers:
    """Other sites' pages may read with no key or a read key. A write key has no place in a browser."""
    return PLAIN if key and key.scope == "write" else CROSS_ORIGIN


def failure(error: InkseekError, headers: Headers) -> Reply:
    status = error.status
    body = encode(Failure(Cause(error.type, str(error).encode(errors="replace").decode()), status))
    return status, [*(PLAIN if status in (401, 403) else headers), *_advice(error)], body


def _advice(error: InkseekError) -> Headers:
    if error.retry_after is not None:
        return [("retry-after", str(error.retry_after))]
    return [("www-authenticate", "Bearer")] if error.status == 401 else []
