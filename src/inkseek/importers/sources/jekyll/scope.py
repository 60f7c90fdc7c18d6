"""Liquid's values, filters and conditions."""

import operator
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
TERM = re.compile(r"""[\w.-]+|"[^"]*"|'[^']*'""")
WORD = re.compile(rf"{TERM.pattern}|[=!<>]+|\S")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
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
        """None if the site's and the page's own fields do not tell. Liquid works from right to left."""
        words = WORD.findall(condition)
        result, joint, end = None, "", len(words)
        for at in range(len(words) - 1, -2, -1):
            if at < 0 or words[at] in ("and", "or"):
                holds = self._compare(words[at + 1 : end])
                result = _joined(joint, holds, result) if joint else holds
                joint, end = "".join(words[at : at + 1]), at
        return result

    def _compare(self, words: list[str]) -> bool | None:
        if len(words) not in (1, 3) or not all(map(TERM.fullmatch, words[::2])):
            return None
        left, *rest = words
        root = left if left[0] in "'\"" else left.partition(".")[0]
        if self.look_up(root) is None or any(map(BUILT.search, words[::2])):
            return None
        value, other = self.look_up(left), self.look_up(words[-1])
        match rest[:1]:
            case []:
                return value not in (None, False, "false")
            case ["==" | "!=" | "<>" as sign]:
                return (str(value).lower() == str(other).lower()) == (sign == "==")
            case ["contains"] if value is not None:
                return str(other) in (value if isinstance(value, str) else texts(value))
            case [sign] if sign in ORDERS and str(value).isdecimal() and str(other).isdecimal():
                return bool(ORDERS[sign](float(value), float(other)))
        return None


def _joined(joint: str, *sides: bool | None) -> bool | None:
    """One true side settles an `or`, and one false side an `and`, even if the other is unknown."""
    decisive = joint == "or"
    return decisive if decisive in sides else None if None in sides else not decisive
