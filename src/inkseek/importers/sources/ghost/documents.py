"""Mobiledoc and Lexical, the formats of Ghost's editors, as HTML."""

from html import escape
from typing import Any

from inkseek.importers.html import element
from inkseek.importers.sources.ghost.cards import Findings, card_html

Node = dict[str, Any]

LEXICAL_STYLES = {16: "code", 1: "strong", 2: "em", 4: "del", 8: "u", 32: "sub", 64: "sup", 128: "mark"}
LEXICAL_ELEMENTS = {"paragraph": "p", "quote": "blockquote", "aside": "blockquote", "listitem": "li"}


def lexical_html(node: Node, findings: Findings) -> str:
    kind = str(node.get("type")).removeprefix("extended-")
    if kind in ("text", "tab", "tk"):
        text = escape(node.get("text") or "")
        for bit, name in LEXICAL_STYLES.items():
            text = element(name, text) if int(node.get("format") or 0) & bit else text
        return text
    if kind == "linebreak":
        return "<br>"
    if "children" not in node:
        return card_html(kind, node, findings)
    inside = "".join(lexical_html(child, findings) for child in node["children"])
    if kind in ("link", "autolink"):
        return element("a", inside, href=node.get("url"))
    if kind in ("heading", "list"):
        start = node.get("start") if node.get("start") != 1 else None
        # Lexical gives a nested list an item of its own, where HTML puts it in the item before.
        return element(
            node["tag"], inside.replace("</li><li><ul", "<ul").replace("</li><li><ol", "<ol"), start=start
        )
    return element(LEXICAL_ELEMENTS[kind], inside) if kind in LEXICAL_ELEMENTS else inside


def mobiledoc_html(document: Node, findings: Findings) -> str:
    pieces = []
    for kind, *section in document.get("sections") or []:
        if kind == 1:
            name = "blockquote" if section[0] == "aside" else section[0]
            pieces.append(element(name, _marked(document, section[1])))
        elif kind == 2:
            pieces.append(element("p", element("img", src=section[0])))
        elif kind == 3:
            pieces.append(
                element(section[0], "".join(element("li", _marked(document, item)) for item in section[1]))
            )
        else:
            name, card = document["cards"][section[0]]
            pieces.append(card_html(name, card, findings))
    return "".join(pieces)


def _marked(document: Node, markers: list[list[Any]]) -> str:
    pieces, open_tags = [], []
    for is_atom, opened, closed, value in markers:
        for name, *attributes in (document["markups"][index] for index in opened):
            pairs = attributes[0] if attributes else []
            pieces.append(element(name, href=dict(zip(pairs[::2], pairs[1::2], strict=False)).get("href")))
            open_tags.append(name)
        atom = document["atoms"][value] if is_atom else None
        pieces.append("<br>" if atom and atom[0] == "soft-return" else escape(atom[1] if atom else value))
        pieces += [f"</{open_tags.pop()}>" for _ in range(closed)]
    return "".join(pieces)
