"""Decides what answers at an address. Articles may live anywhere and languages come and go, so one
route takes every path that no other claims."""

import json

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from inkseek.articles import urls
from inkseek.articles.taxonomies import TAXONOMIES
from inkseek.errors import NotFound
from inkseek.web.context import current
from inkseek.web.page_cache import article_response, cached
from inkseek.web.site import crawlers, failures, lists
from inkseek.web.site.assets import PREFIX
from inkseek.web.site.links import under
from inkseek.web.site.responses import moved, root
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
    key = urls.path_key(request.path)
    if response := crawlers.root_file(request.path) or _own_page(key):
        return response
    if key == "/favicon.ico" and (favicon := app.site.current.favicon) not in ("", key):
        return Response(status=302, headers={"Location": under(root(), favicon)})
    if url := app.forwarding.destination(request.path, query, request.url_root) or _moved_term(key):
        return moved(url)
    return failures.missing_page()


_kept = cached(args=None)(_resolve)
_kept_briefly = cached(args=None, seconds=2)(_resolve)  # so that the home page's Popular list stays current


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
        case [lang, taxonomy] if taxonomy in TAXONOMIES:
            if current().forwarding.destination(key):  # an empty list gives way to a redirect
                return None
            url, response = urls.terms_url(lang, taxonomy), lists.terms(lang, taxonomy)
        case [lang, taxonomy, term] if taxonomy in TAXONOMIES:
            url, response = urls.term_url(lang, taxonomy, term), lists.term(lang, taxonomy, term)
        case [lang, taxonomy, term, "feed.xml"] if taxonomy in TAXONOMIES:
            url, response = (
                f"{urls.term_url(lang, taxonomy, term)}feed.xml",
                crawlers.term_feed(lang, taxonomy, term),
            )
        case [lang, "links"]:
            url, response = urls.friends_url(lang), lists.friends(lang)
        case [lang, "archive"]:
            url, response = urls.archive_url(lang), lists.archive(lang)
        case [lang, "archive", year] if len(year) == 4 and year.isdecimal():
            url, response = urls.archive_url(lang, int(year)), lists.archive(lang, int(year))
    if response and url != urls.encode(request.path):
        return moved(url, keep_query=True)
    return response


def _moved_term(key: str) -> str | None:
    """Where a tag's posts are now, if it has become a category or a series, or the other way round."""
    app = current()
    match key.split("/")[1:]:
        case [lang, old, term] if old in TAXONOMIES:
            for taxonomy in app.catalog.taxonomies(lang):
                if taxonomy != old and app.listings.term_name(lang, taxonomy, term):
                    return urls.term_url(lang, taxonomy, term)
    return None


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
