"""The names that generators and themes give to a post's fields, and the shapes their values take."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any

from inkseek.articles.model import Status
from inkseek.errors import BadInput
from inkseek.importers import markdown
from inkseek.importers.dates import parse_date
from inkseek.importers.options import Options
from inkseek.importers.records import Post

# Best first. Names are compared without case, hyphens and underscores.
NAMES = {
    "title": "title linktitle",
    "subtitle": "subtitle",
    "summary": "summary description excerpt intro introduction abstract",
    "author": "author authors attribution",
    "tags": "tags tag categories category series",
    "keywords": "keywords",
    "cover": "cover coverimage coverimg indeximg featuredimage featureimage image images thumbnail headerimg "
    "headerimage header.image header.overlayimage header.teaser banner bannerimg topimg heroimage "
    "feature photos img socialimage ogimage",
    "date": "date publishdate pubdate publishat publishedat created createdat",
    "updated": "lastmod updated updatedat modified lastmodifiedat lastupdate",
    "lang": "lang language locale",
    "aliases": "aliases alias redirectfrom",
    "translation_key": "translationkey translationid langref",
    "link": "link externalurl externallink redirectto",
    "path": "permalink url path",
    "body": "body content markdown html text",
    "views": "views viewcount pageviews pv",
}
INNER_NAMES = ("name", "image", "src", "url", "path", "filename", "feature", "title")  # `cover: {image: …}`
WITHHELD = ("draft", "private", "pending", "trash", "unpublished", "protected", "members", "paid")
NO_OPTIONS = Options()
PICTURE = re.compile(r"[./]")


class Fields:
    """A post's front matter, a document's fields, or a site's configuration."""

    def __init__(self, table: Mapping[str, Any], options: Options = NO_OPTIONS, zone: tzinfo = UTC) -> None:
        self.table = table
        self._values = _by_plain_name(table)
        self._options = options
        self._zone = zone

    def get(self, name: str) -> Any:
        """The value of the source's own field, which may be a dotted path."""
        name = plain_name(name)
        if name in self._values or "." not in name:
            return self._values.get(name)
        first, *rest = name.split(".")
        value = self._values.get(first)
        for step in rest:
            value = _by_plain_name(value).get(step) if isinstance(value, dict) else None
        return value

    def text(self, name: str) -> str:
        return ", ".join(texts(self.get(name)))

    def flag(self, name: str) -> bool | None:
        return flag(self.get(name))

    def values(self, field: str) -> list[Any]:
        """Whatever stands under any of the names for one of our fields."""
        mapped = [name for name in self._options.fields.get(field, "").split(",") if name]
        found = (self.get(name) for name in (*mapped, *NAMES[field].split()))
        return [value for value in found if value is not None and texts(value)]

    def first(self, field: str) -> str:
        return next((", ".join(texts(value)) for value in self.values(field)), "")

    def date(self, field: str) -> datetime | None:
        return parse_date(self.first(field), self._zone)

    def status(self) -> Status:
        """Any sign that a post was withheld counts, whichever tool or theme it comes from."""
        marked = any(
            value.lower() in (*map(str.lower, texts(self.get(name))), str(self.get(name)).lower())
            for name, value in self._options.draft_when.items()
        )
        if (
            marked
            or (self.text("draft") and self.flag("draft") is not False)
            or any(map(self.flag, ("private", "encrypt", "encrypted", "protected")))
            or (self.text("password") and self.flag("password") is not False)
            or False in (self.flag("published"), self.flag("publish"))
            or any(self.text(name).lower() in WITHHELD for name in ("status", "visibility"))
        ):
            return "draft"
        hidden = any(map(self.flag, ("hidden", "hide", "unlisted"))) or self.text("status") in (
            "unlisted",
            "hidden",
        )
        return "unlisted" if hidden else "published"

    def post(self, key: str, body: str) -> Post:
        tags = [tag for value in self.values("tags") or self.values("keywords") for tag in _tags(value)]
        covers = (text for value in self.values("cover") for text in texts(value) if PICTURE.search(text))
        try:
            updated = self.date("updated")
        except BadInput:
            updated = None  # themes use these names for free text too
        if (framed := self.text("iframe")).startswith(("//", "http://", "https://")):
            body = f"{markdown.frame(framed, self.first('title'))}\n\n{body}"
        return Post(
            key=key,
            title=self.first("title"),
            body=body,
            status=self.status(),
            lang=self.first("lang"),
            date=self.date("date"),
            updated=updated,
            tags=list(dict.fromkeys(tags)),
            subtitle=self.first("subtitle"),
            summary=markdown.as_text(self.first("summary")),
            cover=next(covers, ""),
            author=self.first("author"),
            aliases=[alias for value in self.values("aliases") for alias in texts(value)],
            translation_key=self.first("translation_key"),
            link=link if (link := self.first("link")).startswith(("http://", "https://")) else "",
        )


def texts(value: Any, depth: int = 3) -> list[str]:
    """A value as a flat list of text. A switch such as `cover: false` holds none."""
    if isinstance(value, list):
        return [text for item in value for text in texts(item, depth - 1)] if depth else []
    if isinstance(value, dict):
        inner = next((value[name] for name in INNER_NAMES if value.get(name)), None)
        return texts(inner, depth - 1) if depth else []
    text = "" if value is None or value is False else str(value).strip()
    return [text] if text else []


def flag(value: Any) -> bool | None:
    if isinstance(value, list | dict):
        return None
    word = str(value).strip().lower()
    return (
        True if word in ("true", "yes", "on", "1") else False if word in ("false", "no", "off", "0") else None
    )


def count(value: Any) -> int:
    digits = re.match(r"[0-9]{1,15}", "".join(texts(value)[:1]).replace(",", ""))
    return int(digits[0]) if digits else 0


def _tags(value: Any) -> list[str]:
    return texts(re.split("[,，、]", value) if isinstance(value, str) else value)


@lru_cache(1000)
def plain_name(name: object) -> str:
    return str(name).lower().replace("-", "").replace("_", "")


def _by_plain_name(table: Mapping[str, Any]) -> dict[str, Any]:
    return {plain_name(name): value for name, value in table.items()}
