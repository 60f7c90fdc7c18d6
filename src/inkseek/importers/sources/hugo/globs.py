"""Hugo's patterns for paths: `*` stays within a folder, `**` does not, and `{a,b}` is either."""

import re
from functools import lru_cache
from typing import Any

from inkseek.importers.post_fields import texts

PART = re.compile(r"\*\*+|\\.|\[!?[^\]]+\]|.", re.S)
WILDCARDS = {"*": "[^/]*", "?": "[^/]"}
NOT = "! "


def matches(pattern: str, text: str) -> bool:
    return bool(_compiled(pattern).fullmatch(text))


def selects(patterns: Any, text: str) -> bool:
    """The first pattern that matches decides. If there are only exclusions, all else is selected."""
    for pattern in texts(patterns):
        if matches(pattern.removeprefix(NOT), text):
            return not pattern.startswith(NOT)
    return all(pattern.startswith(NOT) for pattern in texts(patterns))


@lru_cache(1000)
def _compiled(pattern: str) -> re.Pattern[str]:
    parts, depth = [], 0
    for part in PART.findall(pattern):
        if part == "{" or (depth and part in ",}"):
            depth += (part == "{") - (part == "}")
            parts.append({"{": "(?:", ",": "|", "}": ")"}[part])
        elif len(part) > 2 and part[0] == "[":
            parts.append(re.sub(r"^\[!", "[^", part))
        else:
            parts.append(".*" if part.startswith("**") else WILDCARDS.get(part) or re.escape(part[-1]))
    return re.compile("".join(parts), re.I | re.S)
