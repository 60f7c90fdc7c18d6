"""The rows of a table that are no documents: units under the header, totals, and notes at the end.

Their words alone prove nothing, since a firm may be called Total. So each is only suspected at first, and
judged once the other rows have shown what each column holds.
"""

import math
import re
from collections.abc import Callable, Iterable
from functools import partial

from inkseek.collections.files.cells import BLANKS, BOOLEANS, Column

TOTAL = re.compile(
    r"(?:(?:grand|sub)[ -]?)?totals?|sum|average|mean|summe|gesamt(?:summe)?|totale|totaal|итого|всего|"
    r"[合总總小共累] ?[计計]|总和|平均值?|합계",
    re.I,
)
# As in "Total (3 items)", "North Total" or "本月合计". The other words for a total are too common for this.
WITHIN_LABEL = re.compile(r"^(?:(?:grand|sub)[ -]?)?totals?\b|\b(?:sub)?total$|[合总總小][计計]", re.I)
NOTE = re.compile(
    r"(?:(?:data )?sources?|notes?|(?:数据|资料)?来源|备?注|说明|制表人?) ?[:：]|"
    r"[*#©] |\(\d+ rows?(?: affected)?\)$|"
    r"(?:generated|exported|printed|last updated) (?:on|at|by)\b",
    re.I,
)
YEAR = re.compile(r"(?:19|20)\d\d")
STARTS_AS_NUMBER = re.compile(r"\W{0,3}\d")
UNIT = re.compile(
    r"[(\[（].*[)\]）]|[%$€£¥￥°].?|[kmcµn]?(?:g|m[23²³]?|l|s|w|wh|hz|pa)(?:/\w+)?|usd|eur|gbp|cny|rmb|jpy|"
    r"lbs?|oz|min|h|years?|days?|pcs|units?|[万亿]?[元人个件]|千克|公斤|[克吨米年天]",
    re.I,
)
ROUNDING = 0.001  # a total is often that of the cells before they were rounded


class Sums:
    """Of one column's numbers, each with its line. `totals` are the rows that may be totals."""

    def __init__(self, numbers: Iterable[tuple[int, float]], totals: dict[int, list[str]]) -> None:
        self.above: dict[int, tuple[float, float]] = {}  # a total's line -> all rows, those since the last
        self.after_one_row: set[int] = set()
        self.whole = 0.0
        self.doubtful = 0.0  # the rows with labels such as "Total Recall"
        part, rows = 0.0, 0
        for line, number in numbers:
            if line not in totals:
                self.whole, part, rows = self.whole + number, part + number, rows + 1
                continue
            self.above[line] = self.whole, part
            if rows == 1:
                self.after_one_row.add(line)
            if not _only_says_total(next(filter(None, totals[line]))):
                self.doubtful += number
            part, rows = 0, 0


def may_be_units(cells: list[str]) -> bool:
    return not any(STARTS_AS_NUMBER.match(cell) or cell.lower() in BOOLEANS for cell in cells)


def may_be_total(cells: list[str]) -> bool:
    label = cells[0] or next(filter(None, cells))
    return len(cells) > 1 and (_only_says_total(label) or bool(WITHIN_LABEL.search(label)))


def is_note(cells: list[str], columns: list[Column]) -> bool:
    """A line of text under the table, such as "Source: the census"."""
    is_misfit = columns[0].is_misfit(cells[0]) and " " in cells[0]
    return len(columns) > 1 and (is_misfit or bool(NOTE.match(cells[0])))


def looks_like_data(columns: list[Column]) -> bool:
    """Whether each column of numbers or dates has one as its name too, other than a run of years."""
    typed = [column for column in columns if column.is_typed]
    are_years = len(typed) > 1 and all(YEAR.fullmatch(column.name) for column in typed)
    return bool(typed) and not are_years and not any(column.is_misfit(column.name) for column in typed)


def _only_says_total(label: str) -> bool:
    return bool(TOTAL.fullmatch(label.strip("*:： ")))


def is_units(cells: list[str], columns: list[Column]) -> bool:
    """Words where all other rows have numbers or dates. A second header, in another language, counts too."""
    filled = [pair for pair in zip(columns, cells, strict=False) if pair[1] and pair[1].lower() not in BLANKS]
    misfits = [cell for column, cell in filled if column.is_misfit(cell)]
    lacks_text = len(misfits) == len(filled) and any(not column.is_typed for column in columns)
    has_no_id = any(column.is_id and column.is_typed for column, _ in filled)
    is_size = len(misfits) == 1 and misfits[0] in ("S", "M", "L")  # of a shirt, among shoes
    has_units = all(map(UNIT.fullmatch, misfits)) and not is_size
    return bool(misfits) and (lacks_text or has_units or (has_no_id and len(misfits) > 1))


def is_total(line: int, cells: list[str], columns: list[Column], sums_of: Callable[[int], Sums]) -> bool:
    """`sums_of` adds up the column at an index."""
    filled = [(index, cell) for index, cell in enumerate(cells[: len(columns)]) if cell]
    (label_at, label), *others = filled
    if columns[label_at].is_misfit(label):
        return True
    is_bare = _only_says_total(label)
    if is_bare and any(column.is_id and not cell for column, cell in zip(columns, cells, strict=False)):
        return True
    numbers = {index: columns[index].number(cell.strip("*")) for index, cell in others}
    if not is_bare and None in numbers.values():  # the film Total Recall has a director
        return False
    # A column of zeros adds up to any of its cells.
    pairs = [(partial(math.isclose, n, rel_tol=ROUNDING), sums_of(at)) for at, n in numbers.items() if n]
    if is_bare and any(fits(sums.whole) or fits(sums.whole + sums.doubtful) for fits, sums in pairs):
        return True
    # A few rows add up to another by chance more easily, so a subtotal must fit in every column.
    # And a full row that repeats a single row's numbers is only another film of the same year.
    is_full = len(filled) == len(columns)
    return bool(pairs) and all(
        any(map(fits, sums.above[line])) and not (is_full and line in sums.after_one_row)
        for fits, sums in pairs
    )
