"""Jekyll's rules for addresses, and for the defaults of front matter."""

import posixpath
import re
from datetime import datetime
from fnmatch import fnmatchcase

from inkseek.importers.files.frontmatter import Table

STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:w_year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
DATE_TOKENS = {
    "year": "%Y",
    "short_year": "%y",
    "month": "%m",
    "short_month": "%b",
    "long_month": "%B",
    "day": "%d",
    "y_day": "%j",
    "w_year": "%G",
    "week": "%V",
    "w_day": "%u",
    "short_day": "%a",
    "long_day": "%A",
    "hour": "%H",
    "minute": "%M",
    "second": "%S",
}


def slugify(text: str, pretty: bool = False) -> str:
    """The pretty form, which `:title` has, keeps capitals and the punctuation that URLs allow."""
    slug = re.sub(r"[^\w.~!$&'()+,;=@]+" if pretty else r"[\W_]+", "-", text).strip("-")
    return slug if pretty else slug.lower()


def post_pattern(config: Table) -> str:
    style = config.get("permalink") or "date"
    return str(STYLES.get(style, style))


def page_ending(config: Table) -> str:
    """Pages and collections end as posts do."""
    pattern = post_pattern(config)
    return (
        "/" if pattern.endswith("/") else ":output_ext" if pattern.endswith((":output_ext", ".html")) else ""
    )


def expand(
    pattern: str, path: str, slug: str, categories: list[str], date: datetime | None, collection: str
) -> str:
    """`path` is the file's within its collection, without the extension."""
    name = posixpath.basename(path)
    values = {
        "output_ext": ".html",
        "title": slugify(slug, pretty=True),
        "slug": slugify(slug),
        "name": slugify(name),
        "basename": name,
        "path": path if collection else posixpath.dirname(path),
        "collection": collection,
        "categories": "/".join(dict.fromkeys(category.lower() for category in categories)),
        "slugified_categories": "/".join(dict.fromkeys(map(slugify, categories))),
    }
    if date:
        values |= {token: date.strftime(form) for token, form in DATE_TOKENS.items()}
        values |= {"i_month": str(date.month), "i_day": str(date.day)}
    names = "|".join(sorted(values, key=len, reverse=True))
    return re.sub(f":({names})", lambda token: values[token[1]], pattern)


def defaults_for(config: Table, file: str, kind: str) -> Table:
    """The most specific scope wins: a longer path, then a named type."""
    found = []
    for rule in config.get("defaults") or []:
        scope = rule.get("scope") or {}
        path, wanted = (scope.get("path") or "").strip("/").removeprefix("./"), scope.get("type")
        within = path in ("", ".") or fnmatchcase(file, path) or fnmatchcase(file, f"{path}/*")
        if within and (
            not wanted or wanted.rstrip("s") == kind.rstrip("s") or (wanted, kind) == ("posts", "drafts")
        ):
            found.append((len(path), bool(wanted), len(found), rule.get("values") or {}))
    return {key: value for *_, values in sorted(found) for key, value in values.items()}
