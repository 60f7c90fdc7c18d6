"""Hexo's rules for slugs and addresses."""

import posixpath
import re
import unicodedata
from datetime import datetime
from hashlib import sha1
from typing import Any

from inkseek.errors import BadInput
from inkseek.importers.post_fields import Fields, texts
from inkseek.messages import Message

TOKEN = re.compile(r":(\w*[^_\W])")
NAME_PARTS = {"year": r"\d{4}", "month": r"\d\d", "day": r"\d\d", "i_month": r"\d\d?", "i_day": r"\d\d?"}
NAME_PARTS |= {"hash": "[0-9a-f]{12}"}


def slugize(text: str, case: Any = 0) -> str:
    """`case` is Hexo's filename_case: 1 for lower, 2 for upper."""
    text = "".join(unicodedata.normalize("NFD", c)[0] if "À" <= c <= "ɏ" else c for c in text)
    slug = re.sub(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'<>,.?/]+""", "-", text).strip("-")
    return {"1": slug.lower(), "2": slug.upper()}.get(str(case), slug)


def read_file_name(name: str, new_post_name: str) -> dict[str, str]:
    """What a file's name says by the pattern that new posts are named with: at least its `title`."""
    literal = TOKEN.split(posixpath.splitext(new_post_name)[0])
    keys = literal[1::2]
    pattern = "".join(
        f"({NAME_PARTS.get(part, '.+?')})" if n % 2 else re.escape(part) for n, part in enumerate(literal)
    )
    match = re.fullmatch(pattern, name) if len(keys) <= 8 else None
    return {"title": slugize(name)} | dict(zip(keys, match.groups() if match else (), strict=False))


def category_paths(value: Any, config: Fields) -> dict[str, str]:
    """Each category's path, with its name. A list is a hierarchy; a list of lists, several."""
    nested = isinstance(value, list) and any(isinstance(item, list) for item in value)
    paths = {}
    for hierarchy in value if nested else [value]:
        path = ""
        for name in texts(hierarchy):
            path = posixpath.join(path, term_slug(name, config, "category_map"))
            paths[path] = name
    return paths


def term_slug(name: str, config: Fields, renamed: str) -> str:
    return slugize((config.get(renamed) or {}).get(name) or name, config.get("filename_case"))


def permalink(config: Fields, fields: Fields, slug: str, categories: list[str], date: datetime) -> str:
    """`date` is in the site's time zone."""
    seconds = str(int(date.timestamp()))
    values: dict[str, object] = {
        "title": slug,
        "slug": slug,
        "name": posixpath.basename(slug),
        "post_title": slugize(fields.text("title"), 1),
        "category": "".join(categories[-1:]) or config.get("default_category") or "uncategorized",
        "hash": sha1((slug + seconds).encode(), usedforsecurity=False).hexdigest()[:12],
        "timestamp": seconds,
        "i_month": date.month,
        "i_day": date.day,
    }
    units = ("year", "month", "day", "hour", "minute", "second")
    values.update(zip(units, f"{date:%Y %m %d %H %M %S}".split(), strict=True))

    def value(token: re.Match[str]) -> str:
        found = values.get(token[1]) or fields.get(token[1]) or config.get(f"permalink_defaults.{token[1]}")
        if not texts(found):
            raise BadInput(
                Message("the permalink pattern needs `{key}`, which its front matter lacks", key=token[1])
            )
        return ",".join(texts(found))

    return TOKEN.sub(value, config.get("permalink") or ":year/:month/:day/:title/")
