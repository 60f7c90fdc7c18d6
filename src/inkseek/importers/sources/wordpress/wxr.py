"""Streams the elements of a WXR file, whichever version's namespace they have."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from lxml import etree

from inkseek.errors import BadInput

# WordPress writes control characters that XML forbids. In UTF-8 these bytes are never part of anything else.
FORBIDDEN = bytes(set(range(32)) - set(b"\t\n\r"))


@dataclass
class Node:
    """A child of the channel, or one of its own."""

    name: str
    text: str
    attributes: dict[str, str]
    children: dict[str, list["Node"]] = field(default_factory=lambda: defaultdict(list))

    def __getitem__(self, name: str) -> str:
        return self.children[name][0].text if name in self.children else ""

    def all(self, name: str) -> list["Node"]:
        return self.children.get(name, [])

    def meta(self, key: str) -> list[str]:
        return [
            meta["meta_value"]
            for meta in self.all("postmeta")
            if meta["meta_key"] == key and meta["meta_value"]
        ]


def read_channel(path: Path) -> Iterator[Node]:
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
        raise BadInput(f"{path.name} is not valid XML, or is cut short: {error.msg}") from None


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    yield file.read(4096).translate(None, FORBIDDEN).lstrip()  # plugins often print blank lines first
    while chunk := file.read(256 * 1024):
        yield chunk.translate(None, FORBIDDEN)


def _node(element: etree._Element, depth: int = 3) -> Node:
    namespace, _, name = str(element.tag).rpartition("}")
    if name == "encoded":
        name = "excerpt" if "excerpt" in namespace else "content"
    node = Node(name, (element.text or "").strip(), {str(key): str(value) for key, value in element.items()})
    for child in element if depth else ():
        inner = _node(child, depth - 1)
        node.children[inner.name].append(inner)
    return node
