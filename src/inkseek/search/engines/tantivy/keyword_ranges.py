"""tantivy's Python binding has no range over strings, so one is spelt as regular expressions.

The patterns of a bound grow with the square of its length. So a long bound is cut short, and the terms that
begin with what is left of it are compared one by one.
"""

from collections.abc import Callable, Iterator

from msgspec.structs import replace
from rapidfuzz.distance import Prefix

from inkseek.search.query import Range

LAST_CHARACTER = 0x10FFFF
SURROGATES = range(0xD800, 0xE000)
STATES = 1000  # all that tantivy allows a pattern. A byte of literal text takes one.
STATES_PER_BRANCH = 50
CUTS = (12, 24, 48, 96)  # bytes. The first is taken that leaves few documents to compare, or else the last
FEW_DOCUMENTS = 1000

Branch = tuple[str, str]  # a literal beginning, and a pattern for the rest


def shortened(query: Range, documents: Callable[[str], int]) -> tuple[Range | None, set[str]]:
    """A range with short bounds, and the beginnings of the strings that it leaves undecided.

    `documents` counts those that have a term with a given beginning.
    """
    low, high = (_cut(str(bound or ""), documents) for bound in (query.low, query.high))
    inner: Range | None = replace(query, high=high, include_high=False) if high else query
    if low and inner:
        following = _after_all_beginning_with(low)
        inner = replace(inner, low=following, include_low=True) if following else None
    return inner, {beginning for beginning in (low, high) if beginning}


def _cut(bound: str, documents: Callable[[str], int]) -> str | None:
    encoded = bound.encode()
    for size in CUTS:
        if len(encoded) <= size:
            return None
        beginning = encoded[:size].decode(errors="ignore")
        if documents(beginning) <= FEW_DOCUMENTS:
            break
    return beginning


def _after_all_beginning_with(text: str) -> str | None:
    if not (text := text.rstrip(chr(LAST_CHARACTER))):
        return None
    code = ord(text[-1]) + 1
    return text[:-1] + chr(SURROGATES.stop if code in SURROGATES else code)


def range_patterns(query: Range) -> Iterator[str]:
    """Patterns that together match the strings in the range."""
    low = str(query.low or "")
    high = None if query.high is None else str(query.high)
    include_low = query.include_low or query.low is None
    if high is not None and (low > high or (low == high and not (include_low and query.include_high))):
        return
    branches = list(_strictly_between(low, high))
    branches += [(low, "")] * include_low + [(high or "", "")] * (high is not None and query.include_high)
    size = max((STATES - len(f"{low}{high}".encode())) // STATES_PER_BRANCH, 1)
    for start in range(0, len(branches), size):
        group = branches[start : start + size]
        yield "|".join(f"({''.join(_code(ord(letter)) for letter in head)}{tail})" for head, tail in group)


def _strictly_between(low: str, high: str | None) -> Iterator[Branch]:
    if low == high:
        return
    # Below the beginning that the bounds share, a string follows the low one, the high one, or neither.
    fork = 0 if high is None else Prefix.similarity(low, high)
    above = ord(low[fork]) + 1 if fork < len(low) else 0
    yield from _going_on(low[:fork], above, LAST_CHARACTER if high is None else ord(high[fork]) - 1)
    for length in range(fork + 1, len(low) + 1):
        yield from _going_on(low[:length], ord(low[length]) + 1 if length < len(low) else 0, LAST_CHARACTER)
    for length in range(fork + 1, len(high or "")):
        assert high is not None
        yield high[:length], ""
        yield from _going_on(high[:length], 0, ord(high[length]) - 1)


def _going_on(head: str, first: int, last: int) -> Iterator[Branch]:
    first = SURROGATES.stop if first in SURROGATES else first
    last = SURROGATES.start - 1 if last in SURROGATES else last
    if first <= last:
        yield head, f"[{_code(first)}-{_code(last)}].*"


def _code(code: int) -> str:
    return f"\\x{{{code:x}}}"
