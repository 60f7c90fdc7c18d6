"""What programs read: Atom feeds, the sitemap, robots.txt and the owner's root files."""

from math import ceil

from flask import Blueprint, Response

from inkseek.articles import urls
from inkseek.errors import NotFound
from inkseek.media.files import type_of
from inkseek.web.context import current
from inkseek.web.page_cache import cached
from inkseek.web.site.media_files import INERT
from inkseek.web.site.responses import render, xml_page
from inkseek.web.site.theme import public_settings

blueprint = Blueprint("crawlers", __name__)

ATOM = "application/atom+xml"
ROOT_FILE_TYPES = ("text/plain", "text/html", "text/xml", "application/xml", "application/json")
SITEMAP_URLS = 50_000  # the protocol's limit for one file


@blueprint.get("/feed.xml")
@cached(args=())
def main_feed() -> Response:
    return feed(None)


def feed(lang: str | None) -> Response:
    app = current()
    site = public_settings(app)
    articles = app.listings.newest(lang or (None if site.mixed_languages else site.default_language))
    return xml_page(
        "feed.xml",
        lang or site.default_language,
        ATOM,
        articles=articles,
        url=urls.feed_url(lang),
        home=urls.home_url(lang),
    )


def term_feed(lang: str, taxonomy: str, term: str) -> Response | None:
    listings = current().listings
    if not (name := listings.term_name(lang, taxonomy, term)):
        return None
    home = urls.term_url(lang, taxonomy, term)
    articles = listings.newest(lang, term=(taxonomy, term))
    return xml_page("feed.xml", lang, ATOM, articles=articles, url=f"{home}feed.xml", home=home, term=name)


@blueprint.get("/sitemap.xml")
@blueprint.get("/sitemap-<int:part>.xml")
@cached(args=())
def sitemap(part: int | None = None) -> Response:
    app = current()
    site = public_settings(app)
    languages = site.languages if site.mixed_languages else site.languages[1:]
    homes = [urls.home_url(lang) for lang in (None, *languages)]
    entries = app.catalog.entries.copy()
    per_part = SITEMAP_URLS - len(homes)
    parts = max(1, ceil(sum(entry.listed for entry in entries.values()) / per_part))
    if part is None and parts > 1:
        return xml_page("sitemaps.xml", site.default_language, parts=parts)
    if part is not None and not 1 <= part <= parts:
        raise NotFound("The sitemap has no such part")
    skipped = ((part or 1) - 1) * per_part
    updates = app.listings.last_updates(skipped, per_part)
    pages = [(entries[id].url, updated_at.date().isoformat()) for id, updated_at in updates if id in entries]
    return xml_page("sitemap.xml", site.default_language, homes=() if skipped else homes, pages=pages)


@blueprint.get("/robots.txt")
@cached(args=())
def robots() -> Response:
    site = current().site.current
    text = render("robots.txt", site.default_language, own=site.root_files.get("/robots.txt"))
    return Response(text, mimetype="text/plain")


def root_file(path: str) -> Response | None:
    """They are for other programs to read, so a browser may run none of them."""
    if (text := current().site.current.root_files.get(path)) is None:
        return None
    type = type_of(path)
    if type not in ROOT_FILE_TYPES:
        type = "application/json" if text.lstrip().startswith(("{", "[")) else "text/plain"
    headers = {
        "Content-Security-Policy": INERT,
        "X-Content-Type-Options": "nosniff",
        "Access-Control-Allow-Origin": "*",  # Matrix and Nostr clients read theirs from other sites
    }
    return Response(text, headers=headers, mimetype=type)
