"""An article to and from the editor's form fields."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from inkseek.articles.model import ArticleInput
from inkseek.articles.revisions import Basis
from inkseek.articles.translations import unix_lines
from inkseek.articles.validation import EARLIEST, LATEST
from inkseek.errors import BadInput
from inkseek.web.admin.language import _

TEXTS = ("title", "body", "lang", "subtitle", "summary", "cover", "author", "path", "link", "canonical")
LISTS = ("tags", "categories", "series")
DATES = ("publish_at", "revised_at")
CHECKBOXES = ("pinned", "noindex")
NAMES = (*TEXTS, *LISTS, *DATES, *CHECKBOXES, "kind")

SEPARATOR = re.compile("[,，、]")
TERM = re.compile(r'\s*(?:"([^"]+)"\s*(?:[,，、]|$)|([^,，、]+))')
BASIS = re.compile(r"([0-9]{1,18})-([0-9a-f]{0,16})(?:-([0-9a-f]{0,16}))?")


def to_fields(content: ArticleInput, zone: ZoneInfo) -> dict[str, str]:
    return (
        {name: getattr(content, name) for name in (*TEXTS, "kind")}
        | {name: _joined(getattr(content, name)) for name in LISTS}
        | {name: _clock_time(getattr(content, name), zone) for name in DATES}
        | {name: "on" if getattr(content, name) else "" for name in CHECKBOXES}
    )


def from_fields(fields: Mapping[str, str], old: ArticleInput, zone: ZoneInfo) -> ArticleInput:
    """A field that is missing or unchanged keeps its value in `old`, such as the seconds of a date."""
    changes = {
        name: _value(name, typed, zone)
        for name, shown in to_fields(old, zone).items()
        if (typed := unix_lines(fields.get(name, shown))) != unix_lines(shown)
    }
    return replace(old, **changes)


def basis_field(basis: Basis) -> str:
    return f"{basis.version}-{basis.stamp}-{basis.tab}"


def read_basis(fields: Mapping[str, str]) -> Basis:
    found = BASIS.match(fields.get("basis", ""))
    sequence = fields.get("sequence", "")
    number = int(sequence) if re.fullmatch("[0-9]{1,18}", sequence) else 0
    return Basis(int(found[1]), found[2], found[3] or "", number) if found else Basis()


def _value(name: str, typed: str, zone: ZoneInfo) -> object:
    if name in LISTS:
        return [term for found in TERM.findall(typed) if (term := "".join(found).strip())]
    if name in DATES:
        return _moment(typed, zone) if typed else None
    if name in CHECKBOXES:
        return bool(typed)
    if name == "kind":
        return "page" if typed == "page" else "post"
    return typed


def _joined(terms: list[str]) -> str:
    return ", ".join(f'"{term}"' if SEPARATOR.search(term) else term for term in terms)


def _clock_time(moment: datetime | None, zone: ZoneInfo) -> str:
    return moment.astimezone(zone).replace(tzinfo=None).isoformat(timespec="minutes") if moment else ""


def _moment(typed: str, zone: ZoneInfo) -> datetime:
    with suppress(ValueError):
        moment = datetime.fromisoformat(typed)
        if EARLIEST < (moment := moment.replace(tzinfo=moment.tzinfo or zone)) < LATEST:
            return moment
    raise BadInput(_("Write the date as 2030-01-31T09:00."))
