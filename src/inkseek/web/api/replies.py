"""The API's replies: their headers, and the shape of an error."""

import logging

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inkseek.accounts.api_key import ApiKey
from inkseek.errors import InkseekError, NotFound
from inkseek.web.api.requests import Request

Headers = list[tuple[str, str]]
Reply = tuple[int, Headers, bytes]

SAME_ORIGIN: Headers = [
    ("content-type", "application/json"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
]
# Browsers send no cookies to an origin that answers with a star, and the API reads none.
CROSS_ORIGIN: Headers = [*SAME_ORIGIN, ("access-control-allow-origin", "*")]
PREFLIGHT: Headers = [
    ("access-control-allow-origin", "*"),
    ("access-control-allow-methods", "GET, POST"),
    (
        "access-control-allow-headers",
        "authorization, content-type, x-algolia-api-key, x-algolia-application-id, x-algolia-agent",
    ),
    ("access-control-max-age", "86400"),
]

encode = msgspec.json.Encoder().encode
logger = logging.getLogger(__name__)


class Cause(Struct):
    type: str
    reason: str


class Explanation(Cause):
    root_cause: list[Cause]  # the same again: Elasticsearch's clients show only the reason that stands here


class Failure(Struct, omit_defaults=True):
    error: Explanation
    status: int
    message: str | None = None  # the reason again, where Algolia's clients look for it
    found: bool | None = None  # these two are where Elasticsearch's clients learn of a missing document
    result: str | None = None


class NoDocument(NotFound):
    def __init__(self, collection: str, id: str) -> None:
        super().__init__(f"{collection} has no document {id[:80]!r}")


def headers_for(key: ApiKey | None) -> Headers:
    """Other sites' pages may read with no key or a read key. A write key has no place in a browser."""
    return SAME_ORIGIN if key and key.scope == "write" else CROSS_ORIGIN


def explained(request: Request, error: BaseException) -> InkseekError:
    """What to tell the caller. An error that nobody foresaw goes to the log."""
    if isinstance(error, InkseekError):
        return error
    logger.error("Cannot answer %s %r", request.method, request.path, exc_info=error)
    return InkseekError("Something went wrong. The server's log says what.")


def failure(request: Request, error: BaseException, headers: Headers = CROSS_ORIGIN) -> Reply:
    """Other sites' pages may read it, so that a wrong key shows as that and not as a CORS error."""
    error = explained(request, error)
    if error.retry_after is not None:
        headers = [*headers, ("retry-after", str(error.retry_after))]
    elif error.status == 401:
        headers = [*headers, ("www-authenticate", "Bearer")]
    message = _reason(error) if request.speaks_algolia else None
    return error.status, headers, encode(as_failure(error, message))


def as_failure(error: InkseekError, message: str | None = None) -> Failure:
    reason = _reason(error)
    failed = Failure(Explanation(error.type, reason, [Cause(error.type, reason)]), error.status, message)
    return replace(failed, found=False, result="not_found") if isinstance(error, NoDocument) else failed


def _reason(error: InkseekError) -> str:
    return str(error).encode(errors="replace").decode()
