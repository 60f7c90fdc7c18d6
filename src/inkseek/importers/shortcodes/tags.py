"""A tag with its arguments and its body."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from inkseek import limits
from inkseek.errors import TooLarge
from inkseek.messages import Message

ARGUMENT = re.compile(
    r"""(?:([\w-]{1,64}+)[ \t]*+=[ \t]*+)?(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'(?!\S)|`([^`]*+)`|(\S+))""", re.S
)


class Block(str):
    """Markdown that needs lines of its own."""


@dataclass
class Closer:
    name: str


@dataclass
class Tag:
    name: str
    source: str = ""  # the arguments as written
    single: bool = False  # it closes itself
    children: "list[str | Tag] | None" = None
    body: str = ""  # the children as Markdown, without their common indentation
    multiline: bool = False
    args: list[str] = field(init=False, default_factory=list)
    named: dict[str, str] = field(init=False, default_factory=dict)
    used: set[str | int] = field(init=False, default_factory=set)  # the arguments that `get` has given

    def __post_init__(self) -> None:
        for name, quoted, *others in ARGUMENT.findall(self.source):
            value = quoted.replace('\\"', '"') or "".join(others)
            if name:
                self.named[name.lower()] = value
            else:
                self.args.append(value)

    def get(self, *keys: str | int) -> str:
        """The first of these arguments, named or counted from 0, that is given."""
        for key in keys:
            found = self.args[key : key + 1] if isinstance(key, int) else [self.named.get(key, "")]
            if any(found):
                self.used.add(key)
                return found[0]
        return ""


Token = str | Tag | Closer


def delimited(text: str, opening: re.Pattern[str], closings: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Split text into (opening mark, inside) pairs, and ("", text) for what lies between.

    A regular expression for a whole tag would take quadratic time on marks that never close.
    """
    start, unclosed = 0, set()
    for mark in opening.finditer(text):
        closing = closings[mark[0]]
        if mark.start() < start or closing in unclosed:
            continue
        if (end := text.find(closing, mark.end())) < 0:
            unclosed.add(closing)
            continue
        yield "", text[start : mark.start()]
        yield mark[0], text[mark.end() : end]
        start = end + len(closing)
    yield "", text[start:]


def name_and_rest(inside: str) -> tuple[str, str]:
    name, rest, *_ = (*inside.split(None, 1), "", "")
    return name, rest.strip()


def pair(tokens: Iterable[Token]) -> list[str | Tag]:
    """Nest what lies between a tag and its closer. A tag that is never closed has no body."""
    nodes: list[str | Tag] = []
    unclosed: list[tuple[Tag, int]] = []
    waiting: Counter[str] = Counter()
    for token in tokens:
        if not isinstance(token, Closer):
            nodes.append(token)
            if isinstance(token, Tag) and not token.single:
                unclosed.append((token, len(nodes)))
                waiting[token.name] += 1
            continue
        while waiting[token.name]:
            tag, start = unclosed.pop()
            waiting[tag.name] -= 1
            if tag.name == token.name:
                tag.children, nodes[start:] = nodes[start:], []
                break
    return nodes


def check_depth(depth: int) -> None:
    if depth > limits.SHORTCODE_DEPTH:
        raise TooLarge(Message("its tags nest more than {most} deep", most=limits.SHORTCODE_DEPTH))
