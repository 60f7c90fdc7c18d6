"""Reads Lucene's regular expressions and wildcards, and writes them in the part that every engine shares.

The engines match by finite automata, which cannot backtrack; a bound on size keeps their building short.
"""

import re

from inkseek import limits
from inkseek.errors import BadInput

# A pattern's size, with counted repeats written out. A letter is 1.
LARGEST = 1000
ANY_OF_MANY = 6
OPTIONAL = 6
DEEPEST = 50
SHORT = 60  # characters

_SPECIAL = re.compile(r"""[.?+*|{}\[\]()"\\^$#@&~-]""")
_COUNTS = re.compile(r"\{([0-9]{1,4})(,([0-9]{0,4}))?\}")
_LIKE_A_WILDCARD = re.compile(r"(?:\.[*+]?|[\w ])+")
_CLASSES = {"d": "0-9", "s": " \t\n\r", "w": "a-zA-Z_0-9"}
_OPERATORS = "#&<~"  # Lucene's extensions, which only an automaton library can do

Piece = tuple[str, int]  # a pattern and its size


def literal(text: str, ignore_case: bool = False) -> str:
    return "".join(
        f"[{letter}{letter.swapcase()}]"
        if ignore_case and _has_case(letter)
        else _SPECIAL.sub(r"\\\g<0>", letter)
        for letter in text
    )


def from_wildcard(wildcard: str, ignore_case: bool = False) -> str:
    _check_length(wildcard)
    pieces = re.findall(r"\\.|\*+|.", wildcard, re.DOTALL)
    if sum({"*": ANY_OF_MANY + OPTIONAL, "?": ANY_OF_MANY}.get(piece[0], 1) for piece in pieces) > LARGEST:
        raise BadInput(f"The `wildcard` {wildcard[:80]!r} is too complex. Use fewer of `*` and `?`.")
    signs = {"*": ".*", "?": "."}
    return "".join(signs.get(piece[0]) or literal(piece[-1], ignore_case) for piece in pieces) or "()"


def from_regexp(regexp: str, ignore_case: bool = False, operators: bool = True) -> str:
    _check_length(regexp)
    return _Parser(regexp, ignore_case, operators).whole() if regexp else "()"


def piece_of_wildcard(wildcard: str) -> str:
    """For a short pattern that fixes no beginning: the longest text that every match has."""
    is_open = wildcard.startswith(("*", "?")) and len(wildcard) <= SHORT
    return max(re.split(r"[*?\\]", wildcard), key=len) if is_open else ""


def piece_of_regexp(regexp: str) -> str:
    """The same, where it is no more than a wildcard."""
    return piece_of_wildcard(re.sub(r"[.+]", "*", regexp)) if _LIKE_A_WILDCARD.fullmatch(regexp) else ""


def _check_length(pattern: str) -> None:
    if len(pattern) > limits.REGEXP_CHARS:
        raise BadInput(f"A pattern can have at most {limits.REGEXP_CHARS} characters.")


def _has_case(letter: str) -> bool:
    return letter.isascii() and letter.isalpha()  # as in Lucene, only ASCII ignores case


class _Parser:
    def __init__(self, text: str, ignore_case: bool, operators: bool) -> None:
        self._text = text
        self._ignore_case = ignore_case
        self._operators = operators
        self._at = 0

    def whole(self) -> str:
        pattern, _ = self._alternatives(0)
        if self._next:
            raise self._refusal("a `)` closes nothing")
        return pattern

    def _alternatives(self, depth: int) -> Piece:
        if depth > DEEPEST:
            raise self._refusal("it is nested too deeply")
        pattern, size = "", 0
        while True:
            piece, piece_size = self._repeated(depth)
            pattern, size = pattern + piece, self._bounded(size + piece_size)
            if self._next in ("", ")"):
                return pattern, size
            if self._skip("|"):
                pattern += "|"

    def _repeated(self, depth: int) -> Piece:
        pattern, size = self._single(depth)
        while self._next in ("?", "*", "+", "{"):
            depth += 1
            if depth > DEEPEST:
                raise self._refusal("it is nested too deeply")
            if counts := _COUNTS.match(self._text, self._at):
                least, most = int(counts[1]), int(counts[3] or counts[1])
                if least > most:
                    raise self._refusal("a repeat counts backwards")
                repeat, size, self._at = counts[0], self._bounded(size * max(most, 1)), counts.end()
            elif (repeat := self._take()) == "{":
                raise self._refusal("a `{` must hold a count")
            size += OPTIONAL * (most - least + 1 if counts else 1)
            pattern = f"({pattern}{repeat})"  # the brackets keep `+?` from meaning "lazy"
        return pattern, size

    def _single(self, depth: int) -> Piece:
        sign = self._take()
        if sign == "(":
            pattern, size = ("", 1) if self._next == ")" else self._alternatives(depth + 1)
            if not self._skip(")"):
                raise self._refusal("a `(` is not closed")
            return f"({pattern})", size
        if sign == '"':
            quoted, closing, _ = self._text[self._at :].partition('"')
            if not closing:
                raise self._refusal('a `"` is not closed')
            self._at += len(quoted) + 1
            return f"({literal(quoted, self._ignore_case)})", len(quoted) + 1
        if sign in "?*+{|)":
            raise self._refusal(f"nothing stands before `{sign}`")
        if self._operators and sign in _OPERATORS:
            raise self._refusal(f"the operator `{sign}` is not supported; write `\\{sign}` for the character")
        if sign == "\\" and (shorthand := _CLASSES.get(self._next.lower())):
            return f"[{'^' * self._take().isupper()}{shorthand}]", ANY_OF_MANY
        if sign == "@" and self._operators:
            return "(.*)", ANY_OF_MANY + OPTIONAL
        if sign in "[.":
            return (self._class() if sign == "[" else "."), ANY_OF_MANY
        return literal(self._escaped() if sign == "\\" else sign, self._ignore_case), 1

    def _class(self) -> str:
        negation, members = "^" * self._skip("^"), ""
        while not (members and self._skip("]")):
            first = self._take()
            if first == "\\" and self._next in _CLASSES:
                members += _CLASSES[self._take()]
                continue
            first = self._escaped() if first == "\\" else first
            if not self._skip("-"):
                members += literal(first) + first.swapcase() * (self._ignore_case and _has_case(first))
                continue
            last = self._escaped() if self._skip("\\") else self._take()
            if first > last:
                raise self._refusal(f"the range {first}-{last} runs backwards")
            members += f"{literal(first)}-{literal(last)}"
        return f"[{negation}{members}]"

    def _escaped(self) -> str:
        if _has_case(letter := self._take()):
            raise self._refusal(f"`\\{letter}` is not supported")
        return letter

    @property
    def _next(self) -> str:
        return self._text[self._at : self._at + 1]

    def _take(self) -> str:
        if not (sign := self._next):
            raise self._refusal("it ends too soon")
        self._at += 1
        return sign

    def _skip(self, sign: str) -> bool:
        found = self._next == sign
        self._at += found
        return found

    def _bounded(self, size: int) -> int:
        if size > LARGEST:
            raise self._refusal("it is too complex; use fewer repeats")
        return size

    def _refusal(self, reason: str) -> BadInput:
        return BadInput(f"In `regexp` {self._text[:80]!r}: {reason}.")
