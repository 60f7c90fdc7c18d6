"""The home, tag and archive pages. Each gives None where there is no such page."""

from functools import lru_cache
from typing import Any

from flask import Response

from inkseek.articles import urls
from inkseek.articles.listings import Listings, Page, Term
from inkseek.articles.model import Card
from inkseek.web.context import current
from inkseek.web.site.responses import html_page, page_number

POPULAR = 8
SIDEBAR_TAGS = 18
ARCHIVE_PAGE = 200


def home(lang: str | None) -> Response | None:
    """`lang` is None at `/`."""
    app = current()
    site = app.site.current
    listed = lang or (None if site.mixed_languages else site.default_language)
    page = app.listings.page(listed, page_number())
    elsewhere = (
        [] if page.total else [each for each in site.languages if app.listings.page(each, size=1).total]
    )
    return _paged("home.html", listed, page, listed=listed, elsewhere=elsewhere)


def tagged(lang: str, tag: str) -> Response | None:
    listings = current().listings
    if not (name := listings.term_name(lang, "tags", tag)):
        return None
    page = listings.page(lang, page_number(), term=("tags", tag))
    return _paged("tag.html", lang, page, url=urls.tag_url(lang, tag), tag=name)


def archive(lang: str, year: int | None = None) -> Response | None:
    listings = current().listings
    years = listings.years(lang)
    if year is not None and year not in years:
        return None
    page = listings.page(lang, page_number(), ARCHIVE_PAGE, year=year)
    return _paged("archive.html", lang, page, url=urls.archive_url(lang, year), year=year, years=years)


def tags(lang: str) -> Response:
    return html_page("tags.html", lang, tags=current().listings.terms(lang, "tags"), popular=_popular(lang))


def _paged(template: str, lang: str | None, page: Page, **values: Any) -> Response | None:
    if not 1 <= page.number <= page.pages:
        return None
    app = current()
    shown_in = lang or app.site.current.default_language
    common_tags = _common_tags(app.listings, shown_in, app.catalog.version)
    return html_page(template, shown_in, page=page, popular=_popular(lang), common_tags=common_tags, **values)


@lru_cache(maxsize=16)
def _common_tags(listings: Listings, lang: str, _catalog_version: int) -> list[Term]:
    """Counting them reads every post's tags, so all lists share one count until an article changes."""
    return listings.terms(lang, "tags")[:SIDEBAR_TAGS]


def _popular(lang: str | None) -> list[Card]:
    return current().recommender.popular(lang, POPULAR)
