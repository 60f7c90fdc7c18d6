"""Decides what answers at an address. Articles may live anywhere and languages come and go, so one
route takes every path that no other claims."""

import json

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from inkseek.articles import urls
from inkseek.errors import NotFound
from inkseek.web.context import current
from inkseek.web.page_cache import article_response, cached
from inkseek.web.site import crawlers, failures, lists
from inkseek.web.site.assets import PREFIX
from inkseek.web.site.responses import moved
from inkseek.web.site.theme import theme_of

blueprint = Blueprint("site", __name__)

SPELT_WITHOUT_SLASH = ("/search", "/feed.xml", "/sitemap.xml", "/robots.txt")


@blueprint.get("/", defaults={"path": ""})
@blueprint.get("/<path:path>")
def any_address(path: str) -> ResponseReturnValue:
    is_front_page = path.strip("/") in ("", *current().site.current.languages) and "page" not in request.args
    return _kept_briefly() if is_front_page else _kept()


def _resolve() -> Response:
    app = current()
    query = request.query_string.decode(errors="replace")
    if entry := app.catalog.at(request.path):
        return article_response(entry.id)
    if entry := app.catalog.resolve(request.path):
        return moved(entry.url, keep_query=True)
    # WordPress's old addresses, such as /?p=4, share their path with the home page.
    if query and (url := app.forwarding.destination(request.path, query, request.url_root)):
        return moved(url)
    if response := _own_page(urls.path_key(request.path)):
        return response
    if url := app.forwarding.destination(request.path, query, request.url_root):
        return moved(url)
    return failures.missing_page()


_kept = cached(args=None)(_resolve)
_kept_briefly = cached(args=None, seconds=2)(_resolve)  # so that Popular moves


def _own_page(key: str) -> Response | None:
    site = current().site.current
    response = None
    match key.split("/")[1:]:
        case _ if key in SPELT_WITHOUT_SLASH:
            return moved(key, keep_query=True)
        case [""]:
            url, response = "/", lists.home(None)
        case [lang, *_] if lang not in site.languages:
            return None
        case [lang]:
            url, response = urls.home_url(lang), lists.home(lang)
        case [lang, "feed.xml"]:
            url, response = urls.feed_url(lang), crawlers.feed(lang)
        case [lang, "tags"]:
            url, response = urls.tags_url(lang), lists.tags(lang)
        case [lang, "tags", tag]:
            url, response = urls.tag_url(lang, tag), lists.tagged(lang, tag)
        case [lang, "archive"]:
            url, response = urls.archive_url(lang), lists.archive(lang)
        case [lang, "archive", year] if len(year) == 4 and year.isdecimal():
            url, response = urls.archive_url(lang, int(year)), lists.archive(lang, int(year))
    if response and url != urls.encode(request.path):
        return moved(url, keep_query=True)
    return response


@blueprint.get(f"{PREFIX}<path:name>")
@cached(args=("v",))
def asset(name: str) -> Response:
    app = current()
    if not (file := theme_of(app).assets.get(name)):
        raise NotFound("The theme has no such file")
    data = file.data
    if name == "search.js":
        # On another site, the box links to where the articles are published.
        data = data.replace(b'baseUrl = ""', f"baseUrl = {json.dumps(app.site.current.base_url)}".encode(), 1)
    lifetime = "31536000, immutable" if request.args.get("v") == file.version else "3600"
    headers = {"Cache-Control": f"max-age={lifetime}", "Access-Control-Allow-Origin": "*"}
    return Response(data, headers=headers, mimetype=file.type)
