"""A text file that may be gzipped, and that can be read more than once."""

import codecs
import gzip
import io
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from inkseek import limits
from inkseek.errors import BadInput, TooLarge

Progress = Callable[[int, int], object]  # bytes done, of how many

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
HEAD_CHARS = 64 * 1024
HEAD_LINES = 200
# Text copied from a chat or a README: a few lines of prose, then a Markdown code block. An odd quotation
# mark before the fence would put it inside a table's cell.
OPENING_FENCE = re.compile(r'(?:\s*+[^\n"`~]++(?:"[^\n"]*+"[^\n"]*+)*+\n){0,3}?\s*+(```++|~~~++)[\w -]*+\n')
LINE_CHARS = 6 * limits.DOCUMENT_BYTES  # an escape such as \u0001 spends six characters on one byte


def too_large(line: int) -> TooLarge:
    return TooLarge(f"Line {line}: the document is larger than {limits.DOCUMENT_BYTES // limits.MB} MB")


def _inside(fence: re.Match[str], lines: Iterator[str]) -> Iterator[str]:
    """The code block's lines. Those above it become blank, so that each keeps its number."""
    numbered, above = enumerate(lines, 1), fence[0].count("\n")
    for number, line in numbered:
        if number > above and line.strip() == fence[1]:
            break
        yield line if number > above else "\n"
    for number, line in numbered:
        if line.startswith(fence[1]):
            raise BadInput(
                f"Line {number} has a second Markdown code block. Keep only the one with the data."
            )


class TextFile:
    def __init__(self, path: Path, encoding: str) -> None:
        self._path = path
        self._encoding = encoding
        self._stack = ExitStack()
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix

    def __enter__(self) -> Self:
        with ExitStack() as stack, self._explained():
            self._raw: IO[bytes] = stack.enter_context(self._path.open("rb", buffering=0))
            if not self._raw.seekable():  # a pipe
                pipe, self._raw = self._raw, stack.enter_context(tempfile.TemporaryFile(buffering=0))
                shutil.copyfileobj(pipe, self._raw)
            self._size = self._raw.seek(0, io.SEEK_END)
            self._raw.seek(0)
            if self._raw.read(4) in WORKBOOK_STARTS:
                raise BadInput(f"{self._path} is a workbook or a zip file, which cannot come through a pipe.")
            self.head = self._open().read(HEAD_CHARS)
            self._is_short = len(self.head) < HEAD_CHARS
            if "\0" in self.head[:1000]:
                raise self._undecodable("")
            self._fence = OPENING_FENCE.match(self.head)
            if self._fence:
                self.head = self.head[self._fence.end() :].partition(f"\n{self._fence[1]}")[0]
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_failure: object) -> None:
        self._stack.close()

    def head_lines(self) -> list[str]:
        """The first whole lines that are not blank."""
        lines = self.head.split("\n")
        return [line for line in (lines if self._is_short else lines[:-1]) if line.strip()][:HEAD_LINES]

    def lines(self, progress: Progress | None = None) -> Iterator[str]:
        return _inside(self._fence, self._lines(progress)) if self._fence else self._lines(progress)

    def chunks(self, progress: Progress | None = None) -> Iterator[str]:
        return self.lines(progress) if self._fence else self._chunks(progress)

    def _lines(self, progress: Progress | None) -> Iterator[str]:
        with self._explained():
            readline, number = self._open().readline, 0
            while line := readline(LINE_CHARS):
                number += 1
                if len(line) == LINE_CHARS:
                    raise too_large(number)
                if progress and not number % 1000:
                    progress(self._raw.tell(), self._size)
                yield line

    def _chunks(self, progress: Progress | None) -> Iterator[str]:
        with self._explained():
            text = self._open()
            while chunk := text.read(limits.MB):
                if progress:
                    progress(self._raw.tell(), self._size)
                yield chunk

    def _open(self, errors: str = "strict") -> IO[str]:
        """From the start, on a handle of its own, since a text wrapper closes what it wraps."""
        self._raw.seek(0)
        handle = io.BufferedReader(io.FileIO(self._raw.fileno(), closefd=False))
        data = gzip.GzipFile(fileobj=handle) if handle.peek(2).startswith(b"\x1f\x8b") else handle
        is_utf8 = codecs.lookup(self._encoding).name == "utf-8"
        return io.TextIOWrapper(data, "utf-8-sig" if is_utf8 else self._encoding, errors)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise self._undecodable(self._first_bad_line()) from None
        except LookupError:
            raise BadInput(f"--encoding {self._encoding} is not a known encoding") from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise BadInput(f"{self._path} is a damaged or incomplete gzip file") from None
        except OSError as error:
            raise BadInput(f"Cannot read {self._path}: {error.strerror}") from None

    def _first_bad_line(self) -> str:
        number = 1
        with suppress(UnicodeError):
            text = self._open("replace")
            while chunk := text.read(limits.MB):
                good, bad, _ = chunk.partition("\ufffd")
                number += good.count("\n")
                if bad:
                    return f" (see line {number})"
        return ""

    def _undecodable(self, where: str) -> BadInput:
        return BadInput(
            f"{self._path} is not {self._encoding} text{where}. "
            "Name its encoding with --encoding, such as gbk, big5, cp1252 or utf-16."
        )
