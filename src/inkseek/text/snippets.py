"""Chooses the parts of a long text that show its matches best."""

from bisect import bisect_left
from collections.abc import Sequence

from inkseek.text.fold import Span
from inkseek.text.highlight import MARK, mark
from inkseek.text.tokens import is_unspaced

_CANDIDATES = 200  # a text with more matches than this shows its best among the first
_LONGEST_WORD = 20


def snippets(
    text: str,
    spans: Sequence[Span],
    size: int,
    count: int = 1,
    tags: tuple[str, str] = MARK,
    *,
    escape: bool = True,
    ellipsis: str = "…",
) -> list[str]:
    """Up to `count` marked parts of about `size` characters. With no spans, the text's beginning."""
    if len(text) <= size:
        return [mark(text, spans, tags, escape=escape)]
    parts = []
    for start, end in _windows(text, spans, size, count):
        inside = [(left - start, right - start) for left, right in spans if start <= left and right <= end]
        marked = mark(text[start:end], inside, tags, escape=escape).strip()
        parts.append(f"{ellipsis if start else ''}{marked}{ellipsis if end < len(text) else ''}")
    return parts


def _windows(text: str, spans: Sequence[Span], size: int, count: int) -> list[Span]:
    if not spans or spans[-1][1] <= size:
        return [(0, _boundary(text, size, spans[-1][1] if spans else 0))]
    windows: list[Span] = []
    remaining = list(spans[:_CANDIDATES])
    while remaining and len(windows) < count:
        first, last = richest(text, remaining, size)
        floor = max((end for _, end in windows if end <= first), default=0)
        ceiling = min((start for start, _ in windows if start >= last), default=len(text))
        last = min(last, ceiling)
        start = min(first - max(size - (last - first), 0) // 3, ceiling - size)
        start = floor if start <= floor + min(_LONGEST_WORD, size // 4) else _boundary(text, start, floor)
        end = ceiling if start + size >= ceiling else _boundary(text, max(start + size, last), last)
        windows.append((start, end))
        remaining = [span for span in remaining if span[1] <= start or span[0] >= end]
    return sorted(windows)


def richest(text: str, spans: list[Span], size: int) -> Span:
    """From the first match to the last of the stretch that holds the most different matched text."""
    if spans[-1][1] - spans[0][0] <= size:
        return spans[0][0], spans[-1][1]
    matched = [text[start:end].lower() for start, end in spans]
    ends = [end for _, end in spans]
    best, most, possible = spans[0], 0, sum(map(len, set(matched)))
    for index, (start, _) in enumerate(spans):
        stop = max(bisect_left(ends, start + size), index + 1)
        if (richness := sum(map(len, set(matched[index:stop])))) > most:
            best, most = (start, ends[stop - 1]), richness
            if most == possible:
                break
    return best


def _boundary(text: str, at: int, floor: int) -> int:
    """`at`, or the start of the word that it would cut."""
    if at >= len(text) or is_unspaced(text, at):
        return min(at, len(text))
    space = text.rfind(" ", max(at - _LONGEST_WORD, floor), at + 1)
    return at if space < 0 else space
