"""The classic editor stores no paragraph tags: WordPress adds them on display, and so must we."""

import re
from collections.abc import Iterator

from inkseek.importers.html import BLOCK_NAMES

VERBATIM = re.compile(r"<(pre|script|style|svg|textarea|math)\b", re.I)
NAMES = f"{BLOCK_NAMES}|caption|col|colgroup|legend"
BLOCK_TAG = re.compile(rf"(</?(?:{NAMES})\b[^<>]*+>|<!--\s*(?:more|nextpage)[^<>]*+>)", re.I)
HOLDS_PARAGRAPHS = re.compile(r"</|<(?:blockquote|hr|!--)", re.I)
HOLDS_ONLY_TEXT = re.compile(r"<(?:p|h[1-6]|summary|caption)\b", re.I)
BLANK_LINE = re.compile(r"\n[ \t\xa0]*+\n\s*+")
LINE_BREAK = re.compile(r"<[^<>]*+>\n?|\n")


def restore_paragraphs(text: str) -> str:
    """A blank line parts paragraphs, and a single line break is a <br>."""
    pieces = []
    for piece, verbatim in _split_verbatim(text.replace("\r\n", "\n")):
        before = "</"
        for index, part in enumerate([] if verbatim else BLOCK_TAG.split(piece)):
            pieces.append(part if index % 2 else _paragraphs(part, before))
            before = part
        pieces += [piece] * verbatim
    return "".join(pieces)


def _paragraphs(text: str, tag_before: str) -> str:
    parts = [LINE_BREAK.sub(_break, part.strip()) for part in BLANK_LINE.split(text) if part.strip()]
    if HOLDS_ONLY_TEXT.match(tag_before) or (len(parts) < 2 and not HOLDS_PARAGRAPHS.match(tag_before)):
        return "<br><br>".join(parts)
    return "".join(f"<p>{part}</p>\n" for part in parts)


def _break(match: re.Match[str]) -> str:
    found = match[0]
    unbroken = not found.endswith("\n") or re.match(r"<(?:br|/?(?:video|audio|source|object|param))\b", found)
    return found if unbroken else f"{found[:-1]}<br>"


def _split_verbatim(text: str) -> Iterator[tuple[str, bool]]:
    start = 0
    while opening := VERBATIM.search(text, start):
        closing = re.compile(f"</{opening[1]}>", re.I).search(text, opening.end())
        end = closing.end() if closing else len(text)
        yield text[start : opening.start()], False
        yield text[opening.start() : end], True
        start = end
    yield text[start:], False
