"""An article to and from the editor's form fields."""

import re
from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from inkseek.articles.drafts import Basis
from inkseek.articles.model import ArticleInput
from inkseek.errors import BadInput
from inkseek.web.admin.language import _

TEXT_FIELDS = ("title", "body", "lang", "subtitle", "summary", "cover", "author", "path", "link")
TAG_SEPARATOR = re.compile("[,，、]")
TAG = re.compile(r'\s*(?:"([^"]+)"\s*(?:[,，、]|$)|([^,，、]+))')
BASIS = re.compile(r"([0-9]{1,18})-([0-9a-f]*)(-auto)?")


def to_fields(content: ArticleInput, basis: Basis, zone: ZoneInfo) -> dict[str, str]:
    return {name: getattr(content, name) for name in TEXT_FIELDS} | {
        "kind": content.kind,
        "tags": ", ".join(f'"{tag}"' if TAG_SEPARATOR.search(tag) else tag for tag in content.tags),
        "publish_at": _clock_time(content.publish_at, zone),
        "basis": basis_field(basis),
    }


def from_fields(fields: Mapping[str, str], old: ArticleInput, zone: ZoneInfo) -> ArticleInput:
    """`old` has what the form does not show, such as the seconds of the date."""
    given = to_fields(old, Basis(), zone)
    for name, shown in given.items():
        if (typed := _lines(fields.get(name, shown))) != _lines(shown):
            given[name] = typed
    return replace(
        old,
        **{name: given[name] for name in TEXT_FIELDS},
        kind="page" if given["kind"] == "page" else "post",
        tags=[tag for found in TAG.findall(given["tags"]) if (tag := "".join(found).strip())],
        publish_at=_moment(given["publish_at"], old.publish_at, zone),
    )


def basis_field(basis: Basis) -> str:
    return f"{basis.version}-{basis.stamp}{'-auto' if basis.automatic else ''}"


def read_basis(field: str) -> Basis:
    found = BASIS.fullmatch(field)
    return Basis(int(found[1]), found[2], bool(found[3])) if found else Basis()


def _lines(text: str) -> str:
    """Browsers send line ends in their own way."""
    return text.replace("\r\n", "\n")


def _clock_time(moment: datetime | None, zone: ZoneInfo) -> str:
    return moment.astimezone(zone).replace(tzinfo=None).isoformat(timespec="minutes") if moment else ""


def _moment(typed: str, old: datetime | None, zone: ZoneInfo) -> datetime | None:
    if typed == _clock_time(old, zone):
        return old
    try:
        moment = datetime.fromisoformat(typed) if typed else None
        if moment and not 1 < moment.year < 9998:
            raise ValueError(typed)
    except ValueError:
        raise BadInput(_("Write the date as 2030-01-31T09:00.")) from None
    return moment and moment.replace(tzinfo=moment.tzinfo or zone)
