"""JSON Lines, a JSON array, or objects one after another however they are laid out."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from inkseek import limits
from inkseek.collections.documents import decode
from inkseek.collections.files.text_file import LINE_CHARS, Progress, TextFile, too_large
from inkseek.errors import BadInput
from inkseek.schema.definition import Source

# Python and pandas write NaN for "no value". This parser also says where a value ends, and where it broke.
LENIENT = json.JSONDecoder(parse_constant=lambda _name: None)
SPACE = re.compile(r"[\s\ufeff]*")
ONE_A_LINE = re.compile(r"\{.*\}\s*")


def read_json(file: TextFile, progress: Progress | None) -> Iterator[tuple[int, Source]]:
    lines = file.head_lines()
    # Either of the first two lines may be the bad one. Laid-out JSON indents its inner objects.
    if len(lines) > 1 and lines[0].lstrip().startswith("{") and any(map(ONE_A_LINE.fullmatch, lines[:2])):
        return _read_lines(file, progress)
    return _unwrapped(_read_stream(Stream(file.chunks(progress))))


def _read_lines(file: TextFile, progress: Progress | None) -> Iterator[tuple[int, Source]]:
    for number, line in enumerate(file.lines(progress), 1):
        try:
            source = decode(line)
        except (ValueError, RecursionError):
            yield from _read_stream(Stream(iter([line.rstrip()]), number), arrays=False)
        else:
            yield number, source


class Stream:
    """Text that arrives in chunks, read a JSON value at a time."""

    def __init__(self, chunks: Iterator[str], line: int = 1) -> None:
        self.line = line
        self._chunks = chunks
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            self._move(SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def skip(self, character: str) -> bool:
        if found := self.peek() == character:
            self._at += 1
        return found

    def value(self) -> Any:
        while True:
            try:
                value, end = LENIENT.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut_off = error.pos > len(self._text) - 10 or error.msg.startswith("Unterminated")
                if is_cut_off and len(self._text) - self._at > LINE_CHARS:
                    raise too_large(self.line) from None
                if is_cut_off and self._extend():
                    continue
                self._move(error.pos)
                raise self.broken(error.msg.removesuffix(" at").removesuffix(" starting")) from None
            except RecursionError:
                raise self.broken(f"nested more than {limits.JSON_DEPTH} levels deep") from None
            except ValueError:
                raise self.broken("a number is too long") from None
            self._move(end)
            return value

    def broken(self, reason: str) -> BadInput:
        return BadInput(f"Line {self.line} is not valid JSON: {reason[0].lower()}{reason[1:]}")

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _extend(self) -> bool:
        if chunk := next(self._chunks, ""):
            self._text, self._at = self._text[self._at :] + chunk, 0
        return bool(chunk)


def _read_stream(stream: Stream, *, arrays: bool = True) -> Iterator[tuple[int, Source]]:
    while stream.peek():
        if arrays and stream.skip("["):
            while not stream.skip("]"):
                yield _document(stream, words=True)
                if not stream.skip(",") and stream.peek() != "]":
                    raise stream.broken("expecting ',' or ']'")
        else:
            yield _document(stream, words=False)
            stream.skip(",")


def _document(stream: Stream, *, words: bool) -> tuple[int, Source]:
    line, value = stream.line, stream.value()
    if words and isinstance(value, str):
        return line, {"text": value}
    if not isinstance(value, dict):
        raise BadInput(f"Line {line}: a document is a JSON object, in braces")
    return line, value


def _unwrapped(found: Iterator[tuple[int, Source]]) -> Iterator[tuple[int, Source]]:
    """A file that is just `{"movies": [{...}, ...]}` means the films, not one document that holds them."""
    first = list(islice(found, 2))
    if len(first) == 1 and len(first[0][1]) == 1:
        line, wrapper = first[0]
        [inner] = wrapper.values()
        if inner and isinstance(inner, list) and all(isinstance(item, dict) for item in inner):
            first = [(line, item) for item in inner]
    yield from chain(first, found)
