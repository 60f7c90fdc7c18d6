"""Counting by intervals of a number or a date."""

from datetime import MAXYEAR, UTC, datetime
from math import floor

from msgspec import Struct

from inkseek import limits
from inkseek.errors import BadInput
from inkseek.schema.dates import EPOCH, LATEST, MILLISECOND
from inkseek.search.query import Column

EXACT_FLOATS = 2**53  # past this, neighbouring buckets cannot be told apart


class Histogram(Struct, frozen=True):
    """An engine counts the documents of each bucket that has any, and names it by its start."""

    column: Column
    interval: float
    offset: float = 0
    in_months: bool = False  # the interval is 1, 3 or 12 months of the calendar, in UTC

    def number_of(self, value: float) -> int:
        """Of the bucket that holds the value. Neighbouring buckets have consecutive numbers."""
        if self.in_months:
            moment = EPOCH + int(value) * MILLISECOND
            return (moment.year * 12 + moment.month - 1) // int(self.interval)
        if not abs(place := (value - self.offset) / self.interval) < EXACT_FLOATS:
            raise too_many_buckets()
        return floor(place)

    def start_of(self, number: int) -> float:
        if not self.in_months:
            return number * self.interval + self.offset
        year, month = divmod(number * int(self.interval), 12)
        if year > MAXYEAR:
            return LATEST + 1
        return (datetime(year, month + 1, 1, tzinfo=UTC) - EPOCH) // MILLISECOND

    def spanning(self, least: float, greatest: float) -> range:
        """The numbers of all buckets between two values."""
        numbers = range(self.number_of(least), self.number_of(greatest) + 1)
        if len(numbers) > limits.RESULT_WINDOW:
            raise too_many_buckets()
        return numbers


def too_many_buckets() -> BadInput:
    return BadInput(f"A histogram can have at most {limits.RESULT_WINDOW} buckets. Use a wider interval.")
