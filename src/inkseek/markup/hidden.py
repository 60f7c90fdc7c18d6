"""Leaves out the elements that their author hid. If they stayed, a search would show their text."""

import re

from inkseek.markup.allowed import VOID_TAGS

HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
TAG = re.compile(r"<(/?)([^\s<>/]++)([^<>]*+)>")


def is_hidden(attributes: dict[str, str]) -> bool:
    if "hidden" in attributes:
        return attributes["hidden"].lower() != "until-found"  # a browser opens that one for its reader
    return bool(HIDING_STYLE.search(attributes.get("style", "")))


def without_hidden(html: str) -> str:
    """`html` is sanitised, so every element is closed. Those to leave out have no attribute but `hidden`."""
    kept, done, depth, name = [], 0, 0, ""
    for tag in TAG.finditer(html):
        if not depth:
            if tag[3] != ' hidden=""':
                continue
            kept.append(html[done : tag.start()])
            name = tag[2]
        if tag[2] == name:
            depth += -1 if tag[1] else name not in VOID_TAGS
        done = tag.end()
    return "".join(kept) + html[done:]
