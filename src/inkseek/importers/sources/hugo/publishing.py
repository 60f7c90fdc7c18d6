"""When and whether Hugo published a page."""

import posixpath
from datetime import UTC, datetime

from inkseek.articles.model import Status
from inkseek.importers.dates import parse_date, split_dated_name
from inkseek.importers.fields import Fields, texts
from inkseek.importers.report import Report
from inkseek.importers.sources.hugo.content import Page

RELEASE_NAMES = ("publishdate", "pubdate", "published")
DATE_NAMES = ("date", *RELEASE_NAMES, "lastmod", "modified")


def date_and_slug(page: Page, fields: Fields) -> tuple[datetime | None, str]:
    """A site may say that both come from the file's name."""
    for name in texts(page.language.get("frontmatter.date")) or [":default"]:
        if name.lower() == ":filename":
            date, rest = split_dated_name(posixpath.basename(page.path), page.language.zone)
        else:
            date, rest = _first_date(page, fields, DATE_NAMES if name == ":default" else (name,)), ""
        if date:
            return date, fields.text("slug") or rest
    return None, fields.text("slug")


def publishing_time(page: Page, fields: Fields, date: datetime) -> datetime:
    """Hugo shows `date` but obeys `publishDate`. Here one time does both."""
    release = _first_date(page, fields, RELEASE_NAMES)
    return release if release and max(date, release) > datetime.now(UTC) else date


def status(page: Page, fields: Fields, report: Report) -> Status:
    unrendered = fields.text("build.render") in ("never", "link") or fields.flag("build.render") is False
    if unrendered or fields.flag("headless") or not page.language.enabled or fields.status() == "draft":
        return "draft"
    if expiry := _first_date(page, fields, ("expirydate", "unpublishdate")):
        if expiry <= datetime.now(UTC):
            report.note(page.file, "it is a draft here, having expired")
            return "draft"
        report.note(page.file, f"it will not expire by itself; unpublish it on {expiry:%Y-%m-%d}")
    unlisted = fields.text("build.list") == "never" or fields.flag("build.list") is False
    return "unlisted" if unlisted else fields.status()


def _first_date(page: Page, fields: Fields, names: tuple[str, ...]) -> datetime | None:
    written = (
        fields.text(name) for name in names if fields.flag(name) is None
    )  # `published` may be a switch
    return parse_date(next(filter(None, written), ""), page.language.zone)
