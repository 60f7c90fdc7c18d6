"""Liquid's values, filters and conditions."""

import re
from collections.abc import Callable
from typing import Any

from inkseek.importers.files.frontmatter import Table
from inkseek.importers.post_fields import Fields, texts
from inkseek.messages import Message

# What only a build of the site could know.
BUILT = re.compile(
    r"site\.(?:posts|pages|tags|categories|related_posts|static_files|time|data|collections)\b|\.(?:size|first)$"
)
NO_EFFECT = {"escape", "strip", "markdownify", "smartify", "xml_escape", "uri_escape", "strip_newlines"}


class Scope:
    def __init__(self, variables: Table, unconverted: Callable[[str], None]) -> None:
        self.variables = variables
        self._unconverted = unconverted

    def evaluate(self, expression: str) -> str | None:
        first, *filters = re.findall(r"""(?:"[^"]*+"|'[^']*+'|[^|])++""", expression) or [""]
        value = self._value(first)
        for name, _, argument in (step.strip().partition(":") for step in filters):
            other = self._value(argument)
            if name == "default":
                value = value or other
            elif value is None:
                return None
            elif name in ("relative_url", "absolute_url"):
                host = self._value("site.url") if name == "absolute_url" else ""
                value = (
                    value if "://" in value else f"{host}{self._value('site.baseurl')}/{value.lstrip('/')}"
                )
            elif name in ("prepend", "append"):
                value = (other or "") + value if name == "prepend" else value + (other or "")
            elif name not in NO_EFFECT:
                self._unconverted(Message("the Liquid filter {name} is not applied", name=name))
        return value

    def _value(self, term: str) -> str | None:
        value = self.look_up(term.strip())
        if value is None:  # an include's parameters are optional
            return "" if term.strip().startswith("include.") else None
        return value if isinstance(value, str) else "".join(texts(value))

    def look_up(self, term: str) -> Any:
        if term[:1] in ("'", '"'):
            return term[1:-1]
        if term.isdecimal() or term in ("true", "false"):
            return term
        value: Any = self.variables
        for step in term.split("."):
            value = value.get(step) if isinstance(value, dict | Fields) else None
        return value

    def holds(self, condition: str) -> bool | None:
        """Judges one value or comparison, and only of what the site's and the page's own fields say."""
        left, *rest = (part.strip() for part in re.split("(==|!=)", condition, maxsplit=1))
        known = self.look_up(left.partition(".")[0]) is not None and not BUILT.search(left)
        if not known or not all(
            re.fullmatch(r"""[\w.-]+|"[^"]*"|'[^']*'""", term) for term in (left, *rest[1:])
        ):
            return None
        value = self.look_up(left)
        if not rest:
            return value not in (None, False, "false")
        return (str(value).lower() == str(self.look_up(rest[1])).lower()) == (rest[0] == "==")
