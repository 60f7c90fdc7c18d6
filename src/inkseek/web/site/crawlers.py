"""What programs read: Atom feeds, the sitemap and robots.txt."""

from math import ceil

from flask import Blueprint, Response

from inkseek.articles import urls
from inkseek.errors import NotFound
from inkseek.web.context import current
from inkseek.web.page_cache import cached
from inkseek.web.site.responses import render, xml_page

blueprint = Blueprint("crawlers", __name__)

SITEMAP_URLS = 50_000  # the protocol's limit for one file


@blueprint.get("/feed.xml")
@cached(args=())
def main_feed() -> Response:
    return feed(None)


def feed(lang: str | None) -> Response:
    app = current()
    site = app.site.current
    articles = app.listings.newest(lang or (None if site.mixed_languages else site.default_language))
    return xml_page(
        "feed.xml",
        lang or site.default_language,
        "application/atom+xml",
        articles=articles,
        url=urls.feed_url(lang),
        home=urls.home_url(lang),
    )


@blueprint.get("/sitemap.xml")
@blueprint.get("/sitemap-<int:part>.xml")
@cached(args=())
def sitemap(part: int | None = None) -> Response:
    app = current()
    site = app.site.current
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
    return Response(render("robots.txt", current().site.current.default_language), mimetype="text/plain")
