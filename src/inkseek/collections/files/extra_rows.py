"""The rows of a table that are no documents: units under the header, and totals.

Their words alone prove nothing, since a firm may be called Total. So each is only suspected at first, and
judged once the other rows have shown what each column holds.
"""

import math
import re
from collections.abc import Callable

from inkseek.collections.files.cells import BLANKS, BOOLEANS, Column

TOTAL = re.compile(
    r"(?:(?:grand|sub)[ -]?)?totals?|sum|average|mean|summe|gesamt(?:summe)?|totale|totaal|итого|всего|"
    r"[合总總小共累] ?[计計]|总和|平均值?|합계",
    re.I,
)
STARTS_AS_NUMBER = re.compile(r"\W{0,3}\d")
UNIT = re.compile(
    r"[(\[（].*[)\]）]|[%$€£¥￥°].?|[kmcµn]?(?:g|m[23²³]?|l|s|w|wh|hz|pa)(?:/\w+)?|usd|eur|gbp|cny|rmb|jpy|"
    r"lbs?|oz|min|h|years?|days?|pcs|units?|[万亿]?[元人个件]|千克|公斤|[克吨米年天]",
    re.I,
)
ROUNDING = 0.001  # a total is often that of the cells before they were rounded


def may_be_units(cells: list[str]) -> bool:
    return not any(STARTS_AS_NUMBER.match(cell) or cell.lower() in BOOLEANS for cell in cells)


def may_be_total(cells: list[str]) -> bool:
    label = cells[0] or next(filter(None, cells))
    return bool(TOTAL.fullmatch(label.strip("*:： "))) and len(cells) > 1


def is_units(cells: list[str], columns: list[Column]) -> bool:
    """Words where all other rows have numbers or dates. A second header, in another language, counts too."""
    filled = [pair for pair in zip(columns, cells, strict=False) if pair[1] and pair[1].lower() not in BLANKS]
    misfits = [cell for column, cell in filled if column.is_typed and not column.fits(cell)]
    lacks_text = len(misfits) == len(filled) and any(not column.is_typed for column in columns)
    has_no_id = any(column.is_id and column.is_typed for column, _ in filled)
    return bool(misfits) and (
        lacks_text or all(map(UNIT.fullmatch, misfits)) or (has_no_id and len(misfits) > 1)
    )


def is_total(cells: list[str], columns: list[Column], sum_of: Callable[[int], float]) -> bool:
    """`sum_of` adds up the other rows' numbers in the column at an index."""
    filled = [(index, cell) for index, cell in enumerate(cells[: len(columns)]) if cell]
    (label_at, label), *others = filled
    if columns[label_at].is_typed and not columns[label_at].fits(label):
        return True
    if any(column.is_id and not cell for column, cell in zip(columns, cells, strict=False)):
        return True
    numbers = ((index, columns[index].number(cell.strip("*"))) for index, cell in others)
    return any(
        number is not None and math.isclose(number, sum_of(index), rel_tol=ROUNDING)
        for index, number in numbers
    )
