"""Streams the elements of a WXR file, whichever version's namespace they have."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from inkseek.errors import BadInput
from inkseek.messages import Message

# WordPress writes control characters that XML forbids. In UTF-8 these bytes are never part of anything else.
FORBIDDEN = bytes(set(range(32)) - set(b"\t\n\r"))
# One key of a PHP array and its value, if that is no array itself.
PHP_PAIR = re.compile(r'(?:i:\d++|s:\d++:"([^"]*+)");(?:s:\d++:"([^"]*+)"|[bid]:([^;]*+)|N);')


@dataclass
class WxrNode:
    """A child of the channel, or one of its own."""

    name: str
    text: str
    attributes: dict[str, str]
    children: dict[str, list["WxrNode"]] = field(default_factory=lambda: defaultdict(list))

    def __getitem__(self, name: str) -> str:
        return self.children[name][0].text if name in self.children else ""

    def all(self, name: str) -> list["WxrNode"]:
        return self.children.get(name, [])

    def fields(self) -> Iterator[tuple[str, str]]:
        """The custom fields of a post or a term that have a value."""
        for meta in (*self.all("postmeta"), *self.all("termmeta")):
            if meta["meta_value"]:
                yield meta["meta_key"], meta["meta_value"]

    def meta(self, key: str) -> list[str]:
        return [value for name, value in self.fields() if name == key]

    def first_meta(self, *keys: str) -> str:
        return next((value for name, value in self.fields() if name in keys), "")

    def terms(self) -> list["WxrTerm"]:
        return [
            WxrTerm(
                each.attributes.get("domain", "category"),
                unquote(each.attributes.get("nicename", "")),
                each.text,
            )
            for each in self.all("category")
        ]


class WxrTerm(NamedTuple):
    taxonomy: str
    slug: str
    name: str


def php_values(text: str) -> list[tuple[str, str]]:
    """The keys and values of a field that PHP serialised, however they nest. A plain value has no key."""
    if not text.startswith("a:"):
        return [("", text)]
    return [(key, string or number) for key, string, number in PHP_PAIR.findall(text)]


def read_channel(path: Path) -> Iterator[WxrNode]:
    parser = etree.XMLPullParser(
        resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True
    )
    try:
        with path.open("rb") as file:
            for chunk in _chunks(file):
                parser.feed(chunk)
                for _, element in parser.read_events():
                    if (parent := element.getparent()) is not None and parent.tag == "channel":
                        yield _node(element)
                        element.clear()
                        del parent[: parent.index(element)]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise BadInput(
            Message("{name} is not valid XML, or is cut short: {error}", name=path.name, error=error.msg)
        ) from None


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    yield file.read(4096).translate(None, FORBIDDEN).lstrip()  # plugins often print blank lines first
    while chunk := file.read(256 * 1024):
        yield chunk.translate(None, FORBIDDEN)


def _node(element: etree._Element, depth: int = 3) -> WxrNode:
    namespace, _, name = str(element.tag).rpartition("}")
    if name == "encoded":
        name = "excerpt" if "excerpt" in namespace else "content"
    node = WxrNode(
        name, (element.text or "").strip(), {str(key): str(value) for key, value in element.items()}
    )
    for child in element if depth else ():
        inner = _node(child, depth - 1)
        node.children[inner.name].append(inner)
    return node
