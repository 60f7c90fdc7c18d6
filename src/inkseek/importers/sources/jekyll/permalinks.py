"""Jekyll's rules for addresses."""

import posixpath
import re
from datetime import datetime

STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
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


def of_static_file(pattern: str, entry: str, collection: str) -> str:
    """The address of a collection's file that has no front matter."""
    path, ending = posixpath.splitext(entry)
    values = {
        "collection": collection,
        "path": path,
        "output_ext": "",
        "name": posixpath.basename(path),
        "title": "",
    }
    filled = re.sub(f":({'|'.join(values)})", lambda token: values[token[1]], pattern)
    return posixpath.normpath(filled) + ending


def expand(
    pattern: str, path: str, slug: str, categories: list[str], date: datetime | None, collection: str
) -> str:
    """`path` is the file's within its collection, without the extension."""
    name = posixpath.basename(path)
    values = {
        "output_ext": ".html",
        "title": slugify(slug.rstrip("."), pretty=True),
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
