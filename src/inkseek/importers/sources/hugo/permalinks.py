"""Hugo's rules for a page's address, below the site's own folder."""

import posixpath
import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime

from inkseek.errors import BadInput
from inkseek.importers.post_fields import Fields, flag
from inkseek.importers.sources.hugo import globs
from inkseek.importers.sources.hugo.config import Language, is_for_everyone, lowered
from inkseek.messages import Message

TOKEN = re.compile(r":([a-z]+|[A-Z][a-z]+|\d+)(?:\[([^\]]*)\])?")
# By name, and as parts of Go's reference date. A leading hyphen drops the padding.
DATE_TOKENS = {
    "year": "%Y",
    "month": "%m",
    "monthname": "%B",
    "day": "%d",
    "weekday": "%w",
    "weekdayname": "%A",
    "yearday": "-%j",
} | {
    "2006": "%Y",
    "06": "%y",
    "01": "%m",
    "1": "-%m",
    "02": "%d",
    "2": "-%d",
    "15": "%H",
    "04": "%M",
    "05": "%S",
}
DATE_TOKENS |= {"Jan": "%b", "January": "%B", "Mon": "%a", "Monday": "%A", "002": "%j"}
DATE_TOKENS |= {"200601": "%Y%m", "20060102": "%Y%m%d", "060102": "%y%m%d", "0102": "%m%d"}


@dataclass(frozen=True)
class PermalinkParts:
    """The values from which a page's address is made."""

    language: Language
    kind: str  # page, section, taxonomy or term
    path: str
    sections: tuple[str, ...] = ()
    section_slugs: tuple[str, ...] = ()
    title: str = ""
    slug: str = ""
    url: str = ""
    date: datetime | None = None
    slugged_path: str = ""  # the path, with the slugs of the sections in it
    older: bool = False  # by earlier releases' rules: slashes stay in titles, and sections have no slugs


def permalink(place: PermalinkParts) -> str:
    language = place.language
    if place.url:
        path = _expand(place.url, replace(place, older=True))
        prefix = "" if path.startswith("/") else language.prefix
        return _finish(f"{prefix}/{path}")
    if pattern := _pattern(place):
        path = _expand(pattern, place)
        if re.search(r"\.\w+$", pattern):
            return f"{language.prefix}/{urlize(path, language)}"
    else:
        path = place.path if place.older else place.slugged_path or place.path
        if place.kind == "page" and place.slug:
            path = posixpath.join(posixpath.dirname(path), place.slug)
    ugly = lowered(language.get("uglyurls"))
    ugly = ugly.get("".join(place.sections[:1]).lower()) if isinstance(ugly, dict) else ugly
    path = f"{language.prefix}/{urlize(path, language)}".rstrip("/")
    return path + (".html" if flag(ugly) and place.kind in ("page", "term") else "/")


def urlize(text: str, language: Language) -> str:
    if flag(language.get("removepathaccents")):
        text = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    text = "".join(c for c in unicodedata.normalize("NFC", text) if _allowed(c))
    # Spaces become one hyphen, unless they touch one.
    text = re.sub(r"(?<!-)\s++(?!-)", "-", " ".join(text.split())).replace(" ", "")
    return text if flag(language.get("disablepathtolower")) else text.lower()


def _allowed(character: str) -> bool:
    category = unicodedata.category(character)
    return character in "./\\_#+~-@" or character.isspace() or category[0] in "LM" or category == "Nd"


def _finish(path: str) -> str:
    return path if path.endswith("/") or "." in posixpath.basename(path) else path + "/"


def _pattern(place: PermalinkParts) -> str:
    rules = lowered(place.language.get("permalinks") or {})
    if isinstance(rules, list):
        for rule in map(lowered, rules):
            if matches(Fields(rule.get("target") or {}), place.kind, place.path, place.language):
                return str(rule["pattern"])
        return ""
    section = "".join(place.sections[:1]).lower() or "/"
    by_kind = rules.get(place.kind)
    flat = rules.get(section) if place.kind in ("page", "term") else None
    found = (by_kind.get(section) if isinstance(by_kind, dict) else None) or flat
    return found if isinstance(found, str) else ""


def matches(target: Fields, kind: str, path: str, language: Language) -> bool:
    """Whether a page is among those that a `cascade` or a permalink rule aims at."""
    values = {"kind": kind, "path": f"/{path}", "environment": "production"}
    values |= dict.fromkeys(("lang", "sites.matrix.languages"), language.key)
    selected = all(globs.selects(target.get(name), value) for name, value in values.items())
    return selected and is_for_everyone(target, language)


def _expand(pattern: str, place: PermalinkParts) -> str:
    name = posixpath.basename(place.path)
    title = place.title if place.older or place.kind == "term" else place.title.replace("/", "-")
    words = {
        "title": title,
        "slug": place.slug or title,
        "section": "".join(place.sections[:1]),
        "sectionslug": "".join(place.section_slugs[:1]),
        "filename": name,
        "contentbasename": name,
        "slugorfilename": place.slug or name,
        "slugorcontentbasename": place.slug or name,
    }

    def value(token: re.Match[str]) -> str:
        if form := DATE_TOKENS.get(token[1]):
            text = (place.date or datetime.min).strftime(form.lstrip("-"))  # noqa: DTZ901 (Hugo's own zero)
            return text.lstrip("0") if form[0] == "-" else text
        if token[1] in ("sections", "sectionslugs"):
            parts = place.sections if token[1] == "sections" else place.section_slugs
            return urlize("/".join(_sliced(parts, token[2] or ":")), place.language)
        if token[1] in words:
            # Hugo passes each part through a URL, where + is a space and a final # is nothing.
            word = urlize(words[token[1]], place.language)
            return word if place.older else word.replace("+", " ").removesuffix("#")
        raise BadInput(
            Message(
                "its address pattern, {pattern}, has the unknown part {part}", pattern=pattern, part=token[0]
            )
        )

    return TOKEN.sub(value, pattern)


def _sliced(parts: tuple[str, ...], bounds: str) -> tuple[str, ...]:
    start, colon, end = bounds.replace("last", str(max(len(parts) - 1, 0))).partition(":")
    first = int(start or 0)
    return parts[first : (int(end) if end.strip() else None) if colon else first + 1]
