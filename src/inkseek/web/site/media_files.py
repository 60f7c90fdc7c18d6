"""Serves the media library. An address names its content, so browsers may keep it for good."""

from typing import TYPE_CHECKING

from flask import Flask, Response, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.routing import BaseConverter

from inkseek.errors import NotFound
from inkseek.media import MediaFile
from inkseek.media.files import ID, WIDTHS
from inkseek.media.library import PART_BYTES
from inkseek.web.page_cache import cached

if TYPE_CHECKING:
    from inkseek.app import Inkseek

# Opened by itself, an SVG or HTML file gets no scripts, no forms and none of the site's cookies.
INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
SHOWN_BY_THE_BROWSER = ("application/pdf", "audio/", "video/")  # its viewers refuse to run in a sandbox


class MediaId(BaseConverter):
    """Narrow, so that an imported blog's own /media/ addresses still reach their redirects."""

    regex = ID


def register(flask_app: Flask, inkseek: "Inkseek") -> None:
    flask_app.url_map.converters["media_id"] = MediaId

    @flask_app.get("/media/<media_id:id>/<name>")
    @cached(args=())
    def media_file(id: str, name: str) -> ResponseReturnValue:
        if not (file := inkseek.media.find(id)):
            raise NotFound("There is no such file")
        response = _response(file.id, _served_type(file))
        response.accept_ranges = "bytes"
        if request.if_none_match.contains_weak(file.id):
            response.status_code = 304
            return response
        start, stop = 0, file.size
        wanted = request.range
        if (
            wanted
            and len(wanted.ranges) == 1
            and request.headers.get("If-Range", "").strip('"') in ("", file.id)
        ):
            start, stop = _span(*wanted.ranges[0], file.size)
            if start >= stop:
                return Response(status=416, headers={"Content-Range": f"bytes */{file.size}"})
            response.status_code = 206
            response.headers["Content-Range"] = f"bytes {start}-{stop - 1}/{file.size}"
        parts = inkseek.media.stream(file, start, stop)
        response.response = parts if stop - start > PART_BYTES else list(parts)
        response.content_length = stop - start
        return response

    @flask_app.get("/media/<media_id:id>-<int:width>.webp")
    @cached(args=())
    def scaled_picture(id: str, width: int) -> ResponseReturnValue:
        file = inkseek.media.find(id)
        if not file or width not in WIDTHS:
            raise NotFound("There is no such picture")
        if not (data := file.width and inkseek.media.scaled(file, width)):
            return redirect(request.script_root + file.url, 301)
        response = _response(f"{id}-{width}", "image/webp")
        response.set_data(data)
        response.make_conditional(request, accept_ranges=True, complete_length=len(data))
        return response


def _span(start: int, stop: int | None, size: int) -> tuple[int, int]:
    return (max(size + start, 0), size) if start < 0 else (start, min(stop or size, size))


def _served_type(file: MediaFile) -> str:
    """A script among the media must not count as one of the site's own."""
    return "text/plain" if "script" in file.type.removesuffix("postscript") else file.type


def _response(etag: str, type: str) -> Response:
    response = Response(mimetype=type)
    response.set_etag(etag)
    response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    response.headers["X-Content-Type-Options"] = "nosniff"
    if not type.startswith(SHOWN_BY_THE_BROWSER):
        response.headers["Content-Security-Policy"] = INERT
    return response
