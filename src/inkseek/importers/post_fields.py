"""The names that generators and themes give to a post's fields, and the shapes their values take."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any, Self

from inkseek.articles.model import Status
from inkseek.articles.validation import WEB_ADDRESS
from inkseek.errors import BadInput
from inkseek.importers import markdown
from inkseek.importers.dates import parse_date
from inkseek.importers.model import Post
from inkseek.importers.options import ImportOptions

# Best first. Names are compared without case, hyphens and underscores.
NAMES = {
    "title": "title linktitle",
    "subtitle": "subtitle",
    "summary": "summary description excerpt intro introduction abstract",
    "author": "author authors attribution",
    "tags": "tags tag",
    "categories": "categories category",
    "series": "series",
    "pinned": "pinned pin sticky top",
    "canonical": "canonical canonicalurl canonicallink",
    "noindex": "noindex robotsnoindex seo.noindex",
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
SWITCHABLE = {"subtitle", "summary", "author", "tags", "categories", "series", "keywords", "aliases"}
INNER_NAMES = ("name", "image", "src", "url", "path", "filename", "feature", "title")  # `cover: {image: …}`
WITHHELD = ("draft", "private", "pending", "trash", "unpublished", "protected", "members", "paid")
WITHHELD_IF_ON = ("private", "isprivate", "isdraft", "encrypt", "encrypted", "protected")
WITHHELD_IF_OFF = ("published", "publish", "public", "ispublished", "ispublic", "dgpublish")
NO_OPTIONS = ImportOptions()
PICTURE = re.compile(r"[./]")
NO_INDEX = re.compile(r"\b(?:noindex|none)\b", re.I)
ABSOLUTE = re.compile(r"https?://")

Key = tuple[str, ...]  # the plain names on the way to a value


class Fields:
    """A post's front matter, a document's fields, or a site's configuration.

    It remembers which names were asked for, so that the report can count the others.
    """

    def __init__(
        self, table: Mapping[str, Any], options: ImportOptions = NO_OPTIONS, zone: tzinfo = UTC
    ) -> None:
        self.table = table
        self._options = options
        self._zone = zone
        self._values = _by_key(table)
        self._used: set[Key] = set()

    def over(self, table: Mapping[str, Any]) -> Self:
        """These fields with a table's laid over them. What is read from either counts as used in both."""
        both = copy(self)
        both.table = merged(self.table, table)
        both._values = _by_key(both.table)
        return both

    def peek(self, name: str) -> Any:
        """The value of the source's own field, which may be a dotted path. This is not yet using it."""
        key = _key(name)
        if key not in self._values:
            outer = self.peek(".".join(key[:-1])) if len(key) > 1 else None
            self._values[key] = _by_key(outer).get(key[-1:]) if isinstance(outer, dict) else None
        return self._values[key]

    def get(self, name: str) -> Any:
        self._used.add(_key(name))
        return self.peek(name)

    def text(self, name: str) -> str:
        return ", ".join(texts(self.get(name)))

    def flag(self, name: str) -> bool | None:
        return flag(self.get(name))

    def values(self, field: str) -> list[Any]:
        """Whatever stands under any of the names for one of our fields."""
        return [value for value in map(self.get, self._names(field)) if _is_given(field, value)]

    def first(self, field: str) -> str:
        names = (name for name in self._names(field) if _is_given(field, self.peek(name)))
        return next(map(self.text, names), "")

    def pick(self, names: Iterable[str], fits: Callable[[str], object]) -> str:
        """The first text under these names that fits. Themes use one name for different things."""
        for name in names:
            if text := next(filter(fits, texts(self.peek(name))), ""):
                self.get(name)
                return text
        return ""

    def unused(self) -> list[str]:
        """The names, as the source spells them, of the values that nothing has read."""
        entered = {key[:end] for key in self._used for end in range(1, len(key))}

        def within(table: Mapping[str, Any], prefix: str) -> Iterator[str]:
            for name, value in table.items():
                if (key := _key(f"{prefix}{name}")) in self._used or value in (None, "", [], {}):
                    continue
                if key in entered and isinstance(value, dict):
                    yield from within(value, f"{prefix}{name}.")
                else:
                    yield f"{prefix}{name}"

        return list(within(self.table, ""))

    def _names(self, field: str) -> list[str]:
        return [*filter(None, self._options.fields.get(field, "").split(",")), *NAMES[field].split()]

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
            or any(map(self.flag, WITHHELD_IF_ON))
            or self.text("password").lower() not in ("", "false")
            or False in map(self.flag, WITHHELD_IF_OFF)
            or any(self.text(name).lower() in WITHHELD for name in ("status", "visibility"))
        ):
            return "draft"
        hidden = any(map(self.flag, ("hidden", "hide", "unlisted"))) or self.text("status") in (
            "unlisted",
            "hidden",
        )
        return "unlisted" if hidden else "published"

    def terms(self, field: str) -> list[str]:
        return list(dict.fromkeys(term for value in self.values(field) for term in _terms(value)))

    def post(self, key: str, body: str) -> Post:
        updated = self.pick(self._names("updated"), _is_date)
        if (framed := self.text("iframe")).startswith(("//", "http://", "https://")):
            body = f"{markdown.frame(framed, self.first('title'))}\n\n{body}"
        return Post(
            key=key,
            title=self.first("title"),
            body=body,
            status=self.status(),
            lang=self.first("lang"),
            date=self.date("date"),
            updated=parse_date(updated, self._zone),
            tags=self.terms("tags") or self.terms("keywords"),
            categories=self.terms("categories"),
            series=[name for value in self.values("series") for name in texts(value)],
            subtitle=self.first("subtitle"),
            summary=markdown.as_text(self.first("summary")),
            cover=self.pick(self._names("cover"), PICTURE.search),
            author=self.first("author"),
            aliases=[alias for value in self.values("aliases") for alias in texts(value)],
            translation_key=self.first("translation_key"),
            link=self.pick(self._names("link"), ABSOLUTE.match),
            comments_open=self.flag("comments"),
            pinned=any(flag(value) or count(value) for value in self.values("pinned")),  # or its rank
            canonical=self.pick(self._names("canonical"), WEB_ADDRESS.fullmatch),
            noindex=any(map(flag, self.values("noindex"))) or bool(self.pick(["robots"], NO_INDEX.search)),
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


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Tables within the two are merged too. Names that differ only in their case are one name."""
    result = dict(base)
    spellings = {str(name).lower(): name for name in base}
    for name, value in over.items():
        name = spellings.get(str(name).lower(), name)
        both = isinstance(value, dict) and isinstance(result.get(name), dict)
        result[name] = merged(result[name], value) if both else value
    return result


@lru_cache(1000)
def plain_name(name: object) -> str:
    return str(name).lower().replace("-", "").replace("_", "")


@lru_cache(1000)
def _key(name: object) -> Key:
    return tuple(plain_name(name).split("."))


def _by_key(table: Mapping[str, Any]) -> dict[Key, Any]:
    return {_key(name): value for name, value in table.items()}


def _is_given(field: str, value: Any) -> bool:
    """`excerpt: false` and `author: true` switch a part of the theme, and are not its text."""
    return bool(texts(value)) and not (field in SWITCHABLE and str(value).lower() in ("true", "false"))


def _terms(value: Any) -> list[str]:
    return texts(re.split("[,，、]", value) if isinstance(value, str) else value)


def _is_date(text: str) -> bool:
    with suppress(BadInput):
        return bool(parse_date(text))
    return False
