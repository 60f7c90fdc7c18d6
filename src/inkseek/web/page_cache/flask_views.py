"""The page cache for Flask's views, so that the Flask app is complete under any server."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, overload
from urllib.parse import urlencode

from flask import Flask, Response, abort, current_app, make_response, request
from flask.typing import ResponseReturnValue

from inkseek.web.context import current
from inkseek.web.page_cache.caches import Caches
from inkseek.web.page_cache.deflate import inflate
from inkseek.web.page_cache.request_headers import HEADER_CHARS_READ, is_crawler, takes_gzip
from inkseek.web.page_cache.response_cache import CachedResponse

View = Callable[..., ResponseReturnValue]

KEPT_STATUSES = (200, 301, 308, 404)


def caches_of(flask_app: Flask) -> Caches:
    inkseek, extensions = flask_app.extensions["inkseek"], flask_app.extensions
    if "inkseek.caches" not in extensions:
        with inkseek.lock:
            if "inkseek.caches" not in extensions:
                extensions["inkseek.caches"] = Caches(inkseek, extensions["inkseek.theme"])
    caches: Caches = extensions["inkseek.caches"]
    return caches


def article_response(article_id: str) -> Response:
    """An article's page, with the view counted."""
    inkseek, caches = current(), caches_of(current_app)
    entry = inkseek.catalog.entries.get(article_id) or abort(404)
    pages = caches.pages(request.script_root)
    body = pages.ready(entry) or pages.load(entry) or abort(404)
    if request.method == "GET" and not is_crawler(request.headers.get("User-Agent", "")[:HEADER_CHARS_READ]):
        inkseek.views.count(article_id)
    gzipped = _takes_gzip()
    return Response(body if gzipped else inflate(body), headers=caches.page_headers(gzipped))


@overload
def cached(view: View, /) -> View: ...
@overload
def cached(*, args: Sequence[str] | None = ..., seconds: float = ...) -> Callable[[View], View]: ...
def cached(
    view: View | None = None, /, *, args: Sequence[str] | None = ("page",), seconds: float = 60
) -> Any:
    """Keep a public view's replies, for the server to send again by itself.

    They may depend on the address and the query arguments named in `args` (None for all), but on no header.
    """
    if view is None:
        return partial(cached, args=args, seconds=seconds)

    @wraps(view)
    def cached_view(**arguments: Any) -> ResponseReturnValue:
        if request.method not in ("GET", "HEAD") or "Range" in request.headers:
            return view(**arguments)
        replies, key = caches_of(current_app).replies, _key(args)
        with replies.turn(key):
            if not (reply := replies.get(key)):
                stamp = replies.stamp
                response = make_response(view(**arguments))
                if not _may_be_kept(response):
                    return response
                reply = CachedResponse(response, stamp, seconds)
                replies.put(key, reply)
        status, headers, body = reply.answer(_takes_gzip(), request.headers.get("If-None-Match"))
        return Response(body, status, headers)

    return cached_view


def _key(args: Sequence[str] | None) -> tuple[str, ...]:
    if args is None:
        query = request.query_string.decode("latin-1")
    else:
        query = urlencode([(name, request.args[name]) for name in args if name in request.args])
    return (request.scheme, request.headers.get("Host", ""), request.script_root + request.path, query)


def _may_be_kept(response: Response) -> bool:
    return (
        response.status_code in KEPT_STATUSES
        and not response.is_streamed
        and "Set-Cookie" not in response.headers
        and not response.vary  # as an article's page does, which must be fresh each time
    )


def _takes_gzip() -> bool:
    return takes_gzip(request.headers.get("Accept-Encoding", "")[:HEADER_CHARS_READ])
