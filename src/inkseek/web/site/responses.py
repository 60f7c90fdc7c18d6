"""Joins the theme to the request at hand."""

import re
from typing import Any
from urllib.parse import quote

from flask import Response, request
from werkzeug.urls import iri_to_uri

from inkseek.articles import urls
from inkseek.web.context import current
from inkseek.web.site.links import under
from inkseek.web.site.theme import public_settings, theme_of

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def root() -> str:
    return urls.encode(request.script_root)


def render(template: str, lang: str, **values: Any) -> str:
    return theme_of(current()).render(
        template, lang, root(), iri_to_uri(request.host_url[:-1]) + root(), **values
    )


def html_page(template: str, lang: str, status: int = 200, **values: Any) -> Response:
    return Response(render(template, lang, **values), status, theme_of(current()).headers(), "text/html")


def xml_page(template: str, lang: str, mimetype: str = "application/xml", **values: Any) -> Response:
    return Response(NOT_IN_XML.sub("", render(template, lang, **values)), mimetype=mimetype)


def moved(url: str, *, keep_query: bool = False) -> Response:
    """Permanent, but a browser asks each time: one that kept it would loop once an article moved back."""
    location = under(root(), url)
    if keep_query and request.query_string:
        location += "?" + quote(request.query_string, safe="%&=+:/,")
    return Response(status=301, headers={"Location": location, "Cache-Control": "no-cache"})


def page_number() -> int:
    return request.args.get("page", 1, type=int)


def named_language() -> str | None:
    """The language that `hl`, `lang` or the start of the path names."""
    hints = (request.args.get("hl"), request.args.get("lang"), request.path.split("/")[1])
    return next((hint for hint in hints if hint in current().site.current.languages), None)


def reader_language() -> str:
    """The language for a page that belongs to none."""
    return named_language() or public_settings(current()).default_language
