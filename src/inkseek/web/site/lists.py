"""The home page, the archive, taxonomies and links. Each gives None where there is no such page."""

from functools import lru_cache
from typing import Any

from flask import Response

from inkseek.articles import urls
from inkseek.articles.listings import Listings, ListPage, TermCount
from inkseek.articles.taxonomies import TAXONOMIES
from inkseek.web.context import current
from inkseek.web.site.responses import html_page, page_number
from inkseek.web.site.theme import public_settings

SIDEBAR_POSTS = 8
SIDEBAR_TERMS = 18
ARCHIVE_PAGE = 200
# A taxonomy's own templates, for its terms and for one of them. The others use terms.html and term.html.
TEMPLATES = {"tags": ("tags.html", "tag.html")}
SHARED_TEMPLATES = ("terms.html", "term.html")


def home(lang: str | None) -> Response | None:
    """`lang` is None at `/`."""
    app = current()
    site = public_settings(app)
    listed = lang or (None if site.mixed_languages else site.default_language)
    page = app.listings.home_page(listed, page_number())
    elsewhere = [] if page.total else [each for each in site.languages if app.catalog.pool(each)]
    banner = app.media.describe(site.home_picture)
    return _list("home.html", listed, page, listed=listed, elsewhere=elsewhere, banner=banner)


def terms(lang: str, taxonomy: str) -> Response | None:
    app = current()
    found = app.listings.terms(lang, taxonomy)
    return _list(
        TEMPLATES.get(taxonomy, SHARED_TEMPLATES)[0],
        lang,
        url=urls.terms_url(lang, taxonomy),
        translations={other: urls.terms_url(other, taxonomy) for other in _other_languages(lang)},
        taxonomy=taxonomy,
        terms=found,
        tags=found,
    )


def term(lang: str, taxonomy: str, key: str) -> Response | None:
    listings = current().listings
    if not (name := listings.term_name(lang, taxonomy, key)):
        return None
    oldest_first = TAXONOMIES[taxonomy].oldest_first
    return _list(
        TEMPLATES.get(taxonomy, SHARED_TEMPLATES)[1],
        lang,
        listings.page(lang, page_number(), term=(taxonomy, key), oldest_first=oldest_first),
        url=urls.term_url(lang, taxonomy, key),
        translations={
            other: urls.term_url(other, taxonomy, key)
            for other in _other_languages(lang)
            if listings.term_name(other, taxonomy, key)
        },
        taxonomy=taxonomy,
        term=name,
        tag=name if taxonomy == "tags" else None,
    )


def archive(lang: str, year: int | None = None) -> Response | None:
    listings = current().listings
    years = listings.years(lang)
    if year is not None and year not in years:
        return None
    return _list(
        "archive.html",
        lang,
        listings.page(lang, page_number(), ARCHIVE_PAGE, year=year),
        url=urls.archive_url(lang, year),
        translations={
            other: urls.archive_url(other, year)
            for other in _other_languages(lang)
            if year is None or listings.page(other, size=1, year=year).total
        },
        year=year,
        years=years,
    )


def friends(lang: str) -> Response | None:
    if not current().site.current.friends:
        return None
    translations = {other: urls.friends_url(other) for other in _other_languages(lang)}
    return _list("friends.html", lang, url=urls.friends_url(lang), translations=translations)


def _list(template: str, lang: str | None, page: ListPage | None = None, **values: Any) -> Response | None:
    if page and not 1 <= page.number <= page.pages:
        return None
    app = current()
    shown_in = lang or public_settings(app).default_language
    popular = app.recommender.popular(lang, SIDEBAR_POSTS)
    needs_recent = not popular and template != "home.html"  # the home page lists them itself
    common = _common_terms(app.listings, shown_in, app.catalog.version)
    return html_page(
        template,
        shown_in,
        page=page,
        popular=popular,
        recent=app.listings.page(lang, size=SIDEBAR_POSTS).cards if needs_recent else [],
        common_terms=common,
        common_tags=common["tags"],
        **values,
    )


def _other_languages(lang: str) -> list[str]:
    return [other for other in current().site.current.languages if other != lang]


@lru_cache(maxsize=16)
def _common_terms(listings: Listings, lang: str, _catalog_version: int) -> dict[str, list[TermCount]]:
    """Counting them reads every post's terms, so all lists share one count until an article changes."""
    return {name: listings.terms(lang, name)[:SIDEBAR_TERMS] for name in ("categories", "series", "tags")}
