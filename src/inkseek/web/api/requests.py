"""A request to the API, the same from any web server, and the reading of its query string and body."""

import zlib
from codecs import BOM_UTF8
from collections.abc import Sequence
from functools import cache
from typing import IO, Any, ClassVar, Protocol, TypeVar, get_origin, get_type_hints
from urllib.parse import parse_qsl, unquote_plus

import msgspec
from msgspec import Struct
from werkzeug.exceptions import ClientDisconnected

from inkseek import limits
from inkseek.errors import BadInput, TooLarge

READ_BYTES = 64 * 1024


class RequestHeaders(Protocol):
    def get(self, name: str, /) -> str | None: ...


class Request(Struct, gc=False):
    method: str
    path: str  # it begins with /api/
    query_string: str
    headers: RequestHeaders
    client: str = ""  # the caller's address
    body: IO[bytes] | None = None
    root: str = ""  # the prefix that the app is mounted under

    @property
    def speaks_algolia(self) -> bool:
        """That protocol has its own place for the key, and its own shape of errors."""
        return self.path.startswith(("/api/1/indexes", "/api/1/keys"))

    @property
    def is_from_elastic_client(self) -> bool:
        """Elastic's own, or OpenSearch's."""
        accepted, agent = self.headers.get("accept") or "", self.headers.get("user-agent") or ""
        return "vnd.elasticsearch" in accepted or agent.startswith("opensearch-")

    @property
    def secret(self) -> str | None:
        """Its key. An Authorization of another scheme belongs to whatever stands in front of the site."""
        if self.speaks_algolia:
            name = "x-algolia-api-key"
            return self.headers.get(name) or dict(parse_qsl(self.query_string)).get(name)
        if not (authorization := self.headers.get("authorization")):
            return None
        scheme, _, secret = authorization.partition(" ")
        return secret.strip() if scheme.lower() in ("bearer", "apikey") else None

    def read_body(self, *, is_known: bool) -> bytes:
        if (encoding := self.headers.get("content-encoding")) not in (None, "identity", "gzip"):
            raise BadInput("Send the body as gzip or uncompressed: no other Content-Encoding is supported")
        body = bytearray()
        try:
            while self.body and (chunk := self.body.read(READ_BYTES)):
                body += chunk
                check_body_size(len(body), is_known=is_known)
        except (ClientDisconnected, OSError):
            raise CutShort from None
        return _unzipped(body, is_known=is_known) if body and encoding == "gzip" else bytes(body)


class CutShort(BadInput):
    def __init__(self) -> None:
        super().__init__("The request's body was cut short or malformed. Nothing was saved.")


def check_body_size(size: int, *, is_known: bool) -> None:
    """A known caller has a key or a login."""
    if size > limits.BODY_BYTES:
        raise TooLarge(f"A request's body may have at most {limits.BODY_BYTES // limits.MB} MB.")
    if size > limits.ANONYMOUS_BODY_BYTES and not is_known:
        most = limits.ANONYMOUS_BODY_BYTES // limits.MB
        raise TooLarge(f"Without a valid key or login, a request's body may have at most {most} MB.")


def _unzipped(body: bytearray, *, is_known: bool) -> bytes:
    """The limits hold for what comes out, and unpacking stops just past them."""
    most = limits.BODY_BYTES if is_known else limits.ANONYMOUS_BODY_BYTES
    stream = zlib.decompressobj(16 + zlib.MAX_WBITS)  # 16 selects gzip's header
    try:
        plain = stream.decompress(body, most + 1)
    except zlib.error:
        raise CutShort from None
    check_body_size(len(plain), is_known=is_known)
    if not stream.eof or stream.unused_data:
        raise CutShort
    return plain


def read_object(data: bytes, what: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(data.removeprefix(BOM_UTF8), type=dict[str, Any])
    except ValueError as error:
        raise BadInput(f"{what} is not a JSON object in UTF-8: {error}") from None
    except RecursionError:
        raise BadInput(f"{what} is nested more than {limits.JSON_DEPTH} levels deep") from None


class Parameters(Struct, kw_only=True):
    """An operation's query string. Each operation takes a subclass of this."""

    refuses_others: ClassVar[bool] = True


P = TypeVar("P", bound=Parameters)


def read_parameters(kind: type[P], query_string: str) -> P:
    repeats = _repeatable(kind)
    given: dict[str, Any] = {}
    for pair in query_string.split("&"):  # `parse_qsl` would add a twentieth to the time of a keystroke
        name, _, value = pair.partition("=")
        if "%" in pair or "+" in pair:
            name, value = name if name in repeats else unquote_plus(name), unquote_plus(value)
        if (is_list := repeats.get(name)) is None:
            if kind.refuses_others and name not in ("", "_", "pretty"):  # scripts add `_` to get past caches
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
