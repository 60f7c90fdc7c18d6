"""When and whether Hugo published a page."""

import posixpath
from datetime import UTC, datetime

from inkseek.articles.model import Status
from inkseek.importers.dates import parse_date, split_dated_name
from inkseek.importers.post_fields import Fields, flag, texts
from inkseek.importers.sources.hugo.config import is_for_everyone
from inkseek.importers.sources.hugo.content import HugoPage

# The keys that each of a page's dates is read from, unless the site's `frontmatter` setting names others.
DATE_KEYS = {
    "date": ("date", "publishdate", "lastmod"),
    "publishdate": ("publishdate", "date"),
    "lastmod": ("lastmod",),
    "expirydate": ("expirydate",),
}
ALIASES = {
    "publishdate": ("pubdate", "published"),
    "lastmod": ("modified",),
    "expirydate": ("unpublishdate",),
}


class Publishing:
    def __init__(self, page: HugoPage, fields: Fields) -> None:
        self._page = page
        self.fields = fields
        self.slug = fields.text("slug")  # or the rest of a file's name that gave a date
        self.date: datetime | None = None
        self.date = self._date("date")
        self.updated, self._release, self.expiry = map(self._date, ("lastmod", "publishdate", "expirydate"))

    @property
    def time(self) -> datetime | None:
        """Hugo shows `date` but obeys `publishDate`. Here one time does both."""
        if self.date and self._release and max(self.date, self._release) > datetime.now(UTC):
            return self._release
        return self.date or self._release

    @property
    def has_expired(self) -> bool:
        return self.expiry is not None and self.expiry <= datetime.now(UTC)

    @property
    def is_built(self) -> bool:
        """If not, Hugo publishes none of its files either."""
        language, fields = self._page.language, self.fields
        is_due = self._release is None or self._release <= datetime.now(UTC)
        wanted = language.enabled and is_for_everyone(fields, language) and fields.status() != "draft"
        return wanted and is_due and not self.has_expired

    @property
    def publishes_files(self) -> bool:
        """Hugo does so even for a page that it does not render."""
        return self.is_built and self.fields.flag("build.publishresources") is not False

    @property
    def status(self) -> Status:
        language, fields = self._page.language, self.fields
        if (
            not (self._is_rendered and language.enabled and is_for_everyone(fields, language))
            or self.has_expired
        ):
            return "draft"
        unlisted = fields.text("build.list") in ("never", "local") or fields.flag("build.list") is False
        return "unlisted" if unlisted and fields.status() != "draft" else fields.status()

    @property
    def _is_rendered(self) -> bool:
        language, fields, kind = self._page.language, self.fields, self._page.kind
        formats = texts(fields.get("outputs") or language.get(f"outputs.{kind}")) or ["html"]
        return not (
            fields.text("build.render") in ("never", "link")
            or fields.flag("build.render") is False
            or fields.flag("headless")
            or kind in map(str.lower, texts(language.get("disablekinds")))
            or "html" not in map(str.lower, formats)
        )

    def _date(self, which: str) -> datetime | None:
        language = self._page.language
        named = [name.lower() for name in texts(language.get(f"frontmatter.{which}"))] or [":default"]
        for key in (key for name in named for key in (DATE_KEYS[which] if name == ":default" else [name])):
            if key == ":filename":
                date, rest = split_dated_name(posixpath.basename(self._page.path), language.zone)
                self.slug = self.slug or (rest if date else "")
            else:  # `published` may be a switch
                written = self.fields.pick((key, *ALIASES.get(key, ())), lambda text: flag(text) is None)
                date = parse_date(written, language.zone) or (self.date if key == "date" else None)
            if date:
                return date
        return None
