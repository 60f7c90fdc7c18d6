"""A table's cells are all text. The whole of a column decides whether it holds numbers, dates or booleans."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from msgspec import Struct

from inkseek.errors import BadInput
from inkseek.schema.dates import is_date, read_written
from inkseek.schema.paths import Scalar

# A parser gives a cell's value, or raises ValueError or KeyError.
Parser = Callable[[str], Scalar]

# These say "no value" among numbers, dates or booleans, and are ordinary text elsewhere.
BLANKS = {"na", "n/a", "nan", "null", "none", "-", "–", "—", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"}
BOOLEANS = {"true": True, "false": False}

# No leading zeros and no plus sign, since those are postal codes and telephone numbers.
NUMBER = r"(-?(?:0|[1-9]\d{0,17}|[1-9]\d{0,2}(?:[%s'’\u00a0]\d{3}){1,5}))(?:[%s](\d+))?([eE][-+]\d\d?)?"
POINT = re.compile(NUMBER % (",", "."), re.ASCII)
COMMA = re.compile(NUMBER % (".", ","), re.ASCII)
TYPOGRAPHY = str.maketrans("０１２３４５６７８９．，－\u2212\u202f", "0123456789.,--\u00a0")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
GUARDED = re.compile(r'="[^"]*"')  # how exports keep Excel from dropping the zero of 02134
CURRENCY = re.compile(r"(?:^|(?<=^-))[$€£¥￥₩₹]\s?|\s?[$€£¥￥₩₹]$")


class Spelling(Struct, frozen=True):
    """What the user says where a table cannot."""

    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None


def _number(pattern: re.Pattern[str], cell: str) -> Scalar:
    cell = cell if cell.isdecimal() else CURRENCY.sub("", cell, count=1)
    if not (match := pattern.fullmatch(cell if cell.isascii() else cell.translate(TYPOGRAPHY))):
        raise ValueError(cell)
    whole, fraction, exponent = match.groups()
    digits = whole if whole.isdecimal() else re.sub(r"[^-\d]", "", whole)
    return float(f"{digits}.{fraction or 0}{exponent or ''}") if fraction or exponent else int(digits)


def _date(day_first: bool, cell: str) -> Scalar:
    if ISO_DAY.match(cell) and is_date(cell):
        return cell
    moment = read_written(cell, day_first)
    return moment.isoformat() if ":" in cell else moment.date().isoformat()


def _plain_integer(cell: str) -> Scalar:
    if str(number := int(cell := cell.removesuffix(".0"))) != cell or len(cell) > 18:
        raise ValueError(cell)
    return number


PARSERS: dict[str, Parser] = {
    ".": partial(_number, POINT),
    ",": partial(_number, COMMA),
    "dmy": partial(_date, True),
    "mdy": partial(_date, False),
    "boolean": lambda cell: BOOLEANS[cell.lower()],
}
RIVALS = {".": ",", ",": ".", "dmy": "mdy", "mdy": "dmy"}


class Column:
    """Shown every cell, it keeps the parsers that accept them all."""

    def __init__(self, name: str, spelling: Spelling, *, as_text: bool = False, is_id: bool = False) -> None:
        self.name = name
        self.is_id = is_id
        ruled_out = {RIVALS[said] for said in (spelling.decimal, spelling.dates) if said}
        self.parsers = {key: read for key, read in PARSERS.items() if key not in ruled_out and not as_text}
        if is_id and not as_text:  # 1.10 and 1.1 are different ids
            self.parsers = {"integer": _plain_integer}
        self._filled = False
        self._currencies: set[str] = set()
        self._doubt: tuple[int, str] | None = None
        self._read: Parser | None = None

    @property
    def is_typed(self) -> bool:
        """Whether all that it has seen are numbers, dates or booleans."""
        return self._filled and bool(self.parsers)

    def is_misfit(self, cell: str) -> bool:
        """Any cell fits a column of text."""
        return self.is_typed and not self._meanings(cell)

    def number(self, cell: str) -> float | None:
        numbers = (value for value in self._meanings(cell) if isinstance(value, int | float))
        return None if self.is_id else next(numbers, None)

    def _meanings(self, cell: str) -> list[Scalar]:
        meanings = []
        for read in self.parsers.values():
            with suppress(ValueError, KeyError):
                meanings.append(read(cell))
        return meanings

    def see(self, line: int, cell: str) -> None:
        if cell.lower() in BLANKS:
            return
        self._filled = True
        if sign := not cell.isdecimal() and CURRENCY.search(cell):
            self._currencies.add(sign[0].strip())
            if len(self._currencies) > 1:  # as bare numbers, they would seem comparable
                self.parsers.clear()
        meanings = set()
        for key, read in list(self.parsers.items()):
            try:
                meanings.add(read(cell))
            except (ValueError, KeyError):
                del self.parsers[key]
        if len(meanings) > 1 and not self._doubt:
            self._doubt = (line, cell)

    def settle(self, likely: set[str]) -> None:
        """Where two parsers fit, take the one that the rest of the file makes `likely`."""
        if len(chosen := likely & self.parsers.keys()) == 1:
            self.parsers = {key: self.parsers[key] for key in chosen}
        if len(self.parsers) > 1 and self._doubt:
            line, cell = self._doubt
            fix = "--decimal . or --decimal ," if "." in self.parsers else "--dates dmy or --dates mdy"
            raise BadInput(f"Line {line}: {cell!r} in column {self.name!r} can be read two ways. Add {fix}")
        self._read = next(iter(self.parsers.values()), None) if self._filled else None

    def value(self, cell: str) -> Scalar | None:
        if self._read is None:
            return cell[2:-1] if cell[0] == "=" and GUARDED.fullmatch(cell) else cell
        return None if cell.lower() in BLANKS else self._read(cell)
